"""Start a command as Windows' sshd does: in the default shell, in a job object that kills its processes on close."""

import ctypes
import os
import struct
import subprocess
import sys
import winreg

KILL_ON_CLOSE, BREAKAWAY_OK = 0x2000, 0x800

command = os.environ["SSH_ORIGINAL_COMMAND"]
try:
    shell = winreg.QueryValueEx(winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SOFTWARE\OpenSSH"), "DefaultShell")[0]
    line = subprocess.list2cmdline([shell, "-c", command])
except FileNotFoundError:
    line = f'cmd.exe /c "{command}"'

kernel = ctypes.WinDLL("kernel32")
job = kernel.CreateJobObjectW(None, None)
assert kernel.SetInformationJobObject(job, 9, struct.pack("16xI124x", KILL_ON_CLOSE | BREAKAWAY_OK), 144)
assert kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))
# Without a console, PowerShell runs nothing.
streams = {"stdin": sys.stdin, "stdout": sys.stdout, "stderr": sys.stderr}
os._exit(subprocess.call(line, creationflags=subprocess.CREATE_NO_WINDOW, **streams))

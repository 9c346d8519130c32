"""Runs the proof that the last argument names, and then ends the process without unloading any DLL.

On Windows, torch's libraries can wait for ever as they are unloaded, when all the work has been done and checked.
"""

import ctypes
import runpy
import sys
import traceback
from pathlib import Path

assert sys.platform == "win32"

# This file is run by its path, since an embedded Python never looks in the current folder.
here = Path(__file__).resolve().parent
sys.path[:] = [str(here.parent), *(folder for folder in sys.path if Path(folder).resolve() != here)]

status = 0
try:
    runpy.run_module(sys.argv.pop(), run_name="__main__", alter_sys=True)
except SystemExit as ending:
    status = int(bool(ending.code))
except BaseException:
    traceback.print_exc()
    status = 1
sys.stdout.flush()
sys.stderr.flush()
this_process = ctypes.c_void_p(-1)
ctypes.windll.kernel32.TerminateProcess(this_process, status)

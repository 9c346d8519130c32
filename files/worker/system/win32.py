"""The structures and functions of Windows that the standard library does not wrap. A failure raises OSError."""

import ctypes
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p, sizeof, wintypes
from ctypes.wintypes import DWORD, HANDLE
from functools import cache
from typing import Any

assert sys.platform == "win32"

ADMINISTRATORS, SYSTEM = "S-1-5-32-544", "S-1-5-18"
USERS, CREATOR_OWNER = "S-1-5-32-545", "S-1-3-0"

_kernel32, _advapi32 = (ctypes.WinDLL(name, use_last_error=True) for name in ("kernel32", "advapi32"))
THIS_PROCESS = HANDLE(-1)


def call(name: str, *arguments: object, returns: Any = wintypes.BOOL) -> Any:
    """Call a function that returns zero on failure. Handles and pointers must be passed as ctypes types."""
    if not (result := call_unchecked(name, *arguments, returns=returns)):
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def call_unchecked(name: str, *arguments: object, returns: Any = DWORD) -> Any:
    function = getattr(_kernel32, name, None) or getattr(_advapi32, name)
    function.restype = returns
    return function(*arguments)


class StartupInfo(ctypes.Structure):
    _fields_ = (
        ("size", DWORD),
        ("names", c_void_p * 3),
        ("window", DWORD * 7),
        ("flags", DWORD),
        ("show", wintypes.WORD * 2),
        ("reserved", c_void_p),
        ("streams", HANDLE * 3),
    )


class ProcessInformation(ctypes.Structure):
    _fields_ = (("process", HANDLE), ("thread", HANDLE), ("ids", DWORD * 2))


class JobProcesses(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    KIND = 3
    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", c_size_t * 256))


class JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    KIND = 9
    _fields_ = (
        ("times", c_uint64 * 2),
        ("flags", DWORD),
        ("scheduling", c_size_t * 5),
        ("transfers", c_uint64 * 6),
        ("process_memory", c_size_t),
        ("job_memory", c_size_t),
        ("peak_process_memory", c_size_t),
        ("peak_job_memory", c_size_t),
    )


class MemoryStatus(ctypes.Structure):
    _fields_ = (("size", DWORD), ("load", DWORD), ("total", c_uint64), ("available", c_uint64), ("rest", c_uint64 * 5))


class _SidAndAttributes(ctypes.Structure):
    _fields_ = (("sid", c_void_p), ("attributes", DWORD))


def _own_token() -> HANDLE:
    token, all_access = HANDLE(), 0xF01FF
    call("OpenProcessToken", THIS_PROCESS, all_access, byref(token))
    return token


@cache
def current_sid() -> str:
    user, text, token_user = ctypes.create_string_buffer(256), wintypes.LPWSTR(), 1
    call("GetTokenInformation", _own_token(), token_user, user, sizeof(user), byref(DWORD()))
    call("ConvertSidToStringSidW", c_void_p(_SidAndAttributes.from_buffer(user).sid), byref(text))
    return str(text.value)


@cache
def restricted_token() -> HANDLE:
    """Return this account's token, without its privileges and its membership of Administrators."""
    token, administrators, without_privileges = HANDLE(), c_void_p(), 1
    call("ConvertStringSidToSidW", ADMINISTRATORS, byref(administrators))
    dropped = _SidAndAttributes(administrators, 0)
    call("CreateRestrictedToken", _own_token(), without_privileges, 1, byref(dropped), 0, None, 0, None, byref(token))

    # What an administrator creates is open only to Administrators, so such a process could not use its own pipes.
    descriptor, rights, token_default_dacl = c_void_p(), c_void_p(), 6
    allowed = "".join(f"(A;;GA;;;{sid})" for sid in (current_sid(), ADMINISTRATORS, SYSTEM))
    call("ConvertStringSecurityDescriptorToSecurityDescriptorW", f"D:{allowed}", 1, byref(descriptor), None)
    call("GetSecurityDescriptorDacl", descriptor, byref(wintypes.BOOL()), byref(rights), byref(wintypes.BOOL()))
    call("SetTokenInformation", token, token_default_dacl, byref(rights), sizeof(rights))
    return token

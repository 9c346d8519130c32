"""Reads Zstandard, which Python has only from 3.14, with the library that dpkg, rpm and systemd all need."""

import ctypes
import io
from typing import Any, BinaryIO

MAGIC = b"\x28\xb5\x2f\xfd"
_WINDOW_LOG_MAX = 100
_LARGEST_WINDOW_LOG = 31


class _Buffer(ctypes.Structure):
    _fields_ = (("address", ctypes.c_void_p), ("size", ctypes.c_size_t), ("position", ctypes.c_size_t))


class Reader(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._library = file, _library()
        self._context = ctypes.c_void_p(self._library.ZSTD_createDCtx())
        self._library.ZSTD_DCtx_setParameter(self._context, _WINDOW_LOG_MAX, _LARGEST_WINDOW_LOG)
        self._block = ctypes.create_string_buffer(1 << 20)
        self._input = _Buffer(ctypes.addressof(self._block), 0, 0)
        self._is_inside_a_frame = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view = (ctypes.c_char * len(buffer)).from_buffer(buffer)
        output = _Buffer(ctypes.addressof(view), len(buffer), 0)
        while not output.position:
            if self._input.position == self._input.size:
                self._input.size, self._input.position = self._file.readinto(self._block), 0  # type: ignore[attr-defined]
            if not self._input.size and not self._is_inside_a_frame:
                break
            result = self._library.ZSTD_decompressStream(self._context, ctypes.byref(output), ctypes.byref(self._input))
            if self._library.ZSTD_isError(result):
                raise OSError(f"the archive is damaged: {self._library.ZSTD_getErrorName(result).decode()}")
            self._is_inside_a_frame = bool(result)
            if not self._input.size and not output.position:
                raise OSError("the archive is incomplete")
        return int(output.position)


def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libzstd.so.1")
    except OSError:
        raise OSError("this host lacks libzstd; supply a .zip or a .tar.gz instead") from None
    library.ZSTD_createDCtx.restype = ctypes.c_void_p
    library.ZSTD_decompressStream.restype = ctypes.c_size_t
    library.ZSTD_isError.argtypes = library.ZSTD_getErrorName.argtypes = (ctypes.c_size_t,)
    library.ZSTD_getErrorName.restype = ctypes.c_char_p
    return library

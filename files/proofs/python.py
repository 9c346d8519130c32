"""Proves that the environment has the planned Python, and that the native modules that are often missing work."""

import platform
import sys
from pathlib import Path

from proofs.harness import check, expect, options

with check("interpreter") as result:
    import bz2
    import ctypes
    import lzma
    import ssl
    import zlib

    wanted, result.message = options()["version"], platform.python_version()
    expect(f"{result.message}.".startswith(f"{wanted}."), f"the interpreter is Python {result.message}, not {wanted}")
    expect(Path(sys.prefix).samefile(options()["generation"]), f"Python runs from {sys.prefix}, outside its generation")
    for codec in (bz2, lzma, zlib):
        expect(codec.decompress(codec.compress(b"labrig")) == b"labrig", f"{codec.__name__} loses data")
    expect(ctypes.c_uint8(257).value == 1, "ctypes gives a wrong result")
    expect(ssl.create_default_context().get_ciphers(), "ssl has no ciphers")

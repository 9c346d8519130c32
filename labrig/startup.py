"""Makes labrig quick to load under pyinfra. Loading is most of a small run that has nothing to do."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def bytecode_caching() -> Iterator[None]:
    """Let Python write bytecode, which pyinfra turns off, so that a checkout is not compiled on each run."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, bool(sys.flags.dont_write_bytecode)
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


@contextmanager
def frozen_heap() -> Iterator[None]:
    """Pause the garbage collector, then exempt every existing object from it, since they last for the whole run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

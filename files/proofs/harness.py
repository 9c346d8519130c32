"""Reports a proof's checks to the worker, one line of JSON each."""

import json
import math
import re
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any


class Wrong(Exception):
    """The component ran and gave a wrong result."""


class Busy(Exception):
    """The GPU has no free memory at the moment, which is no fault of the component."""


class Unsupported(Exception):
    """This build does not offer what the check is about, so the check is skipped and the proof goes on."""


@dataclass
class Check:
    name: str
    dtype: str | None = None
    passed: bool = False
    kernel: str | None = None
    relative_error: float | None = None
    seconds: float = 0
    message: str = ""
    deferred: bool = False
    skipped: bool = False

    def expect_error_below(self, error: float, limit: float) -> None:
        self.relative_error = error if math.isfinite(error) else None
        expect(error <= limit, f"the relative error is {error:.3g}, which is above the limit of {limit:g}")


def options() -> dict[str, Any]:
    given: dict[str, Any] = json.loads(sys.argv[1])
    return given


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Wrong(otherwise)


@contextmanager
def check(name: str, dtype: str | None = None) -> Iterator[Check]:
    """Report a check, which passes if its block raises no exception. The proof ends at the first failed check."""
    result, start = Check(name, dtype), time.monotonic()
    try:
        yield result
        result.passed = True
    except Unsupported as error:
        result.passed, result.skipped, result.message = True, True, str(error)
    except (Wrong, Busy) as error:
        result.message, result.deferred = str(error), isinstance(error, Busy)
        print("@@conclusive", flush=True)  # the worker need not ask whether the profiler was to blame
    except Exception as error:
        traceback.print_exc()
        result.message = f"{type(error).__name__}: {error}"[:2000]
    result.seconds = round(time.monotonic() - start, 3)
    print(f"@@check {json.dumps(asdict(result))}", flush=True)
    if not result.passed:
        sys.exit(0)


@contextmanager
def unsupported_if(pattern: str) -> Iterator[None]:
    """Skip the check if its block raises an error that matches `pattern`. A wrong result still fails the check."""
    try:
        yield
    except (Wrong, Busy):
        raise
    except Exception as error:
        if not re.search(pattern, str(error)):
            raise
        raise Unsupported(str(error).strip().splitlines()[0][:200]) from None

import pytest

from proofs.log_errors import from_first_error

TRACEBACK = 'Traceback (most recent call last):\n  File "node.py", line 1\nImportError: no triton\n'
CHAINED = f"{TRACEBACK}\nThe above exception was the direct cause of the following exception:\n\n{TRACEBACK}"


@pytest.mark.parametrize(
    ("log", "first"),
    [
        (f"\x1b[1m\x1b[33m[WARNING]\x1b[0m a node is unavailable\n{CHAINED}[INFO] started", None),
        (f"[WARNING] a message\nof two lines\n{TRACEBACK}", None),
        (f"A matching Triton is not available, some optimizations will not be enabled\n{CHAINED}", None),
        ("[ERROR] harmless\n", None),
        (f"[WARNING] slow\n[INFO] started\n{CHAINED}", "Traceback (most recent call last):"),
        (f"[WARNING] slow\nException in thread 2:\n{TRACEBACK}", "Exception in thread 2:"),
        ("labrig-env: uv failed", "labrig-env: uv failed"),
        (f"WARNING: slow\nloading\n{TRACEBACK}", "Traceback (most recent call last):"),
        (f"[WARNING] slow\n{TRACEBACK}\x1b[31m[ERROR]\x1b[0m no database", "[ERROR] no database"),
    ],
)
def test_a_traceback_is_an_error_unless_it_belongs_to_a_warning(log, first):
    assert next(iter(from_first_error(log, r"\[ERROR\]", "harmless")), None) == first

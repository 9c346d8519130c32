"""Warnings about input that labrig can still use."""

from labrig.credentials import redact


class Warnings(dict[str, bool]):
    """The distinct warnings in order, each with whether `labrig check --strict` treats it as an error."""

    def note(self, message: str) -> None:
        self.setdefault(redact(message), False)

    def warn(self, message: str) -> None:
        """Warn of input that is probably misread. `labrig check --strict` fails on such a warning."""
        self[redact(message)] = True

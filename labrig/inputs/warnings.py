"""What is worth saying of input that can be used all the same."""

from labrig.credentials import redact


class Warnings(dict[str, bool]):
    """Each message once, in order, with whether `labrig check --strict` takes it for an error."""

    def note(self, message: str) -> None:
        self.setdefault(redact(message), False)

    def doubt(self, message: str) -> None:
        """For what is probably not read as its writer meant it."""
        self[redact(message)] = True

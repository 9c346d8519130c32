"""What a question is, and how it can be answered."""

from abc import ABC, abstractmethod
from enum import Enum


class Status(str, Enum):
    OK = "ok"
    NOTE = "note"
    MISSING = "missing"
    DIFFERENT = "different"
    COULD_NOT_ASK = "could-not-ask"
    UNCHECKED = "unchecked"


class Finding(Exception):
    """Any answer other than a plain yes."""

    status: Status


class Note(Finding):
    """Worth knowing, and no fault of the row."""

    status = Status.NOTE


class Missing(Finding):
    """The source has answered, and does not have the thing."""

    status = Status.MISSING


class Different(Finding):
    """The source has the thing, with another hash, fingerprint or dependency than the row names."""

    status = Status.DIFFERENT


class CouldNotAsk(Finding):
    """The source gave no answer that says anything about the row."""

    status = Status.COULD_NOT_ASK


class Question(ABC):
    """Subclasses are frozen dataclasses, so that a question which several rows share is asked once."""

    @property
    def is_for_the_default_index(self) -> bool:
        return False

    @abstractmethod
    def __str__(self) -> str: ...

    @abstractmethod
    def ask(self, default_index: str | None) -> None:
        """Raises a `Finding` unless all is well. `default_index` is the site's `python_index_url`."""

"""The base class of a question for an upstream source, and the possible answers."""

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
    """A finding that is worth knowing but is not a fault of the row."""

    status = Status.NOTE


class Missing(Finding):
    """The source answered, and does not have what the row names."""

    status = Status.MISSING


class Different(Finding):
    """The source has the file or package, but with another hash, fingerprint or dependency than the row names."""

    status = Status.DIFFERENT


class CouldNotAsk(Finding):
    """The source gave no usable answer, so nothing is known about the row."""

    status = Status.COULD_NOT_ASK


class Question(ABC):
    """One check of an upstream source. Subclasses are frozen dataclasses, so equal questions are asked once."""

    @property
    def is_for_the_default_index(self) -> bool:
        return False

    @abstractmethod
    def __str__(self) -> str: ...

    @abstractmethod
    def ask(self, default_index: str | None) -> None:
        """Raise a `Finding` unless the answer is yes. `default_index` is the site's `python_index_url`."""

"""The registry of conditions. A condition yields its evidence if true, nothing if false, or raises `Unknown`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from labrig.doctor.facts import Facts, Unknown

Test = Callable[[Facts], Iterator[str]]


@dataclass(frozen=True)
class Condition:
    """A named test of the facts. `meaning` completes the sentence "this is the cause if ..."."""

    meaning: str
    test: Test

    def evidence(self, facts: Facts) -> list[str] | None:
        """Return the evidence, which is empty if the condition is false, or None if that is unknown."""
        try:
            return list(dict.fromkeys(self.test(facts)))
        except Unknown:
            return None


CONDITIONS: dict[str, Condition] = {}


def condition(meaning: str) -> Callable[[Test], Test]:
    def register(test: Test) -> Test:
        CONDITIONS[test.__name__.replace("_", "-")] = Condition(meaning, test)
        return test

    return register

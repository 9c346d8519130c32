"""A condition yields the facts that show it to hold, yields nothing if it does not, or raises `Unknown`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from labrig.doctor.facts import Facts, Unknown

Test = Callable[[Facts], Iterator[str]]


@dataclass(frozen=True)
class Condition:
    """`meaning` reads after "this is the cause if"."""

    meaning: str
    test: Test

    def evidence(self, facts: Facts) -> list[str] | None:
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

"""What a removal would do to one host."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Item:
    """`why` says why it stays, or what a person can do about it."""

    kind: str
    name: str
    why: str = ""


@dataclass
class Removal:
    """`paths` are for clear_root, in order. `settled` are the lines that the record then loses."""

    root: str
    remove: list[Item] = field(default_factory=list)
    keep: list[Item] = field(default_factory=list)
    by_hand: list[Item] = field(default_factory=list)
    busy: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)

    @property
    def has_work(self) -> bool:
        return bool(self.remove or self.settled)

    def going(self, kind: str) -> list[str]:
        return [item.name for item in self.remove if item.kind == kind]

"""Request."""

from dataclasses import dataclass

from labrig.shared.requests import Request


@dataclass(frozen=True)
class PublishFiles(Request):
    pass

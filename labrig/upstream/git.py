"""Questions for git repositories."""

import re
import tempfile
from dataclasses import dataclass

from labrig.errors import HostError
from labrig.fetch.resolving import git
from labrig.upstream.answers import CouldNotAsk, Missing, Question

_IS_MISSING = re.compile(r"not our ref|repository .*not found|does not appear to be a git repository", re.IGNORECASE)


@dataclass(frozen=True)
class Commit(Question):
    url: str
    commit: str

    def __str__(self) -> str:
        return f"commit {self.commit} of {self.url}"

    def ask(self, default_index: str | None) -> None:
        """Fetch the commit without its files, since `ls-remote` lists only the tips of refs."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            _git("init", "--quiet", "--bare", folder)
            _git("-C", folder, "fetch", "--quiet", "--depth=1", "--filter=tree:0", "--", self.url, self.commit)


@dataclass(frozen=True)
class Tag(Question):
    url: str
    tag: str

    def __str__(self) -> str:
        return f"tag {self.tag} of {self.url}"

    def ask(self, default_index: str | None) -> None:
        if not _git("ls-remote", "--", self.url, f"refs/tags/{self.tag}"):
            raise Missing("the repository has no such tag")


def _git(*arguments: str) -> str:
    try:
        return git(*arguments)
    except HostError as error:
        reason = " ".join(filter(None, error.evidence)) or str(error)
        if "could not read Username" in reason:
            raise CouldNotAsk(
                "the server asks for a login, as GitHub does for a private or deleted repository"
            ) from None
        raise (Missing if _IS_MISSING.search(reason) else CouldNotAsk)(reason) from None

"""Links the host's shared Hugging Face models into the user's own cache, which stays writable for other models."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def link_models(shared: str) -> None:
    own = _own_cache()
    if not shared or os.path.realpath(own) == os.path.realpath(shared):
        return
    for repository in Path(shared).glob("models--*"):
        with suppress(OSError, ValueError):
            _link_repository(repository, own / repository.name)


def _own_cache() -> Path:
    """Return the folder that huggingface_hub.constants chooses."""
    home = os.getenv("HF_HOME", os.path.join(os.getenv("XDG_CACHE_HOME", "~/.cache"), "huggingface"))
    cache = os.getenv("HF_HUB_CACHE", os.getenv("HUGGINGFACE_HUB_CACHE", os.path.join(home, "hub")))
    return Path(os.path.expandvars(os.path.expanduser(cache)))


def _link_repository(shared: Path, own: Path) -> None:
    commits = os.listdir(shared / "snapshots")
    for commit in commits:
        snapshot = Path("snapshots", commit)
        if sys.platform == "win32":
            _join(shared / snapshot, own / snapshot)
            continue
        # Each file is linked, and not the folder, so that the user can add other files of the repository. With the
        # blobs linked too, a newer commit costs only the files that it has changed.
        for link in filter(Path.is_symlink, (shared / snapshot).rglob("*")):
            target = os.readlink(link)
            blob = Path("blobs", os.path.basename(target))
            _link(str(shared / blob), own / blob)
            _link(target, own / link.relative_to(shared))
    for marker in filter(Path.is_file, (shared / ".no_exist").rglob("*")):
        if not (copy := own / marker.relative_to(shared)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.touch()
    for ref in filter(Path.is_file, (shared / "refs").rglob("[!.]*")):
        _follow(own / ref.relative_to(shared), ref.read_text(encoding="ascii"), commits)


def _link(target: str, link: Path) -> None:
    if link.exists():
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError, FileNotFoundError):  # another process may be doing the same
        if link.is_symlink() and not link.exists():  # as after the shared cache has moved
            link.unlink()
        link.symlink_to(target)


if sys.platform == "win32":

    def _join(snapshot: Path, junction: Path) -> None:
        """Make a junction to a whole snapshot. Unlike a symbolic link, a junction needs no privilege."""
        import _winapi

        if junction.exists() and any(junction.iterdir()):
            return
        junction.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(junction):  # it leads nowhere, or is the empty folder that a failed attempt leaves
            junction.rmdir()
        _winapi.CreateJunction(str(snapshot), str(junction))


def _follow(ref: Path, commit: str, shared_commits: list[str]) -> None:
    """Point the user's ref to the shared commit, unless the user has fetched a commit of their own."""
    current = ref.read_text(encoding="ascii") if ref.exists() else None
    if current != commit and current in (None, *shared_commits):
        ref.parent.mkdir(parents=True, exist_ok=True)
        draft = ref.with_name(f"{ref.name}.{os.urandom(4).hex()}.tmp")  # so that no process reads half a commit
        draft.write_text(commit, encoding="ascii")
        draft.replace(ref)

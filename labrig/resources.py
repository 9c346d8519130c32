"""Where the shipped `tasks/` and `files/` are, and how a site adds to them."""

from pathlib import Path

from labrig.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the two folders inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
FILES = SHIPPED / "files"


def shipped_and_site_files(site: Path, pattern: str) -> dict[str, Path]:
    """Return the files that match `pattern`, by relative name: labrig's first, then the site's."""
    paths: dict[str, Path] = {}
    for root in (SHIPPED, site):
        for path in sorted(root.glob(pattern)):
            name = path.relative_to(root).as_posix()
            first = paths.setdefault(name, path)
            if first != path and first.read_bytes() != path.read_bytes():
                raise InputError(
                    f"{name}: labrig ships a file of this name; "
                    "rename your file, since a site cannot replace labrig's files"
                )
    return paths


def is_shipped(path: Path) -> bool:
    """Return whether a file of `tasks/` is labrig's. A site can be in a folder below labrig's, as the examples are."""
    return path.is_relative_to(SHIPPED / "tasks")

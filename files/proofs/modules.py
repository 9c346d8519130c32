"""Chooses the modules that a user of a package would import."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

_MOST = 5
_CODE = re.compile(r"((?:\w+/)*\w+)(?:\.py|(?:\.[\w-]+)?\.(?:so|pyd))")
# Wheels often ship these beside their package by mistake.
_STRAY = re.compile(
    r"_.*|(unit)?tests?(_.*)?|.*_tests?|testing|conftest|docs?|examples?|samples?|demos?|bench(marks?)?|scripts?|tools"
    r"|bin|build|ci|setup|noxfile|tasks|tutorials?|notebooks|third_?party|utils"
)


def main_modules(package: str, files: Iterable[str]) -> list[str]:
    """The module that is named like the package, if there is one. Otherwise the largest that are not strays."""
    paths = [tuple(code[1].split("/")) for file in files if (code := _CODE.fullmatch(file))]
    packages = {path[:-1] for path in paths if path[-1] == "__init__"} - {()}
    plain = {_plain(package), _plain(re.sub(r"^py(thon)?-?|-py(thon)?$", "", package))}
    if named := sorted(it for it in {*packages, *paths} if _plain("".join(it)) in plain and it[0][0] != "_"):
        return [".".join(named[0])]

    sizes: Counter[tuple[str, ...]] = Counter()
    for path in (it for it in paths if not any(map(_STRAY.fullmatch, it[:1]))):
        # A folder without __init__.py is only a namespace, such as `google`, whose import would run nothing.
        sizes[next((path[:end] for end in range(1, len(path)) if path[:end] in packages), path)] += 1
    found = [it for it, _ in sizes.most_common() if not any(map(_STRAY.fullmatch, it))]
    whole = [it for it in found if it in packages]
    best = [it for it in whole if len(it) == 1] or [it for it in found if len(it) == 1] or whole
    # A library for the loader to open can be named like a module, so a lone file deep in a namespace is not tried.
    sources = [it for it in found if not it[-1].startswith("lib")]
    return [".".join(it) for it in (best or sources[:1])[:_MOST] if it in packages or it in sources]


def _plain(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()

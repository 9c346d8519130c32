"""Chooses the modules that a user of a package would import."""

import re
from collections import Counter
from collections.abc import Iterable

_MAX_MODULES = 5
_CODE = re.compile(r"((?:\w+/)*\w+)(?:\.py|(?:\.[\w-]+)?\.(?:so|pyd))")
# Wheels often ship these beside their package by mistake.
_STRAY = re.compile(
    r"_.*|(unit)?tests?(_.*)?|.*_tests?|testing|conftest|docs?|examples?|samples?|demos?|bench(marks?)?|scripts?|tools"
    r"|bin|build|ci|setup|noxfile|tasks|tutorials?|notebooks|third_?party|utils"
)


def main_modules(package: str, files: Iterable[str]) -> list[str]:
    """Return the module that is named like the package, or else the largest modules that are not strays."""
    paths = [tuple(code[1].split("/")) for file in files if (code := _CODE.fullmatch(file))]
    packages = {path[:-1] for path in paths if path[-1] == "__init__"} - {()}
    names = {_normalise(package), _normalise(re.sub(r"^py(thon)?-?|-py(thon)?$", "", package))}
    if named := sorted(
        path for path in {*packages, *paths} if _normalise("".join(path)) in names and path[0][0] != "_"
    ):
        return [".".join(named[0])]

    sizes: Counter[tuple[str, ...]] = Counter()
    for path in (path for path in paths if not any(map(_STRAY.fullmatch, path[:1]))):
        # A folder without __init__.py is only a namespace, such as `google`, whose import would run nothing.
        sizes[next((path[:end] for end in range(1, len(path)) if path[:end] in packages), path)] += 1
    found = [path for path, _ in sizes.most_common() if not any(map(_STRAY.fullmatch, path))]
    whole = [path for path in found if path in packages]
    best = [path for path in whole if len(path) == 1] or [path for path in found if len(path) == 1] or whole
    # A library for the loader to open can be named like a module, so a lone file deep in a namespace is not tried.
    sources = [path for path in found if not path[-1].startswith("lib")]
    return [".".join(path) for path in (best or sources[:1])[:_MAX_MODULES] if path in packages or path in sources]


def _normalise(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()

"""Reads the dependencies of a pyproject.toml. The project itself is not installed."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labrig.errors import InputError, Origin
from labrig.inputs.reading import label, read_text
from labrig.inputs.requirements import pip_files
from labrig.inputs.requirements.contents import Contents, as_constraint, local_path_error, parse_requirement
from labrig.shared import url_tokens

_TYPE_NAMES: dict[type, str] = {dict: "a table", list: "a list", str: "text"}


def read(path: Path, extras: Sequence[str], contents: Contents) -> None:
    """Read the project's dependencies, and those of `extras`, each of which names an extra or a dependency group."""
    try:
        document = tomli.loads(read_text(path))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{label(path)}: expected TOML: {error}") from None
    _Project(path, document, contents).read(extras)


class _Project:
    def __init__(self, path: Path, document: Mapping[str, Any], contents: Contents) -> None:
        self._path, self._document, self._contents = path, document, contents
        self._origin = Origin(label(path))
        self._seen: set[tuple[str, str]] = set()

    def read(self, extras: Sequence[str]) -> None:
        self._contents.require_python(self._get(str, "project", "requires-python"), self._origin)
        if self._get(list, "tool", "uv", "override-dependencies"):
            raise InputError(f"{self._origin}: tool.uv.override-dependencies is not supported; {_export('uv export')}")
        if "dependencies" in self._get(list, "project", "dynamic"):
            self._read_dynamic()
        elif "dependencies" in self._get(dict, "project"):
            self._add_all(self._texts("project", "dependencies"))
        elif self._get(dict, "tool", "poetry", "dependencies"):
            raise InputError(f"{self._origin}: Poetry's own table is not supported; {_export('poetry export')}")
        elif not extras:
            raise InputError(f"{self._origin}: expected `dependencies` under [project]")
        for name in extras:
            self._add_extra(name)
        constraints = self._texts("tool", "uv", "constraint-dependencies")
        self._contents.constraints += [
            as_constraint(parse_requirement(line, self._origin), self._origin) for line in constraints
        ]
        for index in self._indexes():
            if index.get("default"):
                self._contents.index_url = index["url"]
            elif not index.get("explicit"):
                self._contents.extra_index_urls.append(index["url"])

    def _get(self, kind: type, *keys: str) -> Any:
        """Return the value below `keys`, or an empty value if there is none."""
        value = self._get(dict, *keys[:-1]).get(keys[-1], kind()) if keys else self._document
        if not isinstance(value, kind):
            raise InputError(f"{self._origin}: expected {'.'.join(keys)} to be {_TYPE_NAMES[kind]}")
        return value

    def _texts(self, *keys: str) -> list[str]:
        values: list[str] = self._get(list, *keys)
        if not all(isinstance(value, str) for value in values):
            raise InputError(f"{self._origin}: expected {'.'.join(keys)} to be a list of requirements")
        return values

    def _read_dynamic(self) -> None:
        files = self._get(dict, "tool", "setuptools", "dynamic", "dependencies").get("file")
        if not files:
            raise InputError(f"{self._origin}: the dependencies are known only after a build; {_export('uv export')}")
        for file in files if isinstance(files, list) else [files]:
            pip_files.read(self._path.parent / str(file), self._contents)

    def _add_extra(self, name: str, marker: str = "") -> None:
        wanted = canonicalize_name(name)
        if (wanted, marker) in self._seen:
            return
        self._seen.add((wanted, marker))
        tables = (("project", "optional-dependencies"), ("dependency-groups",))
        known = [(*table, key) for table in tables for key in self._get(dict, *table)]
        if not (keys := next((keys for keys in known if canonicalize_name(keys[-1]) == wanted), None)):
            choices = ", ".join(keys[-1] for keys in known) or "none"
            raise InputError(f"{self._origin}: there is no extra or dependency group {name}; the file has {choices}")
        for entry in self._get(list, *keys):
            if isinstance(entry, dict) and "include-group" in entry:
                self._add_extra(str(entry["include-group"]), marker)
            else:
                self._add_all([str(entry)], marker)

    def _add_all(self, lines: Sequence[str], marker: str = "") -> None:
        own_name = canonicalize_name(self._get(str, "project", "name"))
        for line in lines:
            requirement = self._with_marker(parse_requirement(line, self._origin), marker)
            if canonicalize_name(requirement.name) == own_name:
                for extra in sorted(requirement.extras):
                    self._add_extra(extra, str(requirement.marker or ""))
            else:
                self._contents.requirements.append(str(self._with_source(requirement)))

    def _with_marker(self, requirement: Requirement, marker: str) -> Requirement:
        if marker and marker != str(requirement.marker):
            markers = " and ".join(f"({text})" for text in (requirement.marker, marker) if text)
            requirement.marker = parse_requirement(f"{requirement.name}; {markers}", self._origin).marker
        return requirement

    def _with_source(self, requirement: Requirement) -> Requirement:
        """Apply `tool.uv.sources`. Without its source, the name would install another package of the public index."""
        sources = {canonicalize_name(name): source for name, source in self._get(dict, "tool", "uv", "sources").items()}
        found = sources.get(canonicalize_name(requirement.name), [])
        for source in found if isinstance(found, list) else [found]:
            urls = [
                index["url"]
                for index in self._indexes()
                if isinstance(source, dict) and index.get("name") == source.get("index", "")
            ]
            if urls:
                self._contents.extra_index_urls += urls
            elif isinstance(found, dict) and "marker" not in found and found.keys() & {"git", "url"}:
                extras = f"[{','.join(sorted(requirement.extras))}]" * bool(requirement.extras)
                named = parse_requirement(f"{requirement.name}{extras} @ {_url_of(found)}", self._origin)
                return self._with_marker(named, str(requirement.marker or ""))
            elif isinstance(source, dict) and source.keys() & {"path", "workspace"}:
                raise local_path_error(f"the source of {requirement.name}", self._origin)
            else:
                raise InputError(
                    f"{self._origin}: the source of {requirement.name} is not supported; {_export('uv export')}"
                )
        return requirement

    def _indexes(self) -> Iterator[dict[str, Any]]:
        for index in self._get(list, "tool", "uv", "index"):
            if not isinstance(index, dict) or not str(index.get("url")).startswith(("http://", "https://")):
                raise InputError(f"{self._origin}: expected each tool.uv.index to have an http or https `url`")
            url_tokens.learn(index["url"])
            yield index


def _url_of(source: Mapping[str, Any]) -> str:
    ref = next((f"@{source[key]}" for key in ("rev", "tag", "branch") if key in source), "")
    url = f"git+{str(source['git']).removeprefix('git+')}{ref}" if "git" in source else str(source["url"])
    return url + (f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else "")


def _export(command: str) -> str:
    return f"write a requirements file with `{command}`, and name that file"

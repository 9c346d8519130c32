"""Reads pip's requirements files."""

import argparse
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn
from urllib.parse import parse_qs, unquote

from packaging.requirements import Requirement
from packaging.version import Version

from labrig.credentials import contains_secret
from labrig.errors import InputError, Origin
from labrig.inputs import bounds
from labrig.inputs.reading import label, read_text
from labrig.inputs.requirements.contents import Contents, as_constraint, local_path_error, parse_requirement
from labrig.shared import url_tokens
from labrig.shared.requirements import release_key

_COMMENT = re.compile(r"(^|\s+)#.*")
_VARIABLE = re.compile(r"\$\{([A-Z0-9_]+)\}")
_URL = re.compile(r"[a-z][a-z+]*://")
_PATH = re.compile(r"[.~]|[^@;]*[/\\]|[^@;]*\.(whl|zip|tar\.gz)$")


class _Options(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False)
        for names in ("-r --requirement", "-c --constraint", "-e --editable", "-i --index-url --pypi-url"):
            self.add_argument(*names.split())
        for names in ("--extra-index-url", "-f --find-links", "--trusted-host", "--hash", "--use-feature"):
            self.add_argument(*names.split(), action="append", default=[])
        for name in ("--no-binary", "--only-binary"):
            self.add_argument(name, action="append", default=[])
        for name in ("--no-index", "--pre", "--prefer-binary", "--require-hashes"):
            self.add_argument(name, action="store_true")

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def read(path: Path, contents: Contents) -> None:
    _Reader(contents).read_file(path, is_constraint=False)


def read_lines(lines: Iterable[tuple[str, Origin]], folder: Path, contents: Contents) -> None:
    """Read lines that stand in another kind of file, as in the `pip` section of environment.yml."""
    reader = _Reader(contents)
    for line, origin in lines:
        reader.read_line(line, origin, folder, is_constraint=False)


class _Reader:
    def __init__(self, contents: Contents) -> None:
        self._contents, self._options = contents, _Options()
        self._open: list[Path] = []
        self._seen: set[tuple[Path, bool]] = set()

    def read_file(self, path: Path, *, is_constraint: bool) -> None:
        if (path.resolve(), is_constraint) not in self._seen:
            self._seen.add((path.resolve(), is_constraint))
            self._open.append(path.resolve())
            for number, line in _logical_lines(read_text(path)):
                self.read_line(line, Origin(label(path), number), path.parent, is_constraint=is_constraint)
            self._open.pop()

    def read_line(self, line: str, origin: Origin, folder: Path, *, is_constraint: bool) -> None:
        line = _with_variables(_COMMENT.sub("", line).strip(), origin)
        text, *rest = re.split(r"(?:^|\s+)(?=-)", line, maxsplit=1)
        try:
            # A backslash is a Windows path's, though pip takes it for an escape.
            options = self._options.parse_args(shlex.split("".join(rest).replace("\\", "/"))) if rest else None
        except ValueError as error:
            raise InputError(f"{origin}: expected pip's options, such as -r or --index-url: {error}") from None
        if text := text or (options and options.editable) or "":
            requirement = _requirement(text, origin)
            if options and options.hash:
                self._add_hashes(requirement, options.hash, origin)
            if is_constraint:
                self._contents.constraints.append(as_constraint(requirement, origin))
            else:
                self._contents.requirements.append(str(requirement))
        elif options and (included := options.requirement or options.constraint):
            self._include(included, origin, folder, is_constraint=not options.requirement)
        elif options:
            self._add_options(options, origin)

    def _include(self, name: str, origin: Origin, folder: Path, *, is_constraint: bool) -> None:
        if _URL.match(name):
            raise InputError(
                f"{origin}: {name} is a URL, whose content could change without notice; "
                "save the file in the site, and name that copy"
            )
        path = Path(os.path.normpath(folder / name))
        if not os.path.isfile(path):  # noqa: PTH113 (pathlib's raises for a long name)
            raise InputError(f"{origin}: there is no file {label(path)}")
        if path.resolve() in self._open or len(self._open) >= bounds.DEPTH:
            raise InputError(f"{origin}: {label(path)} includes itself, or the includes are {bounds.DEPTH} files deep")
        self.read_file(path, is_constraint=is_constraint)

    def _add_hashes(self, requirement: Requirement, hashes: list[str], origin: Origin) -> None:
        digests = [value[7:].lower() for value in hashes if re.fullmatch("sha256:[0-9a-fA-F]{64}", value)]
        if not digests:
            raise InputError(f"{origin}: expected --hash=sha256: and 64 digits")
        exact = [part.version for part in requirement.specifier if part.operator == "==" and "*" not in part.version]
        if requirement.url and len(digests) == 1 and "#" not in requirement.url:
            requirement.url += f"#sha256={digests[0]}"
        elif exact:
            release = release_key(f"{requirement.name}=={Version(exact[0])}")
            self._contents.hashes.setdefault(release, []).extend(digests)
        else:
            raise InputError(f"{origin}: expected a requirement with --hash to have an exact version, or a single file")

    def _add_options(self, options: argparse.Namespace, origin: Origin) -> None:
        contents = self._contents
        for url in filter(None, [options.index_url, *options.extra_index_url, *options.find_links]):
            if not re.fullmatch(r"https?://[^\s,]+", url):
                raise InputError(
                    f"{origin}: expected an http or https URL, found {url!r}; a folder of wheels goes in `wheelhouse`"
                )
        if options.index_url:  # as in pip, it replaces all the indexes before it
            contents.index_url, contents.extra_index_urls = options.index_url, []
        contents.extra_index_urls += options.extra_index_url
        contents.find_links += options.find_links
        contents.flags += ["--no-index"] * options.no_index + ["--prerelease=allow"] * options.pre
        contents.flags += [f"--allow-insecure-host={host}" for host in options.trusted_host]
        for flag, values in (("--no-binary", options.no_binary), ("--only-binary", options.only_binary)):
            contents.flags += [f"{flag}={name}" for value in values for name in value.split(",") if name]


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, joined with the lines that continue it."""
    start, joined = 0, ""
    for number, line in enumerate([*text.splitlines(), ""], start=1):
        start = start or number
        if line.endswith("\\") and not _COMMENT.match(line):
            joined += line.strip("\\")
        else:
            yield start, joined + (f" {line}" if _COMMENT.match(line) else line)
            start, joined = 0, ""


def _with_variables(line: str, origin: Origin) -> str:
    names = _VARIABLE.findall(line)
    if unset := [name for name in names if not os.environ.get(name)]:
        raise InputError(f"{origin}: the environment variable {unset[0]} is not set")
    line = _VARIABLE.sub(lambda match: os.environ[match[1]], line)
    url_tokens.learn(line, [os.environ[name] for name in names if contains_secret(name, os.environ[name])])
    return line


def _requirement(text: str, origin: Origin) -> Requirement:
    if _URL.match(text):
        url, _, marker = re.sub(r"\s*;\s+", "\0", text, count=1).partition("\0")
        text = _named_url(url, origin) + (f" ; {marker}" if marker else "")
    elif _PATH.match(text):
        raise local_path_error(text, origin)
    return parse_requirement(text, origin)


def _named_url(url: str, origin: Origin) -> str:
    """Return a bare URL as `NAME @ URL`."""
    address, _, fragment = url.partition("#")
    file, egg = unquote(address.partition("?")[0].rpartition("/")[2]), parse_qs(fragment).get("egg", [""])[0]
    if not egg and not file.endswith(".whl"):
        raise InputError(f"{origin}: expected the package's name before its URL, as in `NAME @ {url}`")
    fragment = "&".join(item for item in fragment.split("&") if not item.startswith("egg="))
    return f"{egg or file.partition('-')[0]} @ {address}{'#' * bool(fragment)}{fragment}"

"""Runs Windows installers, from their vendor or the site, silently and after checking their signature."""

import json
from collections.abc import Sequence
from pathlib import Path

from labrig.catalogue import Row
from labrig.component.context import Context
from labrig.inputs.settings import is_path, local_path
from labrig.shared.sources import Source, SourceRequest
from labrig.work.steps import Remote

_FELL_BACK = "@fell-back "


class Installer:
    """A Windows installer, described by a `row` of `catalogue/windows.yml`.

    name: the name of its setting, without `_installer`
    fallbacks: the vendor's addresses of other installers that would do, to be tried in order if the row's fails
    setup: the program to run from inside the installer, where the host can unpack the installer
    """

    def __init__(
        self,
        context: Context,
        name: str,
        row: Row,
        version: str = "",
        more: Sequence[str] = (),
        *,
        fallbacks: Sequence[str] = (),
        setup: str | None = None,
    ) -> None:
        self._context, self._name, self._row, self._setup = context, name, row, setup
        self._arguments = [*row["arguments"], *more]
        self._override: str | None = context.settings[f"{name}_installer"]
        self._urls: list[str] = list(dict.fromkeys([row["url"].format(version=version), *fallbacks]))
        self._file = _file_name(self._urls[0])

    def __str__(self) -> str:
        return str(self._local or SourceRequest(self._override or self._urls[0]).public)

    @property
    def _local(self) -> Path | None:
        if self._override:
            return local_path(self._context.site, self._override) if is_path(self._override) else None
        wheelhouse = self._context.wheelhouse
        copies = [wheelhouse / _file_name(url) for url in self._urls] if wheelhouse else []
        return next((copy for copy in copies if copy.is_file()), None)

    @property
    def cannot_run(self) -> str | None:
        if not self._context.machine.account.administrator:
            return "labrig has no administrator rights here"
        if self._context.settings["offline"] and not self._local:
            return f"the host is offline, and neither {self._name}_installer nor the wheelhouse has {self._file}"
        return None

    def run(self, remote: Remote) -> None:
        if local := self._local:
            path = self._host_path(self._file if self._override else local.name)
            remote.send_source(Source("sent", str(local), local.name, local=local), path)
            addresses: dict[str, list[str]] = {path: []}
        else:
            remote.report(f"the host downloads {self}")
            addresses = self._downloads()
        request = {
            "name": self._name,
            "installers": [{"file": file, "urls": urls} for file, urls in addresses.items()],
            "referer": self._row.get("referer"),
            "sha256": None if self._override else self._row.get("sha256"),
            "signer": self._row["signer"],
            "setup": self._setup,
            "arguments": self._arguments,
            "reboot_codes": list(map(int, self._row.get("reboot_codes", ()))),
        }
        for line in remote.script("windows/run_installer.ps1", json.dumps(request)).splitlines():
            if line.startswith(_FELL_BACK):
                remote.report(line.removeprefix(_FELL_BACK))

    def _downloads(self) -> dict[str, list[str]]:
        """Return the URLs of each installer, by its path on the host. The site's own installer has no fallback."""
        if self._override:
            return {self._host_path(self._file): [self._override]}
        return {self._host_path(_file_name(url)): [url, *self._mirrors_of(url)] for url in self._urls}

    def _mirrors_of(self, url: str) -> list[str]:
        rows = [row for row in self._context.system.rows("mirrors") if url.startswith(row["prefix"])]
        return [mirror + url.removeprefix(row["prefix"]) for row in rows for mirror in row["mirrors"]]

    def _host_path(self, file: str) -> str:
        # Only administrators can make or change a folder there, so nobody can swap the file once it is checked.
        return self._context.system.path(self._context.windows.program_files, "labrig", "installers", file)


def _file_name(url: str) -> str:
    return url.rpartition("/")[2]

"""Sends a job the wheels that it asks for, while the controller goes on following that job."""

from collections.abc import Callable, Sequence
from pathlib import Path

import gevent
from gevent.pool import Pool

from labrig.errors import HostError
from labrig.fetch.build_cache import BuildCache
from labrig.fetch.wheel_cache import cached_wheel
from labrig.inputs.proxy import proxy_env
from labrig.inputs.settings import Settings
from labrig.machine.validation import first_mismatch
from labrig.shared.logins import with_login_of
from labrig.shared.records import WantedWheel, WantedWheels

_WHEELS_AT_ONCE = 4


class WheelSender:
    """Answers one job. `indexes` may contain logins. `upload` sends a file, and `finish` lets the job go on."""

    def __init__(
        self,
        site: Path,
        settings: Settings,
        indexes: Sequence[str],
        *,
        report: Callable[[str], None],
        upload: Callable[[Path, str], None],
        finish: Callable[[], None],
    ) -> None:
        self._cache, self._proxy, self._indexes = BuildCache.of(site, settings), proxy_env(settings), indexes
        self._report, self._upload, self._finish = report, upload, finish
        self._answered = ""
        self._pool = Pool(_WHEELS_AT_ONCE)
        self._sending: gevent.Greenlet | None = None

    def answer(self, wanted: WantedWheels) -> None:
        """Start to send the wheels unless that has begun, and raise any error of the sending so far."""
        if first_mismatch(wanted, WantedWheels) is not None:
            raise HostError("the host's list of wheels has an unexpected format")
        if wanted["id"] != self._answered:
            self.close()
            self._answered, self._sending = wanted["id"], gevent.spawn(self._send_all, wanted["wheels"])
        if self._sending is not None and isinstance(self._sending.value, Exception):
            raise self._sending.value

    def close(self) -> None:
        if self._sending is not None:
            self._sending.kill()
        self._pool.kill()

    def _send_all(self, wheels: Sequence[WantedWheel]) -> Exception | None:
        """Send the wheels, and return any error. gevent would print the traceback of an error that is raised."""
        try:
            for wheel, path in self._pool.imap_unordered(self._fetch, wheels):
                if path:
                    self._upload(path, wheel["name"])
            self._finish()
        except Exception as error:
            return error
        return None

    def _fetch(self, wheel: WantedWheel) -> tuple[WantedWheel, Path | None]:
        with_login = wheel | {"url": with_login_of(self._indexes, wheel["url"])}
        try:
            return wheel, cached_wheel(self._cache, with_login, self._proxy, self._report)
        except (HostError, OSError) as error:
            reason = next(iter(getattr(error, "evidence", ())), error)
            self._report(f"the controller could not get {wheel['name']}: {reason}")
            return wheel, None

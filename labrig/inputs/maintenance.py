"""Parses `maintenance_window`: the hours of the week in which a host may be disturbed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from labrig.errors import InputError
from labrig.inputs.settings import Settings

_DAY = 24 * 60
_WEEK = 7 * _DAY
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SETS_OF_DAYS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun"}
_ANY_TIME = ("", "none", "any", "always")
_SPAN = re.compile(r"(?P<days>[a-z][a-z, -]*)?(?P<hours>\d[\d:, -]*)?")
_TIME = re.compile(r"([01]?\d|2[0-3]|24(?!:(?!00)))(?::([0-5]\d))?")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d))?")
_EXAMPLE = "days and hours such as `Mon-Fri 22:00-06:00; Sat,Sun Europe/Berlin`"


@dataclass(frozen=True)
class Window:
    """A weekly schedule, in the controller's time zone unless it has a `zone`."""

    spans: tuple[tuple[int, int], ...]  # each a start, in minutes since Monday began, and a length
    zone: tzinfo | None = None

    def is_open(self, now: datetime) -> bool:
        minute = self._minute(now)
        return any((minute - start) % _WEEK < length for start, length in self.spans)

    def next_opening(self, now: datetime) -> str:
        minute = self._minute(now)
        day, time = divmod(min((start for start, _ in self.spans), key=lambda start: (start - minute) % _WEEK), _DAY)
        return f"{_DAYS[day % 7].title()} at {time // 60:02}:{time % 60:02}" + (f" {self.zone}" if self.zone else "")

    def _minute(self, now: datetime) -> int:
        """Return the minute of the week in wall-clock time, so that a window keeps its hours in summer time."""
        local = now.astimezone(self.zone)
        return local.weekday() * _DAY + local.hour * 60 + local.minute


def window_of(settings: Settings) -> Window | None:
    text = settings["maintenance_window"] or ""
    try:
        return parse_window(text)
    except ValueError as error:
        where = settings.origins["maintenance_window"]
        raise InputError(f"{where}: maintenance_window: expected {_EXAMPLE}, found {text!r}: {error}") from None


@cache
def parse_window(text: str) -> Window | None:
    if text.strip().lower() in _ANY_TIME:
        return None
    rest, _, last = text.strip().rpartition(" ")
    zone = _zone(last) if rest else None
    schedule = re.sub(r"\s*[-\u2013]\s*", "-", (rest if zone else text).lower())
    parts = re.split(r";|(?<=\d)\s*,\s*(?=[a-z])", schedule)
    if not (spans := tuple(span for part in parts if part.strip() for span in _spans(part.strip()))):
        raise ValueError("the value has no days and no hours")
    return Window(spans, zone)


def _zone(name: str) -> tzinfo | None:
    if name.upper() in ("UTC", "Z"):
        return timezone.utc
    if offset := _OFFSET.fullmatch(name):
        delta = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-delta if offset[1] == "-" else delta)
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    if "/" in name:
        raise ValueError(f"the controller does not know the time zone {name}")
    return None


def _spans(text: str) -> Iterator[tuple[int, int]]:
    if not (match := _SPAN.fullmatch(text)):
        raise ValueError("days come first, then hours, and last a time zone")
    days = [day for word in _words(match["days"] or "daily") for day in _days(word)]
    for hours in _words(match["hours"] or "0-24"):
        first, dash, last = hours.partition("-")
        if not dash or (start := _minutes(first)) == (end := _minutes(last)):
            raise ValueError(f"{hours} needs a start and a different end")
        # Hours that pass midnight belong to the day on which they begin.
        yield from ((day * _DAY + start, (end - start) % _DAY or _DAY) for day in days)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _days(word: str) -> list[int]:
    first, dash, last = _SETS_OF_DAYS.get(word, word).partition("-")
    start, end = _day(first), _day(last if dash else first)
    return [(start + offset) % 7 for offset in range((end - start) % 7 + 1)]


def _day(name: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(name) >= 2 and f"{day}s".startswith(name):
            return number
    raise ValueError(f"{name!r} is not a day of the week")


def _minutes(time: str) -> int:
    if not (match := _TIME.fullmatch(time)):
        raise ValueError(f"{time!r} is not a time of day")
    return int(match[1]) * 60 + int(match[2] or 0)

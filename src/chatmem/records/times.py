"""Reading times as sources and people write them, and writing them one way."""

import re
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_MICROSECOND = timedelta(microseconds=1)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_CURE = "write it like 2026-03-04T09:00:00Z"


def parse_time(value: object) -> datetime:
    """Read ISO text, epoch seconds or milliseconds, or a spelled-out date. No zone means UTC.

    Raises ValueError, naming the cure, for anything ambiguous.
    """
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"{value!r:.60} is not a time; {_CURE}")
    try:
        moment = _from_text(value.strip()) if isinstance(value, str) else _from_epoch(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (OverflowError, OSError):
        raise ValueError(f"{value!r:.60} is out of range for a time; {_CURE}") from None


def names_no_zone(value: object) -> bool:
    """Of what `parse_time` has read: whether it took UTC for want of a zone."""
    return isinstance(value, str) and _from_text(value.strip()).tzinfo is None


def time_or_none(value: object) -> datetime | None:
    try:
        return parse_time(value) if value else None
    except ValueError:
        return None


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def microseconds(moment: datetime) -> int:
    return (moment - EPOCH) // _MICROSECOND


def _from_epoch(number: float) -> datetime:
    # Smaller numbers are years, spreadsheet serials or compact dates, not moments of 1970.
    if not number >= 1e8:
        raise ValueError(f"{number!r:.60} is too small for epoch seconds; {_CURE}")
    return EPOCH + (timedelta(milliseconds=number) if number > 1e11 else timedelta(seconds=number))


def _from_text(text: str) -> datetime:
    if _NUMBER.fullmatch(text[:40]) and len(text) != len("20260304"):
        return _from_epoch(float(text[:40]))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_spelled_out(text)


def _from_spelled_out(text: str) -> datetime:
    from dateutil import parser

    # dateutil reads "GMT+2" the POSIX way, as two hours west; people mean east.
    cleaned = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", " ", " ".join(text[:100].split()))
    cleaned = re.sub(r" \([A-Za-z ]+\)$", "", cleaned)
    # Read it under opposite assumptions: only a complete, unambiguous date survives both.
    guesses = [(EPOCH, False), (EPOCH.replace(1972, 3, 3), not _YEAR_FIRST.match(cleaned))]
    try:
        readings = {
            parser.parse(cleaned, default=default, dayfirst=day_first, tzinfos=_zone_offset)
            for default, day_first in guesses
        }
    except ValueError:
        raise ValueError(f"{text!r:.60} is not a time that chatmem can read; {_CURE}") from None
    if len(readings) > 1:
        raise ValueError(f"{text!r:.60} could mean more than one date; {_CURE}")
    return readings.pop()


def _zone_offset(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError("zone abbreviations are ambiguous")
    return offset or 0

"""The stretches of time that a query names: "on 8 May 2023", "in March", "last week"."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache

from dateutil.relativedelta import relativedelta

# From the first moment up to, but not including, the second.
Period = tuple[datetime, datetime]

# A date with no year may be in any of this many.
_YEARS_BACK = 8


def _numbered(names: str, first: int) -> dict[str, int]:
    """Numbers the space-separated groups from `first`. Slashes separate a group's synonyms."""
    groups = enumerate(names.split(), first)
    return {name: number for number, group in groups for name in group.split("/")}


_MONTHS = _numbered(
    """january/jan/enero february/feb/febrero march/mar/marzo april/apr/abril may/mayo
    june/jun/junio july/jul/julio august/aug/agosto september/sept/sep/septiembre
    october/oct/octubre november/nov/noviembre december/dec/diciembre""",
    1,
)
_CHINESE_NUMBERS = _numbered("一 二/两 三 四 五 六 七 八 九 十 十一 十二", 1)
_NUMBERS = _CHINESE_NUMBERS | _numbered(
    """a/one/un/una two/couple/dos three/few/several/tres/unos/unas/几 four/cuatro five/cinco
    six/seis seven/siete eight/ocho nine/nueve ten/diez eleven twelve""",
    1,
)
_WEEKDAYS = _numbered(
    """monday/lunes tuesday/martes wednesday/miércoles/miercoles thursday/jueves friday/viernes
    saturday/sábado/sabado sunday/domingo""",
    0,
)
_UNITS = _numbered("day/día/dia/天 week/semana/周/星期 month/mes/月 year/año/年", 0)
_LENGTHS = [
    relativedelta(days=1),
    relativedelta(weeks=1),
    relativedelta(months=1),
    relativedelta(years=1),
]
_DAY, _WEEK, _MONTH, _YEAR = range(4)
_DAYS_BACK = _numbered(
    """today/tonight/this_morning/hoy/今天 yesterday/last_night/ayer/anoche/昨天/昨晚
    day_before_yesterday/anteayer/前天 大前天""",
    0,
)

_PARTS = {
    "month": f"(?P<month>{'|'.join(_MONTHS)})",
    "day": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?",
    "year": r"(?P<year>(?:19|20)\d\d)",
    # Not the tail of a longer number, such as "twenty two" or 十五.
    "count": rf"(?<![十二两三四五六七八九百])(?<!ty[ -])(?P<count>\d\d?\d?|{'|'.join(_NUMBERS)})",
    "last_year": "(?P<last_year>last year|año pasado|去年)",
    "unit": f"(?P<unit>{'|'.join(_UNITS)})(?:e?s)?",
    "han_month": rf"(?P<month>\d\d?|{'|'.join(_CHINESE_NUMBERS)}) ?月份?",
    "weekday": f"(?P<weekday>{'|'.join(_WEEKDAYS)})",
    "named_day": f"(?P<name>{'|'.join(_DAYS_BACK).replace('_', ' ')})",
}
# After these, a number like a year is an amount.
_COUNTED = "ms|milliseconds|seconds|rows|lines|files|words|tokens|steps|requests|records|bytes|px"
_COUNTED += "|users|items|tests|calls|runs|iterations|characters|commits|messages|queries"
_Found = dict[str, str]


def _start_of(unit: int, moment: datetime) -> datetime:
    midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    days_into = [0, moment.weekday(), moment.day - 1, moment.timetuple().tm_yday - 1][unit]
    return midnight - relativedelta(days=days_into)


def _whole(unit: int, now: datetime, back: int) -> list[Period]:
    start = _start_of(unit, now) - _LENGTHS[unit] * back
    return [(start, start + _LENGTHS[unit])]


def _count(found: _Found) -> int:
    count = found.get("count", "1")
    return _NUMBERS.get(count) or int(count)


def _on_the_calendar(found: _Found, now: datetime) -> list[Period]:
    name = found.get("month", "1")
    month = (_MONTHS | _CHINESE_NUMBERS).get(name) or int(name)
    unit = _MONTH if "month" in found else _YEAR
    if "day" in found:
        unit = _DAY
    years = [int(found["year"])] if "year" in found else range(now.year, now.year - _YEARS_BACK, -1)
    if "last_year" in found:
        years = [now.year - 1]
    elif "last" in found and month == now.month:
        years = years[1:]
    periods = []
    for year in years:
        with suppress(ValueError):
            start = datetime(year, month, int(found.get("day", 1)), tzinfo=now.tzinfo)
            if start <= now:
                periods += _whole(unit, start, 0)
    return periods


def _ago(found: _Found, now: datetime) -> list[Period]:
    unit = _UNITS[found["unit"]]
    # "Two weeks ago" is seldom fourteen days to the day.
    then = now - _LENGTHS[unit] * _count(found)
    leeway = relativedelta(days=(1, 4, 16, 183)[unit])
    return [(then - leeway, then + leeway)]


def _hours_ago(found: _Found, now: datetime) -> list[Period]:
    minutes = _count(found) * (60 if found["clock"] == "hour" else 1)
    then = now - relativedelta(minutes=minutes)
    leeway = relativedelta(minutes=minutes // 4 + 60)
    return [(then - leeway, min(then + leeway, now))]


def _up_to_now(found: _Found, now: datetime) -> list[Period]:
    return [(_start_of(_DAY, now - _LENGTHS[_UNITS[found["unit"]]] * _count(found)), now)]


def _units_back(back: int) -> Callable[[_Found, datetime], list[Period]]:
    """Reads the whole of this day, week, month or year, or of an earlier one."""
    return lambda found, now: _whole(_UNITS[found["unit"]], now, back)


def _weekday(found: _Found, now: datetime) -> list[Period]:
    return _whole(_DAY, now, (now.weekday() - _WEEKDAYS[found["weekday"]]) % 7 or 7)


def _weekend(_: _Found, now: datetime) -> list[Period]:
    monday = _start_of(_WEEK, now)
    return [(monday - relativedelta(days=2), monday)]


def _named_day(found: _Found, now: datetime) -> list[Period]:
    return _whole(_DAY, now, _DAYS_BACK[found["name"].replace(" ", "_")])


@cache
def _compiled(form: str) -> re.Pattern[str]:
    # Not inside a word, a path or a version. Chinese has no spaces to go by.
    pattern = form.format_map(_PARTS)
    return re.compile(rf"(?<![a-z\d_/.])(?:{pattern})(?![a-z\d_/]|[.:-]\d)", re.IGNORECASE)


# The most specific come first, and take their words away from the rest.
_FORMS: list[tuple[str, Callable[[_Found, datetime], list[Period]]]] = [
    (r"{year}[-/](?P<month>\d\d)[-/]{day}(?:T[\d:.]+Z?)?", _on_the_calendar),
    (r"(?:in |en )?{month},? (?:of |del )?{last_year}", _on_the_calendar),
    (r"{last_year}的? ?{han_month}(?: ?{day} ?[日号])?", _on_the_calendar),
    (
        r"{day} (?:of |de )?{month}(?! (?:be|have|not|fail|need)\b)(?:(?:, ?| | de ){year})?",
        _on_the_calendar,
    ),
    (r"{month}\.? {day}(?:(?:, ?| ){year})?", _on_the_calendar),
    (r"{month}(?:, ?| | of | de ){year}", _on_the_calendar),
    (r"(?:{year} ?年 ?)?{han_month}(?: ?{day} ?[日号])?", _on_the_calendar),
    # Alone, "may" and "march" are verbs, and a year is any number.
    (
        r"(?:in|during|of|from|(?P<last>last)|this|early|late|mid|around|en|de)[ -]{month}",
        _on_the_calendar,
    ),
    (rf"(?:in|during|en) {{year}}(?! ?(?:{_COUNTED})\b)", _on_the_calendar),
    (r"{year} ?年", _on_the_calendar),
    (r"(?:an|{count}) (?:of )?(?P<clock>hour|minute)s? ago", _hours_ago),
    (r"(?:a )?{count} (?:of )?{unit} (?:ago|back)", _ago),
    (r"hace {count} {unit}", _ago),
    (r"{count} ?个?{unit}前", _ago),
    (r"(?:the last|the past|past|últim[oa]s?) (?:{count} (?:of )?)?{unit}(?! of)", _up_to_now),
    (r"(?:last |最近|过去|(?<![附接将靠])近) ?{count} ?个?{unit}", _up_to_now),
    (r"(?:last|this past|over the) weekend", _weekend),
    (r"the {unit} before last", _units_back(2)),
    (r"上上个?{unit}", _units_back(2)),
    (r"(?:last |上个?|去){unit}(?! of)", _units_back(1)),
    (r"{unit} pasad[oa]", _units_back(1)),
    (r"(?:this |est[ae] |这个?|本|今(?=年)){unit}", _units_back(0)),
    (r"(?:last|on|el) {weekday}", _weekday),
    (r"{named_day}(?!\()", _named_day),
]
# Every form has one of these. Most queries have none, and are spared the forms.
_TIME_WORDS = [*_MONTHS, *_UNITS, *_WEEKDAYS, *_DAYS_BACK, "hour", "minute"]
_MAY_NAME_A_TIME = re.compile(r"\d\d|[^\0-\x7f]|" + "|".join(_TIME_WORDS).replace("_", " "))


def split_dates(text: str, now: datetime) -> tuple[str, list[Period]]:
    """The text without its dates, and the periods that they name, the likeliest first."""
    if not _MAY_NAME_A_TIME.search(text.lower()):
        return text, []
    named: list[Period] = []
    relative: list[Period] = []
    for form, read in _FORMS:
        for match in reversed(list(_compiled(form).finditer(text))):
            found = {name: part.lower() for name, part in match.groupdict().items() if part}
            # Case-blind matching lets through a few letters that no table has.
            with suppress(KeyError, ValueError):
                if periods := read(found, now):
                    kind = named if read is _on_the_calendar else relative
                    kind.extend(periods)
                    text = f"{text[: match.start()]} {text[match.end() :]}"
    # In "last Friday, on 23 January", the date is the anchor.
    return text, named or relative

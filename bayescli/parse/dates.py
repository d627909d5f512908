"""The parts of a date, as people write one."""

import re
from contextlib import suppress
from datetime import datetime

from bayescli.model.errors import InputError, Place, quoted

_CLOCK = re.compile(
    r"(.*?)(?<![\sT,])[\sT,]*+(?<!\d)(\d{1,2}):(\d\d)(?::\d\d(?:\.\d+)?)?\s*+([ap]m)?\s*(?:Z|UTC|[-+]\d\d:?\d\d)?", re.I
)
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_REMEDY = "write it like 2015-05-13 or 2015-05-13 23:53"


def date_part(text: str, part: str, place: Place) -> int:
    """Monday is weekday 0, and the "date" is the day's ordinal. A time is taken as written, whatever its zone."""
    readings = _readings(text.strip(), needs_day=part not in ("hour", "minute"))
    values = {_part(moment, part) for moment in readings}
    if not values:
        raise InputError(f"{quoted(text)} is not a date", place, _REMEDY)
    if len(values) > 1:
        raise InputError(f"{quoted(text)} could have the day or the month first", place, _REMEDY)
    return values.pop()


def _part(moment: datetime, part: str) -> int:
    if part == "date":
        return moment.toordinal()
    return moment.weekday() if part == "weekday" else int(getattr(moment, part))


def _readings(text: str, needs_day: bool) -> list[datetime]:
    with suppress(ValueError):
        return [datetime.fromisoformat(text)]
    hour = minute = 0
    if clock := _CLOCK.fullmatch(text):
        text, hour, minute = clock[1], int(clock[2]), int(clock[3])
        hour = hour % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else hour
        text = text or ("" if needs_day else "2000 1 1")
    words = " ".join(re.split(r"[-/.,\s年月日]+", text)).strip()
    readings = []
    for pattern in _DAYS:
        with suppress(ValueError):
            readings.append(datetime.strptime(words, pattern).replace(hour=hour, minute=minute))
    return readings

"""When a usage limit ends, from the words in which a client reports it."""

import contextlib
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from handoff_tui.events import now

_CUE = r"(?:resets?|retry|try again)"
_SPAN = r"(\d{1,6}(?:\.\d+)?) ?(ms|[dhms])[a-z]{0,6}"
_AFTER = re.compile(rf"{_CUE} (?:in|after) ((?:{_SPAN}[ ,]*)+)", re.IGNORECASE)
_AT = re.compile(
    rf"{_CUE} (?:at |on )?(?:(?P<month>[a-z]{{3}})[a-z]* (?P<day>\d\d?)[a-z]*,? (?:\d{{4}},? )?"
    r"(?:at )?)?(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
_MILLISECONDS = {"ms": 1, "s": 1_000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}


def reset_time(said: str, at: int | None = None) -> int | None:
    """Epoch milliseconds, as is `at`, the time at which it was said."""
    at = at or now()
    if after := _AFTER.search(said):
        spans = re.findall(_SPAN, after[1].lower())
        return at + round(sum(float(number) * _MILLISECONDS[unit] for number, unit in spans))
    with contextlib.suppress(ValueError, KeyError, OSError):  # no such day, or no such zone
        if named := _AT.search(said):
            return round(_next(named, at).timestamp() * 1000)
    return None


def _next(named: re.Match[str], at: int) -> datetime:
    today = datetime.fromtimestamp(at / 1000, ZoneInfo(named["zone"]) if named["zone"] else None)
    hour = int(named["hour"]) % 12 + (12 if named["half"].lower() == "pm" else 0)
    moment = today.replace(hour=hour, minute=int(named["minute"] or 0), second=0, microsecond=0)
    past = today - timedelta(minutes=1)  # the seconds are left out
    if not named["month"]:
        return moment if moment > past else moment + timedelta(days=1)
    month = datetime.strptime(named["month"], "%b").month
    moment = moment.replace(month=month, day=int(named["day"]))
    return moment if moment > past else moment.replace(year=moment.year + 1)

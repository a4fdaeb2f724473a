"""Times as people type them."""

import re
from datetime import date, datetime, time, timedelta

from handoff_tui.errors import HandoffError
from handoff_tui.text import one_line

_UNITS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}
_AGO = re.compile(r"(\d{1,5}) ?([a-z]+?)s?(?: ago)?")
_DAYS_BACK = {"today": 0, "yesterday": 1}


def parse(typed: str, *, end_of_day: bool = False) -> int:
    """Epoch milliseconds, or 0 for nothing. A time with no zone is local."""
    text = " ".join(typed.lower().split())
    now = round(datetime.now().timestamp() * 1000)
    if text in ("", "now"):
        return now if text else 0
    if re.fullmatch(r"\d{10}|\d{13}", text):
        return int(text.ljust(13, "0"))
    if ago := _AGO.fullmatch(text):
        for unit, seconds in _UNITS.items():
            if unit.startswith(ago[2]):
                return max(now - int(ago[1]) * seconds * 1000, 1)
    try:
        return max(round(_moment(text, end_of_day).timestamp() * 1000), 1)
    except (ValueError, OverflowError) as error:
        raise HandoffError(
            f"{one_line(typed, 40)!r} is not a time. Write it like 2026-03-14, "
            "'2026-03-14 15:30', 15:30, yesterday, 2h or 3d."
        ) from error


def _moment(text: str, end_of_day: bool) -> datetime:
    if re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", text):
        return datetime.combine(date.today(), time.fromisoformat(re.sub(r"^(?=\d:)", "0", text)))
    if text in _DAYS_BACK:
        day = date.today() - timedelta(days=_DAYS_BACK[text])
    elif re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        day = date.fromisoformat(text)
    else:
        return datetime.fromisoformat(text.upper())
    return datetime.combine(day, time(23, 59, 59, 999_000) if end_of_day else time())

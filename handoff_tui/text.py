"""Making stored text safe and short enough to show."""

import re

from handoff_tui.errors import HandoffError

_QUERY_LIMIT = 8_000
_ERROR_LIMIT = 4_000

# C0 and C1 controls but tab and newline, and the marks that reorder text on screen.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text without anything that a terminal would act on."""
    return _CONTROLS.sub("", text)


def one_line(text: str, limit: int) -> str:
    line = " ".join(printable(text[: limit * 4]).split())
    cut = len(line) > limit or len(text) > limit * 4
    return line[: limit - 1].rstrip() + "…" if cut else line


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def age(milliseconds: int) -> str:
    seconds = max(milliseconds, 0) // 1000
    for size, unit in ((86_400, "d"), (3_600, "h"), (60, "m")):
        if seconds >= size:
            return f"{seconds // size}{unit}"
    return f"{seconds}s"


def check_length(text: str, limit: int, what: str, remedy: str) -> None:
    if len(text) > limit:
        raise HandoffError(
            f"{what} has {len(text):,} characters and the limit is {limit:,}. {remedy}"
        )


def check_query(text: str) -> None:
    check_length(text, _QUERY_LIMIT, "That", "Use fewer words.")


def abridged(text: str, limit: int) -> str:
    """On one line, less its middle if it is too long: the conclusion comes last."""
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else f"{line[: limit // 2 - 2]} … {line[-(limit // 2) + 1 :]}"


def without_echo(error: str) -> str:
    """An error may quote a huge argument. Its cause comes first, and its remedy last."""
    return error if len(error) <= _ERROR_LIMIT else f"{error[:500]} … {error[-400:]}"


def without_trailers(body: str) -> str:
    """A commit's message, less lines such as `Signed-off-by`."""
    return re.sub(r"(?m)^[A-Z]\w*(-\w+)+: .*$", "", body).strip()

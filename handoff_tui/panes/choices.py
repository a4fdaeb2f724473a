"""Finding the dialog on a client's screen, and what each key picks in it."""

import re
from typing import NamedTuple

from handoff_tui.text import printable

_ANY_INPUT = re.compile(r"[❯›>*](\s|$)")
_CHOICE = re.compile(r"([❯›>●]\s?)?([1-9])\. +(\S.*)")
_SELECTED = re.compile(r" *[❯›] \S")
_CONFIRM = re.compile(r"\benter to (confirm|select|continue)", re.IGNORECASE)
_STYLE = re.compile(r"\x1b\[[\d;:]*m")
_RULE = re.compile(r"[─━╭╮]{20}")
_BUTTONS = re.compile(r" *┃ +(\w+(?: \w+)*(?: {3}\w+(?: \w+)*)+)(?= {2}|\s*$)")
_PANEL_KEYS = re.compile(r" *┃.* select +enter (confirm|submit|toggle)\b")
_BEFORE_SIDE_BAR = re.compile(r" *┃ {1,8}(\S.*?)(?: {4}|$)")
DIALOG_LINES = 30
_FOOTER_LINES = 8
_BELOW_PANEL = 2  # with more rows, an input follows and the panel is part of the conversation


class Dialog(NamedTuple):
    lines: list[str]
    choices: dict[str, str]
    """What each key picks."""
    marked: int | None = None
    """Which is selected, where the client numbers none and takes only arrows and Enter."""
    arrows: tuple[str, str] = ("Up", "Down")
    read_at: float = 0
    """By the monotonic clock."""


def dialog_on(screen: str) -> Dialog | None:
    """`screen` has its colours."""
    plain = _STYLE.sub("", screen)
    rows = plain.split("\n")
    keys = max((n for n, row in enumerate(rows) if _PANEL_KEYS.match(row)), default=None)
    if keys is None or sum(bool(row.strip()) for row in rows[keys + 1 :]) > _BELOW_PANEL:
        return _listed(plain)
    top = keys
    while top and rows[top - 1].lstrip().startswith("┃"):
        top -= 1
    return _buttons(screen, rows[: keys + 1], top) or _question(rows[top:keys])


def _buttons(screen: str, rows: list[str], top: int) -> Dialog | None:
    """Choices side by side at the foot of a panel, where only a colour shows the selected one."""
    from rich.console import Console  # slow to load
    from rich.text import Text

    at = max((n for n in range(top, len(rows)) if _BUTTONS.match(rows[n])), default=0)
    if not (found := _BUTTONS.match(rows[at])):
        return None
    labels = list(re.finditer(r"\w+(?: \w+)*", found[1]))
    row, console = Text.from_ansi(screen).split("\n", allow_blank=True)[at], Console()
    between, *colours = (
        row.get_style_at_offset(console, found.start(1) + column).bgcolor
        for column in (labels[0].end() + 1, *(label.start() for label in labels))
    )
    if len(marked := [n for n, colour in enumerate(colours) if colour != between]) != 1:
        return None
    keys = _PANEL_KEYS.match(rows[at])  # in a wide pane they end that row, and a side bar follows
    above = (printable(each[: keys.end() + 2 if keys else None]) for each in rows[top:at])
    choices = {str(n): label[0] for n, label in enumerate(labels, 1)}
    lines = [*filter(None, (each.strip(" ┃") for each in above)), *choices.values()]
    return Dialog(lines, choices, marked[0], ("Left", "Right"))


def _question(panel: list[str]) -> Dialog | None:
    lines = [printable(found[1]) for row in panel if (found := _BEFORE_SIDE_BAR.match(row))]
    choices = {found[2]: found[3] for line in lines if (found := _CHOICE.fullmatch(line))}
    return Dialog(lines, choices) if len(choices) > 1 else None


def _listed(screen: str) -> Dialog | None:
    """The choices at the foot of the screen, with the text above them."""
    rows = printable(screen).replace("│", " ").replace("\xa0", " ").rstrip().split("\n")
    lines = [row.strip() for row in rows]
    choices, marked = _numbered(lines), None
    if not choices:
        choices, marked = _unnumbered(rows)
    if len(choices) < 2:
        return None
    below = list(filter(None, lines[max(choices) + 1 :]))
    if len(below) > _FOOTER_LINES or any(_ANY_INPUT.match(line) for line in below):
        return None  # an input follows, so that list is part of the conversation
    top = max(min(choices) - DIALOG_LINES, 0)
    top = max((n + 1 for n in range(top, min(choices)) if _RULE.match(lines[n])), default=top)
    text = [line for line in lines[top:] if any(map(str.isalnum, line)) and not _RULE.search(line)]
    return Dialog(text, {str(n): label for n, label in enumerate(choices.values(), 1)}, marked)


def _numbered(lines: list[str]) -> dict[int, str]:
    """By line: the last list that counts from 1, if one of its items is selected."""
    found = [(at, match) for at, line in enumerate(lines) if (match := _CHOICE.fullmatch(line))]
    first = max((n for n, (_, match) in enumerate(found) if match[2] == "1"), default=len(found))
    found = found[first:]
    counts_up = [int(match[2]) for _, match in found] == list(range(1, len(found) + 1))
    is_selected = any(match[1] for _, match in found)
    return {at: match[3] for at, match in found} if counts_up and is_selected else {}


def _unnumbered(rows: list[str]) -> tuple[dict[int, str], int | None]:
    """The selected line with those aligned to it, above a line that says to press Enter."""
    at = max((n for n, row in enumerate(rows) if _SELECTED.match(row)), default=len(rows))
    if at == len(rows) or not any(map(_CONFIRM.search, rows[at + 1 :])):
        return {}, None
    column, first, last = len(rows[at]) - len(rows[at].lstrip()) + 2, at, at

    def is_aligned(n: int) -> bool:
        return 0 <= n < len(rows) and 0 < len(rows[n].lstrip()) == len(rows[n]) - column

    while is_aligned(first - 1):
        first -= 1
    while is_aligned(last + 1) and not _CONFIRM.search(rows[last + 1]):
        last += 1
    return {n: rows[n][column:].strip() for n in range(first, last + 1)}, at - first

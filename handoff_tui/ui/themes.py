"""Themes, and the filter for terminals that have only ASCII.

Drawings name the sixteen terminal colours. The dark and light themes give those their own values,
and the terminal theme leaves them to the terminal.
"""

import unicodedata
from dataclasses import replace
from functools import cache

from rich.cells import cell_len
from rich.color import Color as RichColor
from rich.segment import Segment
from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme


def _palette(background: str, foreground: str, normal: str, bright: str) -> TerminalTheme:
    def rgb(code: str) -> tuple[int, int, int]:
        return RichColor.parse(f"#{code}").get_truecolor()

    rows = ([rgb(code) for code in row.split()] for row in (normal, bright))
    return TerminalTheme(rgb(background), rgb(foreground), *rows)


# black, red, green, yellow, blue, magenta, cyan, white
DARK_COLOURS = _palette(
    "14161e",
    "d8dcea",
    "14161e ff7a90 8fd98a f5c66b 7aa7ff c79bff 62d4e3 d8dcea",
    "454b63 ff9f6e 5fd7b0 d9d982 a5b4ff f590d0 9be3ff ffffff",
)
LIGHT_COLOURS = _palette(
    "fbfbfd",
    "1c2030",
    "1c2030 c22544 22772e 946000 2458cf 7d3bc7 07748a e4e6ee",
    "b4b9cb b8500f 0a7a5c 6f7008 4c4fc4 b52d86 0b6aa8 ffffff",
)


def _theme(name: str, colours: TerminalTheme, *, bar: str, line: str, chosen: str) -> Theme:
    red, green, yellow, blue, magenta = (
        "#{:02x}{:02x}{:02x}".format(*colours.ansi_colors[number]) for number in range(1, 6)
    )
    background = colours.background_color.hex
    return Theme(
        name,
        primary=blue,
        secondary=magenta,
        accent=blue,
        warning=yellow,
        error=red,
        success=green,
        foreground=colours.foreground_color.hex,
        background=background,
        surface=bar,
        panel=bar,
        dark=name == "dark",
        variables={"line": line, "chosen": chosen, "block-cursor-background": chosen},
    )


_ANSI = BUILTIN_THEMES["ansi-dark"]
THEMES = {
    "dark": _theme("dark", DARK_COLOURS, bar="#1e212e", line="#3a4057", chosen="#2c3555"),
    "light": _theme("light", LIGHT_COLOURS, bar="#eceef5", line="#bcc1d2", chosen="#d6e0fb"),
    "terminal": replace(
        _ANSI,
        name="terminal",
        accent="ansi_blue",
        variables=_ANSI.variables
        | {"line": "ansi_default", "chosen": "ansi_default", "input-cursor-text-style": "reverse"}
        | dict.fromkeys(("input-cursor-background", "input-cursor-foreground"), "ansi_default"),
    ),
}

_STAND_INS = {
    "+": "╭╮╰╯┌┐└┘┬┴├┤┼┏┓┗┛┯┷┳┻✎",
    "-": "─–—▔−",
    "=": "━≡",
    "|": "│┃▌▎▏▊▉█",
    ".": "┄·…",
    ">": "▶›→▸",
    "<": "◀‹←↙",
    "^": "↑",
    "v": "↓✓▼",
    "*": "◆◈●•★",
    "o": "○◇",
    "!": "▲⚑",
    "@": "✉",
    "#": "■▪▤",
    "x": "✗×≠",
    "~": "↻",
    "_": "‿",
    "'": "‘’",
    '"': "“”",
    " ": "▁▂▃▄▅▆▇▀",
}
_ASCII = {glyph: plain for plain, glyphs in _STAND_INS.items() for glyph in glyphs}


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each if each.text.isascii() else Segment("".join(map(_plain, each.text)), each.style)
            for each in segments
        ]


@cache
def _plain(character: str) -> str:
    """As many cells of ASCII as the character takes, so that columns stay aligned."""
    base = _ASCII.get(character) or unicodedata.normalize("NFKD", character)[0]
    return (base if base.isascii() else "?") * cell_len(character)

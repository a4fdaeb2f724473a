"""What commands share: options, and printing."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from handoff_tui.errors import HandoffError
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.text import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
TEXT_ARGUMENTS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
"""For free text, which may start with a dash. Click would find a `-h` in "- the end"."""
_INPUT_LIMIT = 1 << 20


def limit_option(
    *short: str, default: int, most: int, help: str | None = None
) -> Callable[[Any], Any]:
    allowed = click.IntRange(1, most)
    return click.option(
        "--limit", *short, type=allowed, default=default, show_default=True, help=help
    )


def free_text(words: Sequence[str]) -> str:
    """The words as one text; a lone `-` reads it from stdin."""
    if list(words) == ["-"]:
        return _decoded(sys.stdin.buffer.read(_INPUT_LIMIT + 1))
    return " ".join(word.removeprefix(" ") for word in words)


def input_lines() -> Iterator[str]:
    while line := sys.stdin.buffer.readline(_INPUT_LIMIT + 1):
        yield _decoded(line)


def _decoded(read: bytes) -> str:
    if len(read) > _INPUT_LIMIT:
        raise HandoffError("The text on stdin is over the limit of 1 MB. Give a shorter one.")
    return read.decode("utf-8-sig", "replace")


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def say(text: str = "", **style: Any) -> None:
    """Print text that may come from the graph, so it must not steer the terminal."""
    click.echo(click.style(printable(text), **style) if style else printable(text))


def say_json(value: object) -> None:
    click.echo(json.dumps(value))


def report(result: Noted, as_json: bool) -> None:
    """The answer of a method that writes."""
    if as_json:
        whole: dict[str, Any] = dict(result)
        records = [whole["record"]] if "record" in whole else whole.get("records", [])
        say_json(whole | {key: records[0][key] for key in ("id", "ref") if records})
    else:
        say(result["note"])


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str, otherwise: str) -> None:
    """The answer may also come through a pipe."""
    with contextlib.suppress(click.Abort):
        if click.confirm(printable(question), err=True):
            return
    raise HandoffError(f"{otherwise} Answer y, or add --yes, to go ahead.")


def clock(at: int) -> str:
    moment = time.localtime(at / 1000)
    return time.strftime(
        "%H:%M" if moment[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", moment
    )

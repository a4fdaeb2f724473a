"""The `:` line: its commands, and their completion."""

import difflib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.protocol import writing_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.records import ANYONE, LOGGED
from handoff_tui.text import one_line
from handoff_tui.ui.state import Snapshot


class Command(NamedTuple):
    parameters: tuple[str, ...]
    """The last takes the rest of the line. One in lower case may be left out."""
    help: str
    method: Callable[..., Call[writing_calls.Noted]] | None = None
    """The hub method that gets them. Without one, the screen has a `command_NAME`."""


COMMANDS = {
    "msg": Command(("ROLE", "TEXT"), "Message a role, and wake it", writing_calls.send),
    "all": Command(
        ("TEXT",), "Message every running session", partial(writing_calls.send, role="all")
    ),
    "need": Command(
        ("ROLE", "TEXT"), "Ask a role, or anyone, for work, and track it", writing_calls.need
    ),
    "give": Command(
        ("REF", "ROLE"), "Give a role a need that is open to anyone", writing_calls.claim
    ),
    "resolve": Command(("REF", "HOW"), "Close a need", writing_calls.resolve),
    "ask": Command(("QUESTION",), "Ask the graph, in words or in Cypher"),
    "why": Command(("PATH",), "Who wrote a file, PATH:LINE, PATH:NAME or commit, and why"),
    "pr": Command(("base",), "The selected role's work, or a named one's, as a pull request"),
    "search": Command(("QUERY",), "Search all records by meaning"),
    "open": Command(("REF",), "Open a record, such as d12"),
    "filter": Command(("words",), "Filter this page; the log also takes @role and is:kind"),
    "at": Command(("time",), "Go to a time in the log or memory: 14:30, 2h, yesterday"),
    "rename": Command(("ROLE", "NAME"), "Give a role another name", writing_calls.rename),
    "new": Command(("TASK",), "Start a task from a sentence, in a worktree of its own"),
    "start": Command(("NAME",), "Start a new role in tmux; NAME:CLIENT picks its client"),
    "review": Command(("ROLE",), "Review a role's changes"),
    "check": Command(("ROLE",), "Run the check on what a role's merge would give"),
    "output": Command(("ROLE",), "Show the output of a role's set-up or check"),
    "send-back": Command(("ROLE",), "Send a role its conflict or its failing check"),
    "land": Command(("ROLE",), "Check a role's branch, and merge or squash it into its base"),
    "finish": Command(("ROLE",), "End a role, and remove its worktree, branch and card"),
    "switch": Command(("ROLE",), "Move a role to another client, or to a fresh context"),
    "dismiss": Command(("ROLE",), "Take down a role's flag, until it has a new cause"),
    "digest": Command((), "Who is stuck, what is ready, and what landed or was decided"),
    "end": Command(("ROLE",), "End a role's session"),
    "quit": Command((), "Quit; the sessions go on"),
}
_SHORT = {"m": "msg", "send": "msg", "message": "msg", "q": "quit", "a": "ask", "s": "search"}


def usage(name: str) -> str:
    words = (word if word.isupper() else f"[{word.upper()}]" for word in COMMANDS[name].parameters)
    return " ".join([name, *words])


def name_in(line: str) -> str:
    word = next(iter(line.lstrip(": ").lower().split()), "")
    return _SHORT.get(word, word)


def parse(line: str) -> tuple[str, dict[str, str]]:
    name = name_in(line)
    if name not in COMMANDS:
        close = difflib.get_close_matches(name, COMMANDS, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"Use {', '.join(COMMANDS)}."
        raise HandoffError(f"There is no command {one_line(name, 20)!r}. {hint}")
    wanted = COMMANDS[name].parameters
    given = line.lstrip(": ").split(maxsplit=len(wanted))[1:]
    if len(given) < sum(word.isupper() for word in wanted):
        raise HandoffError(f"Write it like: {usage(name)}")
    return name, dict(zip(map(str.lower, wanted), [*given, ""], strict=False))


def complete(team: Snapshot, line: str) -> list[str]:
    """The lines that this one could become by finishing its last word."""
    head, space, begun = line.rpartition(" ")
    name, words = name_in(line), list(COMMANDS)
    if space:
        first = name in COMMANDS and len(head.split()) == 1 and COMMANDS[name].parameters[:1]
        words = []
        if first == ("ROLE",) or (first and name == "pr"):
            words = [role.name for role in team.roles] + ["all"] * (name == "msg")
            words += [ANYONE] * (name == "need")
        elif first == ("REF",):
            words = [record.ref for record in team.needs + team.decisions * (name == "open")]
        elif name == "filter" and begun:
            words = [f"@{role.name}" for role in team.roles] + [f"is:{kind}" for kind in LOGGED]
    return [f"{head}{space}{word} " for word in words if word.startswith(begun.lower())]

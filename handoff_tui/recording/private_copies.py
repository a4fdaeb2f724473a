"""Knowing a copy of a private file, such as `.env.bak`: by the command, or by its lines."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.history import hunks
from handoff_tui.history.code import DISTINCTIVE, squash
from handoff_tui.recording.shell_reads import expanded, printed_by
from handoff_tui.shell import Step, steps

_COPIERS = ("cp", "mv", "install", "rsync", "ln", "ditto")
_FILTERS = ("sort", "uniq", "cut", "jq", "yq", "base64", "xxd", "diff", "paste", "rev", "perl")
_LARGEST = 200_000
_HIDDEN_PATH = re.compile(r"(?<![\w./~-])(?:~|/[\w./-]{1,200}?)/\.\w[\w./-]{0,200}")
_QUOTED_FILE = re.compile(r"(?m)^\+(?:--- a|\+\+\+ b)/([^\t\n]+)")
_MOST_NAMED = 50


class Flow(NamedTuple):
    target: str
    """A file or folder that a step writes."""
    sources: list[str]
    """The files whose text may be in it."""
    named: list[str]
    """All that the step names."""


def flows(command: str, folder: str) -> Iterator[Flow]:
    for step in steps(command, folder):
        yield from (flow for flow in _flows(step) if flow.target)


def originals_of(file: str, patch: str, originals: Sequence[str]) -> Iterator[str]:
    """Those of the files of which the patch adds half, and that are no backup of this one."""
    if not originals:
        return
    added = {line for line in hunks.added(hunks.parse(patch)) if len(line) >= DISTINCTIVE}
    for original in originals if added else ():
        lines = set() if is_backup(original, of=file) else _lines_of(original)
        if lines and len(lines & added) * 2 >= min(len(lines), 200):
            yield original


def is_backup(file: str, *, of: str) -> bool:
    """By their names, as `.env.orig` is of `.env`."""
    name, original = os.path.basename(file), os.path.basename(of)
    return name != original and name.startswith(original)


def hidden_files_in(command: str) -> list[str]:
    """Such as `~/.pgpass`, even where only a program inside the command reads it."""
    return [*map(os.path.expanduser, _HIDDEN_PATH.findall(command[:_LARGEST])[:_MOST_NAMED])]


def diffed_in(patch: str) -> set[str]:
    """The paths whose lines a saved diff holds, as after `git diff > saved.patch`."""
    return set(_QUOTED_FILE.findall(patch))


def _flows(step: Step) -> Iterator[Flow]:
    words = step.git if step.git[:1] == ("mv",) else (step.program, *step.arguments)
    operands = [word for word in words[1:] if word and not word.startswith("-")]
    targets = [*filter(None, step.outputs), *(operands if words[0] == "tee" else ())]
    for target in targets:
        sources = [*_sources(step)]
        yield Flow(step.absolute(target), sources, [*sources, *map(step.absolute, operands)])
    if words[0] == "dd":
        named = dict(word.partition("=")[::2] for word in operands)
        yield Flow(step.absolute(named.get("of", "/")), [step.absolute(named.get("if", ""))], [])
    elif words[0] in _COPIERS and len(operands) > 1 and words[-1]:
        destination = step.absolute(operands.pop(0 if "-t" in words else -1))
        for source in (path for operand in operands for path in expanded(step, operand)):
            inside = os.path.join(destination, os.path.basename(source))
            target = inside if os.path.lexists(inside) else destination
            # A rule such as `secrets/**` names only what is in the folder.
            sources = [source, f"{source}/_"] if os.path.isdir(target) else [source]
            yield Flow(target, sources, sources)


def _sources(step: Step | None) -> Iterator[str]:
    while step:
        yield from printed_by(step)
        named = [*step.inputs, *(step.arguments if step.program in _FILTERS else ())]
        yield from filter(os.path.isfile, (step.absolute(word) for word in named if word))
        step = step.piped_from


def _lines_of(file: str) -> set[str]:
    try:
        facts = os.stat(file)
    except (OSError, ValueError):
        return set()
    is_readable = os.path.isfile(file) and facts.st_size <= _LARGEST
    return _lines(file, facts.st_mtime_ns) if is_readable else set()


@lru_cache(maxsize=256)
def _lines(file: str, stamp: int) -> set[str]:
    lines = map(squash, locate.read(file).split("\n"))
    return {line for line in lines if len(line) >= DISTINCTIVE}

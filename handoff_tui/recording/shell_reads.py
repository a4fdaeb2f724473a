"""The files that a shell command shows. What only running it could tell is left out."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from handoff_tui.shell import Step, Word, steps


class _Program(NamedTuple):
    valued: str = ""
    """The options that take the next word."""
    scripted: str = ""
    """If set, the first operand is a pattern or a script, unless one of these options gives it."""
    silent: str = ""
    """With one of these options, it shows none of the file."""


_GREP = _Program(
    "-A -B -C -m -d -D --include --exclude --exclude-dir --context --max-count --after-context "
    "--before-context",
    "-e -f --regexp --file",
    "-q -l -L -c --quiet --count --files-with-matches --files-without-match",
)
_PROGRAMS = {
    **dict.fromkeys(("cat", "tac", "less", "more"), _Program()),
    **dict.fromkeys(("head", "tail"), _Program("-n -c --lines --bytes")),
    **dict.fromkeys(("bat", "batcat"), _Program("-r -l -H --line-range --language --style")),
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    "nl": _Program("-b -n -s -v -w"),
    "sed": _Program("-l", "-e -f --expression --file", "-i --in-place"),
    "awk": _Program("-F -v", "-f", "-i"),
    "rg": _GREP._replace(
        valued="-A -B -C -m -g -t -T -r -j -M --glob --type --context --max-count --sort --color "
        "--after-context --before-context --max-columns --max-depth --type-not --iglob --replace",
        silent="-q -l -c --quiet --count --files-with-matches --files-without-match --files",
    ),
}
_MAY_READ = re.compile(rf"\b(?:{'|'.join(_PROGRAMS)})\s")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_FILES = 20


def files_shown(command: str, folder: str) -> list[str]:
    """Absolute paths, for a command that started in the folder. Some may not be files."""
    shown = (s for s in steps(command, folder) if s.is_shown) if _MAY_READ.search(command) else ()
    return list(dict.fromkeys(islice((p for step in shown for p in printed_by(step)), _MOST_FILES)))


def printed_by(step: Step) -> Iterator[str]:
    """The files whose text is in the step's output."""
    name, *arguments = step.git if step.git[:1] == ("grep",) else (step.program, *step.arguments)
    if program := _PROGRAMS.get(name or ""):
        for operand in filter(None, [*_operands(program, arguments), *step.inputs]):
            yield from expanded(step, operand)


def expanded(step: Step, operand: str) -> list[str]:
    path = step.absolute(operand)
    if (braces := _BRACES.search(operand)) and not os.path.exists(path):
        before, after = operand[: braces.start()], operand[braces.end() :]
        if "{" in before + after:  # nested ones multiply
            return []
        return [p for each in braces[1].split(",") for p in expanded(step, before + each + after)]
    if not glob.has_magic(operand) or os.path.exists(path):
        return [path] if path else []
    if not path or glob.has_magic(os.path.dirname(operand)):  # it could walk the whole disk
        return []
    folder, pattern = os.path.split(path)
    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))


def _operands(program: _Program, arguments: Sequence[Word]) -> list[Word]:
    valued, scripted = program.valued.split(), program.scripted.split()
    operands: list[Word] = []
    has_script, rest = not scripted, iter(arguments)
    for argument in rest:
        if argument == "--":
            operands += rest
        elif not argument or not argument.startswith("-"):
            operands.append(argument)
        else:
            for option, is_bare in _options(argument):
                if option in program.silent.split():
                    return []
                has_script |= option in scripted
                if option in (*valued, *scripted):
                    if is_bare:
                        next(rest, None)
                    break
    return operands if has_script else operands[1:]


def _options(argument: str) -> list[tuple[str, bool]]:
    """Each option in one word, and whether no value is joined to it."""
    if argument.startswith("--"):
        return [(argument.partition("=")[0], "=" not in argument)]
    return [(f"-{letter}", at == len(argument)) for at, letter in enumerate(argument[1:], start=2)]

"""The files that a shell command shows. What only running it could tell is left out."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode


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
_WRAPPERS = ("sudo", "time", "command", "env", "nice", "timeout")
_FOR_A_WRAPPER = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_LITERALS = ("word", "number", "raw_string", "string", "string_content", "concatenation", '"')
_OWN_FOLDER = ("subshell", "command_substitution", "process_substitution")
_LONGEST = 20_000
_MOST_FILES = 20


def files_shown(command: str, folder: str) -> list[str]:
    """Absolute paths, for a command that started in the folder. Some may not be files."""
    if len(command) > _LONGEST or "\0" in command or not _MAY_READ.search(command):
        return []
    try:
        return list(dict.fromkeys(islice(_Shell(folder).run(command), _MOST_FILES)))
    except RecursionError:
        return []


class _Shell:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        """Empty once it cannot be known."""
        self._pushed: list[str] = []

    def run(self, command: str) -> Iterator[str]:
        from ast_grep_py import SgRoot

        return self._walk(SgRoot(command.encode(errors="replace").decode(), "bash").root())

    def _walk(self, node: "SgNode") -> Iterator[str]:
        kind = node.kind()
        if kind == "command":
            yield from self._command(node)
        elif kind not in ("function_definition", "heredoc_body", "variable_assignment", "ERROR"):
            shell = _Shell(self.folder) if kind in _OWN_FOLDER else self
            for child in node.children():
                # A `cd` in a pipeline or in the background moves only its own process.
                is_apart = kind == "pipeline" or ((after := child.next()) and after.kind() == "&")
                yield from (_Shell(shell.folder) if is_apart else shell)._walk(child)

    def _command(self, node: "SgNode") -> Iterator[str]:
        words = [_word(part) for part in (node.field("name"), *node.field_children("argument"))]
        while words and words[0] in _WRAPPERS:
            del words[0]
            while words and _FOR_A_WRAPPER.fullmatch(words[0] or ""):
                del words[0]
        if words[:2] == ["git", "grep"]:
            del words[0]
        name, arguments = os.path.basename(words[0] or "") if words else "", words[1:]
        if name == "popd":
            self.folder = self._pushed.pop() if self._pushed and not arguments else ""
        elif name in ("cd", "pushd"):
            self._pushed += [self.folder] if name == "pushd" else []
            target = arguments[-1] if arguments and arguments[-1] != "-" else None
            self.folder = self._absolute(target) if target else ""
        elif name in ("bash", "sh", "zsh") and arguments[:1] in (["-c"], ["-lc"]):
            yield from _Shell(self.folder).run("".join(filter(None, arguments[1:2])))
        elif name in _PROGRAMS:
            redirects = _redirects(node)
            if not any(re.match(r"[1&]?>(?!&)", redirect.text()) for redirect in redirects):
                piped = [_word(r.field("destination")) for r in redirects if r.text()[0] == "<"]
                for operand in filter(None, [*_operands(_PROGRAMS[name], arguments), *piped]):
                    yield from self._matches(operand)

    def _matches(self, operand: str) -> list[str]:
        path = self._absolute(operand)
        if (braces := _BRACES.search(operand)) and not os.path.exists(path):
            before, after = operand[: braces.start()], operand[braces.end() :]
            if "{" in before + after:  # nested ones multiply
                return []
            return [
                p for each in braces[1].split(",") for p in self._matches(before + each + after)
            ]
        if not glob.has_magic(operand) or os.path.exists(path):
            return [path] if path else []
        if not path or glob.has_magic(os.path.dirname(operand)):  # it could walk the whole disk
            return []
        folder, pattern = os.path.split(path)
        return sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))

    def _absolute(self, path: str) -> str:
        joined = os.path.join(self.folder, os.path.expanduser(path))
        return os.path.normpath(joined) if os.path.isabs(joined) else ""


def _redirects(command: "SgNode") -> "list[SgNode]":
    """The grammar hangs those of a list's last command on the whole list."""
    last, parent = command, command.parent()
    while parent and parent.kind() in ("list", "pipeline") and not last.next():
        last, parent = parent, parent.parent()
    beside = parent.children() if parent and parent.kind() == "redirected_statement" else []
    return [each for each in (*command.children(), *beside) if each.kind() == "file_redirect"]


def _word(node: "SgNode | None") -> str | None:
    """What the shell makes of it, unless that depends on a variable or another command."""

    def is_literal(part: "SgNode") -> bool:
        return part.kind() in (*_LITERALS, "command_name") and all(map(is_literal, part.children()))

    try:
        return "".join(shlex.split(node.text())) if node and is_literal(node) else None
    except ValueError:
        return None


def _operands(program: _Program, arguments: list[str | None]) -> list[str | None]:
    valued, scripted = program.valued.split(), program.scripted.split()
    operands: list[str | None] = []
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

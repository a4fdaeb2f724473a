"""The one reader of shell commands: a script as the simple commands that it runs."""

import codecs
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Word = str | None
"""None where it depends on a variable or on another command."""

_LONGEST = 200_000
_MOST_STEPS = 500
_DEEPEST = 40
_WRAPPERS = ("sudo", "time", "command", "env", "nice", "timeout", "nohup", "exec", "stdbuf")
_FOR_A_WRAPPER = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?|KILL|TERM|INT")
_GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_OWN_PROCESS = ("subshell", "command_substitution", "process_substitution")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_NOT_RUN = ("heredoc_body", "comment", "word", "raw_string", "command_name")
_WRITING = (">", ">>", "&>", "&>>", ">|")


@dataclass(frozen=True)
class Step:
    words: tuple[Word, ...] = (None,)
    """Without wrappers such as `timeout 5`."""
    folder: str = ""
    """Empty once it cannot be known."""
    text: str = ""
    """As it was written, with its redirections and here-documents."""
    inputs: tuple[Word, ...] = ()
    outputs: tuple[Word, ...] = ()
    """The files that its output or its errors go to."""
    is_shown: bool = True
    """Whether its output goes on to the terminal or a pipe."""
    stdin: Word = None
    piped_from: "Step | None" = None

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0] or "")

    @property
    def arguments(self) -> tuple[Word, ...]:
        return self.words[1:]

    @property
    def git(self) -> tuple[Word, ...]:
        """git's subcommand with its arguments; nothing for another program."""
        rest = self.arguments if self.program == "git" else ()
        while rest and (rest[0] or "").startswith("-"):
            rest = rest[2 if rest[0] in _GIT_VALUED else 1 :]
        return rest

    def absolute(self, path: str) -> str:
        """Nothing if the folder is not known."""
        joined = os.path.join(self.folder, os.path.expanduser(path))
        return os.path.normpath(joined) if os.path.isabs(joined) else ""


@lru_cache(maxsize=16)
def steps(command: str, folder: str = "") -> tuple[Step, ...]:
    """In order. What is too long or too tangled to read is a step whose program is unknown."""
    text = command[:_LONGEST].replace("\0", "").encode(errors="replace").decode()
    found = tuple(islice(_Shell(folder).run(text), _MOST_STEPS)) if text else ()
    is_cut = len(found) == _MOST_STEPS or len(command) > _LONGEST
    return (*found, Step(text=text)) if is_cut else found


@dataclass
class _Shell:
    folder: str
    depth: int = 0
    pushed: list[str] = field(default_factory=list)

    def run(self, script: str, around: Step = Step()) -> Iterator[Step]:
        from ast_grep_py import SgRoot

        return self._walk(SgRoot(script, "bash").root(), around)

    def _child(self) -> "_Shell":
        return _Shell(self.folder, self.depth + 1)

    def _walk(self, node: "SgNode", around: Step) -> Iterator[Step]:
        """`around` holds the redirections that apply to the node."""
        kind = node.kind()
        if kind == "ERROR" or self.depth > _DEEPEST:
            yield Step(text=node.text())
        elif kind == "command":
            yield from self._command(node, around)
        elif kind == "redirected_statement":
            yield from self._redirected(node, around)
        elif kind not in _NOT_RUN:
            shell = self._child() if kind in (*_OWN_PROCESS, "function_definition") else self
            shell.depth += 1
            yield from shell._sequence(kind, _flattened(node), around)
            shell.depth -= 1

    def _sequence(self, kind: str, nodes: "list[SgNode]", around: Step) -> Iterator[Step]:
        last = around.piped_from
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            # The grammar hangs the redirections of a list's last command on the whole list.
            own = Step() if following and kind in ("list", "pipeline") else around
            own = replace(own, piped_from=last) if kind == "pipeline" else own
            is_apart = kind == "pipeline" or (following and following.kind() == "&")
            for last in (self._child() if is_apart else self)._walk(node, own):
                yield last

    def _redirected(self, node: "SgNode", around: Step) -> Iterator[Step]:
        body, last = node.field("body"), None
        redirects = [each for each in node.children() if each.kind() in _REDIRECTS]
        own = _with_redirects(around, redirects)
        for last in self._walk(body, own) if body else [replace(own, folder=self.folder)]:
            yield last
        # What follows `<<EOF` on its line is inside the here-document's node.
        for part in (part for each in redirects for part in each.children()):
            if part.kind() not in _REDIRECTS:
                piped = last if part.kind() == "pipeline" else None
                yield from self._walk(part, Step(piped_from=piped))

    def _command(self, node: "SgNode", around: Step) -> Iterator[Step]:
        parts = node.children()
        for part in parts:  # `$(...)` runs first
            yield from self._walk(part, Step())
        words = [_word(part) for part in (node.field("name"), *node.field_children("argument"))]
        while len(words) > 1 and words[0] in _WRAPPERS:
            del words[0]
            while len(words) > 1 and _FOR_A_WRAPPER.fullmatch(words[0] or ""):
                del words[0]
        step = _with_redirects(around, [part for part in parts if part.kind() in _REDIRECTS])
        step = replace(step, words=tuple(words), folder=self.folder, text=node.text() + step.text)
        match step.program, step.arguments:
            case "bash" | "sh" | "zsh", ["-c" | "-lc" | "-ec" | "-ic", str(script), *_]:
                yield from self._child().run(script, replace(step, text=around.text))
                return
            case "popd", arguments:
                self.folder = self.pushed.pop() if self.pushed and not arguments else ""
            case "cd" | "pushd", arguments:
                self.pushed += [self.folder] if step.program == "pushd" else []
                target = arguments[-1] if arguments and arguments[-1] != "-" else None
                self.folder = step.absolute(target) if target else ""
            case "git", ["-C", target, *_]:
                step = replace(step, folder=step.absolute(target) if target else "")
        yield step


def _flattened(node: "SgNode") -> "list[SgNode]":
    """`a && b && c` is nested as deep as it is long."""
    parts, later = node.children(), []
    while node.kind() == "list" and parts[0].kind() == "list":
        later += parts[:0:-1]
        parts = parts[0].children()
    return parts + later[::-1]


def _with_redirects(step: Step, redirects: "list[SgNode]") -> Step:
    for redirect in redirects:
        parts = {part.kind(): part for part in redirect.children()}
        step = replace(step, text=f"{step.text} {redirect.text()}")
        if redirect.kind() == "herestring_redirect":
            step = replace(step, stdin=_word(redirect.children()[-1]))
        elif redirect.kind() == "heredoc_redirect":
            body = parts["heredoc_body"].text() if "heredoc_body" in parts else ""
            inner = [part for part in redirect.children() if part.kind() in _REDIRECTS]
            step = _with_redirects(replace(step, stdin=body), inner)
        elif "<" in parts:
            step = replace(step, inputs=(*step.inputs, _word(redirect.field("destination"))))
        elif not parts.keys().isdisjoint(_WRITING):
            target = _word(redirect.field("destination"))
            outputs = () if (target or "").startswith("/dev/") else (target,)
            is_shown = step.is_shown and redirect.text().startswith("2")
            step = replace(step, outputs=(*step.outputs, *outputs), is_shown=is_shown)
    return step


def _word(node: "SgNode | None") -> Word:
    if not node:
        return None
    text, parts = node.text(), node.children()
    match node.kind():
        case "command_name" | "concatenation":
            pieces = [_word(part) for part in parts]
            return None if None in pieces else "".join(filter(None, pieces))
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            escaped = text[2:-1].encode("latin-1", "backslashreplace")
            return codecs.decode(escaped, "unicode_escape", "replace").replace("\0", "")
        case "string":
            inner = [part for part in parts if part.kind() not in ('"', "string_content", "$")]
            if not inner:
                return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", text[1:-1])
            return _printed(inner[0]) if inner[0].text() == text[1:-1] else None
        case "word" | "number":
            try:
                return "".join(shlex.split(text)) if "\\" in text else text
            except ValueError:
                return None
    return None


def _printed(node: "SgNode") -> Word:
    """`$(cat <<EOF ... EOF)` is how a long argument is given."""
    is_cat = re.match(r"\$\(\s*cat\s*<<", node.text())
    body = node.find(kind="heredoc_body") if is_cat else None
    return body.text().rstrip("\n") if body else None

"""Whether an edit changed only comments and docstrings, which no other session need stop for."""

import re
from pathlib import Path

_QUOTED = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_TRIPLE = r"""(?:"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3})"""
# What is dropped is in the group. Strings are matched so that marks inside them are passed over.
_PYTHON = re.compile(
    rf"(\#(?!!)[^\n]*|^[ \t]*[ru]?(?>{_TRIPLE})(?=[ \t]*$))|[(\[,=\\]\s*[a-z]*{_TRIPLE}"
    rf"|{_TRIPLE}|{_QUOTED}",
    re.MULTILINE | re.DOTALL,
)
_SLASHES = re.compile(rf"((?<![:\\])//(?!go:)[^\n]*|/\*.*?\*/)|{_TRIPLE}|{_QUOTED}|`[^`]*+`", re.S)
_HASHES = re.compile(rf"((?<!\S)\#(?!!)[^\n]*)|{_QUOTED}")
_SUFFIXES = {
    _PYTHON: "py pyi",
    _SLASHES: "c h cc cpp hpp cs java kt scala go rs swift dart js jsx mjs ts tsx php css scss",
    _HASHES: "sh bash rb yml yaml toml",
}
_SYNTAX = {f".{suffix}": syntax for syntax, all in _SUFFIXES.items() for suffix in all.split()}
_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(,0)?.*\n", re.MULTILINE)
_MARK = re.compile(r"""#|//|/\*|\*/|"{3}|'{3}""")
_LARGEST = 200_000


def only_comments(file: Path, patch: str) -> bool:
    """`file` is as the patch has just left it."""
    syntax, parts = _SYNTAX.get(file.suffix), _HUNK.split(patch)[1:]
    try:
        if not syntax or not parts or file.stat().st_size > _LARGEST:
            return False
        after = file.read_text(errors="replace").splitlines()
    except OSError:
        return False
    before, taken = [], 0
    for start, is_empty, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        place, lines = int(start) - (not is_empty), body.splitlines()
        if not _may_be_comments(lines, "\n".join(after[:place])):
            return False
        before += after[taken:place]
        for line in lines:
            if line.startswith("-"):
                before.append(line[1:])
            elif not line.startswith("\\"):
                if [each.split() for each in after[place : place + 1]] != [line[1:].split()]:
                    return False
                before += [] if line.startswith("+") else [after[place]]
                place += 1
        taken = place
    return _code(syntax, before + after[taken:]) == _code(syntax, after)


def _may_be_comments(hunk: list[str], above: str) -> bool:
    """Most edits end here, before the whole file is scanned."""
    is_inside = above.count('"""') % 2 or above.rfind("/*") > above.rfind("*/")
    return bool(is_inside or _MARK.search("\n".join(hunk)))


def _code(syntax: re.Pattern[str], lines: list[str]) -> list[str]:
    code = syntax.sub(lambda found: "" if found[1] else found[0], "\n".join(lines))
    return [line.rstrip() for line in code.splitlines() if line.strip()]

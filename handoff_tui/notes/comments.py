"""The comments that a patch adds or removes, in the common languages."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

_BLOCKS = {
    "/*": "*/",
    '"""': '"""',
    "'''": "'''",
    "<!--": "-->",
    "{-": "-}",
    "(*": "*)",
    "<#": "#>",
}
# What opens a comment, and the endings or whole names of the files where it does.
_LANGUAGES = {
    "// /*": "c h cc cpp cxx hpp hh m mm cs java kt kts scala groovy gradle go rs swift dart zig "
    "js jsx mjs cjs ts tsx mts cts jsonc json5 proto sol v sv d cu glsl css scss sass less "
    "prisma jenkinsfile",
    "// /* #": "php tf hcl nix",
    "// /* <!--": "vue svelte astro html htm",
    "# \"\"\" '''": "py pyi pyx bzl bazel star ex exs jl graphql gql",
    "#": "sh bash zsh fish rb rake pl pm r nim cr yml yaml toml cfg conf env mk cmake properties "
    "gitignore dockerignore gitattributes editorconfig dockerfile containerfile makefile "
    "justfile gemfile rakefile",
    "# <#": "ps1 psm1",
    "# ;": "ini",
    "-- /*": "sql",
    "-- {-": "hs elm purs lua ada vhd",
    "// (*": "fs fsx ml mli pas",
    ";": "clj cljs cljc el lisp scm rkt asm",
    "%": "erl hrl tex",
    "!": "f90 f95",
    "<!--": "xml svg xaml csproj plist",
}
_OPENERS = {name: marks for marks, names in _LANGUAGES.items() for name in names.split()}
_FOR_TOOLS = re.compile(
    r"^(?:!/|-\*-|SPDX|Copyright\b|(?:go|type|pylint|pyright|fmt|ruff|mypy|rubocop):|\+build"
    r"|eslint-|@ts-|prettier-|shellcheck |noqa\b|nolint\b|NOLINT|pragma\b)\S*"
)
_LONGEST_LINE = 1_000  # longer ones are generated


def added(path: str, patch: str) -> list[str]:
    """Each comment that gained a line, with those of its other lines that the patch shows."""
    return list(_changed(path, patch, "+"))


def removed(path: str, patch: str) -> list[str]:
    return list(_changed(path, patch, "-"))


def _changed(path: str, patch: str, sign: str) -> Iterator[str]:
    name = PurePosixPath(path).name.lower()
    openers = _OPENERS.get(name.rpartition(".")[2]) or _OPENERS.get(name.partition(".")[0])
    if not (openers := openers or ("#" if patch[:200].find("\n+#!/") >= 0 else "")):
        return
    for hunk in re.split(r"(?m)^@@.*\n?", patch):
        lines = [line for line in hunk.split("\n") if line[:1] in (sign, " ", "")]
        for comment in _comments([line[1:_LONGEST_LINE] for line in lines], openers):
            if any(lines[number].startswith(sign) for number in comment):
                words = (_FOR_TOOLS.sub("", line).lstrip("/# ") for line in comment.values())
                yield "\n".join(words).strip()


def _comments(lines: list[str], openers: str) -> Iterator[dict[int, str]]:
    """Each as its words by line number. Comments that fill neighbouring lines are one."""
    comment: dict[int, str] = {}
    closer = ""
    for number, line in enumerate(map(str.strip, lines)):
        if not closer and "/*" in openers and (line == "*" or line.startswith("* ")):
            comment[number] = line[1:].removesuffix("*/").strip()  # it opened above the hunk
            continue
        if closer:
            words, closed, _ = line.partition(closer)
            comment[number] = words.removeprefix("*").strip()
            closer = "" if closed else closer
            continue
        found = _opening(openers).match(line)
        code, opener, words = found.groups() if found else (line, "", "")
        is_string = opener in ('"""', "'''") and not _opens_docstring(code, lines[:number][-1:])
        if comment and (code or not opener or is_string):
            yield comment
            comment = {}
        if not opener or is_string:
            continue
        if opener in _BLOCKS:
            words, closed, _ = words.partition(_BLOCKS[opener])
            closer = "" if closed else _BLOCKS[opener]
        comment[number] = words.lstrip(f"{opener[-1]}!").strip()
        if code and not closer:
            yield comment
            comment = {}
    if comment:
        yield comment


def _opens_docstring(code: str, above: list[str]) -> bool:
    """Bare quotes may also end a string, or open one that is data."""
    line = "".join(above).strip()
    return code.strip() in ("r", "@doc", "@moduledoc") or (
        not code and (not line or line.endswith(":") or line.startswith("#") or " = " in line)
    )


@cache
def _opening(openers: str) -> re.Pattern[str]:
    """The code before a comment, where quoted text is passed over; the opener; the rest."""
    marks = "|".join(map(re.escape, openers.split()))
    quoted = r"""(?!\"{3}|'{3})(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`[^`]*+`)"""
    return re.compile(rf"((?>{quoted}|.)*?)(?<![^\s{{r])({marks})(.*)")

"""Secrets in a column whose heading says so: in CSV, Markdown, a query's output and INSERT."""

import re
from collections.abc import Iterator

from handoff_tui.redaction.values import (
    Span,
    announces,
    is_digest,
    is_filler,
    is_label,
    is_location,
    is_placeholder,
    is_unwordlike,
)

_HINT = re.compile(r"pass|pw|secret|token|key|pin|kennwort|contrase|senha|cvv")
_CELLS = {
    **{
        mark: re.compile(rf'(?:^|{re.escape(mark)})( *"(?:[^"]|"")*+" *|[^{mark}]*)')
        for mark in "|│\t;,"
    },
    "  ": re.compile(r"(\S+(?: \S+)*)"),
}
_SIGN = re.compile(r"[+\- ](?=[^-+=])")
_HEADING = re.compile(r"[\w#][\w #./()-]{0,39}")
_RULE = re.compile(r"[-+=|:\s│─┼├┤]*|@@.*")
_INSERT = re.compile(r"insert\s+into\s+\S+\s*\(([^()]{1,1000})\)[\s+]*values")
_ROW = re.compile(r"[\s,+]*\(((?:'(?:[^']|'')*+'|[^()']|\([^()]*\))*+)\)")
_SQL_VALUE = re.compile(r"(?:^|,)((?:'(?:[^']|'')*+'|\([^()]*\)|[^,])*+)")
_LONGEST_LINE = 2_000
_MEANS_MORE = ("pin", "secret")  # also a plug, and a secret's name


def find(text: str, lowered: str) -> Iterator[Span]:
    position = 0
    while hint := _HINT.search(lowered, position):
        start, position = text.rfind("\n", 0, hint.start()) + 1, _line_end(text, hint.end())
        if position - start <= _LONGEST_LINE and (heading := _heading(text[start:position])):
            for span, end in _column(text, position, *heading):
                yield from filter(None, [span])
                position = end
    for insert in _INSERT.finditer(lowered):
        names, position = [name.strip(' `"\n+') for name in insert[1].split(",")], insert.end()
        while row := _ROW.match(text, position, position + _LONGEST_LINE):
            for name, cell in zip(names, _SQL_VALUE.finditer(row[1]), strict=False):
                if cell[1].strip().startswith(("'", '"')):
                    yield from filter(None, [_secret(name, cell, row.start(1))])
            position = row.end()


def _heading(line: str) -> tuple[str, list[str]] | None:
    """The mark between the cells, and their names, if the line heads a column of secrets."""
    line = line[1:] if _SIGN.match(line) else line
    for mark in (mark for mark in _CELLS if mark in line):
        names = [cell[1].strip(' \r"*`') for cell in _cells(line, mark)]
        # Arguments in code are indented, and the fields of a struct come with their types.
        is_code = mark in "\t;," and line[0].isspace()
        is_code |= mark == "  " and len(names) < 3 and not all(n[:1].isupper() for n in names)
        if len(names) > 1 and not is_code and all(map(_HEADING.fullmatch, names)):
            return (mark, names) if any(announces(name) != "nothing" for name in names) else None
    return None


def _column(
    text: str, position: int, mark: str, names: list[str]
) -> Iterator[tuple[Span | None, int]]:
    """Each cell's secret if it is one, and the end of its row."""
    while position < len(text):
        start, position = position + 1, _line_end(text, position + 1)
        if _RULE.fullmatch(text, start, position):
            continue
        start += bool(_SIGN.match(text, start))
        cells = _cells(text[start:position], mark) if position - start <= _LONGEST_LINE else []
        if len(cells) != len(names):
            return
        for name, cell in zip(names, cells, strict=True):
            yield _secret(name, cell, start), position


def _cells(line: str, mark: str) -> list[re.Match[str]]:
    cells = [*_CELLS[mark].finditer(line)]
    if mark in "|│" and line.strip().startswith(mark):  # a frame around the row
        return cells[1 : len(cells) - line.strip().endswith(mark)]
    return cells


def _secret(name: str, cell: re.Match[str], offset: int) -> Span | None:
    kind, value = announces(name), cell[1].strip(" \r\n\"'`*")
    if kind == "nothing" or len(value) < 4 or is_placeholder(value) or is_location(value):
        return None
    if re.fullmatch(r"[A-Z]+(?:_[A-Z\d]+)+|\(.*\)|\w+\(.*", value) or is_label(value):
        return None
    is_about_passing = re.search(r"(?i)\bpass\b", name)
    if kind == "password" and name.lower() not in _MEANS_MORE and not is_about_passing:
        found = not all(map(is_filler, value.split()))
    else:
        is_opaque = " " not in value and (is_unwordlike(value) or is_digest(value))
        found = is_opaque and len(value) >= {"password": 6, "token": 8, "maybe": 16}[kind]
        found |= name.lower() == "pin" and value.isdigit()
    start = offset + cell.start(1) + cell[1].index(value)
    return (start, start + len(value)) if found else None


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end

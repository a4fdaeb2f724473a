"""A model's Markdown as lines of text. Nothing in it is dropped, linked or run."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode
from rich.text import Text

from handoff_tui import markup
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, column_widths, fit, wrap

_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "code": "cyan", "target": MUTED}
_NARROWEST_COLUMN = 12


def markdown(sheet: Sheet, text: str, *, indent: int = 0) -> None:
    sheet.lines += _lines(text, sheet.width, indent)


@lru_cache(256)
def _lines(text: str, width: int, indent: int) -> list[Text]:
    tokens = markup.parse(text)
    for token in tokens:  # the tree is built by recursion, so it gets only the blocks
        token.meta["text"], token.children = _styled(markup.pieces(token)), None
    blocks = SyntaxTreeNode(tokens).children
    return list(_hanging(_blocks(blocks, width - indent), Text(" " * indent)))


def _blocks(nodes: Sequence[SyntaxTreeNode], width: int, *, tight: bool = False) -> Iterator[Text]:
    for number, node in enumerate(nodes):
        if number and not tight and (nodes[number - 1].type != "heading" or node.type == "heading"):
            yield Text()
        yield from _block(node, width)


def _block(node: SyntaxTreeNode, width: int) -> Iterator[Text]:
    match node.type:
        case "heading":
            yield from wrap(width, Text.assemble(_inline(node), style="bold magenta"))
        case "bullet_list" | "ordered_list":
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                mark = Text("• " if node.type == "bullet_list" else f"{number}. ", "blue")
                lines = _blocks(item.children, width - len(mark), tight=True)
                yield from _hanging(lines, mark, Text(" " * len(mark)))
        case "blockquote":
            yield from _hanging(_blocks(node.children, width - 2), Text("▎ ", MUTED))
        case "fence" | "code_block":
            from handoff_tui.ui.drawing import code  # Pygments is slow to load

            language = next(iter(node.info.split()), "")
            source = code.coloured(node.content.removesuffix("\n").split("\n"), language=language)
            lines = (part for line in source for part in wrap(width - 2, line))
            yield from _hanging(lines, Text("│ ", FAINT))
        case "table":
            rows = [row for part in node.children for row in part.children]
            yield from _table([[_inline(cell) for cell in row.children] for row in rows], width)
        case "hr":
            yield Text("─" * width, FAINT)
        case _:
            yield from wrap(width, _inline(node))


def _inline(node: SyntaxTreeNode) -> Text:
    return Text.assemble(*(child.meta["text"] for child in node.children))


def _styled(pieces: Iterator[markup.Piece]) -> Text:
    text = Text()
    for marks, run in groupby(pieces, lambda piece: piece.marks):
        style = " ".join(style for mark, style in _STYLES.items() if mark in marks)
        text.append("".join(piece.text for piece in run), style)
    return text


def _table(rows: list[list[Text]], width: int) -> Iterator[Text]:
    wanted = [max(1, *(cell.cell_len for cell in column)) for column in zip(*rows, strict=False)]
    if not (widths := column_widths(wanted, width, _NARROWEST_COLUMN)):
        # Each row becomes a list of its cells.
        for row in rows[1:] or rows:
            for number, (title, cell) in enumerate(zip(rows[0], row, strict=False)):
                lines = wrap(width - 2, (f"{title.plain}: " * bool(title), MUTED), cell)
                yield from _hanging(iter(lines), Text("  " if number else "• ", "blue"), Text("  "))
        return
    for number, row in enumerate(rows):
        cells = [wrap(w, cell) for w, cell in zip(widths, row, strict=False)]
        for y in range(max(map(len, cells))):
            parts = (fit(w, *cell[y : y + 1]) for w, cell in zip(widths, cells, strict=False))
            yield Text.assemble(Text("  ").join(parts), style="" if number else "bold")
        if not number:
            yield Text("  ".join("─" * w for w in widths), FAINT)


def _hanging(lines: Iterator[Text], first: Text, rest: Text | None = None) -> Iterator[Text]:
    for number, line in enumerate(lines):
        yield Text.assemble(rest if number and rest else first, line)

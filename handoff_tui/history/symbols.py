"""Where a function or class is defined in a file."""

import re
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_SUFFIXES = {
    "bash": "sh bash zsh",
    "c": "c",
    "cpp": "h cc cpp cxx hh hpp",
    "csharp": "cs",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb rake",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
}
_LANGUAGES = {f".{suffix}": name for name, all in _SUFFIXES.items() for suffix in all.split()}
# The grammars' names for their nodes are regular enough to be told by pattern.
_DEFINITION = re.compile(
    r"(function|method|constructor|class|interface|struct|enum|union|trait|object|protocol|record"
    r"|namespace|module|mod|macro|property|type|type_alias|generator_function|abstract_class)"
    r"_(definition|declaration|item|specifier|spec)|(singleton_)?method|class|module|impl_item"
)
_VALUE = re.compile(
    r"variable_declarator|(public_)?field_definition|assignment|pair|(const|var)_spec"
    r"|(const|static)_item"
)
_PART_OF_NAME = re.compile(
    r"(function|pointer|reference)_declarator|qualified_identifier|(dot|method)_index_expression"
    r"|generic_type"
)
_WRAPPERS = ("decorated_definition", "template_declaration")


def can_parse(path: str) -> bool:
    return PurePath(path).suffix.lower() in _LANGUAGES


@lru_cache(maxsize=4)
def find(path: str, text: str, name: str) -> list[range]:
    """The lines, counted from 1, of each definition of `total`, `Cart.total` or `Cart::total`."""
    from ast_grep_py import SgRoot

    *owners, last = re.split(r"\.|::|#", name.removesuffix("()"))
    tree = SgRoot(text, _LANGUAGES[PurePath(path).suffix.lower()]).root()
    words = [node for node in tree.find_all(regex=f"^{re.escape(last)}$") if node.is_named()]
    for kinds in (_DEFINITION, _VALUE):
        found = [node for word in words if (node := _named_by(word, kinds))]
        found = [node for node in found if all(_belongs(node, owner) for owner in owners)]
        if found:
            # A bare name means the outermost: `total`, not the method `Cart.total` as well.
            outermost = min(map(_depth, found))
            return [_lines(node) for node in found if _depth(node) == outermost]
    return []


def _named_by(word: "SgNode", kinds: re.Pattern[str]) -> "SgNode | None":
    for node in word.ancestors():
        if not _PART_OF_NAME.fullmatch(node.kind()):
            mention = node.kind().endswith("_specifier") and not node.field("body")
            names = (node.field(key) for key in ("name", "declarator", "left", "key", "property"))
            named = next(filter(None, names), None)
            is_name = not named or named.range().start.index == word.range().start.index
            return node if kinds.fullmatch(node.kind()) and is_name and not mention else None
        word = node
    return None


def _belongs(node: "SgNode", owner: str) -> bool:
    """It is inside the owner, or its own first line names that, as in Go and C++."""
    around = [each for each in node.ancestors()[:-1] if _DEFINITION.fullmatch(each.kind())]
    heads = [(each.field("name") or each).text().partition("\n")[0] for each in around]
    heads += [
        part.text() for key in ("receiver", "declarator", "name") if (part := node.field(key))
    ]
    return any(re.search(rf"\b{re.escape(owner)}\b", head) for head in heads)


def _depth(node: "SgNode") -> int:
    return sum(bool(_DEFINITION.fullmatch(each.kind())) for each in node.ancestors())


def _lines(node: "SgNode") -> range:
    parent = node.parent()
    whole = (parent if parent and parent.kind() in _WRAPPERS else node).range()
    return range(whole.start.line + 1, whole.end.line + 1 + bool(whole.end.column))

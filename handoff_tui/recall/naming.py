"""The things that a text names, as far as that can be told without a model."""

import re
from collections.abc import Iterator, Set

from handoff_tui.graph.entity_keys import entity_stem
from handoff_tui.prose.terms import STOP_WORDS
from handoff_tui.records import Record

_READ_CHARACTERS = 3_000
_MOST_PER_RECORD = 12
_LONGEST = 120
_EXTENSIONS = (
    "c|cc|cfg|conf|cpp|cs|css|csv|env|ex|go|gradle|graphql|h|hpp|html|ini|ipynb|java|js|json|jsx|kt|"
    "lock|lua|md|mjs|php|prisma|proto|py|rb|rs|rst|scala|scss|sh|sql|svelte|swift|tf|toml|ts|tsx|txt|"
    "vue|xml|yaml|yml"
)
_NOT_NAMES = re.compile(r"```.*?(?:```|\Z)|\b\w{2,12}://\S+|\[redacted\]", re.DOTALL)
_ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE) /[\w/{}:-]{0,80}[\w}]")
_TOKEN = re.compile(r"`?[\w./@+#-]+(?:\(\))?`?")
_PATH = re.compile(rf"[\w./@-]*\w\.(?:{_EXTENSIONS})|(?:[\w.-]+/)*(?:Dockerfile|Makefile)")
_FRAMEWORK = re.compile(r"[A-Z][a-z]+\.js")
_IDENTIFIER = re.compile(r"(?=.*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Za-z_][\w.]*|[a-z-]+-service")
_NOISE = re.compile(
    r"[\d.]*(?:[KMGT]i?B|ms)(?:/s)?|v?\d+(?:\.[\dx]+)+\S*|(?=[a-f]*\d)[\da-f]{7,40}|_\w+\.(?:go|rs)"
    r"|(?:origin/)?(?:main|master|HEAD)|origin|Git(?:Hub|Lab)|(?:mac|i)OS"
    r"|(?i:true|false|nil|null|none|err|error|run|string|int|bool|return|default|ctx|self)"
)
_WORD = re.compile(r"[^\W_](?:[\w+#./-]*[\w+#])?")


def named_in(record: Record, spoken: Set[str]) -> dict[str, str]:
    """Each name and its type. `spoken` has the stems of known entities with ordinary names."""
    own = "" if record.is_automatic else record.text
    parts = (own, "" if record.kind == "need" else record.detail)
    text = _NOT_NAMES.sub(" ", "\n".join(part[:_READ_CHARACTERS] for part in parts))
    files = record.files if record.kind == "decision" else ()
    found = dict.fromkeys(files[: _MOST_PER_RECORD // 2], "file")
    known = ((phrase, "identifier") for phrase in _known_phrases(text, spoken))
    for name, kind in (*_code_names(text), *known):
        if len(found) < _MOST_PER_RECORD:
            found.setdefault(name, kind)
    return found


def is_noise(name: str) -> bool:
    """Models put such things in backticks all day, and they name no part of a project."""
    return bool(_NOISE.fullmatch(name)) or name in STOP_WORDS


def phrases(text: str, most_words: int) -> Iterator[tuple[int, list[str]]]:
    """Runs of up to three words that could be a name, with their places, the longest first."""
    words = _WORD.findall(text)[:most_words]
    usable = [len(word) <= _LONGEST and word.lower() not in STOP_WORDS for word in words]
    for start in range(len(words)):
        for end in range(min(start + 3, len(words)), start, -1):
            if usable[start] and usable[end - 1]:
                yield start, words[start:end]


def _code_names(text: str) -> Iterator[tuple[str, str]]:
    yield from ((route, "identifier") for route in _ROUTE.findall(text))
    for token in _TOKEN.findall(text):
        name = token.strip("`").removesuffix("()").lstrip("@").removeprefix("./").rstrip(".-")
        if not 2 < len(name) <= _LONGEST or not any(map(str.isalpha, name)) or is_noise(name):
            continue
        is_marked = token[0] == token[-1] == "`" or "()" in token
        if _PATH.fullmatch(name):
            yield name, "identifier" if _FRAMEWORK.fullmatch(name) else "file"
        elif is_marked or (_IDENTIFIER.fullmatch(name) and sum(map(str.isdigit, name)) < 4):
            yield name, "identifier"


def _known_phrases(text: str, spoken: Set[str]) -> Iterator[str]:
    free = 0
    for start, words in phrases(text, 200) if spoken else ():
        if start >= free and entity_stem(phrase := " ".join(words)) in spoken:
            free = start + len(words)
            yield phrase

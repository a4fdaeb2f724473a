"""A wallet's seed phrase: a dozen or more short words that make no sentence."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from handoff_tui.redaction.values import Span, words

_LEAST = 12
_RUN = re.compile(r"""(?<![\w-])[a-z]{3,8}+(?:[\s,"'\d.)+|-]{1,12}+[a-z]{3,8}+\b){11,}""")
_WORD = re.compile(r"[a-z]+")
_NAMED = re.compile(
    r"seed|mnemonic|wallet|recovery|(?:backup|secret|12|24)[ -](?:phrase|word)|bip-?39|metamask"
)
_OF_SENTENCES = words(
    "the and for with from are was were has had its not but which should would could does them "
    "their your our phrase words mnemonic"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    for run in _RUN.finditer(lowered):
        found = [*_WORD.finditer(lowered, *run.span())]
        # With a word that says what it is, it may be from any list.
        is_named = _NAMED.search(lowered, max(run.start() - 80, 0), found[3].end())
        is_named = is_named or _NAMED.search(lowered, found[-3].start(), run.end() + 40)
        for fits, same in groupby(found, _is_no_grammar if is_named else _is_listed):
            phrase = [*same]
            if fits and len(phrase) >= _LEAST and (is_named or len({w[0] for w in phrase}) > 8):
                yield phrase[0].start(), phrase[-1].end()


def _is_no_grammar(word: re.Match[str]) -> bool:
    return word[0] not in _OF_SENTENCES


def _is_listed(word: re.Match[str]) -> bool:
    return word[0] in _standard_words()


@cache
def _standard_words() -> frozenset[str]:
    from mnemonic import Mnemonic

    return frozenset(Mnemonic("english").wordlist)

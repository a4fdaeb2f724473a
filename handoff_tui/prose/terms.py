"""Text to the terms that the full-text index holds.

FalkorDB neither splits identifiers, folds accents nor separates Chinese, and punctuation in a
query is syntax to it. So it only ever sees these terms, which are letters and digits.
"""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import pairwise

import Stemmer

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_NAME = re.compile(r"[^\W_]+(?:[-_./:@]{1,3}[^\W_]+)*")
_PIECE = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
_IDENTIFIER = re.compile(
    r"\b(?:[A-Za-z][a-z\d]+[A-Z]\w+|[A-Za-z][A-Za-z\d]*_\w*[A-Za-z\d])\b", re.ASCII
)
_MOST_IDENTIFIERS = 6
_CONTRACTION = re.compile(r"(?<=[A-Za-z])(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_LONGEST = 64

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by ca
can could did do does doing during each for from had has have having he her here hers him his how i
if in into is it its just let me more most my no nor not now of off on once only or other our out
over own please same she should so some such than that the their them then there these they this
those through to too under until up us very was we were what when where which while who whom why
will with wo would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def words(text: str) -> list[str]:
    """Lower case and without accents; an identifier or path gives its parts, then itself whole."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    found: list[str] = []
    for index, run in enumerate(_UNSPACED_RUN.split(_CONTRACTION.sub("", text))):
        if index % 2:
            letters = [letter for letter in run if letter.isalnum()]
            found += letters + [a + b for a, b in pairwise(letters)]
        else:
            found += [word for name in _NAME.findall(run) for word in _words_of_name(name)]
    return found


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order and with repeats."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=20_000)
def identifiers_in(text: str) -> list[str]:
    return list(dict.fromkeys(_IDENTIFIER.findall(text)))[:_MOST_IDENTIFIERS]


def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word))


@lru_cache(maxsize=4_000)
def _words_of_name(name: str) -> list[str]:
    if name.isascii() and name.isalpha() and name[1:].islower():
        return [name.lower()[:_LONGEST]]
    found = []
    steps = name.split("/")
    for step in steps:
        dotted = step.split(".")
        for identifier in dotted:
            parts = [p for piece in _PIECE.findall(identifier) for p in _HUMP.split(piece)]
            found += parts + (["".join(parts)] if len(parts) > 1 else [])
        found += [step] if len(dotted) > 1 else []
    found += [name] if len(steps) > 1 else []
    folded = ("".join(_PIECE.findall(word.casefold())).translate(_UNDECOMPOSED) for word in found)
    return [word[-_LONGEST:] for word in folded if word]


def is_unspaced(word: str) -> bool:
    """In a script that puts no spaces between words."""
    return bool(_UNSPACED_RUN.match(word))

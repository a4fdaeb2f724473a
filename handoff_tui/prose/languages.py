"""Whether a text is in English, the one language that the embedding model and the cues know."""

from collections import defaultdict
from functools import cache

from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from handoff_tui.prose.terms import STOP_WORDS, is_unspaced, stem, words

_LOOKED_AT = 1_000
_SHORTEST = 4  # letters of a foreign word that says something
# The lists are of written language, and lack what is said in a chat.
_SPOKEN = {
    "german": "bitte danke gut mach passt prima genau sieht",
    "spanish": "gracias favor sigue continúa adelante vale perfecto genial bien",
    "french": "merci plaît parfait vas continuez",
    "portuguese": "obrigado obrigada favor continua perfeito ótimo",
    "italian": "grazie favore continua perfetto avanti",
    "dutch": "bedankt alsjeblieft graag verder goed",
}


def is_foreign(text: str) -> bool:
    """Going by its script, or else by whose common words it has."""
    found = words(text[:_LOOKED_AT])
    if 2 * sum(not word.isascii() for word in found) > len(found):
        return True
    votes: defaultdict[str, float] = defaultdict(float)
    for word in set(found):
        for language in _languages().get(word, ()):
            # Longer ones, such as "total", are often English too.
            votes[language] += 1 if len(word) < _SHORTEST or language == "english" else 0.5
    return max(votes.values(), default=0) >= votes["english"] + 1


def foreign_terms(text: str) -> list[str]:
    """As `terms`, less the common words of any language."""
    return [stem(word) for word in words(text) if _says_something(word)]


def _says_something(word: str) -> bool:
    if is_unspaced(word):  # a pair of characters stands for a word
        return len(word) > 1 and not any(_is_common(part) for part in (word, *word))
    return len(word) >= _SHORTEST and word not in STOP_WORDS and not _is_common(word)


def _is_common(word: str) -> bool:
    return bool(set(_languages().get(word, ())) - {"english"})


@cache
def _languages() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for language in AVAILABLE_LANGUAGES:
        listed = get_stop_words(language, cache=False) + _SPOKEN.get(language, "").split()
        for word in {split[-1] for each in listed if (split := words(each))}:
            found[word] = (*found.get(word, ()), language)
    return found

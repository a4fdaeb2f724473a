"""The indexed words that a word with one or two typos may have been."""

from rapidfuzz import process
from rapidfuzz.distance import OSA

from handoff_tui.graph import search_reads
from handoff_tui.graph.store import Store

_SHORTEST = 4
_LONGEST = 24


def corrections(store: Store, word: str, *, alone: bool) -> tuple[list[str], int]:
    """The closest words, and how many typos away they are.

    Two typos turn a short word into many others, so that is tried only if it is all there is.
    """
    if not _SHORTEST <= len(word) <= _LONGEST or word.isdigit():
        return [], 0
    # FalkorDB counts two swapped letters as two typos, so swaps are spelt out for it.
    swapped = _swaps(word)
    attempts = [(1, [f"%{word}%", *swapped])]
    if len(word) > _SHORTEST + (not alone):
        twice = {again for once in swapped for again in _swaps(once)}
        attempts += [(2, [f"%%{word}%%", *(f"%{once}%" for once in swapped), *twice])]
    for typos, forms in attempts:
        near = search_reads.words_near(store, "|".join(sorted(forms)), len(word))
        if found := process.extract(word, near, scorer=OSA.distance, score_cutoff=typos, limit=3):
            return [match for match, *_ in found], typos
    return [], 0


def _swaps(word: str) -> set[str]:
    return {word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1)}

"""What of a record is searched: its own words, lesser details, and the text that is embedded."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from handoff_tui.prose.terms import STOP_WORDS, stem, words
from handoff_tui.recall.embeddings import Embedder, Vectors
from handoff_tui.records import Decision, Record

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DATE = re.compile(
    rf"(?:\b(\d\d?)(?:st|nd|rd|th)? (?:of )?)?\b({'|'.join(_MONTHS)})\b"
    r"(?: (\d\d?)(?:st|nd|rd|th)?\b)?|\b(20\d\d)\b"
)
_CUES = 0.6
_DETAIL_CHARACTERS = 6_000
_TELLING_OUTCOME = 40  # shorter closing words are "Done."


def indexed_values(record: Record) -> dict[str, Any]:
    """Stems are searched; the words as written are there for typos to be matched against."""
    own, details = _meaningful(own_text(record)), _meaningful(_details(record))
    stems = Counter(map(stem, own))
    listed = [f"{term} {term}" if count > 1 else term for term, count in stems.items()]
    listed += sorted(set(own) - set(stems)) + _day_terms(record.at)
    lesser = {*details, *map(stem, details)} - set(stems)
    return {
        "terms": f" {' '.join(listed)} ",
        "details": f" {' '.join(sorted(lesser))} " if lesser else None,
        "length": len(own),
    }


def own_text(record: Record) -> str:
    parts = [record.text] if record.kind == "request" else [record.text, record.detail]
    parts += [record.topic, *record.when] if record.kind == "decision" else []
    return "\n".join(filter(None, parts))


def vector_of(embedder: Embedder, decision: Decision) -> Vectors:
    """A prompt seldom shares a decision's details, so its topic and `when` have their own say."""
    cues = [*filter(None, (decision.topic, *decision.when))]
    vectors = embedder.embed([embedded_text(decision), *cues])
    return _unit(vectors[0] + _CUES * _unit(vectors[1:].sum(axis=0)))


def _unit(vector: Vectors) -> Vectors:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), np.float32)


def embedded_text(record: Record) -> str:
    if record.kind == "decision":
        if record.topic:
            return f"{record.topic}: {record.text}. {record.reason}"
        return f"{record.text}\n{record.reason}"
    if record.kind != "request" or len(record.outcome) < _TELLING_OUTCOME:
        return own_text(record)
    return f"{record.text}\n{record.outcome[:300]}"


def date_terms(query: str) -> list[str]:
    """Terms that match the records made on a day, month or year that the query names."""
    found = []
    for before, month, after, year in _DATE.findall(query.lower()):
        if month == "may" and not (before or after or re.search(r"(?i)\bin may|may,? 20", query)):
            continue
        found.append(f"0on{month or year}")
        found += [f"0on{int(day)}{month}" for day in (before, after) if day]
    return found


def _day_terms(at: int) -> list[str]:
    day = datetime.fromtimestamp(min(max(at, 0) / 1000, 2**33))
    month = _MONTHS[day.month - 1]
    return [f"0on{day.year}", f"0on{month}", f"0on{day.day}{month}"]


def _details(record: Record) -> str:
    lines: Sequence[str] = ()
    if record.kind == "edit":
        lines = [line[1:] for line in record.patch.split("\n") if line.startswith(("+", "-"))]
    elif record.kind == "request":
        lines = [record.outcome]
    elif record.kind == "decision":
        lines = record.files
    return "\n".join(lines)[:_DETAIL_CHARACTERS]


def _meaningful(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]

"""Redacting an export again, since the release that wrote it may have missed a secret."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from handoff_tui.archive.exports import QUOTING
from handoff_tui.events import derive_id
from handoff_tui.graph.entity_keys import entity_key
from handoff_tui.graph.export_lines import Line
from handoff_tui.graph.store import COORDINATOR_ID
from handoff_tui.redaction.redact import redact, secrets_in
from handoff_tui.redaction.values import REDACTED
from handoff_tui.sessions import roles

_FREE_TEXT = (
    *("text", "outcome", "patch", "reason", "resolution", "closed_why", "subject", "quote"),
    *("topic", "when", "names", "doing", "detail", "title", "summary", "overflow"),
)
_NAME_KEYS = ("key", "subject_key", "object_key")
_SHORTEST_SECRET = 3


class _Secret(NamedTuple):
    first_word: str
    """Quicker to look for than the pattern."""
    pattern: str
    """Its first group is to be kept."""


class Scrubber:
    def __init__(self, titles: Iterable[str]) -> None:
        self.has_cut_links = False
        """An entity that nothing names any more may be left, with a secret for its name."""
        self._changed: dict[str, tuple[str, str]] = {}
        self._lost: dict[str, set[_Secret]] = {}  # by record
        self._all_lost: set[_Secret] = set()
        self._secret_names = _names_with_secrets(titles)

    def redacted(self, label: str, row: Line) -> Line:
        """Records must come before the passages and briefings that quote them."""
        before = {name: row[name] for name in _FREE_TEXT if name in row}
        after = {name: _each_text(redact, value) for name, value in before.items()}
        if label not in QUOTING and after != before and "id" in row:
            self._lost[row["id"]] = {s for n in before for s in _secrets(before[n], after[n])}
            self._all_lost |= self._lost[row["id"]]
        # A repetition or a quotation may lack the markup or the sentence that gave a secret away.
        cited = row.get("cites", ()) if label == "Passage" else ()
        sources = map(str, (row.get("id"), row.get("request"), *cited))
        lost = {secret for source in sources for secret in self._lost.get(source, ())}
        blank = partial(_without, self._all_lost if label == "Briefing" else lost)
        after = {name: _each_text(blank, value) for name, value in after.items()}
        if label not in QUOTING and after != before and "id" in row:
            self._changed[row["id"]] = _folded(before), _folded(after)
        return self._without_secret_names(label, row | after)

    def _without_secret_names(self, label: str, row: Line) -> Line:
        """Only where handoff wrote the name. A path or a person's words may just look like it."""
        is_ours = row.get("author") == COORDINATOR_ID or row.get("origin") == "system"
        fields = ["name", "aliases"] if label == "Role" else ["closed_by"]
        fields += ["text"] if is_ours or label == "Briefing" else []
        return row | {name: _each_text(self._renamed, row[name]) for name in fields if name in row}

    def _renamed(self, text: str) -> str:
        for name in (each for each in self._secret_names if each in text):
            text = roles.mention_of(name).sub(f"past-{derive_id(name)[:7]}", text)
        return text

    def keeps(self, edge: Line) -> bool:
        """Not if it links a record to an entity by words that the record has just lost."""
        given = edge["properties"]
        before, after = self._changed.get(str(given.get("source", edge["from"][1])), ("", ""))
        keys = (str(given[name]) for name in _NAME_KEYS if name in given)
        is_cut = any(key in before and key not in after for key in keys)
        self.has_cut_links |= is_cut
        return not is_cut


def _names_with_secrets(titles: Iterable[str]) -> list[str]:
    """A role is named after its session's title, in a form that gives no secret away."""
    stems = Counter(
        name for title in titles if (name := roles.as_one_word(title)) != roles.normalise(title)
    )
    return [name for stem, n in stems.items() for name in islice(roles.with_suffixes(stem), n)]


def _each_text(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, list):
        return [_each_text(change, each) for each in value]
    return change(value) if isinstance(value, str) else value


def _folded(texts: Line) -> str:
    return " ".join(entity_key(str(text), longest=None) for text in texts.values())


def _secrets(before: Any, after: Any) -> Iterator[_Secret]:
    if before == after:
        return
    leads = "|".join(re.findall(rf"(\w+)\W*{re.escape(REDACTED)}", str(after)))
    for secret in secrets_in(str(before)):
        if len(secret.strip()) < _SHORTEST_SECRET or secret in REDACTED:
            continue
        # A password such as `postgres` is an ordinary word in any other place.
        lead = rf"(?:{leads})\W+" if leads and secret.isalpha() and secret.islower() else ""
        words = r"\s+".join(map(re.escape, secret.split()))
        yield _Secret(secret.split()[0], rf"(?<![^\W_])({lead}){words}(?![^\W_])")


def _without(secrets: Iterable[_Secret], text: str) -> str:
    patterns = sorted(each.pattern for each in secrets if each.first_word in text)
    for pattern in sorted(patterns, key=len, reverse=True):
        text = re.sub(pattern, rf"\1{REDACTED}", text)
    return text

"""An answer with all that it rests on."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from handoff_tui.memory import answers
from handoff_tui.records import Record


@dataclass(frozen=True, kw_only=True)
class Answer:
    answer: str
    via: Literal["saved", "model", "search", "live", "stand-in", "records"]
    cypher: str | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    cut: bool = False
    ms: float = 0.0
    sources: list[Record] = field(default_factory=list)
    note: str = ""
    """Why the model had no part in it. The answer says so too."""


def listing(records: Iterable[Record]) -> str:
    return "\n".join(answers.search({"hits": [asdict(record) for record in records]}))

"""A fork's file starts with copies of its parent's rows, under the fork's session and prompt id."""

from collections.abc import Iterable, Iterator

from handoff_tui.clients.claude.transcript_prompts import prompt_in
from handoff_tui.clients.fields import dict_of, id_in
from handoff_tui.clients.json_lines import Row

_HELD = 500


def as_first_written(rows: Iterable[Row]) -> Iterator[Row]:
    """The copies get their own ids back. Only the answer to a prompt names its session."""
    held: list[Row] = []
    ids: Row = {}
    for row in rows:
        turn = id_in(row.get("turnPromptId"))
        if turn and row.get("type") == "user" and prompt_in(row):
            ids = {"promptId": turn} if turn != row.get("promptId") else {}
        if not ids:
            yield from held
            held.clear()
            yield row
            continue
        if first := id_in(row.get("session_id") or dict_of(row.get("forkedFrom")).get("sessionId")):
            ids.setdefault("sessionId", first)
        held.append(row | ids)
        if "sessionId" in ids or len(held) > _HELD:
            session = {"sessionId": ids["sessionId"]} if "sessionId" in ids else {}
            yield from (each | session for each in held)
            held.clear()
    yield from held

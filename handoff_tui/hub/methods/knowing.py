"""The knowledge graph's background work, and methods to explore and correct it."""

import contextlib
import time
from typing import Any

from handoff_tui import model
from handoff_tui.database.connection import DatabaseUnavailable
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph import knowledge as stored
from handoff_tui.hub.core import Hub
from handoff_tui.hub.learner import BATCH, Learner
from handoff_tui.hub.methods.asking import model_for
from handoff_tui.hub.registry import Call, job, method
from handoff_tui.memory import knowledge as known
from handoff_tui.text import count

_FRESHEN_SECONDS = 2
_MOST = 1_000
_LONGEST_WAIT = 30 * 60_000  # for a batch to fill, since a call costs much the same however full
_REST_AFTER_FAILURE_SECONDS = 1_800


@job(seconds=1)
def link_entities(hub: Hub) -> None:
    """Search comes first: during an import, this waits until words are indexed."""
    learner = hub.part(Learner)
    while not hub.stopping.is_set() and hub.store.seq - hub.indexer.worded < BATCH:
        started = time.monotonic()
        if not learner.read_some():
            return
        hub.stopping.wait(time.monotonic() - started)


@job(seconds=1)
def extract_facts(hub: Hub) -> None:
    """It has no caller, so it uses the login of whichever process started the hub."""
    learner = hub.part(Learner)
    if not hub.settings.knowledge_model or not learner.calls_left:
        return
    waiting, settings = learner.waiting(), hub.settings
    if len(waiting) < BATCH and not (waiting and waiting[0].at < now() - _LONGEST_WAIT):
        hub.stopping.wait(30)
        return
    try:
        learner.extract_batch(
            model.Model(
                model.environment(), settings.model, settings.model_seconds, hub.stopping.is_set
            )
        )
    except HandoffError:
        hub.stopping.wait(_REST_AFTER_FAILURE_SECONDS)  # `status` shows why


@method()
def knowledge(
    hub: Hub, call: Call, *, name: str = "", type: str = "", limit: int = 40
) -> dict[str, Any]:
    """The entities named most and their standing facts; or one, with its history and records."""
    store, limit = hub.store, max(min(limit, _MOST), 1)
    freshen(hub)
    found: dict[str, Any] = {"types": {}, "records": [], "budget": hub.part(Learner).budget()}
    if not name.strip():
        types, kind = stored.types(store), type.strip().lower()
        if kind and kind not in types:
            raise HandoffError(f"No entity has that type. Use one of: {', '.join(types)}.")
        entities = stored.most_named(store, kind, limit)
        facts = stored.facts_about(store, [entity["id"] for entity in entities], limit)
        return found | {"entities": entities, "facts": facts, "types": types}
    entity = known.require(store, name)
    about = {"id": entity.id, "name": entity.names[0], "type": entity.type}
    more = {"aliases": entity.names[1:], "records": stored.count_records(store, entity.id)}
    return found | {
        "entities": [about | more],
        "facts": stored.facts_about(store, [entity.id], limit, closed_too=True),
        "records": stored.records_naming(store, [entity.id], limit),
    }


@method(writes=True)
def extract_knowledge(hub: Hub, call: Call, *, environment: dict[str, str]) -> dict[str, Any]:
    """Now, on the caller's login, whether or not it is switched on for the background."""
    learner, records = hub.part(Learner), 0
    freshen(hub)
    while read := learner.extract_batch(model_for(hub, call, environment)):
        call.progress({"done": (records := records + read)})
    note = f"The model read {count(records, 'record')}."
    if left := bool(learner.waiting()):
        note += " Today's budget is spent. Go on tomorrow, or raise `knowledge_calls_per_day`."
    return {"read": records, "more": left, "budget": learner.budget(), "note": note}


@method(writes=True)
def merge_entities(hub: Hub, call: Call, *, name: str, other: str) -> dict[str, str]:
    def merge() -> str:
        kept, gone = known.require(hub.store, name), known.require(hub.store, other)
        if kept.id == gone.id:
            return "They are one entity already."
        known.merge(hub.store, kept, gone)
        return f"{gone.names[0]} is now a name of {kept.names[0]}. `--split` undoes that."

    freshen(hub)
    return {"note": hub.on_lane(merge)}


@method(on_lane=True, writes=True)
def split_entity(hub: Hub, call: Call, *, name: str) -> dict[str, str]:
    rest, fresh = known.split(hub.store, name)
    return {"note": f"{fresh.names[0]} is apart from {rest.names[0]}, with its records and facts."}


def freshen(hub: Hub) -> None:
    """Link what was recorded a moment ago. A backlog is left to the background."""
    deadline = time.monotonic() + _FRESHEN_SECONDS
    with contextlib.suppress(DatabaseUnavailable):  # a full disk must not stop a read
        while time.monotonic() < deadline and hub.part(Learner).read_some():
            pass

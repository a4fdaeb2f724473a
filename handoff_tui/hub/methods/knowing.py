"""Methods for entities and facts, insights and the six memories."""

from collections.abc import Sequence

from handoff_tui.events import now
from handoff_tui.graph import reads
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods.asking import model_for
from handoff_tui.hub.registry import Call, serves
from handoff_tui.knowledge import browsing, memories
from handoff_tui.protocol import knowing_calls as calls
from handoff_tui.protocol import topics
from handoff_tui.protocol.calls import pack_all
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.recall import linking
from handoff_tui.sessions import roles
from handoff_tui.text import count


@serves(calls.knowledge)
def knowledge(
    hub: Hub, call: Call, *, name: str = "", type: str = "", limit: int = 40
) -> calls.Known:
    hub.learner.freshen()
    found = browsing.known(hub.store, name, type, limit, hub.learner.budget())
    call.shows(found["records"])
    return found


@serves(calls.extract_knowledge, writes=True)
def extract_knowledge(hub: Hub, call: Call, *, environment: dict[str, str]) -> calls.Extracted:
    learner, records = hub.learner, 0
    learner.freshen()
    while read := learner.extract_batch(model_for(hub, call, environment)):
        call.progress({"done": (records := records + read)})
    note = f"The model read {count(records, 'record')}."
    if left := bool(learner.waiting()):
        note += " Today's budget is spent. Go on tomorrow, or raise `knowledge_calls_per_day`."
    return {"read": records, "more": left, "budget": learner.budget(), "note": note}


@serves(calls.merge_entities, writes=True)
def merge_entities(hub: Hub, call: Call, *, name: str, other: str) -> Noted:
    def merge() -> str:
        kept, gone = linking.require(hub.store, name), linking.require(hub.store, other)
        if kept.id == gone.id:
            return "They are one entity already."
        linking.merge(hub.store, kept, gone)
        hub.store.touch(topics.KNOWLEDGE)
        return f"{gone.names[0]} is now a name of {kept.names[0]}. `--split` undoes that."

    hub.learner.freshen()
    return {"note": hub.on_lane(merge)}


@serves(calls.split_entity, on_lane=True, writes=True)
def split_entity(hub: Hub, call: Call, *, name: str) -> Noted:
    rest, fresh = linking.split(hub.store, name)
    hub.store.touch(topics.KNOWLEDGE)
    return {"note": f"{fresh.names[0]} is apart from {rest.names[0]}, with its records and facts."}


@serves(calls.insights)
def insights(hub: Hub, call: Call, *, between: Sequence[str] = ()) -> calls.Insights:
    hub.learner.freshen()
    if between:
        named = [roles.find(hub.store, name) for name in between]
        found, note = [hub.insights.between(between, named, call.folder)], ""
    else:
        found, note = hub.insights.standing_out()
    named_refs = [ref for insight in found for ref in insight.refs]
    call.shows(pack_all(reads.by_refs(hub.store, named_refs)), whole=False)
    return {"insights": pack_all(found), "note": note}


@serves(calls.memory)
def memory(
    hub: Hub, call: Call, *, view: str = "", role: str = "", at: int = 0, limit: int = 50
) -> dict[str, list[calls.Remembered]]:
    scope = memories.Scope(at or now(), roles.id_of(hub.store, role), limit, not at)
    views = memories.recall(hub.store, view, scope)
    call.shows((item["record"] for items in views.values() for item in items), whole=False)
    return views

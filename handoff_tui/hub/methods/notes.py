"""Methods for notes, and for steering what is told."""

import time
from collections.abc import Sequence

from handoff_tui.clients import known
from handoff_tui.clients.model import Model
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph import notes
from handoff_tui.hub.core import Hub
from handoff_tui.hub.progress import Progress
from handoff_tui.hub.registry import Call, serves
from handoff_tui.notes import consent, steering
from handoff_tui.notes.slow_loop import IDLE, Reader
from handoff_tui.protocol import note_calls as calls
from handoff_tui.protocol.calls import pack_all
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.text import count


@serves(calls.notes_state)
def notes_state(
    hub: Hub, call: Call, *, environment: dict[str, str] | None = None
) -> calls.NotesState:
    store, budget, chosen = hub.store, hub.budget, hub.current.of(call.variables)
    setting = consent.answer(store, chosen, call.variables)
    waiting = notes.unread(store, FAR_FUTURE) if setting == "model" or environment else []
    clients = {each.client for each in waiting}
    models = []
    if environment:
        clients |= {client.stored_as for client in known.installed(hub.project)}
        models = [
            Model(hub.project, chosen, environment, client=c).describe() for c in sorted(clients)
        ]
    midnight = int(time.mktime((*time.localtime()[:3], 0, 0, 0, 0, 0, -1))) * 1000
    told = notes.characters_told(store, midnight)
    # Before the counts, since a pause gives back the call that met it.
    paused_until = max(map(budget.paused_until, clients), default=0)
    return {
        "setting": setting,
        "model": "; ".join(dict.fromkeys(models)),
        "waiting": len(waiting),
        "calls_today": budget.today("calls"),
        "calls_per_day": chosen.notes_calls_per_day,
        "tokens_today": budget.today("tokens"),
        "characters_told": told,
        "paused_until": paused_until,
        "problem": budget.problem,
    }


@serves(calls.set_notes, on_lane=True, writes=True)
def set_notes(hub: Hub, call: Call, *, on: bool) -> Noted:
    consent.give(hub.store, hub.current.of(call.variables), on=on)
    note = f"Notes are {'on' if on else 'off'} for {hub.project.name}"
    if _has_consent(hub, call) != on:
        note += ", except where HANDOFF_NOTES says otherwise, as it does here. Unset it"
    return {"note": f"{note}."}


def _has_consent(hub: Hub, call: Call) -> bool:
    return consent.answer(hub.store, hub.current.of(call.variables), call.variables) == "model"


@serves(calls.read_for_notes, writes=True)
def read_for_notes(
    hub: Hub, call: Call, *, environment: dict[str, str], idle_too: bool = False
) -> calls.Read:
    if not _has_consent(hub, call):
        return {"notes": 0, "note": ""}
    before, tell = notes.count(hub.store), Progress(hub, call, "Writing notes").tell
    hub.remarks.finish()
    hub.passages.await_ready(tell)
    hub.meaning.embedder()

    def cancelled() -> bool:
        return call.cancelled.is_set() or hub.stopping.is_set()

    def model_for(session: str, client: str) -> Model | None:
        model = Model(hub.project, hub.current.of(call.variables), environment, cancelled, client)
        return model if _has_consent(hub, call) else None

    reader = Reader(model_for, cancelled, tell)
    problem = hub.slow_loop.read(reader, FAR_FUTURE if idle_too else now() - IDLE)
    hub.searcher.await_index(tell)
    added = notes.count(hub.store) - before
    return {"notes": added, "note": f"Wrote {count(added, 'note')}. {problem}".strip()}


@serves(calls.kept)
def kept(hub: Hub, call: Call) -> list[calls.Kept]:
    found = steering.listing(hub.store)
    call.shows(each["record"] for each in found)
    return found


@serves(calls.mark_kept_seen, on_lane=True)
def mark_kept_seen(hub: Hub, call: Call) -> None:
    hub.store.set_meta(notes_seen=hub.store.seq)


@serves(calls.confirm, on_lane=True, writes=True)
def confirm(hub: Hub, call: Call, *, refs: Sequence[str], replaces: str = "") -> calls.Steered:
    found = steering.confirm(hub.store, refs, replaces)
    note = f"Confirmed {', '.join(each.ref for each in found)} as recorded."
    return {"records": pack_all(found), "note": note}


@serves(calls.mute, on_lane=True, writes=True)
def mute(hub: Hub, call: Call, *, refs: Sequence[str], muted: bool = True) -> calls.Steered:
    found = steering.mute(hub.store, refs, muted=muted)
    named = ", ".join(refs)
    note = (
        f"Muted {named}: no longer told, and nobody is corrected."
        if muted
        else f"{named}: told again."
    )
    return {"records": pack_all(found), "note": note}

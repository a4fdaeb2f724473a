"""Methods that answer plain questions, and run a model's or a person's Cypher."""

from handoff_tui.ask import guard, stand_in
from handoff_tui.ask.guide import guide
from handoff_tui.ask.result import Answer
from handoff_tui.ask.saved_wordings import SAVED
from handoff_tui.ask.translating import Asking, checked
from handoff_tui.briefing import lookups
from handoff_tui.clients.model import Model
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Role
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods import writing
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import asking_calls as calls
from handoff_tui.protocol.calls import pack_all
from handoff_tui.records import Message, Record
from handoff_tui.sessions import roles


@serves(calls.ask)
def ask(
    hub: Hub,
    call: Call,
    *,
    question: str,
    environment: dict[str, str],
    role: str = "",
    use_saved: bool = True,
) -> calls.Answered:
    question, model = checked(question), model_for(hub, call, environment)

    def search(text: str, limit: int = 8, by: str = "") -> list[Record]:
        return [hit.record for hit in hub.searcher.search(text, limit, Filter(author=by))]

    if not role:
        asking = Asking(hub.store, hub.current.of(call.variables), model, search, call.progress)
        return _shown(hub, call, asking.answer(question, use_saved=use_saved))
    asked = roles.require(hub.store, role)
    if passed_on := hub.on_lane(_pass_on, hub, call, asked, question):
        return passed_on.as_reply()
    call.progress({"step": f"Asking a stand-in for {asked.name}"})
    hits = search(question, 20, asked.id)
    return _shown(hub, call, stand_in.answer(hub.store, model, asked, question, hits))


@serves(calls.saved_questions)
def saved_questions(hub: Hub, call: Call) -> list[str]:
    return [each.question for each in SAVED]


@serves(calls.graph_guide)
def graph_guide(hub: Hub, call: Call) -> str:
    return guide(hub.store, hub.current.of(call.variables))


@serves(calls.cypher)
def cypher(hub: Hub, call: Call, *, query: str) -> calls.Rows:
    if "db.idx." in query.lower():
        hub.indexes.now()
    found = guard.run(hub.db, hub.current.of(call.variables), query)
    call.shows(pack_all(lookups.in_rows(hub.store, found.rows)), whole=False)
    return {"columns": found.columns, "rows": found.rows, "cut": found.cut, "ms": found.ms}


@serves(calls.plan)
def plan(hub: Hub, call: Call, *, query: str) -> list[str]:
    return guard.plan(hub.db, hub.current.of(call.variables), query)


def model_for(hub: Hub, call: Call, environment: dict[str, str]) -> Model:
    return Model(
        hub.project,
        hub.current.of(call.variables),
        environment,
        lambda: call.cancelled.is_set() or hub.stopping.is_set(),
    )


def _pass_on(hub: Hub, call: Call, role: Role, question: str) -> Answer | None:
    asker = hub.callers.identify(call.caller)[0].role
    if not hub.roster.holding(role.id) or asker.id == role.id:
        return None
    text = f'{question}\n(A question. Answer it with send_message to "{asker.name}".)'
    sent = writing.send(hub, call, role=role.name, text=text)
    hub.changed()
    note = f"{role.name} is live, so it was asked. {sent['note']} Its answer comes as a message."
    return Answer(answer=note, via="live", sources=[*map(Message.from_json, sent["records"])])


def _shown(hub: Hub, call: Call, answer: Answer) -> calls.Answered:
    call.shows(pack_all([*answer.sources, *lookups.in_rows(hub.store, answer.rows)]), whole=False)
    return answer.as_reply()

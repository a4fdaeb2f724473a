"""Methods that answer plain questions."""

from handoff_tui.ask import saved, stand_in
from handoff_tui.ask.answer import Answer
from handoff_tui.ask.guide import guide
from handoff_tui.ask.questions import Asking
from handoff_tui.coordination import roles
from handoff_tui.errors import HandoffError
from handoff_tui.graph.store import Role
from handoff_tui.hub.callers import identify
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods import authoring, searching
from handoff_tui.hub.registry import Call, method
from handoff_tui.model import Model
from handoff_tui.records import Record

_QUESTION_LIMIT = 4_000


@method()
def ask(
    hub: Hub,
    call: Call,
    *,
    question: str,
    environment: dict[str, str],
    role: str = "",
    use_saved: bool = True,
) -> Answer:
    """`environment` is the caller's `model.environment()`. Progress is `{step, cypher?}`.

    Hanging up ends the model's process.
    """
    if len(question) > _QUESTION_LIMIT:
        raise HandoffError(
            f"The question has {len(question):,} characters and the limit is "
            f"{_QUESTION_LIMIT:,}. Shorten it."
        )
    if not (question := question.replace("\0", "").strip()):
        raise HandoffError("The question is empty. `handoff ask --saved` lists some to try.")
    model = model_for(hub, call, environment)

    def search(text: str, limit: int = 8, by: str = "") -> list[Record]:
        hits = searching.search(hub, call, query=text, limit=limit, role=by)["hits"]
        return [Record.from_json(hit) for hit in hits]

    if not role:
        asking = Asking(hub.store, hub.settings, model, search, call.progress)
        return asking.answer(question, use_saved=use_saved)
    asked = roles.require(hub.store, role)
    if passed_on := hub.on_lane(_pass_on, hub, call, asked, question):
        return passed_on
    call.progress({"step": f"Asking a stand-in for {asked.name}"})
    return stand_in.answer(hub.store, model, asked, question, search(question, 20, asked.name))


@method()
def saved_questions(hub: Hub, call: Call) -> list[str]:
    """Each is answered at once by `ask`, with its ROLE, PATH or TOPIC filled in."""
    return [each.question for each in saved.SAVED]


@method()
def graph_guide(hub: Hub, call: Call) -> str:
    return guide(hub.store, hub.settings)


def model_for(hub: Hub, call: Call, environment: dict[str, str]) -> Model:
    return Model(
        environment,
        hub.settings.model,
        hub.settings.model_seconds,
        lambda: call.cancelled.is_set() or hub.stopping.is_set(),
    )


def _pass_on(hub: Hub, call: Call, role: Role, question: str) -> Answer | None:
    asker = identify(hub, call)[0].role
    if not hub.team.holding(role.id) or asker.id == role.id:
        return None
    text = f'{question}\n(A question. Answer it with send_message to "{asker.name}".)'
    sent = authoring.send(hub, call, role=role.name, text=text)
    hub.changed()
    note = f"{role.name} is live, so it was asked. {sent['note']} Its answer comes as a message."
    return Answer(answer=note, via="live", sources=sent["records"])

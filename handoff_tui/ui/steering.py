"""Changing what is remembered and told: decisions, notes, and whether notes are written."""

from textual.app import App

from handoff_tui.errors import HandoffError
from handoff_tui.notes import report
from handoff_tui.protocol import note_calls, reading_calls, writing_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.writing_calls import Decided, Noted
from handoff_tui.records import Statement
from handoff_tui.text import one_line
from handoff_tui.ui import choices
from handoff_tui.ui.desk import Desk, ref_of
from handoff_tui.ui.dialogs import Form, Question


def add(app: App[None], desk: Desk, *, is_rule: bool) -> None:
    def filled(given: dict[str, str]) -> Call[Decided]:
        return writing_calls.decide(
            text=given["text"],
            reason=given["reason"],
            topic=given.get("topic", ""),
            role=given.get("role", ""),
            convention=is_rule,
        )

    questions = [
        Question("text", "The rule" if is_rule else "What is decided"),
        Question("reason", "Why"),
        Question("role", "For one role (empty: everyone)")
        if is_rule
        else Question("topic", "Topic, in a word or two"),
    ]
    app.push_screen(Form(desk, "New rule" if is_rule else "New decision", filled, questions))


def edit(app: App[None], desk: Desk, old: Statement) -> None:
    """The result is the person's own decision, in place of the old one or from the passage."""
    is_passage = old.kind == "passage"

    def filled(given: dict[str, str]) -> Call[Decided]:
        return writing_calls.decide(
            text=given["text"],
            reason=given["reason"],
            replaces="" if is_passage else old.ref,
            passage=old.ref if is_passage else "",
        )

    why = Question("reason", "Why", old.detail * old.is_note)
    questions = [Question("text", "What holds now", old.text), why]
    app.push_screen(Form(desk, f"Edit {old.noun} {old.ref}", filled, questions))


def retract(app: App[None], desk: Desk, old: Statement) -> None:
    def filled(given: dict[str, str]) -> Call[Noted]:
        return writing_calls.retract(ref=old.ref, why=given["why"])

    why = Question("why", f"Why is “{one_line(old.text, 200)}” wrong?")
    app.push_screen(Form(desk, f"Retract {old.noun} {old.ref}", filled, [why]))


def confirm(app: App[None], desk: Desk, record: Statement) -> None:
    if record.kind == "passage":
        edit(app, desk, record)
    elif record.drawn:
        desk.link.run(note_calls.confirm(refs=[record.ref]), desk.report)
    else:
        desk.say(f"{record.ref} was recorded, so it needs no confirming.")


def toggle_mute(desk: Desk, subject: object) -> None:
    def run() -> Noted:
        hub = desk.link.client
        record = hub.run(reading_calls.show(ref=ref))["record"] if ref else None
        if not record or record["kind"] not in ("decision", "passage"):
            raise HandoffError("Select a rule, decision, note or passage first.")
        return hub.run(note_calls.mute(refs=[ref], muted=not record["muted"]))

    ref = ref_of(subject)
    desk.link.work(run, desk.report)


def toggle_notes(app: App[None], desk: Desk, state: note_calls.NotesState) -> None:
    def answer() -> None:
        desk.link.run(note_calls.set_notes(on=not is_on), desk.report)

    is_on = state["setting"] == "model"
    off = "Write no more notes in this project? Those that there are stay."
    question = off if is_on else f"{report.question(state)}\n\nWrite notes?"
    app.push_screen(choices.confirm("Notes", question, answer))

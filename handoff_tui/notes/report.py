"""The state of notes in words, the same for the commands and the screen."""

import time

from handoff_tui.protocol.note_calls import NotesState
from handoff_tui.text import count

OFFER = "Notes are off. `handoff notes on` has a small model write down what each session settled."


def question(state: NotesState) -> str:
    cost = "" if state["model"].startswith("the command") else " It spends your quota."
    return (
        "Notes: a small model can read each session once and write down what was settled, so that "
        "later sessions are told less, and better.\n"
        f"  Model: {state['model'] or 'the smallest of the client'}.{cost}\n"
        f"  Calls: about one for each session ({count(state['waiting'], 'session')} would be read "
        f"now), and at most {state['calls_per_day']} a day.\n"
        "  Sent: your prompts, the closing words, commit messages and paths, with secrets removed. "
        "No code or tool output."
    )


def spending(state: NotesState) -> str:
    told = f"Today: {count(state['characters_told'], 'character')} told"
    if state["setting"] != "model" and not state["calls_today"]:
        return f"{told}, no tokens spent."
    calls = f"{state['calls_today']} of {state['calls_per_day']} model calls"
    return f"{told}, {count(state['tokens_today'], 'token')} spent in {calls}."


def progress(state: NotesState) -> str:
    """Nothing while all is well and done, or the person has said no."""
    if state["setting"] != "model":
        return "" if state["setting"] else OFFER
    parts = [f"Sessions that wait to be read for notes: {state['waiting']:,}."] * bool(
        state["waiting"]
    )
    if until := state["paused_until"]:
        moment = time.strftime("%a %H:%M", time.localtime(until / 1000))
        parts.append(f"Paused until {moment}; `handoff notes --now` tries at once.")
    elif state["waiting"] and state["calls_today"] >= state["calls_per_day"]:
        parts.append("Today's calls are spent (setting `notes_calls_per_day`).")
    return " ".join(filter(None, [*parts, state["problem"]]))

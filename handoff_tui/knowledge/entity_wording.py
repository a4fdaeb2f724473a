"""The knowledge graph in words, the same for a person and for a model."""

import time

from handoff_tui.protocol.knowing_calls import Entity, Fact, Known
from handoff_tui.protocol.reading_calls import Budget
from handoff_tui.text import count, one_line


def lines(found: Known) -> list[str]:
    if not found["entities"]:
        return ["No entity yet. They come from the topics, paths and identifiers in records."]
    shown = [_entity(entity) for entity in found["entities"]]
    if found["facts"]:
        shown += ["", "Facts:", *(f"  {_fact(fact)}" for fact in found["facts"])]
    if found["records"]:
        from handoff_tui.history import answers  # slow to load, and `status` has no use for it

        shown += ["", *answers.search({"hits": found["records"], "note": ""})]
    elif found["types"]:
        shown += ["", "Types: " + ", ".join(f"{k} {n:,}" for k, n in found["types"].items())]
    return shown


def budget(state: Budget) -> str:
    used = f"{state['calls_today']} of {state['calls_per_day']} model calls used today"
    switch = "on" if state["enabled"] else "off (setting `knowledge_model`)"
    return f"Fact extraction is {switch}: {used}. {state['problem']}".strip()


def _entity(entity: Entity) -> str:
    also = f", also {one_line(', '.join(entity['aliases']), 200)}" if entity["aliases"] else ""
    name = one_line(entity["name"], 200)
    return f"{name} ({entity['type']}, {count(entity['records'], 'record')}){also}"


def _fact(fact: Fact) -> str:
    text = one_line(f"{fact['subject']} {fact['relation']} {fact['object']}", 300)
    if not fact["valid_to"]:
        return f"{text} ({fact['ref']})"
    until = time.strftime("%Y-%m-%d %H:%M", time.localtime(fact["valid_to"] / 1000))
    return f"No longer: {text} ({fact['ref']}; {fact['closed_how']} {until})"

"""Closing one record or several with one reason: `retract d1 d2 why`, `resolve n1 n2 how`."""

from collections.abc import Callable, Sequence

import click

from handoff_tui import refs
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import free_text, report
from handoff_tui.protocol import reading_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.writing_calls import Written
from handoff_tui.records import Kind


def close_each(
    words: Sequence[str],
    kinds: Sequence[Kind],
    closing: Callable[[str, str], Call[Written]],
    as_json: bool,
) -> None:
    named, rest = _split(words[0]), list(words[1:])
    while rest and (more := _split(rest[0])) and all(_kind(each) in kinds for each in more):
        named, rest = named + more, rest[1:]
    if not rest:
        raise click.UsageError("Give the reason after the refs, in quotes if it starts with one.")
    client, reason = hub(), free_text(rest)
    named = list(dict.fromkeys(map(refs.as_stored, named))) or [words[0]]
    for ref in named[1:]:  # a ref that names nothing stops it before anything is closed
        client.run(reading_calls.show(ref=ref))
    results = []
    for ref in named:
        results.append(client.run(closing(ref, reason)))
        if not as_json:
            report(results[-1], as_json)
    if as_json:
        whole = {"records": [each["record"] for each in results], **results[0]}
        report(whole | {"note": " ".join(each["note"] for each in results)}, as_json)  # type: ignore[arg-type]


def _split(word: str) -> list[str]:
    return word.replace(",", " ").split()


def _kind(typed: str) -> Kind | None:
    return refs.kind_of(refs.as_stored(typed))

"""A branch's story as a title and at most 300 words, for a pull request or a commit message."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from handoff_tui.protocol.searching_calls import Described
from handoff_tui.records import Decision
from handoff_tui.redaction.redact import redact
from handoff_tui.tasks import inert
from handoff_tui.tasks.planning import is_unfinished
from handoff_tui.tasks.pull_request import Story
from handoff_tui.text import count, one_line, without_trailers

_MOST_WORDS = 300
_FRAME_WORDS = 60  # the title, the headings and the closing line
_ITEM_WORDS = 60
_ITEM_LENGTH = 600
_LINE_LENGTH = 72
_FILES = 5
_CHANGES = 8  # git lists the rest, and only this has the why
_WHAT, _WHY, _DROPPED, _OPEN = "What changed", "Why", "Tried and dropped", "Still open"
_SENTENCE_END = re.compile(r"(?<=[.!?:;])\s")


class _Item(NamedTuple):
    noun: str
    """For counting those that are left out."""
    text: str


def describe(story: Story, task: str = "") -> Described:
    """`task` is the title that the person gave the work, if they did."""

    def cleaned(text: str) -> str:
        line = " ".join(inert.prose(text[: 4 * _ITEM_LENGTH])) if "\n" in text else text
        return _without_folders(one_line(redact(line), 4 * _ITEM_LENGTH), story.folders)

    title = inert.plain(_title(story, task, cleaned))
    sections, left_out, is_cut = _chosen(_items(story, title), cleaned)
    notes = [f"The changes for {count(story.uncommitted, 'request')} are not committed yet."]
    notes *= bool(story.uncommitted)
    if (
        omitted := [count(n, noun) for noun, n in left_out.items()]
        + ["the ends of long items"] * is_cut
    ):
        notes.append(f"Left out: {', '.join(omitted)}. `handoff why` on these commits has more.")
    body = [
        "\n".join([f"## {heading}", "", *(f"- {inert.markdown(text)}" for text in texts)])
        for heading, texts in sections.items()
    ]
    paragraphs = [
        "\n".join([f"{heading}:", *(_wrapped(f"- {inert.plain(text)}") for text in texts)])
        for heading, texts in sections.items()
    ]
    return Described(
        branch=story.branch,
        base=story.base,
        title=title,
        body="\n\n".join([*body, *notes]) + "\n",
        markdown="\n\n".join([f"# {inert.markdown(title)}", *body, *notes]) + "\n",
        commit="\n\n".join([title, *paragraphs, *map(_wrapped, notes[bool(story.uncommitted) :])])
        + "\n",
    )


def _title(story: Story, task: str, cleaned: Callable[[str], str]) -> str:
    subjects = [each.subject for each in story.commits if not is_unfinished(each.subject)]
    is_a_title = len(task) <= _LINE_LENGTH and not _SENTENCE_END.search(task)
    candidates = [
        *(subjects if len(subjects) == 1 else ()),
        task if is_a_title else "",
        *subjects[:1],
        *(_SENTENCE_END.split(each.result)[0] for each in story.outcomes),
        *(each.text for each in story.decisions[:1]),
        f"Change {', '.join(story.paths[:_FILES]) or story.branch or 'the code'}",
    ]
    found = next(text for text in candidates if sum(map(str.isalpha, text)) > 4)
    return one_line(cleaned(found), _LINE_LENGTH).rstrip(".:;")


def _items(story: Story, title: str) -> dict[str, list[_Item]]:
    """In each section the weightiest first."""
    commits = [each for each in story.commits if not is_unfinished(each.subject)]
    files = ", ".join(f"`{path}`" for path in story.paths[:_FILES])
    files += f" and {len(story.paths) - _FILES:,} more" * (len(story.paths) > _FILES)
    done = [_Item("result", each.result) for each in story.outcomes]
    done += [_Item("commit", each.subject) for each in commits]
    return {
        _WHAT: [
            *[_Item("list of files", f"Files: {files}")] * bool(files),
            *(item for item in done if inert.plain(item.text).rstrip(".") != title),
        ],
        _WHY: [
            *(_Item("decision", _decided(each)) for each in story.decisions),
            *(_Item("reason", reason) for each in story.outcomes for reason in each.reasons),
            *(
                _Item("reason", without_trailers(c.body))
                for c in commits
                if c.sha not in story.tied
            ),
        ],
        _DROPPED: [
            *(_Item("dropped decision", _dropped(old, new)) for old, new in story.dropped),
            *(
                _Item("attempt", f"Undone: {each.result or 'changes to ' + ', '.join(each.paths)}")
                for each in story.undone
            ),
        ],
        _OPEN: [_Item("need", f"Needed from {n.to or 'anyone'}: {n.text}") for n in story.needs],
    }


def _chosen(
    offered: dict[str, list[_Item]], cleaned: Callable[[str], str]
) -> tuple[dict[str, list[str]], Counter[str], bool]:
    """The sections take turns. Also returns what did not fit, and whether an item was cut."""
    room, left_out, is_cut = _MOST_WORDS - _FRAME_WORDS, Counter[str](), False
    chosen: dict[str, list[str]] = {heading: [] for heading in offered}
    distinct = (
        [item for item in dict.fromkeys(items) if item.text.strip()] for items in offered.values()
    )
    for turn in zip_longest(*distinct):
        for heading, item in zip(offered, turn, strict=True):
            if not item:
                continue
            needed = min(len(item.text.split()), _ITEM_WORDS)
            has_room = needed < room and (heading != _WHAT or len(chosen[_WHAT]) < _CHANGES)
            whole = cleaned(item.text) if has_room else ""
            text = one_line(" ".join(whole.split()[:_ITEM_WORDS]), _ITEM_LENGTH)
            if not has_room or (words := len(inert.plain(text).split()) + 1) > room:
                left_out[item.noun] += 1
            elif text:
                room, is_cut = room - words, is_cut or text != whole
                chosen[heading].append(text if text == whole else f"{text.rstrip('…')}…")
    return {heading: texts for heading, texts in chosen.items() if texts}, left_out, is_cut


def _decided(decision: Decision) -> str:
    """A note's reason is a quotation, which may be from a prompt."""
    is_from_prompt = decision.drawn and decision.source not in ("commit", "closing")
    if is_from_prompt or decision.reason in decision.text:
        return decision.text
    return f"{_short(decision.text)}: {decision.reason}"


def _dropped(old: Decision, new: Decision | None) -> str:
    fate = f"replaced by: {_short(new.text)}" if new else "retracted"
    return f"{_short(old.text)} ({fate})" + f": {old.closed_why}" * bool(old.closed_why)


def _short(text: str) -> str:
    """So that there is room for its reason."""
    return one_line(text, 160).rstrip(".")


def _without_folders(text: str, folders: list[str]) -> str:
    """Paths as the repository has them, and no name of a home folder."""
    for folder, short in [
        *((folder, "") for folder in folders),
        (os.path.expanduser("~"), "$HOME/"),
    ]:
        if folder in text:
            text = re.sub(rf"(?<![\w./]){re.escape(folder)}/", short, text)
    return text


def _wrapped(text: str) -> str:
    indent = "  " * text.startswith("- ")
    return textwrap.fill(
        text, _LINE_LENGTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )

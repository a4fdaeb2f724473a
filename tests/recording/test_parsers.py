"""Seeded properties of the parsers of patches, frames, refs and live transcripts."""

import asyncio
import contextlib
import json
import socket

from hypothesis import given
from hypothesis import strategies as st

from handoff_tui import refs
from handoff_tui.clients import patch_text
from handoff_tui.clients.claude.forks import as_first_written
from handoff_tui.clients.claude.trail import Trail
from handoff_tui.history import hunks
from handoff_tui.hub.front import Peer
from handoff_tui.notes import comments
from handoff_tui.notes.commit_messages import commit_messages
from handoff_tui.patches import diff
from handoff_tui.protocol import wire
from handoff_tui.recording.comment_edits import only_comments
from handoff_tui.records import KINDS

LINES = st.lists(st.sampled_from(["a", "b", "+c", "-d", "@@", "--- e", "f\x0cg", "é"]), max_size=12)
PIECES = [*"+- \n\\#'\"0", "@@", "@@ -1,2 +9,3 @@\n", "@@ -0,0 +0,0 @@\n", '"""', "/*", "\n+"]
PIECES += [f"\n*** {w}" for w in ("Begin Patch", "Add File: a", "Update File: a", "Move to: b")]
PIECES += ["git commit -m ", "<<EOF\n", "$(", "\ud800"]
SOUP = st.lists(st.sampled_from(PIECES)).map("".join)
FRAMES = st.lists(st.tuples(st.sampled_from(["reply", "busy", "call/1.0"]), st.binary()))


@given(LINES, LINES)
def test_a_patch_holds_just_the_lines_that_differ(old, new):
    parsed = hunks.parse(diff("\n".join(old), "\n".join(new)))
    assert sum(hunks.added(parsed).values()) - sum(hunks.removed(parsed).values()) == len(
        new
    ) - len(old)
    assert bool(parsed) == (old != new)


def test_the_patch_of_a_long_file_is_exact():
    old = [f"line {n}" for n in range(20_000)]
    new = [*old[:5], "first", *old[5:9_000], *old[9_500:19_000], "last", *old[19_000:]]
    parsed = hunks.parse(diff("\n".join(old), "\n".join(new)))
    assert (list(hunks.added(parsed)), hunks.removed(parsed).total()) == (["first", "last"], 500)
    assert [hunk.start for hunk in parsed] == [2, 8_998, 18_498]


@given(SOUP)
def test_no_text_breaks_a_reader_of_patches_or_commands(tmp_path_factory, text):
    (file := tmp_path_factory.getbasetemp() / "a.py").write_text("x = 1\n# y\n")
    assert only_comments(file, text) in (True, False)
    assert sum(hunks.added(hunks.parse(text)).values()) <= text.count("\n") + 1
    assert all(change.path for change in patch_text.changes_in(text, "/shop"))
    assert len(comments.added("a.py", text)) <= text.count("+")
    assert len(commit_messages(text)) <= text.count("commit")


@given(FRAMES, st.integers(1, 50))
def test_frames_arrive_whole_however_they_are_split(frames, size):
    sent = b"".join(wire.frame(*frame) for frame in frames)
    pieces = [sent[start : start + size] for start in range(0, len(sent), size)]
    connection = object.__new__(wire.Connection)
    connection.socket, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
    connection._buffer = bytearray()
    with far, contextlib.closing(connection):
        far.setblocking(False)
        fill = connection._fill
        connection._fill = lambda: far.send(pieces.pop(0)) and fill()
        assert [connection.receive() for _ in frames] == frames


@given(FRAMES, st.binary() | st.sampled_from([b"call -1\n", b"call 9" + b"9" * 5000 + b"\n"]))
def test_the_hub_reads_frames_up_to_any_rubbish(frames, rubbish):
    async def read():
        reader = asyncio.StreamReader()
        reader.feed_data(b"".join(wire.frame(*frame) for frame in frames) + rubbish)
        reader.feed_eof()
        peer = Peer(reader, None)
        return [await peer.receive() for _ in range(len(frames) + 1)]

    assert asyncio.run(read())[:-1] == frames


@given(st.sampled_from(list(KINDS)), st.integers(0), st.sampled_from(["", "k", "zq"]), st.text())
def test_refs_are_read_as_written(kind, number, machine, anything):
    ref = refs.Ref(kind, number % 10**12, machine)
    assert refs.parse(f"#{ref}".upper()) == ref
    assert str(refs.parse(anything) or "d1")[0] in "redmnp"


VALUES = st.none() | st.integers() | st.sampled_from(["user", "system", "a", "b", {"content": "x"}])
KEYS = [
    "parentUuid",
    "uuid",
    "type",
    "message",
    "content",
    "promptId",
    "turnPromptId",
    "session_id",
]


@given(st.lists(st.dictionaries(st.sampled_from([*KEYS, "timestamp", "forkedFrom"]), VALUES)))
def test_no_rows_break_the_readers_of_forks_and_rewinds(tmp_path_factory, rows):
    assert [row.get("uuid") for row in as_first_written(rows)] == [row.get("uuid") for row in rows]
    file = tmp_path_factory.getbasetemp() / "rows.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    trail = Trail(file, 0)
    assert len(trail.advance()) <= len(rows)
    assert trail.advance() == []

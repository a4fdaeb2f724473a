import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff_tui import events
from handoff_tui.clients.claude import payloads, transcripts
from handoff_tui.clients.claude.transcript_rows import Rows, Unreadable, with_subagents
from tests.support.transcripts import Transcript

NOTIFICATION = "<task-notification>\n<summary>Build done</summary>\n</task-notification>"


@pytest.fixture
def read(tmp_path):
    def read(transcript, kind):
        found = transcripts.read(Rows(transcript.save(tmp_path)))
        return [event for event in found if isinstance(event, kind)]

    return read


def prompts_of(found):
    return [(event.origin, event.text) for event in found]


@pytest.mark.parametrize("old", [False, True])
def test_only_what_a_person_typed_is_the_persons(read, old):
    t = Transcript(old=old).prompt("Add a cart").write("cart.py")
    t.user("Skill instructions", isMeta=True).user("Earlier we...", isCompactSummary=True)
    t.user("<command-name>/clear</command-name>").user(
        "<local-command-stdout></local-command-stdout>"
    )
    t.user("<bash-input>ls</bash-input>").user("<bash-stdout>a</bash-stdout>")
    t.user([{"type": "text", "text": "[Request interrupted by user for tool use]"}])
    t.user("You are a subagent", isSidechain=True).prompt(NOTIFICATION)
    t.prompt("Sent by a socket", origin={"kind": "peer"}).prompt("Tick", promptSource="system")
    t.prompt("<command-message>review</command-message><command-name>/review</command-name>")
    t.prompt("Implement the following plan: round the total")
    blocks = ["<ide_opened_file>cart.py</ide_opened_file>", "Fix this"]
    t.prompt([{"type": "image"}, *({"type": "text", "text": text} for text in blocks)])
    assert prompts_of(read(t, events.Prompted)) == [
        ("person", "Add a cart"),
        ("system", "Build done"),
        ("peer", "Sent by a socket"),
        ("system", "Tick"),
        ("command", "/review"),
        ("command", "Implement the following plan: round the total"),
        ("person", "Fix this"),
    ]


def test_a_queued_prompt_counts_once_however_the_client_wrote_it_down(read):
    t = Transcript().prompt("first")
    t.queue("enqueue", "attached").queue("remove")
    t.row("attachment", attachment={"type": "queued_command", "prompt": "attached [Image #1]"})
    t.queue("enqueue", NOTIFICATION).queue("enqueue", "only queued").queue("remove").queue("remove")
    t.say("Done.").queue("enqueue", "next turn").queue("dequeue").prompt("next turn")
    t.queue("enqueue", "taken back").queue("popAll").queue("enqueue", "last").queue("remove")
    typed = [event.text for event in read(t, events.Prompted) if event.origin == "person"]
    assert typed == ["first", "attached [Image #1]", "only queued", "next turn", "last"]


def test_a_prompt_has_the_id_that_its_hook_gave_it(read):
    t = Transcript().prompt("Add a cart\n")
    t.row("attachment", attachment={"type": "queued_command", "prompt": "and tax"})
    hooked = [
        {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt_id": t.turn, "prompt": p}
        for p in ("Add a cart", "and tax")
    ]
    expected = [payloads.parse(json.dumps(payload).encode(), 0)[1].id for payload in hooked]
    assert [event.id for event in read(t, events.Prompted)] == expected


def test_an_edit_counts_only_with_a_good_result_and_a_subagents_too(read):
    t = Transcript().prompt("go").write("good.py").write("refused.py", failed=True)
    t.write("unanswered.py").rows.pop()
    for row in Transcript().write("nested.py").rows:
        t.row("progress", data={"type": "agent_progress", "agentId": "a1", "message": row})
    edits = [(e.changes[0].path, e.agent) for e in read(t, events.ToolFinished)]
    assert edits == [("/home/dev/shop/good.py", ""), ("/home/dev/shop/nested.py", "a1")]


def test_a_session_brings_only_its_own_subagents_from_beside_it(tmp_path):
    t = Transcript().prompt("go")
    own = Transcript(session=t.session, isSidechain=True).prompt("a").save(tmp_path, "agent-1")
    Transcript(isSidechain=True).prompt("b").save(tmp_path, "agent-2")
    assert with_subagents([path := t.save(tmp_path)]) == [path, own]


def test_the_outcome_is_what_was_said_after_the_last_tool(read):
    t = Transcript().prompt("one").say("Looking.").write("a.py").say("Added a.py.")
    t.prompt("two").say("Looking.").write("b.py")
    assert [event.outcome for event in read(t, events.Stopped)] == ["Added a.py."]


def test_damage_costs_only_the_damaged_rows(tmp_path):
    path = Transcript().prompt("a").prompt("b").prompt("c").prompt("d").prompt("e").save(tmp_path)
    a, b, c, d, e = path.read_bytes().splitlines()
    path.write_bytes(b"\r\n".join([b"\xef\xbb\xbf" + a + b, b"", c[:60] + d, b"\xff\xfe", b"7", e]))
    rows = Rows(path)
    assert [event.text for event in transcripts.read(rows)] == ["a", "b", "d", "e"]
    assert rows.damaged == [3, 4, 5]


@pytest.mark.parametrize("content", [b"# Notes\n", b'{"a": 1}\n', '{"type"}'.encode("utf-16")])
def test_another_kind_of_file_is_refused(tmp_path, content):
    (path := tmp_path / "x.jsonl").write_bytes(content)
    with pytest.raises(Unreadable, match="not a Claude Code transcript"):
        list(Rows(path))


@given(data=st.data())
def test_a_field_of_the_wrong_type_spoils_no_other_row(tmp_path_factory, data):
    t = Transcript().prompt("a").queue("enqueue", "b").write("a.py").say("ok")
    row = data.draw(st.sampled_from(t.rows))
    holder = data.draw(st.sampled_from([row, row.get("message", row)]))
    odd = st.sampled_from([None, 7, "", [], [1], {}, {"type": []}, [{"type": "text"}], True])
    holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(odd)
    found = transcripts.read(Rows(t.prompt("last").save(tmp_path_factory.getbasetemp(), "odd")))
    assert list(found)[-1].text == "last"

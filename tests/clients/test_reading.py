"""Payloads, patches and transcripts of Codex and Gemini CLI, with no hub."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff_hooks.relay import Event
from handoff_tui import events
from handoff_tui.clients import known, patch_text
from handoff_tui.clients.codex import launching, rollouts
from handoff_tui.clients.gemini import chats
from handoff_tui.clients.interface import Reply

CODEX, GEMINI = known.named("codex"), known.named("gemini")
APPLIED = "Exit code: 0\nOutput:\nSuccess. Updated the following files:\nA x\n"


def timed(number):
    """Codex's ids begin with their time."""
    return f"01a2b609-{number:04x}-7000-8000-000000000000"


def save(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("\ufeff" + "\r\n".join(lines) + "\r\n")
    return path


def row(outer, kind="", **payload):
    inner = {"type": kind} if kind else {}
    return {"timestamp": "2026-03-01T10:00:00Z", "type": outer, "payload": inner | payload}


def added(call, name):
    patch = f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch"
    return row("response_item", "custom_tool_call", name="apply_patch", call_id=call, input=patch)


def output(call, text=APPLIED):
    return row("response_item", "custom_tool_call_output", call_id=call, output=text)


def gist(file):
    client = known.of_transcript(file)
    transcript = client.transcripts.open(file)
    found = [
        (type(e).__name__, getattr(e, "text", "") or getattr(e, "outcome", "") or e.changes[0].path)
        for e in client.transcripts.read(transcript)
    ]
    return found, transcript.unknown, transcript.damaged


def test_codex_0_118_with_a_subagent_that_replays_its_parent(tmp_path):
    day = tmp_path / "sessions" / "2026" / "03"
    turn = [
        row("event_msg", "task_started", turn_id=timed(2)),
        row("response_item", "message", role="user", content=[{"text": "<environment_context>"}]),
        row("event_msg", "user_message", message="Store cents"),
        row("event_msg", "agent_message", message="Floats drift."),
        *(added("a", "cents.py"), output("a")),
        *(added("b", "never.py"), output("b", "apply_patch verification failed")),
    ]
    parent = save(
        day / "01" / f"rollout-2026-03-01T10-00-00-{timed(1)}.jsonl",
        row("session_meta", id=timed(1), cwd="/shop", source="cli"),
        *turn,
        row("event_msg", "user_message", message="<subagent_notification>done"),
        row("event_msg", "hologram"),
        '{"cut": ',
        row("event_msg", "task_complete", last_agent_message="Done."),
    )
    spawn = {"subagent": {"thread_spawn": {"parent_thread_id": timed(1)}}}
    child = save(
        day / "02" / f"rollout-2026-03-02T10-00-00-{timed(3)}.jsonl",
        row("session_meta", id=timed(3), cwd="/shop", source=spawn, forked_from_id=timed(1)),
        *turn,
        row("event_msg", "task_started", turn_id=timed(4)),
        row("event_msg", "user_message", message="You are a subagent"),
        *(added("c", "child.py"), output("c")),
    )

    assert known.with_subagents([parent]) == [parent, child]
    said = [("Prompted", "Store cents"), ("Remarked", "Floats drift.")]
    assert gist(parent) == (
        [*said, ("ToolFinished", "/shop/cents.py"), ("Stopped", "Done.")],
        1,
        [12],
    )
    assert gist(child)[0] == [("ToolFinished", "/shop/child.py")]
    assert {
        (e.session, e.agent) for e in CODEX.transcripts.read(CODEX.transcripts.open(child))
    } == {(timed(1), timed(3))}


def test_a_subagents_subagent_belongs_to_the_session_whatever_day_it_began(tmp_path):
    def spawned(folder, number):
        source = {"subagent": {"thread_spawn": {"parent_thread_id": timed(number - 1)}}}
        head = row("session_meta", id=timed(number), source=source)
        return save(tmp_path / "sessions" / folder / f"rollout-{timed(number)}.jsonl", head)

    began = time.gmtime(rollouts.made_at(timed(2)) / 1000 - 86_400)  # in a zone to the west
    spawned(time.strftime("%Y/%m/%d", began), 2)
    last = spawned("2099/01/01", 3)
    assert rollouts.session_of(last, rollouts.head_of(last)) == timed(1)


def test_words_that_only_look_like_the_clients_own_are_the_persons():
    typed = {"hook_event_name": "BeforeAgent", "session_id": "s", "prompt": "System: Ubuntu. Why?"}
    assert GEMINI.hooks.parse(json.dumps(typed).encode(), 1)[1].text == typed["prompt"]
    typed["prompt"] = "System: Potential loop detected. Details: none"
    assert GEMINI.hooks.parse(json.dumps(typed).encode(), 1)[1] is None
    assert launching.first_word(["--profile", "review", "--no-daemon"]) == ""
    assert launching.first_word(["-m", "o3", "exec", "-"]) == "exec"


def test_codex_reports_one_edit_in_any_of_its_forms_once(tmp_path):
    changes = {"/shop/cents.py": {"type": "add", "content": "x\n"}}
    item = {"type": "FileChange", "id": "a", "changes": changes, "status": "completed"}
    for report in (
        row("event_msg", "patch_apply_end", call_id="a", success=True, changes=changes),
        row("event_msg", "item_completed", item=item),
    ):
        head = row("session_meta", id=timed(1), cwd="/shop")
        refused = row("event_msg", "item_completed", item=item | {"id": "b", "status": "declined"})
        file = save(
            tmp_path / "any.jsonl", head, added("a", "cents.py"), report, output("a"), refused
        )
        assert gist(file)[0] == [("ToolFinished", "/shop/cents.py")]


def test_gemini_keeps_the_last_row_of_each_message_and_no_added_text(tmp_path):
    def message(id, kind, text, **more):
        return {"id": id, "type": kind, "content": [{"text": text}], **more}

    write = {"name": "write_file", "args": {"file_path": "/shop/a.js", "content": "a"}}
    calls = [write | {"status": "error"}, write | {"status": "success"}]
    file = save(
        tmp_path / "chat.jsonl",
        {"sessionId": "s", "projectHash": "h", "startTime": "2026-03-01T10:00:00Z"},
        message("0", "user", "<session_context>a tree</session_context>"),
        message("1", "user", "<hook_context>news</hook_context>\n\nAdd keys"),
        message("2", "gemini", "Tills have no mouse."),
        message("2", "gemini", "Tills have no mouse.", toolCalls=calls),
        {"$set": {"lastUpdated": "later"}},
        {"$hologram": 1},
        message("3", "gemini", "Added."),
    )
    said = [("Prompted", "Add keys"), ("Remarked", "Tills have no mouse.")]
    assert gist(file) == ([*said, ("ToolFinished", "/shop/a.js"), ("Stopped", "Added.")], 1, [])


def test_a_patch_whose_text_looks_like_a_header_changes_one_file():
    patch = "*** Begin Patch\r\n*** Update File: a b.md\r\n *** Delete File: c\r\n-x\r\n+y"
    assert patch_text.changes_in(patch, "/shop") == (
        events.Change(path="/shop/a b.md", op="update", patch="@@\n *** Delete File: c\n-x\n+y"),
    )


@pytest.mark.parametrize(
    ("client", "name"), [(CODEX, "SubagentStart"), (GEMINI, "BeforeTool"), (GEMINI, "PreCompress")]
)
def test_nothing_is_printed_where_the_model_would_not_get_it(client, name):
    assert client.hooks.render(name, Reply("news")) == ""


def test_a_briefing_for_codex_is_measured_in_bytes(world):
    for number in range(12):
        world.hub.call(
            "decide", text=f"規則{number}" + "銭" * 300, reason="端数" * 100, convention=True
        )
    session = world.session(
        "api", start=False, HANDOFF_CLIENT="codex", HANDOFF_START_BUDGET="50000"
    )
    open(f"{world.project.marker}.codex", "w").close()
    assert 7_000 < len(session.start().encode()) <= 10_000


_WORDS = """
type payload id call_id name input output content text message item changes status session_id cwd
tool_name tool_input tool_response command prompt toolCalls args result file_path source turn_id
returnDisplay fileDiff details $set messages arguments transcript_path timestamp input parts
"""
_KINDS = """
event_msg response_item session_meta item_completed user_message FileChange patch_apply_end user
function_call function_call_output exec_command apply_patch gemini success write_file McpToolCall
"""
_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(_KINDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(_WORDS.split()), inner, max_size=6)
    ),
    max_leaves=15,
)
_ROWS = st.dictionaries(st.sampled_from(_WORDS.split()), _JSON, max_size=8)
_HOOKS = """
SessionStart UserPromptSubmit PreToolUse PostToolUse PermissionRequest Stop BeforeAgent BeforeTool
AfterTool AfterAgent Notification StopFailure Asked
"""


@settings(max_examples=60)
@given(_ROWS, st.sampled_from(_KINDS.split()))
def test_no_payload_or_row_breaks_a_reader(tmp_path_factory, data, kind):
    file = tmp_path_factory.getbasetemp() / "any.jsonl"
    rows = [
        data,
        data | {"type": kind, "id": "1"},
        {"type": "event_msg", "payload": data | {"type": kind}},
    ]
    for client in known.CLIENTS[1:]:
        for name in _HOOKS.split():
            payload = data | {"hook_event_name": name, "session_id": "s", "tool_name": kind}
            event = client.hooks.parse(json.dumps(payload).encode(), 1)[1]
            assert event is None or event.session == "s"
        if client.name == "opencode":
            part = data | {"type": "tool", "tool": kind, "state": data | {"status": "completed"}}
            messages = [data, {"info": {"role": "assistant"}, "parts": [part]}]
            rows = [{"info": data | {"id": "ses_1"}, "messages": messages}]
        assert all(
            isinstance(e.at, int)
            for e in client.transcripts.read(client.transcripts.open(save(file, *rows)))
        )


def test_a_prompt_with_no_id_is_one_request_however_often_its_hook_sends_it(world):
    GEMINI.setup.install(world.project)
    payload = {
        "hook_event_name": "BeforeAgent",
        "session_id": "s",
        "cwd": str(world.root),
        "prompt": "yes",
    }
    variables = {"HANDOFF_CLIENT": "gemini", "HANDOFF_HOOK_SECONDS": "30"}
    first = Event(json.dumps(payload).encode(), variables)
    second = Event(first.payload, variables)
    first.at -= 1000
    for hook in (first, first, second, second):
        assert hook.relay(print)
    assert sorted(request["at"] for request in world.hub.call("log")) == [first.at, second.at]


def test_esc_in_gemini_is_seen_behind_the_late_result_of_the_command_it_ended(tmp_path):
    def end_after(*messages):
        rows = [m | {"timestamp": f"1970-01-01T00:00:0{n}Z"} for n, m in enumerate(messages, 1)]
        (tmp_path / "chat").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return chats.unreported_end("s", str(tmp_path / "chat"), since=2_000)

    notice = {"type": "info", "content": "Request cancelled."}
    call = {"type": "gemini", "toolCalls": [{"status": "cancelled"}]}
    result = {"type": "user", "content": [{"functionResponse": {}}]}
    assert end_after(notice, call, result).interrupted
    assert end_after(notice, {"type": "user", "content": "Go on"}, result) is None


@pytest.mark.parametrize(
    ("client", "event", "tool"),
    [(known.DEFAULT, "PreToolUse", "Edit"), (GEMINI, "BeforeTool", "replace")],
)
def test_an_edit_is_known_before_it_is_made_with_all_its_context(client, event, tool):
    kept = "".join(f"{n}\n" for n in range(9))
    arguments = {"file_path": "/a.py", "old_string": f"{kept}old", "new_string": f"{kept}new"}
    payload = {"hook_event_name": event, "session_id": "s", "tool_name": tool}
    (change,) = client.hooks.parse(json.dumps(payload | {"tool_input": arguments}).encode(), 1)[
        1
    ].intended
    assert (change.path, change.op) == ("/a.py", "update")
    assert change.patch.split("\n") == ["@@", *(f" {n}" for n in range(9)), "-old", "+new"]

"""Hooks turn what a session does into records, each tied to its cause."""

import json
from pathlib import Path

import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.sessions.permissions import is_running
from tests.support.world import git

CHAIN = (
    "MATCH (o:Role)-[:RAN]->(:Session)-[:RECEIVED]->(r:Request)-[:CAUSED]->(:Edit)-[:TOUCHED]->(f) "
    "RETURN o.name, r.text, f.path ORDER BY f.path"
)


def test_a_turn_is_recorded_with_its_reads_edits_and_outcome(world):
    session = world.session("Backend")
    session.prompt("Round the total")
    session.read("README.md")
    session.write("api/cart.py", "total = 1\n")
    session.stop("Rounded it.")

    assert world.query(CHAIN) == [["backend", "Round the total", "api/cart.py"]]
    read = "MATCH (r:Request)-[:READ]->(f) RETURN r.outcome, r.origin, f.path"
    assert world.query(read) == [["Rounded it.", "person", "README.md"]]
    head = git(world.root, "rev-parse", "HEAD").strip()
    edit = "MATCH (e:Edit) RETURN e.op, e.branch, e.head, e.inferred, labels(e)[0]"
    assert world.query(edit) == [["create", "main", head, False, "Edit"]]
    assert "+total = 1" in world.run("show", "e1").stdout


def test_real_payloads_twice_over_are_recorded_once(world):
    session = world.session(start=False)
    payloads = [json.loads(line) for line in (Path(__file__).parent / "payloads.jsonl").open()]
    for payload in payloads * 2:
        moved = json.loads(json.dumps(payload).replace("/home/dev/shop", str(world.root)))
        session.hook(moved.pop("hook_event_name"), moved.pop("agent_id", ""), **moved)

    origins = "MATCH (r:Request) WHERE r.text <> '' RETURN r.origin, count(r) ORDER BY r.origin"
    assert world.query(origins) == [["peer", 1], ["person", 1], ["system", 3]]
    edits = "MATCH (e:Edit) RETURN e.tool, e.path ORDER BY e.tool, e.path"
    assert world.query(edits) == [
        ["Bash", "api/cart.py"],
        ["Bash", "api/new.py"],
        ["Edit", "api/cart.py"],
        ["NotebookEdit", "nb.ipynb"],
        ["Write", "api/sub.py"],
        ["Write", "api/tax.py"],
    ]
    sent = "MATCH (m:Message {via: 'native'})-[t:TO]->(r) RETURN r.name, t.state"
    assert world.query(sent) == [["backend", "delivered"]]


def test_prompts_in_mid_turn_are_kept_and_only_a_persons_takes_over_the_edits(world):
    session = world.session("backend")
    session.prompt("First")
    session.hook("UserPromptSubmit", prompt="<task-notification><summary>Done</summary>")
    session.write("a.py", "a\n")
    session.hook("UserPromptSubmit", prompt="Second")
    session.write("b.py", "b\n")

    assert world.query(CHAIN) == [["backend", "First", "a.py"], ["backend", "Second", "b.py"]]


def test_a_subagents_late_edit_belongs_to_the_request_that_started_it(world):
    session = world.session("backend")
    session.prompt("Check the tax")
    session.hook("SubagentStart", "agent-1")
    session.stop()
    session.prompt("Something else")
    session.stop()
    session.write("tax.py", "RATE = 1\n", agent="agent-1")

    assert world.query(CHAIN) == [["backend", "Check the tax", "tax.py"]]
    assert world.roles()["backend"]["state"] == "idle"


def test_an_edit_whose_prompt_comes_late_is_still_tied_to_it(world):
    session = world.session("backend")
    session.turn = "turn-1"
    session.write("a.py", "a\n")
    session.hook("UserPromptSubmit", prompt="The late prompt")

    assert world.query(CHAIN) == [["backend", "The late prompt", "a.py"]]
    assert world.query("MATCH (r:Request) RETURN count(r)") == [[1]]


def test_states_show_as_what_they_are(world):
    session = world.session("backend")

    def state():
        role = world.roles()["backend"]
        return role["state"], role["detail"]

    assert state() == ("idle", "")
    session.prompt("Go")
    assert state() == ("working", "")
    session.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "docker ps"})
    session.hook("Notification", notification_type="permission_prompt")
    assert state() == ("waiting", "Allow Bash: docker ps")
    session.read("README.md")
    assert state() == ("working", "")
    session.hook("Interrupt")
    assert state() == ("paused", "interrupted")
    session.prompt("Again")
    session.hook("StopFailure", last_assistant_message="API Error: 400")
    assert state() == ("paused", "API Error: 400")
    session.hook("SessionEnd", reason="other")
    session.stop("A late hook")
    assert state() == ("ended", "other")
    assert world.json("status")["roles"][0]["state"] == "ended"


def test_huge_prompts_and_writes_are_cut_and_marked(world):
    session = world.session("backend")
    session.prompt("word " * 2_000_000)
    session.write("big.txt", "a line of text\n" * 1_500_000)

    rows = world.query("MATCH (r:Request)-[:CAUSED]->(e) RETURN r.text, e.patch")
    for text in rows[0]:
        assert len(text) <= 32_000
        assert "[cut by handoff]" in text


def test_awkward_text_is_stored_as_text(world):
    text = "\"}) DETACH DELETE n // \\ ' $x `y` [/b] 支付 \U0001f600 \x1b[31m"
    session = world.session("backend")
    session.prompt(text + "\0\ud800")
    world.run("send", "backend", text)

    assert world.query("MATCH (r:Request) RETURN r.text") == [[text + "?"]]
    assert world.query("MATCH (m:Message) RETURN m.text") == [[text]]
    assert "\x1b" not in world.run("log").stdout


def test_secrets_reach_no_file_and_no_briefing(world):
    secrets = [
        "ghp_" + "Zq8vN3kLm2Xw9RtY4bHc7JdF1sGa5Pe6UoIi",
        "tr0ub4dor-and-3",
        "s3cr3tPassw0rd9",
    ]
    first, second = world.session("frontend"), world.session("backend")
    first.prompt(f"Use the token {secrets[0]}")
    first.write("settings.py", f'URL = "postgres://app:{secrets[2]}@db/shop"\n')
    first.hook(
        "PermissionRequest", tool_name="Bash", tool_input={"command": f"gh --token {secrets[0]}"}
    )
    first.decide("Keep one login", f"the password is {secrets[1]}", "login")
    first.call("decide", text="One database", reason="cost", files=[f"pg://app:{secrets[2]}@db"])
    first.call("send", role="backend", text=f"DB_PASSWORD={secrets[2]}")
    first.stop(f"I used {secrets[0]}")
    told = second.prompt("Work on the login") + second.read("settings.py")
    world.run("stop")

    assert "[redacted]" in told
    files = [path for path in world.project.data.rglob("*") if path.is_file()]
    everything = told.encode() + b"".join(path.read_bytes() for path in files)
    assert b"Keep one login" in everything
    assert not [secret for secret in secrets if secret.encode() in everything]


def test_a_tool_call_with_wrong_arguments_names_them_and_stores_nothing(world):
    with pytest.raises(HandoffError, match=r"`reason`: .*required; `topic`: .*string.* call again"):
        world.session("backend").use("record_decision", decision="Use REST", topic=["api"])

    assert world.query("MATCH (d:Decision) RETURN d") == []


@pytest.mark.parametrize(
    ("command", "process", "runs"),
    [
        ("cd web && make all", ["bash", "-lc", "cd web && make all"], True),
        ("cd web && make all", ["make", "all"], True),
        ("cd web && pytest -q", ["/usr/bin/python3", "/usr/bin/pytest", "-q"], True),
        ("sleep 10 && rm -rf build", ["sleep", "1"], False),
        ("git status --short && git push", ["git", "status", "--short"], False),
        ("rm -rf build", [], False),
    ],
)
def test_an_allowed_command_is_known_by_its_process(command, process, runs):
    assert is_running(command, process) is runs

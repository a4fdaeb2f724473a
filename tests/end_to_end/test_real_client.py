"""The real Claude Code client, with only the model scripted."""

import os
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import psutil

from tests.support.client import Claude
from tests.support.endpoint import say, use, use_handoff
from tests.support.waiting import gone, until
from tests.support.world import BIN, git

REPOSITORY = Path(__file__).parents[2]


def install(folder, form, python):
    """`uv tool install` of the working tree as it is now, from a git URL or as a wheel."""
    source, listed = folder / "source", git(REPOSITORY, "ls-files", "-co", "--exclude-standard")
    for name in listed.splitlines():
        if (REPOSITORY / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, source / name)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot"]):
        git(source, *step)
    package = f"git+file://{source}"
    if form == "wheel":
        subprocess.run([BIN / "uv", "build", "-q", "--python", python, source], check=True)
        (package,) = (source / "dist").glob("*.whl")
    places = {"UV_TOOL_DIR": str(folder / "my tools"), "UV_TOOL_BIN_DIR": str(folder / "my bin")}
    command = [BIN / "uv", "tool", "install", "-q", "--python", python, package]
    subprocess.run(command, env=os.environ | places, check=True)
    return folder / "my bin"


def test_installed_elsewhere_one_sessions_why_reaches_another(
    world, client_env, endpoint, tmux, tmp_path, pytestconfig
):
    form, python = pytestconfig.getoption("install_as"), pytestconfig.getoption("install_python")
    tools = install(tmp_path, form or "git", python)
    client_env["PATH"] = client_env["PATH"].replace(str(BIN), str(tools))

    def handoff(*arguments):
        command = [tools / "handoff", *arguments]
        subprocess.run(command, cwd=world.root, env=client_env, input=b"", check=True)

    handoff("init")
    assert git(world.root, "status", "--porcelain") == ""
    claude = Claude(world.root, client_env, tmux)
    endpoint.script(
        "Show the avatar",
        use("Write", file_path=str(world.root / "Header.tsx"), content="<Avatar />\n"),
        use_handoff(
            "record_decision",
            decision="Avatars are URLs",
            reason="blobs slow the page",
            topic="avatars",
        ),
        use_handoff("record_need", role="backend", need="avatarUrl on GET /me"),
        say("The header is done."),
    )
    claude.headless("Show the avatar", name="frontend")
    claude.headless("What is next?", name="backend")

    (sent,) = endpoint.sent("What is next?")
    assert "blobs slow the page" in sent
    assert "avatarUrl on GET /me" in sent
    chain = (
        "MATCH (:Role {name: 'frontend'})-[:RAN]->()-[:RECEIVED]->(r)-[:CAUSED]->(e), "
        "(r)-[:LED_TO]->(), (r)-[:RAISED]->() RETURN r.text, r.outcome, e.path"
    )
    assert world.query(chain) == [["Show the avatar", "The header is done.", "Header.tsx"]]

    deploy = claude.open("deploy")
    until(lambda: world.roles().get("deploy", {}).get("wakeable"))
    deploy.type("half a sentence")
    handoff("send", "deploy", "ship it to staging")
    until(lambda: endpoint.sent("ship it to staging"))
    deploy.shows("from you: ship it to staging")
    deploy.shows("half a sentence")
    screen = tmux.open(world.root, tools / "handoff-tui")
    for role in ("frontend", "backend", "deploy"):
        screen.shows(role)
    if form:  # otherwise test_demo.py covers it
        handoff("demo", "--headless")


def test_a_reason_precedes_an_edit_and_a_correction_arrives_once(world, claude, endpoint):
    frontend = world.session("frontend")
    backend = claude.open("backend")
    until(lambda: "backend" in world.roles())
    frontend.prompt("Switch to cents")
    old = frontend.decide("Use REST", "it is simple", "api")
    frontend.prompt("Switch to cents, really")
    for name in ("read.py", "unread.py"):
        frontend.write(name, "price = 1\n")
    world.run(
        "decide", "Totals are rounded last", "--reason", "refunds lost a cent", "--file", "read.py"
    )

    def edit(name):
        return use("Edit", file_path=str(world.root / name), old_string="1", new_string="2")

    def turn(cue, *steps):
        endpoint.script(cue, *steps, say(f"Finished {cue}"))
        backend.submit(cue)
        until(
            lambda: world.query("MATCH (r:Request {outcome: $o}) RETURN r.ref", o=f"Finished {cue}")
        )
        return endpoint.sent(cue)

    sent = turn("turn one", use("Read", file_path=str(world.root / "read.py")), edit("read.py"))
    assert "frontend created read.py" not in sent[0]
    assert "frontend created read.py" in sent[1]
    assert "refunds lost a cent" in sent[1]
    assert "held this edit" not in sent[-1]
    frontend.prompt("Tidy up")
    frontend.write("unread.py", "price = 1 \n")
    frontend.decide("Use gRPC", "we need streaming", "api", replaces=old)

    sent = turn("turn two", edit("unread.py"), edit("unread.py"))
    assert sent[0].count(f"CORRECTION: {old}") == 1
    assert sent[-1].count("held this edit once") == 1
    assert (world.root / "unread.py").read_text() == "price = 2 \n"
    assert turn("turn three")[-1].count("CORRECTION") == 1


def test_shell_edits_subagents_and_worktrees_in_headless_runs(world, claude, endpoint, tmp_path):
    git(world.root, "worktree", "add", "-q", "-b", "side", tree := tmp_path / "side tree")
    (tree / "api").mkdir()
    endpoint.script(
        "Reword it", use("Bash", command="sed -i.bak s/shop/store/ README.md; rm *.bak")
    )
    claude.headless("Reword it", "--allowedTools", "Bash", name="writer")
    decide = use_handoff(
        "record_decision", decision="Tax is flat", reason="one country", topic="tax"
    )
    task = {"description": "Tax", "prompt": "SUBTASK", "subagent_type": "general-purpose"}
    endpoint.script("Delegate it", use("Agent", run_in_background=False, **task))
    write = use("Write", file_path=str(tree / "api" / "tax.py"), content="RATE = 1\n")
    endpoint.script("SUBTASK", write, decide)
    claude.headless("Delegate it", name="lead", cwd=tree / "api")

    edits = "MATCH (r:Request)-[:CAUSED]->(e) RETURN r.text, e.path, e.branch ORDER BY e.seq"
    assert world.query(edits) == [
        ["Reword it", "README.md", "main"],
        ["Delegate it", "api/tax.py", "side"],
    ]
    led = "MATCH (o)-[:AUTHORED]->(:Decision)<-[:LED_TO]-(r) RETURN o.name, r.text"
    assert world.query(led) == [["lead", "Delegate it"]]


def test_esc_then_a_wake_then_clear_then_a_kill(world, claude, endpoint):
    release = threading.Event()
    endpoint.script("Think for long", lambda _: release.wait(60) and say("late"))
    pane = claude.open("backend")
    pane.submit("Think for long")
    until(lambda: endpoint.sent("Think for long"))
    pane.press("Escape")
    until(lambda: world.roles()["backend"]["state"] == "paused")
    release.set()
    world.run("send", "backend", "wake up after Esc")
    until(lambda: endpoint.sent("wake up after Esc"))
    until(lambda: world.roles()["backend"]["state"] == "idle")

    first = world.roles()["backend"]["session"]
    pane.press("C-u")
    pane.submit("/clear")
    until(lambda: world.roles()["backend"]["session"] != first)
    endpoint.script(
        "Decide now", use_handoff("record_decision", decision="D", reason="R", topic="t")
    )
    pane.submit("Decide now")
    led = "MATCH (o)-[:AUTHORED]->(:Decision)<-[:LED_TO]-(r) RETURN o.name, r.text"
    assert until(lambda: world.query(led)) == [["backend", "Decide now"]]
    until(lambda: world.roles()["backend"]["state"] == "idle")

    ours = [p.pid for p in psutil.Process(pane.pid).children(recursive=True)]
    assert ours
    os.kill(pane.pid, signal.SIGKILL)
    until(lambda: world.roles()["backend"]["state"] == "ended" and all(map(gone, ours)))

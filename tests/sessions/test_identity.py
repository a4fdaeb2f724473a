"""Which project a folder is in, and which role a session holds."""

import shutil
import uuid

from handoff_tui.project import Project
from tests.support.world import World, git, make_repository


def test_worktrees_and_subfolders_share_a_project_and_namesakes_and_copies_do_not(world, tmp_path):
    git(world.root, "worktree", "add", "-q", tmp_path / "tree")
    (world.root / "api").mkdir()
    namesake = make_repository(tmp_path / "elsewhere" / world.root.name)
    copy = shutil.copytree(world.root, tmp_path / "copy")

    ids = [
        Project.find(f).id
        for f in (world.root / "api", tmp_path / "tree", namesake, copy, world.root)
    ]
    assert ids[0] == ids[1] == ids[4] == world.project.id
    assert len(set(ids)) == 3


def test_a_moved_repository_keeps_its_history_under_a_running_hub(world, tmp_path):
    world.session("backend").prompt("Before the move")
    moved = World(world.root.rename(tmp_path / "moved shop"))
    session = moved.session("frontend")
    session.prompt("After the move")
    session.write("a.py", "a\n")

    assert [r["text"] for r in moved.json("log")] == ["Before the move", "After the move", "a.py"]
    assert moved.json("show", "e1")["record"]["worktree"] == str(moved.root)
    moved.close()


def test_a_folder_that_is_no_project_gets_the_remedy(world, tmp_path):
    assert "handoff init" in world.run("status", cwd=tmp_path, check=False).stderr


def test_names_come_from_the_variable_then_the_title_then_are_made_up(world):
    world.session("title", HANDOFF_ROLE="API")
    world.session("Api")
    world.session("you")
    unnamed = [world.session(), world.session()]

    names = list(world.roles())
    assert names[:3] == ["api", "api-2", "you-2"]
    assert len(set(names)) == 5
    unnamed[0].hook("SessionEnd", reason="other")
    assert names[3] not in world.roles()


def test_a_role_survives_clear_compaction_and_resume_with_one_server(world):
    session = world.session()
    (name,) = world.roles()
    first = session.id
    session.prompt("Before")
    session.use("record_decision", decision="One", reason="a", topic="one")
    world.run("send", name, "unread")
    assert f"Your role is {name}" in session.clear()
    assert "unread" in session.prompt("After the clear")
    session.start("compact")
    session.use("record_decision", decision="Two", reason="b", topic="two")
    # A call that the PreToolUse hook missed, from a server with a stale session id.
    session.request(
        "tools/call",
        name="record_decision",
        arguments={"decision": "Three", "reason": "c", "topic": "three"},
    )
    session.hook("SessionEnd", reason="other")
    session.start("resume")

    assert list(world.roles()) == [name]
    led = "MATCH (o)-[:AUTHORED]->(d)<-[:LED_TO]-(r) RETURN o.name, r.text, d.text ORDER BY d.seq"
    assert world.query(led) == [
        [name, "Before", "One"],
        [name, "After the clear", "Two"],
        [name, "After the clear", "Three"],
    ]
    assert world.query("MATCH (a)-[:CONTINUES]->(b) RETURN a.id, b.id") == [[session.id, first]]


def test_a_client_that_reports_only_its_end_makes_no_role(world):
    world.session("api")
    world.session("api", start=False).hook("SessionEnd", reason="other")
    assert list(world.roles()) == ["api"]


def test_a_suffixed_role_keeps_its_suffix_through_clear(world):
    first, second = world.session("backend"), world.session("backend")
    first.hook("SessionEnd", reason="other")
    assert "Your role is backend-2" in second.clear()


def test_a_fork_is_a_second_role_that_is_owed_the_same_corrections(world):
    author = world.session("author")
    ref = author.decide("Use REST", "simple", "api")
    original, fork = world.session("backend"), world.session("backend", start=False)
    assert "Your role is backend-2" in fork.start("fork")
    author.decide("Use gRPC", "streams", "api", replaces=ref)

    assert "CORRECTION" in fork.prompt("thanks")
    assert world.query("MATCH (a)-[:CONTINUES]->(b) RETURN a.id, b.id") == [[fork.id, original.id]]


def test_resuming_another_conversation_in_one_process_ends_the_first(world):
    session = world.session("backend")
    session.id = str(uuid.uuid4())
    session.start("resume")
    assert sorted(row[0] for row in world.query("MATCH (s:Session) RETURN s.state")) == [
        "ended",
        "idle",
    ]
    assert list(world.roles()) == ["backend"]


def test_a_rename_keeps_history_mail_and_the_old_name(world):
    session = world.session("backend")
    session.prompt("Work")
    world.run("send", "payments", "waited for this name")
    world.run("rename", "backend", "Payments")
    world.run("send", "backend", "to the old name")

    assert "Your role is payments" in session.clear()
    told = session.prompt("Go")
    assert "waited for this name" in told
    assert "to the old name" in told
    assert world.json("log")[0]["role"] == "payments"
    session.name = "billing"  # the client's own /rename
    session.prompt("Go")
    assert list(world.roles()) == ["billing"]


def test_status_says_who_is_using_a_worktree(world, tmp_path):
    git(world.root, "worktree", "add", "-q", "-b", "tax", tmp_path / "tree")
    world.session("backend", tmp_path / "tree").prompt("Add sales tax")
    shown = world.run("status").stdout
    assert "Add sales tax" in shown
    assert f"{tmp_path / 'tree'} on tax, last active" in shown

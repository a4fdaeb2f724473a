"""Checks, flags, the digest and `finish`, with scripted sessions."""

import subprocess
from pathlib import Path

import pytest

from handoff_tui.sessions.attention import closing_question
from handoff_tui.tasks.starting import name_from
from tests.support.tasks import commit, everything, role, statuses
from tests.support.waiting import gone, until
from tests.support.world import BIN, git


def flags(world):
    return {name: each["attention"] for name, each in statuses(world).items()}


def test_a_check_sees_the_merge_can_be_cancelled_and_has_a_time_limit(world, tmp_path):
    root = world.root
    commit(root, **{".gitignore": ".env\nbuilt\n", ".worktreeinclude": ".env\n"})
    (root / ".env").write_text("from the main checkout\n")
    role(world, "api", "Add it", new="uncommitted\n").stop()
    commit(root, later="on main\n")
    assert "git config handoff.check" in world.run("check", "api", check=False).stderr
    git(root, "config", "handoff.setup", "echo set up > built")
    git(root, "config", "handoff.check", "cat .env built new later")
    before = everything(root)
    assert (
        "from the main checkout\nset up\nuncommitted\non main" in world.run("check", "api").stdout
    )

    git(
        root, "config", "handoff.check", f'sleep 600 & echo $! > "{tmp_path}/pid"; echo begun; wait'
    )
    for stop in ("cancel", "kill"):
        running = subprocess.Popen([BIN / "handoff", "check", "api"], cwd=root)
        until(lambda: (statuses(world)["api"]["check"] or {}).get("state") == "running")
        until(lambda: "\nbegun" in world.run("check", "api", "--output").stdout)
        world.run("check", "api", "--cancel") if stop == "cancel" else running.kill()
        assert running.wait()
        until(lambda: gone(int((tmp_path / "pid").read_text())))
    git(root, "config", "handoff.timeout", "1")
    assert "stopped after 1s" in world.run("check", "api", check=False).stdout
    assert flags(world) == {"api": "check_failed"} and everything(root) == before


def test_whoever_is_stuck_stays_flagged_and_heads_the_digest(world):
    failures = {
        "usage": "You've hit your limit · resets 5pm (UTC)",
        "context": "Prompt is too long",
        "broken": "API Error: 500 overloaded",
    }
    names = (*failures, "crash", "asker", "dialog", "clash", "done", "merged")
    team = {name: role(world, name, f"Task of {name}", **{name: "work\n"}) for name in names}
    for name, words in failures.items():
        team[name].hook("StopFailure", last_assistant_message=words)
    team["crash"].close()
    team["asker"].stop("Should tokens be **per user** or per app?")
    team["dialog"].hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
    team["done"].decide("Prices are cents", "floats drift")
    for name in ("clash", "done", "merged"):
        commit(team[name].folder)
        team[name].stop(f"The work of {name} is there.")
    commit(world.root, clash="main's\n")
    world.run("land", "merged", "--yes")
    expected = (
        "limit",
        "limit",
        "failed",
        "crashed",
        "asks",
        "asks",
        "conflict",
        *["finished"] * 2,
    )
    until(lambda: flags(world) == dict(zip(names, expected, strict=True)), explain=world.roles)
    shown = {each["name"]: each for each in world.json("status")["roles"]}
    assert shown["usage"]["resets_at"] % 86_400_000 == 17 * 3_600_000
    assert shown["done"]["task"] == "Task of done"

    text = world.run("digest").stdout
    order = ("Stuck", "resets", "per user or per app?", "Ready", "work of done", "Landed", "drift")
    assert [text.index(part) for part in order] == sorted(text.index(part) for part in order)
    again = world.json("digest")
    assert len(again["stuck"]) == 7 and not again["landed"] and not again["decided"]

    for name in ("asker", "done"):
        world.hub.call("mark_seen", session=shown[name]["session"], request=shown[name]["request"])
    team["done"].call("send", role="asker", text="Prices changed")
    team["asker"].wake()
    team["asker"].stop("Noted.")
    world.run("dismiss", "crash")
    world.run("stop")
    assert flags(world).items() >= {"asker": "asks", "done": None, "crash": None}.items()
    world.run("send", "asker", "Per app")
    team["asker"].wake()
    assert statuses(world)["asker"].items() >= {"attention": None, "doing": "Per app"}.items()
    world.run("send-back", "clash")
    assert "conflicts with main in clash" in team["clash"].wake()

    full = team["context"]
    for is_full in (True, False):  # the same conversation is as full, until it is compacted
        full.hook("SessionEnd", reason="other")
        full.start("resume")
        assert (flags(world)["context"] == "limit") == is_full
        full.start("compact")


def test_finish_loses_nothing_and_leaves_nothing(world):
    root = world.root
    commit(root, **{".gitignore": "*.local\n__pycache__/\n"})
    before = git(root, "config", "--local", "--list")
    kept, dropped = (role(world, name, f"Add {name}", **{name: "a line\n"}) for name in ("a", "b"))
    kept.decide("Prices are cents", "floats drift", files=["a"])
    kept.write("notes.local", "only here\n")
    (kept.folder / "__pycache__").mkdir()
    (kept.folder / "__pycache__" / "a.pyc").touch()
    for session in (kept, dropped):
        commit(session.folder, "wip")
        session.stop()
    git(dropped.folder, "switch", "-q", "--detach")
    git(root, "branch", "-f", "handoff/b", "main")
    (dropped.folder / "untracked").write_text("never committed\n")
    refused = world.run("finish", "b", "--yes", check=False)
    assert "1 commit that main lacks" in refused.stderr and world.roles()["b"]["state"] == "idle"

    ref = world.json("finish", "b", "--discard", "--yes")["ref"]
    assert git(root, "show", f"{ref}:untracked", f"{ref}:b") == "never committed\na line\n"
    assert world.json("finish", "b")["ref"] == ""
    world.run("land", "a", "--yes")
    aside = Path(world.json("finish", "a", cwd=kept.folder)["kept"])
    assert {each.name: each.read_text() for each in aside.iterdir()} == {
        "notes.local": "only here\n"
    }
    assert not statuses(world) and not kept.folder.parent.exists()
    assert git(root, "branch").split() == ["*", "main"]
    assert git(root, "config", "--local", "--list") == before
    why = world.run("why", "a:1").stdout
    assert "floats drift" in why and "never merged" not in why

    world.session("here").write("mine", "in the main checkout\n")
    world.run("finish", "here", "--discard", "--yes")
    assert (root / "mine").exists() and not statuses(world)


def test_finish_in_the_middle_of_a_rebase_keeps_the_branch(world):
    session = role(world, "api", "Add it", one="1\n")
    commit(session.folder)
    session.stop()
    tip = git(world.root, "rev-parse", "handoff/api")
    git(session.folder, "-c", "sequence.editor=echo break >", "rebase", "-i", "main")
    assert "1 commit that main lacks" in world.run("finish", "api", "--yes", check=False).stderr
    (session.folder / "half").write_text("way\n")
    ref = world.json("finish", "api", "--discard", "--yes")["ref"]
    assert git(world.root, "rev-parse", ref) == tip
    assert git(world.root, "show", f"{ref}-worktree:half") == "way\n"


def test_finish_leaves_a_branch_that_the_role_only_visited(world, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00")
        git(world.root, "branch", "release")
    for name, switch in (("visitor", ["release"]), ("maker", ["-c", "its-own"])):
        git(role(world, name).folder, "switch", "-q", *switch)
        world.run("finish", name, "--yes")
    assert git(world.root, "branch").split() == ["*", "main", "release"]


def test_a_session_that_has_lost_its_context_gets_the_whole_task_back(world):
    task = "Cache refs on disk in three steps. " + "Be thorough. " * 150 + "Keep the public API."
    session = role(world, "cache", task, store="x\n")
    session.stop("I tried pickle and dropped it, as it breaks across versions. Step one is done.")
    session.prompt("Never add a dependency")
    session.stop("Shall entries expire after a day?")
    session.prompt("yes")
    old = session.decide("Use one file", "simple")
    session.decide("Use a file for each ref", "writers clashed", replaces=old)
    session.write("index", "y\n")
    session.call("need", role="docs", text="Describe the cache")
    session.stop("Step two is done. What remains is to expire old entries.")
    session.prompt("go on")
    session.hook("StopFailure", last_assistant_message="API Error: 429")
    for told in (session.start("compact"), session.clear()):
        for part in (
            *(task, "Never add a dependency", "expire old entries", "tried pickle", "index, store"),
            *("writers clashed", f"You dropped {old}", "Describe the cache", "is unfinished"),
            '"Shall entries expire after a day?", and r3 answered "yes"',
        ):
            assert part in told
    session.prompt("go on")
    assert statuses(world)["cache"]["task"].startswith("Cache refs on disk")


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        ("It works. Per user or per app?", "Per user or per app?"),
        ("Which one?\n\n1. " + "Cents, " * 30 + "\n2. Decimal", "Which one?"),
        ("Shall I edit app.py too? It is not needed.", "Shall I edit app.py too?"),
        ("Why did it fail? " + "The cache was stale. " * 20, ""),
        ("It calls /cart?id=1 now.", ""),
        ("Done:\n```\nok = a ? b : c\n```", ""),
    ],
)
def test_a_closing_question_is_found(answer, question):
    assert closing_question(answer) == question


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("Support GitHub App tokens", "support-github-app"),
        ("Add a --retries option", "retries-option"),
        ("-", "task"),
        ("'\"; $(x)", "x"),
        ("y" * 10_000, "task"),
    ],
)
def test_a_role_is_named_after_its_task(task, name):
    assert name_from(task) == name

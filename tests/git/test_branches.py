"""What others are told of merged, unmerged and dropped branches, and a branch's description."""

import os
import shutil

from handoff_tui.events import now
from handoff_tui.graph import writes
from handoff_tui.records import Edit
from tests.support.commits import caught_up, commit
from tests.support.graph import opened_store
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import git


def work_on(world, folder, name):
    session = world.session(name, folder)
    session.prompt(f"Build the {name}")
    session.write(f"{name}.py", f"def {name}_of(order):\n    return order.{name}_in_cents\n")
    session.decide(f"The {name} is per order", f"Lines round the {name}", files=[f"{name}.py"])
    return session, commit(folder, f"Add the {name}")


def line_on(text, name):
    return next(line for line in text.splitlines() if f"The {name} is per order" in line)


def test_merged_unmerged_and_dropped_work_is_told_as_what_it_is(world, worktree):
    root, early = world.root, world.session("early")
    folders = {name: worktree(name) for name in ("tax", "fee", "tip", "refund")}
    made = {name: work_on(world, folder, name) for name, folder in folders.items()}
    assert "early (idle, in the main checkout on main)" in made["tax"][0].briefing
    need = made["fee"][0].call("need", role="early", text="A column for it")["record"]
    assert need["branch"] == "fee"
    told = early.prompt("Look around") + early.call("catch_up")
    assert "It was raised on branch fee." in told
    assert all(f"on branch {name}" in line_on(told, name) for name in folders)

    git(root, "merge", "-q", "tax")
    git(root, "merge", "-q", "--squash", "fee")
    commit(root, "Fees")
    for name in ("fee", "refund"):
        git(root, "worktree", "remove", folders[name])
        git(root, "branch", "-D", name)
    heard = until(lambda: early.prompt("Go on"))
    assert heard.count("CORRECTION") == heard.count("tried on refund, never merged") == 2
    assert "refund.py" in heard and "The refund is per order" in heard
    assert not early.prompt("Go on")

    late = world.session("late")
    told = late.briefing + late.read("tax.py") + late.read("fee.py")
    assert "branch" not in line_on(told, "tax") + line_on(told, "fee")
    assert "tax created tax.py, " in told and "fee created fee.py, " in told
    assert "on branch tip" in line_on(told, "tip")
    assert "tried on refund, never merged" in line_on(told, "refund")
    for command in (["search", "refund"], ["timeline", "refund"], ["why", "refund.py"], ["log"]):
        assert "tried on refund, never merged" in world.run(*command).stdout, command
    assert "on branch tax" in line_on(world.session("apart", folders["tip"]).briefing, "tax")

    git(root, "cherry-pick", made["refund"][1])
    for session in (early, late):
        assert "stands again" in line_on(until(lambda s=session: s.prompt("Go on")), "refund")
    assert "never merged" not in world.session("last").briefing


def test_only_a_branch_that_was_here_and_left_nothing_is_dropped(world):
    root, session = world.root, world.session("backend")
    for name, ending in {
        "renamed": ["commit -m Work", "checkout main", "branch -m renamed better"],
        "pushed": [
            "commit -m Work",
            "update-ref refs/remotes/origin/pushed HEAD",
            "checkout main",
            "branch -D pushed",
        ],
        "lost": ["reset --hard", "checkout main", "branch -D lost"],
        "carried": ["checkout main", "branch -D carried"],
    }.items():
        git(root, "checkout", "-qb", name)
        session.prompt(f"Work on {name}")
        session.write(f"{name}.py", f"the_work_on_{name} = True\n")
        session.decide(f"Decided on {name}", "A reason")
        session.decide(f"A rule from {name}", "", convention=True)
        for step in ("add -A", *ending):
            git(root, *step.split())
    caught_up(world)
    with opened_store(world) as store:
        theirs = {"at": now(), "branch": "of-another-clone", "path": "x.py", "text": "x.py"}
        writes.add(store, [Edit(id="x", patch="@@\n+never_seen = 1", **theirs)])
    caught_up(world)
    dropped = "MATCH (n:Record) WHERE n.dropped_at > 0 RETURN n.text ORDER BY n.seq"
    assert world.query(dropped) == [["lost.py"], ["Decided on lost"]]
    assert "[on branch of-another-clone]" in world.run("why", "x.py").stdout


def test_work_with_no_lines_to_go_by_is_judged_by_its_files(world, worktree):
    root = world.root
    (root / ".gitattributes").write_text("*.private filter=crypt\n")
    commit(root, "Keep some files private")
    folders = {name: worktree(name) for name in ("merged", "squashed", "deleted", "private")}
    for name, folder in folders.items():
        if name == "private":
            session = world.session(name, folder)
            session.prompt("Add the keys")
            session.write("keys.private", "unrecorded text\n")
        (folder / f"{name}.py").write_text(f"written_by_hand_on_{name} = 1\n")
        commit(folder, "By hand")
        world.run("decide", f"Decided on {name}", "--reason", "A reason", cwd=folder)
    caught_up(world)
    git(root, "merge", "merged")
    for name in ("squashed", "private"):
        git(root, "merge", "--squash", name)
        commit(root, "Squashed")
    for name, folder in folders.items():
        git(root, "worktree", "remove", folder)
        git(root, "branch", "-D", name)
    caught_up(world)
    dropped = world.query("MATCH (n:Record) WHERE n.dropped_at > 0 RETURN n.text")
    assert dropped == [["Decided on deleted"]]
    assert "on branch" not in world.session("late").briefing


def test_history_from_before_is_judged_too(world):
    """That of transcripts, and that which format 1 stored without a decision's branch."""
    root, session = world.root, world.session("backend")
    git(root, "checkout", "-qb", "tip")
    work_on(world, root, "tip")
    git(root, "checkout", "-q", "main")
    with opened_store(world) as store:
        store.db.write("MATCH (d:Decision) SET d.branch = null, d.head = null")
        store.db.write("MATCH (n) WHERE n:Commit OR n:Branch DETACH DELETE n")
        store.set_meta(schema_version=1, walked_tips=None, walked_seq=None)
    git(root, "branch", "-D", "tip")
    git(root, "reflog", "expire", "--expire=now", "--all")
    for name in ("tax", "fee"):
        code = f"def {name}_of(order):\n    return order.{name}_in_cents\n"
        past = Transcript(root, gitBranch=name).prompt(f"Build the {name}")
        past.write(f"{name}.py", code).save(root.with_name("transcripts"))
    (root / "fee.py").write_text(code)
    commit(root, "Fees (#12)")
    (root / "fee.py").write_text("rewritten = True\n")
    commit(root, "Rewrite them")
    world.run("import", root.with_name("transcripts"))
    caught_up(world)
    dropped = world.query("MATCH (n:Record) WHERE n.dropped_at > 0 RETURN n.text ORDER BY n.seq")
    assert dropped == [["tip.py"], ["The tip is per order"], ["tax.py"]]
    assert "tried on tip, never merged" in line_on(session.call("catch_up"), "tip")


def test_no_hook_waits_for_git_and_the_repository_is_left_alone(world, tmp_path, monkeypatch):
    gate, asked, slow = tmp_path / "open", tmp_path / "asked", tmp_path / "bin" / "git"
    slow.parent.mkdir()
    slow.write_text(
        f'#!/bin/sh\necho "$*" >> "{asked}"\ncase "$*" in *rev-list*)\n'
        f'while [ ! -e "{gate}" ]; do sleep 0.1; done;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)
    with monkeypatch.context() as patched:
        patched.setenv("PATH", f"{slow.parent}:{os.environ['PATH']}")
        world.run("status")
    try:
        first, _ = work_on(world, world.root, "tax")
        before = {path: path.stat().st_mtime_ns for path in (world.root / ".git").rglob("*")}
        until(lambda: "rev-list" in asked.read_text())
        assert "The tax is per order" in world.session("second").briefing
    finally:
        gate.touch()
    assert "Build the tax" in first.use("why", path="HEAD") + first.use("why", path="tax.py:1")
    assert before == {path: path.stat().st_mtime_ns for path in (world.root / ".git").rglob("*")}
    assert all("--no-optional-locks" in line for line in asked.read_text().splitlines())


def test_pr_describes_this_branch_alone(world, worktree):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    work_on(world, world.root, "fee")
    work_on(world, worktree("tip"), "tip")
    folder = worktree("tax")
    session, _ = work_on(world, folder, "tax")
    session.prompt(f"Look up rates with {secret}, as @octocat asked\n# Not a heading <b>")
    old = session.decide("Fetch rates live", "They change")
    session.decide("Ship a table of rates", "The service was down for a day", replaces=old)
    session.write("rates.py", "RATES_BY_COUNTRY = {'de': 19}\n")
    commit(folder, "Add rates")
    session.prompt("Try a cache")
    session.write("cache.py", "CACHED_RATES_BY_COUNTRY = {}\n")
    (folder / "cache.py").unlink()
    session.prompt("What time is it?")
    session.call("need", role="deploy", text="Set the default country")
    (folder / "by_hand.py").write_text("x = 1\n")
    commit(folder, "Pin x", f"It crashed at 2, with {secret}.")

    text = world.run("pr", cwd=folder).stdout
    sections = dict(part.split("\n", 1) for part in f"\n{text}".split("\n## ")[1:])
    for title, parts in {
        "What changed": ["`tax.py`", "Add rates"],
        "Why": [
            "Lines round the tax",
            "service was down for a day",
            "crashed at 2, with [redacted]",
        ],
        "Tried and dropped": ["Fetch rates live", "cache.py"],
        "Still open": ["Set the default country"],
    }.items():
        assert all(part in sections[title] for part in parts), text
    for absent in (
        secret,
        "fee",
        "tip",
        "What time",
        "Look up",
        "octocat",
        "\n# ",
        " <b>",
        str(folder),
    ):
        assert absent not in text
    assert session.use("pr").strip() == text.strip()
    assert "tax.py" not in world.run("pr", "HEAD~2", cwd=folder).stdout
    assert "git knows no 'nope'" in world.run("pr", "nope", cwd=folder, check=False).stderr
    assert "the base itself" in world.run("pr", check=False).stderr


def test_work_is_told_with_the_branch_that_has_it_now(world, tmp_path):
    root, host = world.root, tmp_path / "host"
    git(root, "clone", "-q", root, host)
    git(root, "remote", "add", "origin", host)
    for name, start in (("tax", "main"), ("fee", "main"), ("tip", "main"), ("gift", "tip")):
        git(root, "switch", "-qc", name, start)
        work_on(world, root, name)
    git(root, "switch", "-qc", "rebate", "main")
    world.session("rebate").decide("The rebate is per order", "Lines round the rebate")
    caught_up(world)
    world.run("stop")
    for session in world.sessions:
        session.close()
    world.sessions.clear()

    (root / "rebate.py").write_text("REBATE_IN_CENTS = 500\n")
    commit(root, "A rebate, by hand and with no hub to see it")
    git(root, "switch", "-q", "main")
    git(root, "branch", "-m", "tax", "vat")
    git(host, "pull", "-q", "--squash", "origin", "fee")
    commit(host, "Add the fee (#4)")
    git(root, "fetch", "-q", "origin")
    git(root, "branch", "-D", "fee", "tip", "rebate")
    caught_up(world)
    found = world.run("search", "per order", "--limit", "30").stdout
    for name, place in {
        "tax": "on branch vat",
        "tip": "on branch gift",
        "fee": "on branch origin/main",
        "rebate": "tried on rebate, never merged",
    }.items():
        assert f"[{place}]" in line_on(found, name)

"""Review, conflict warnings and land, on real worktrees."""

import os

import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.git import diffs
from handoff_tui.tasks import worktrees
from tests.support.tasks import commit, everything, role, statuses
from tests.support.waiting import until
from tests.support.world import git

PRICES = "".join(f"PRICE_{number} = {number}.0\n" for number in range(30))


def test_work_is_reviewed_with_its_reasons_warned_of_and_landed(world, tmp_path):
    commit(world.root, prices=PRICES)
    git(tmp_path, "clone", "-q", "--bare", world.root, "remote")
    git(world.root, "remote", "add", "origin", tmp_path / "remote")
    pushed = git(tmp_path / "remote", "show-ref")
    ours, theirs = (
        worktrees.prepare(world.project, name).folder for name in ("backend", "frontend")
    )
    backend, frontend = world.session("backend", ours), world.session("frontend", theirs)
    backend.prompt("Store prices as cents")
    backend.write("prices", cents := PRICES.replace("= 1.0", "= 100"))
    backend.decide("Prices are cents", "floats drift", files=["prices"])
    backend.stop("Done, in **cents**. Shall I drop the last price too?")
    commit(ours)
    backend.prompt("yes")
    backend.write("prices", cents.replace("PRICE_29 = 29.0\n", ""))
    backend.stop("Nobody **buys** it.")
    (ours / "logo.png").write_bytes(b"\x89PNG\0\0")
    (ours / "huge.csv").write_text("1,2\n" * 50_000)

    review = world.json("review", "backend")
    files = {file["path"]: file for file in review["files"]}
    assert (review["base"], review["commits"]) == ("main", 1)
    assert [file["summarised"] for file in files.values()] == ["large", "binary", ""]
    behind = [[review["reasons"][n] for n in hunk["reasons"]] for hunk in files["prices"]["hunks"]]
    assert [[reason["request"]["text"] for reason in each] for each in behind] == [
        ["Store prices as cents"],
        ["yes"],
    ]
    printed = world.run("review", "backend").stdout
    for words in (
        "floats drift",
        "drop the last price too?)",
        "+PRICE_1 = 100",
        "50,000 changed lines",
        "A binary file",
    ):
        assert words in printed
    assert world.run("review", "backend", "huge.csv").stdout.count("+1,2") == 50_000

    objects = git(world.root, "count-objects")
    frontend.prompt("Raise the first price")
    frontend.write("prices", PRICES.replace("= 1.0", "= 1.5"))
    frontend.stop()
    conflicts = until(lambda: world.hub.call("overview")["conflicts"])
    assert [(c["roles"], c["files"]) for c in conflicts] == [(["backend", "frontend"], ["prices"])]
    assert "would conflict in prices" in backend.prompt("Carry on")
    assert "would conflict in prices" in world.run("status").stdout
    assert git(world.root, "count-objects") == objects
    backend.stop()

    before = everything(world.root, ours)
    refused = world.run("land", "backend", "--yes", check=False)
    assert refused.returncode and all(name in refused.stderr for name in files)
    assert everything(world.root, ours) == before
    commit(ours)
    assert "--yes" in world.run("land", "backend", check=False).stderr
    assert "PRICE_1 = 100" not in (world.root / "prices").read_text()
    assert "frontend will be told" in world.run("land", "backend", "--yes").stdout
    assert "PRICE_1 = 100" in (world.root / "prices").read_text() and ours.is_dir()
    assert "has landed in main" in frontend.prompt("Commit it")
    assert "nothing to merge" in world.run("land", "backend", "--yes").stdout

    commit(theirs)
    before = everything(world.root, theirs)
    refused = world.run("land", "frontend", "--yes", check=False)
    assert refused.returncode and "conflicts with main in prices" in refused.stderr
    assert everything(world.root, theirs) == before
    assert git(tmp_path / "remote", "show-ref") == pushed

    docs, tests = world.session("docs"), world.session("tests")
    docs.write("guide.md", "Words\n")
    tests.write("test_it.py", "assert 1\n")
    assert [f["path"] for f in world.hub.call("review", role="docs")["files"]] == ["guide.md"]
    assert "main itself" in world.run("land", "docs", "--yes", check=False).stderr


def test_new_files_clash_and_a_branch_is_reviewed_without_its_checkout(world):
    ours, theirs = (
        worktrees.prepare(world.project, name).folder for name in ("backend", "frontend")
    )
    backend, frontend = world.session("backend", ours), world.session("frontend", theirs)
    for session in (backend, frontend):
        session.prompt("Add tax rules")
        session.write("tax rules", f"by {session.name}\n")
        (session.folder / "build.log").write_text(session.name)
        session.stop()
    conflicts = until(lambda: world.hub.call("overview")["conflicts"])
    assert [conflict["files"] for conflict in conflicts] == [["tax rules"]]
    with pytest.raises(HandoffError, match="no change in tax"):
        world.hub.call("review", role="backend", paths=["tax"])

    git(theirs, "switch", "-q", "--detach")
    commit(theirs)
    assert world.hub.call("review", role="frontend")["commits"] == 1
    assert "detached HEAD" in world.run("land", "frontend", "--yes", check=False).stderr

    commit(ours)
    backend.hook("SessionEnd", reason="other")
    git(world.root, "worktree", "remove", ours)
    (world.root / "tax rules").write_text("The person's own, and no part of the branch\n")
    review = world.hub.call("review", role="backend", paths=["tax rules"])
    (file,) = review["files"]
    assert (file["hunks"][0]["lines"], file["size"]) == (["+by backend"], len("by backend\n"))
    assert review["reasons"][0]["request"]["text"] == "Add tax rules" and not file["uncommitted"]


def test_a_review_of_very_many_files_names_its_limit_and_begins_with_reasons(world):
    commit(world.root, untouched="x\n")
    session = role(world, "api", "Add the last file", zz="with a reason\n")
    for number in range(1_099):
        (session.folder / f"file{number}").write_text("x\n")
    (session.folder / "README.md").chmod(0o755)
    index = world.root / ".git/worktrees/api/index"
    os.utime(session.folder / "untouched", (0, 0))
    before = index.stat().st_ino
    printed = world.run("review", "api").stdout
    assert index.stat().st_ino == before
    assert printed.index("+with a reason") < printed.index("file0")
    assert printed.count("at most 1,000 files") == 101 and "Too large" not in printed
    assert "README.md  mode 100644 to 100755" in printed


def test_looking_at_worktrees_stores_no_copy_of_a_large_file(world, tmp_path):
    # As git-lfs does, it keeps whatever it is given where `lfs.storage` says.
    keep = 'to=$(git config lfs.storage || echo "$KEPT"); mkdir -p "$to"; tee "$to/$$" | cksum'
    git(world.root, "config", "filter.lfs.clean", f'KEPT="{tmp_path}/lfs"; {keep}')
    commit(world.root, **{".gitattributes": "*.bin filter=lfs\n", "data.bin": "first\n"})
    sessions = [role(world, name) for name in ("api", "web")]
    before = set((tmp_path / "lfs").iterdir())
    for session in sessions:
        session.prompt("Change the data")
        (session.folder / "data.bin").write_text(f"by {session.name}")
        session.stop()
    assert world.json("review", "api")["conflicts"][0]["files"] == ["data.bin"]
    assert statuses(world)["web"]["git"]["dirty"]
    assert set((tmp_path / "lfs").iterdir()) == before


def test_each_hunk_stays_with_its_file_whatever_git_did_to_it(world):
    root = world.root
    odd = 'tab\t"é*".txt'
    commit(root, old=PRICES, gone="bye\n", link="a file\n", mode="same\n", **{odd: "one\r\n"})
    start = git(root, "rev-parse", "HEAD").strip()
    git(root, "mv", "old", "new")
    (root / "new").write_text(PRICES + "diff --git a/x b/x\n")
    (root / odd).write_bytes(b"caf\xe9\r\n")
    (root / "mode").chmod(0o755)
    for name in ("gone", "link"):
        (root / name).unlink()
    (root / "link").symlink_to("README.md")
    (root / "outside").symlink_to(root / "README.md")
    files = diffs.changed_files(str(root), start)
    diffs.add_hunks(str(root), start, files)
    changed = {f.path: [x for h in f.hunks for x in h.lines if x[0] != " "] for f in files}
    assert changed == {
        "gone": ["-bye"],
        "link": ["-a file", "+README.md"],
        "mode": [],
        "new": ["+diff --git a/x b/x"],
        "outside": [f"+{root / 'README.md'}"],
        odd: ["-one", "+caf\ufffd"],
    }


def test_a_waiting_warning_outlasts_a_rename(world):
    def clash(names, path):
        sessions = [world.session(n, worktrees.prepare(world.project, n).folder) for n in names]
        for session in sessions:
            session.prompt("Write it")
        for session in sessions:
            session.write(path, f"{session.name}\n")
        for session in sessions:
            session.stop()
        until(lambda: f"would conflict in {path}" in world.run("log").stdout)
        return sessions[0]

    web = clash(("web", "api"), "cart")
    world.run("send-back", "web")
    world.run("rename", "api", "backend")
    clash(("docs", "qa"), "guide")
    told = web.prompt("Go on")
    assert "The work of backend (handoff/api) and web (handoff/web) would conflict in cart" in told
    assert "settle this with backend: your work would conflict with theirs in cart" in told

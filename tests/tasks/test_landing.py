"""`land` either lands or leaves the base exactly as it was."""

import os
import signal
import subprocess

import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.git import bases
from handoff_tui.tasks import landing, worktrees
from tests.support.tasks import commit, everything, hook, role, statuses
from tests.support.waiting import until
from tests.support.world import BIN, git

LINES = "".join(f"line {number}\n" for number in range(20))


def land(world, name, base="", message=None):
    return landing.land(world.hub, landing.prepare(world.hub, name, base), message)


def start_landing(world, name):
    command = [BIN / "handoff", "land", name, "--yes"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=world.root, start_new_session=True, **quiet)


def files_of(world, branch):
    return set(git(world.root, "ls-tree", "--name-only", branch).split()) - {"README.md"}


def test_a_refused_landing_changes_nothing(world):
    root, ours = world.root, role(world, "api").folder
    commit(root, old="to be removed\n")
    git(ours, "merge", "-q", "main")
    git(ours, "rm", "-q", "old")
    commit(ours, new="theirs\n", **{"README.md": "Changed.\n"})
    commit(root, other="main has moved on\n")
    prepared = landing.prepare(world.hub, "api")

    def refused(words, *left):
        before = everything(root, ours)
        with pytest.raises(HandoffError, match=words):
            landing.land(world.hub, prepared)
        assert everything(root, ours) == before
        for path in left:
            path.unlink()

    for name in ("index.lock", "refs/heads/main.lock"):
        (lock := root / ".git" / name).touch()
        refused(r"\.lock", lock)
    refused("the merge: no", hook(root, "pre-merge-commit", "echo x >> other; echo no >&2; exit 1"))
    (root / "new").write_text("mine\n")
    refused("uncommitted work in new")
    (exclude := root / ".git/info/exclude").write_text("new\n")
    refused("uncommitted work in new", exclude, root / "new")
    (root / "other").write_text("edited\n")
    refused("uncommitted work in other")
    git(root, "checkout", "other")
    git(root, "merge", "--no-commit", "handoff/api")
    refused("under way")
    git(root, "merge", "--abort")
    commit(ours, late="unreviewed\n")
    refused("has moved")

    git(root, "config", "branch.main.mergeOptions", "--no-ff -s ours")
    git(root, "config", "pull.twohead", "ours")
    with pytest.raises(HandoffError, match="no branch 'main~0'"):
        land(world, "api", "main~0")
    exclude.write_text("tools/\n")
    (root / "tools").mkdir()
    (root / "tools" / "lint").write_text("echo Linted >> $1")
    hook(root, "commit-msg", 'sh tools/lint "$1"')
    hook(root, "post-merge", "echo ran >> tools/merged")
    land(world, "api")
    assert files_of(world, "main") == {"new", "other", "late"} and (root / "new").exists()
    assert "Linted" in git(root, "log", "-1") and (root / "tools/merged").read_text() == "ran\n"


def test_ctrl_c_and_two_landings_at_once_leave_no_half_merge(world, tmp_path):
    root, folders = world.root, [role(world, name).folder for name in ("api", "web")]
    for folder in folders:
        commit(folder, **{folder.name: "work\n"})
    commit(root, other="main has moved on\n")
    before = everything(root)
    hook(root, "pre-merge-commit", f'touch "{tmp_path}/hooked"; exec sleep 600')
    interrupted = start_landing(world, "api")
    until((tmp_path / "hooked").exists)
    os.killpg(interrupted.pid, signal.SIGINT)
    assert interrupted.wait() and everything(root) == before

    hook(root, "pre-merge-commit", "sleep 0.5")
    assert [each.wait() for each in [start_landing(world, n) for n in ("api", "web")]] == [0, 0]
    assert files_of(world, "main") == {"api", "web", "other"}
    assert not git(root, "status", "--porcelain")


def test_a_branch_lands_where_it_came_from(world):
    root = world.root
    git(root, "switch", "-qc", "develop")
    commit(root, unfinished="not for main\n")
    api, web = role(world, "api").folder, role(world, "web").folder
    git(root, "worktree", "add", "-qb", "by-hand", by_hand := api.with_name("hand"))
    world.session("hand", by_hand)
    for folder in (api, web, by_hand):
        commit(folder, **{folder.name: "work\n"})
    git(root, "switch", "-q", "main")
    git(root, "branch", "-m", "develop", "next")
    git(root, "reflog", "expire", "--expire=all", "--all")
    with pytest.raises(HandoffError, match="--base"):
        land(world, "hand")
    land(world, "api")
    assert files_of(world, "next") == {"unfinished", "api"} and bases.current(root) == "main"
    git(root, "branch", "-D", "next")
    with pytest.raises(HandoffError, match="develop, which is gone"):
        land(world, "web")
    assert not files_of(world, "main")


def test_colleagues_commits_are_not_the_roles(world, tmp_path):
    root, ours = world.root, role(world, "api").folder
    git(tmp_path, "clone", "-q", root, "remote")
    commit(tmp_path / "remote", "By a colleague", theirs="x\n")
    git(root, "remote", "add", "origin", tmp_path / "remote")
    git(root, "fetch", "-q")
    commit(ours, new="work\n")
    git(ours, "rebase", "-q", "origin/main")
    for base in ("", "origin/main"):
        review = world.hub.call("review", role="api", base=base)
        assert (review["commits"], [file["path"] for file in review["files"]]) == (1, ["new"])
    assert land(world, "api", "origin/main", "Add it")["files"] == ["new"]
    assert git(root, "log", "--format=%s").split("\n")[:2] == ["Add it", "By a colleague"]
    assert git(root, "show", "--name-only", "--format=").split() == ["new"]


@pytest.mark.parametrize("how", ["merge --squash", "cherry-pick"])
def test_what_went_in_by_hand_has_landed_and_only_later_work_follows(world, how):
    root = world.root
    commit(root, text=LINES)
    ours = role(world, "api").folder
    assert not statuses(world)["api"]["git"]["landed"]
    commit(ours, text=LINES.replace("line 1\n", "ours\n"))
    commit(ours, new="one\n")
    commit(root, other="x\n")
    git(root, *how.split(), "handoff/api" if "squash" in how else "main..handoff/api")
    git(root, "commit", "--allow-empty", "-qm", "By hand")
    commit(root, text=LINES.replace("line 1\n", "changed again\n"))
    before = everything(root)
    assert not land(world, "api")["commit"] and everything(root) == before
    assert statuses(world)["api"]["git"].items() >= {"landed": True, "ahead": 0}.items()

    for text in ("  one\n", "three\n"):
        commit(ours, new=text)
        assert statuses(world)["api"]["git"].items() >= {"landed": False, "ahead": 1}.items()
        world.run("land", "api", "--yes")
        assert (root / "new").read_text() == text and "again" in (root / "text").read_text()
    assert not git(root, "rev-list", "--merges", "main")


def test_a_branch_that_is_used_again_starts_from_todays_base(world):
    root, ours = world.root, role(world, "api").folder
    commit(ours, new="work\n")
    commit(root, other="x\n")
    assert "1 commit that main lacks and is 1 commit behind" in (
        worktrees.prepare(world.project, "api").carried
    )
    land(world, "api", message="Add it")
    git(root, "switch", "-qc", "develop")
    commit(root, later="x\n")
    again = worktrees.prepare(world.project, "api")
    assert (again.base, again.carried) == ("develop", "") and (ours / "later").exists()
    assert statuses(world)["api"]["git"].items() >= {"landed": False, "behind": 0}.items()


def test_a_subagents_worktree_is_not_its_roles(world):
    session = role(world, "api", "Add it", new="work\n")
    commit(session.folder)
    other = session.folder / ".claude" / "worktrees" / "helper"
    git(world.root, "worktree", "add", "-qb", "helper", other)
    call = {"tool_name": "Read", "tool_input": {"file_path": str(other / "README.md")}}
    session.hook("PostToolUse", "helper", cwd=str(other), **call)
    assert [file["path"] for file in world.hub.call("review", role="api")["files"]] == ["new"]
    assert land(world, "api")["branch"] == "handoff/api"
    session.write("more", "left over\n")
    world.run("land", "api", "--commit", "--yes")
    assert files_of(world, "main") == {"new", "more"} and (other / "README.md").exists()


def test_wip_commits_become_one_commit_with_the_why_once_the_check_passes(world):
    root = world.root
    git(root, "config", "handoff.check", "! grep -n floats prices")
    session = role(world, "api", "Store prices", prices="floats\n")
    session.decide("Prices are cents", "floats drift, which fixes #4 for @dora")
    session.stop("Every price is stored now.")
    assert "--commit" in world.run("land", "api", "-y", check=False).stderr
    before = git(root, "rev-parse", "main")
    refused = world.run("land", "api", "--commit", "-y", check=False)
    assert "1:floats" in refused.stderr and git(root, "rev-parse", "main") == before
    assert statuses(world)["api"]["attention"] == "check_failed"

    waiter = session.wait()
    world.run("send-back", "api")
    assert waiter.wait() == 2 and "1:floats" in session.wake()
    session.write("prices", "cents\n")
    session.stop()
    assert statuses(world)["api"]["check"] is None
    assert world.json("check", "api")["state"] == "passed"
    commit(session.folder, "wip")
    assert statuses(world)["api"]["check"]["state"] == "passed"
    assert world.json("land", "api", "-y")["squashed"]
    message = git(root, "log", "--format=%B", f"{before.strip()}..main")
    assert message.startswith("Store prices\n\n") and "wip" not in message
    assert "Prices are cents: floats drift, which fixes no. 4 for (at)dora" in message
    assert (
        "Woken by" not in message + world.run("why", "prices").stdout + world.run("status").stdout
    )

"""Repositories as people have them: bare, nested, filtered, foreign, or moved."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from handoff_tui.clients.claude import installing
from handoff_tui.clients.claude.transcript_rows import folder_name, projects_folder
from handoff_tui.hub import control
from handoff_tui.project import Project
from handoff_tui.tasks import crew
from handoff_tui.tasks.lineup import Seat
from tests.support.client import Claude, client_environment
from tests.support.commits import commit, requests, why
from tests.support.endpoint import say, use
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import World, git, make_repository

NEWER_GIT = Path(__file__).parents[2] / ".tools" / "git" / "bin"


def edits(world):
    return world.query("MATCH (e:Edit) RETURN e.path, e.op, e.branch ORDER BY e.seq")


@pytest.fixture
def world_at():
    made = []
    yield lambda root: made.append(World(root)) or made[-1]
    for world in made:
        world.close()


def test_init_in_one_worktree_of_a_bare_clone_records_both(world, world_at, client_env, endpoint):
    bare, main, tax = (world.root.with_name(name) for name in ("shop.git", "main", "tax"))
    git(world.root, "clone", "-q", "--bare", world.root, bare)
    git(bare, "worktree", "add", "-q", main, "main")
    git(bare, "worktree", "add", "-q", "-b", "tax", tax)
    client_environment(Path(client_env["HOME"]), endpoint, bare, main, tax)  # trusted folders
    clone = world_at(main)
    clone.run("init", env=client_env)
    for folder in (main, tax):
        write = use("Write", file_path=str(folder / "a.py"), content="a = 1\n")
        endpoint.script(f"Work in {folder.name}", write, say("Done."))
        Claude(folder, client_env, None).headless(f"Work in {folder.name}")
        assert not git(folder, "status", "--porcelain", "--", ".claude")
    assert edits(clone) == [["a.py", "create", "main"], ["a.py", "create", "tax"]]

    later = main.with_name("later")
    git(bare, "worktree", "add", "-q", later)
    until(lambda: installing.is_installed(Project.find(later)))
    control.stop(clone.project)
    seated = Path(crew.folder_of(clone.hub, Seat("qa", "claude", "", own_worktree=True)))
    assert installing.is_installed(Project.find(seated))
    clone.run("uninstall", cwd=tax, env=client_env)
    assert not any((folder / ".claude").exists() for folder in (main, tax, later, seated))


def test_shell_edits_in_a_submodule_and_behind_a_filter(world):
    root, library = world.root, make_repository(world.root.with_name("library"))
    (library / "rates.py").write_text("STANDARD_RATE = 19\nREDUCED_RATE = 7\n")
    old = commit(library, "German rates")
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    for direction in ("clean", "smudge"):
        git(root, "config", f"filter.crypt.{direction}", "tr a-z n-za-m")
    (root / ".gitattributes").write_text("*.private filter=crypt\n")
    (root / "staff.private").write_text("".join(f"salary of person {n}\n" for n in range(40)))
    commit(root, "Add both")

    session = world.session("backend")
    session.prompt("Raise the rate")
    session.shell("sed -i.old s/19/21/ lib/rates.py && rm lib/rates.py.old")
    assert edits(world) == [["lib/rates.py", "update", "main"]]
    assert "Raise the rate" in world.run("why", "rates.py:1", cwd=root / "lib").stdout
    assert why(world, "rates.py:2", root / "lib")["commits"][0]["sha"] == old
    assert requests(world, commit(root / "lib", "21"), root / "lib") == ["Raise the rate"]

    session.prompt("Correct one")
    session.shell("sed -i.old 's/n 7$/n seven/' staff.private && rm staff.private.old")
    session.write("more.private", "salary of another\n")
    assert sorted(path for path, *_ in edits(world)[1:]) == ["more.private", "staff.private"]
    assert "salary" not in world.run("export").stdout


def test_a_reftable_repository_has_branches(tmp_path, world_at, monkeypatch):
    monkeypatch.setenv("PATH", f"{NEWER_GIT}:{os.environ['PATH']}")
    root = tmp_path / "tables"
    if subprocess.run(["git", "init", "-qb", "main", "--ref-format=reftable", root]).returncode:
        lack = "reftables need git 2.45 or later, which .ci/run installs"
        pytest.fail(lack) if os.environ.get("CI") else pytest.skip(lack)
    git(root, "commit", "-q", "--allow-empty", "-m", "Start")
    world = world_at(root)
    session = world.session("backend")
    assert world.roles()["backend"]["branch"] == "main"
    git(root, "checkout", "-qb", "tax")
    assert "changed from main to tax" in session.prompt("Add tax")
    session.write("tax.py", "STANDARD_RATE = 19\n")
    assert requests(world, commit(root, "Tax")) == ["Add tax"]
    git(root, "checkout", "-q", "main")
    git(root, "branch", "-D", "tax")
    assert "tried on tax, never merged" in world.run("why", "tax.py").stdout


def test_doctor_names_safe_directory(world):
    def findings(**variables):
        found = json.loads(world.run("doctor", "--json", check=False, env=variables).stdout)
        return [finding for finding in found if finding["check"] == "git"]

    # git's own switch for this, since only root can give a folder away.
    hidden = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    (finding,) = findings(GIT_TEST_ASSUME_DIFFERENT_OWNER="1", **hidden)
    assert finding["level"] == "problem"
    assert f"safe.directory '{world.root}'" in finding["remedy"]
    assert not findings()


def test_a_first_commit_is_an_edit_and_a_stopped_rebase_is_no_new_branch(tmp_path, world_at):
    root = tmp_path / "new"
    git(tmp_path, "init", "-qb", "main", root)
    git(root, "config", "user.name", "test")
    git(root, "config", "user.email", "test@example.com")
    world = world_at(root)
    session = world.session("backend")
    session.prompt("Begin")
    session.shell("echo x > a.py && git add . && git commit -m First")
    assert edits(world) == [["a.py", "create", "main"]]
    assert requests(world, "a.py:1") == requests(world, "HEAD") == ["Begin"]

    (root / "a.py").write_text("on main\n")
    commit(root, "Second")
    session.shell("git checkout -b tax HEAD~ && echo y > a.py && git commit -am Other")
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "rebase", "main")
    told = session.prompt("Look")
    git(root, "checkout", "--theirs", "a.py")
    git(root, "add", "a.py")
    git(root, "-c", "core.editor=true", "rebase", "--continue")
    assert told + session.prompt("Look again") == ""
    assert world.roles()["backend"]["branch"] == "tax"


def test_import_finds_sessions_wherever_the_checkouts_are_or_were(world, worktree, tmp_path):
    root, code = world.root, "def total(items):\n    return sum(item.cents for item in items)\n"
    (root / "api").mkdir()
    (root / "api/cart.py").write_text(code)
    commit(root, "Totals")
    living, removed, link = worktree("tax"), worktree("fee"), tmp_path / "link"
    git(root, "worktree", "remove", removed)
    link.symlink_to(root)
    namesake = make_repository(root.with_name(f"{root.name}-old"))

    def session(name, folder):
        return Transcript(folder).prompt(name)

    def written(transcript, file, content="a_line_of_its_own = 1\n"):
        return transcript.tool("Write", {"file_path": str(file), "content": content}, type="create")

    here = session("here", root)
    here.tool("Bash", {"command": f"git worktree add -b fee '../{removed.name}'"})
    for file in (living / "tax.py", removed / "api/fee.py", tmp_path / "notes/plan.md"):
        written(here, file)
    ours = [
        here,
        session("in a worktree", living / "api"),
        session("in a removed one", removed),
        session("through a link", link),
        session("before a move", "/old/disk/Läden 2").write("api/cart.py", code),
    ]
    others = [
        session("of a namesake", namesake),
        session("of a stranger", "/old/disk/blog").write("README.md", "Notes on my holidays\n"),
    ]
    for transcript in ours + others:
        transcript.save(projects_folder() / folder_name(Path(transcript.cwd)))
    world.run("import")
    found = {text for (text,) in world.query("MATCH (r:Request) RETURN r.text")}
    assert found == {transcript.rows[0]["message"]["content"] for transcript in ours}
    paths = {"tax.py", "api/fee.py", "api/cart.py", str(tmp_path / "notes/plan.md")}
    assert {path for path, *_ in edits(world)} == paths
    shutil.rmtree(living)
    assert world.json("import")["edits"] == 0

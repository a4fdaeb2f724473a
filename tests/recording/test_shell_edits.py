"""Files changed by shell commands are tied to the right request, or to none."""

import subprocess
import time

import pytest

from handoff_tui.events import now
from handoff_tui.recording.shell_commands import Command
from handoff_tui.recording.working_tree import Tree
from tests.support.world import git, make_repository

EDITS = (
    "MATCH (r:Request)-[:CAUSED]->(e:Edit) RETURN r.text, e.path, e.op, e.inferred ORDER BY e.seq"
)
COMMIT = "git -c user.name=t -c user.email=t@example.com commit -q"


@pytest.fixture
def session(world):
    (world.root / "dirty before.txt").write_text("the person's own\n")
    (world.root / "make.sh").write_text("mkdir -p out; echo made > 'out/a b.txt'\n")
    return world.session("backend")


def test_sed_a_heredoc_a_script_a_failure_and_a_removal(world, session):
    commands = {
        "sed": "sed -i.bak s/shop/store/ README.md && rm README.md.bak",
        "heredoc": "cat > new.py <<END\nls = 1\nEND",
        "script": "git checkout -q -b work && sh make.sh",
        "failure": "echo more >> new.py; exit 1",
        "nothing": "touch new.py; ls",
        "removal": "rm new.py",
        "revert": "sed -i.bak s/store/shop/ README.md && rm README.md.bak",
    }
    for request, command in commands.items():
        session.prompt(request)
        session.shell(command)
        world.hub.call("status")

    assert world.query(EDITS) == [
        ["sed", "README.md", "update", True],
        ["heredoc", "new.py", "create", True],
        ["script", "out/a b.txt", "create", True],
        ["failure", "new.py", "update", True],
        ["removal", "new.py", "delete", True],
        ["revert", "README.md", "update", True],
    ]
    assert world.json("show", "e4")["record"]["patch"].splitlines()[1:] == [" ls = 1", "+more"]


def test_an_edit_is_seen_beside_git_commands_whatever_gits_settings(world, session, tmp_path):
    (signer := tmp_path / "sign").write_text(
        "#!/bin/sh\ncat >/dev/null; echo '\n[GNUPG:] SIG_CREATED ' >&2\n"
        "echo '-----BEGIN PGP SIGNATURE-----\n\n-----END PGP SIGNATURE-----'\n"
    )
    signer.chmod(0o700)
    (tmp_path / "fmt.sh").write_text("echo x >> README.md\n")
    git(world.root, "checkout", "-qb", "other")
    (world.root / "README.md").write_text("Other\n")
    git(world.root, "commit", "-qam", "Other")
    git(world.root, "checkout", "-q", "main")
    for setting in ("log.showSignature", "diff.noprefix", "commit.gpgSign", "status.branch"):
        git(world.root, "config", setting, "true")
    git(world.root, "config", "color.ui", "always")
    git(world.root, "config", "gpg.program", signer)
    script = f"sh {tmp_path}/fmt.sh"
    commands = [
        f"git stash list; {script}",
        f"{script} && {COMMIT} -am 'Explain git rebase'",
        f"git checkout -q other && {script}",
    ]
    for command in commands:
        session.prompt(command)
        session.shell(command)
        world.hub.call("status")
    assert world.query(EDITS) == [[command, "README.md", "update", True] for command in commands]
    assert world.json("show", "e3")["record"]["patch"].splitlines()[1:] == [" Other", "+x"]


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("git restore --staged b; sh ../fmt.sh", ["a"]),
        ("git reset -q; sh ../fmt.sh", ["a"]),
        ("git clean -nd; git worktree prune; sh ../fmt.sh", ["a"]),
        ("git restore b; sh ../fmt.sh", ["a"]),
        ("git checkout other -- b theirs; sh ../fmt.sh", ["a"]),
        (
            f"sh ../fmt.sh && {COMMIT} -am Format && {COMMIT.replace('commit', 'rebase')} other",
            ["a"],
        ),
        (f"{COMMIT} -am Theirs && {COMMIT.replace('commit', 'rebase')} other; sh -c :", []),
        ("git checkout other -- .; sh ../nothing.sh", []),
        ("git reset -q --hard other; sh ../nothing.sh", []),
    ],
)
def test_git_hides_only_the_files_that_it_may_have_changed_itself(tmp_path, text, changed):
    root = make_repository(tmp_path / "shop")
    for name in ("a", "b", "theirs"):
        git(root, "checkout", "-qB", "other" if name == "theirs" else "main")
        (root / name).write_text("one\n")
        git(root, "add", name)
        git(root, "commit", "-qm", name)
    git(root, "checkout", "-q", "main")
    (root / "b").write_text("the person's own\n")
    (tmp_path / "fmt.sh").write_text("echo two >> a\n")
    (tmp_path / "nothing.sh").touch()
    time.sleep(0.05)
    tree, start = Tree(str(root), now()), now()
    subprocess.run(text, shell=True, cwd=root, check=True)
    changes = tree.changes_by(Command("one", text, start, now()), [])
    assert [change.path for change in changes] == [str(root / name) for name in changed]


def test_a_look_that_comes_after_the_next_commands_move_credits_each(tmp_path):
    root = make_repository(tmp_path / "shop")
    (root / "conf").mkdir()
    for name in ("a", "b"):
        (root / "conf" / name).write_text("".join(f"{name} {n}\n" for n in range(9)))
    git(root, "add", "conf/a")
    git(root, "commit", "-qm", "Add")
    time.sleep(0.05)
    tree, commands = Tree(str(root), now()), []
    for text in ("echo more >> conf/a", "mv conf lib"):
        start = now()
        subprocess.run(text, shell=True, cwd=root, check=True)
        commands.append(Command("one", text, start, now()))
        time.sleep(0.05)

    first, second = (tree.changes_by(command, []) for command in commands)
    assert [(c.path, c.patch.split("\n")[-1]) for c in first] == [(f"{root}/conf/a", "+more")]
    moves = {(c.was, c.path, c.patch) for c in second if c.op == "create"}
    assert moves == {(f"{root}/conf/{name}", f"{root}/lib/{name}", "") for name in "ab"}


def test_checkout_merge_and_stash_are_not_edits(world, session):
    git(world.root, "checkout", "-qb", "other")
    (world.root / "README.md").write_text("Other\n")
    git(world.root, "commit", "-qam", "Other")
    git(world.root, "checkout", "-q", "main")
    session.prompt("move about")
    for command in (
        "git checkout -q other",
        "git checkout -q main",
        "git merge -q other",
        "git stash -uq",
        "git stash pop -q",
        "true > /dev/null; sh -c :",
    ):
        session.shell(command)

    assert world.query(EDITS) == []
    assert "branch" not in session.prompt("Go on")


def test_a_concurrent_sessions_edits_are_not_credited_to_a_long_command(world, session):
    other = world.session("frontend")
    session.prompt("run the tests")
    other.prompt("restyle")
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": "long"}
    session.hook("PreToolUse", **call)
    other.write("by-tool.css", "a\n")
    other.shell("sh make.sh")
    session.hook("PostToolUse", **call)

    assert world.query(EDITS) == [
        ["restyle", "by-tool.css", "create", False],
        ["restyle", "out/a b.txt", "create", True],
    ]


def test_an_inferred_edit_is_told_as_probable_and_holds_nothing(world, session):
    reader, writer = world.session("reader"), world.session("writer")
    session.prompt("format")
    session.shell("echo x >> README.md")
    world.hub.call("status")

    assert "backend probably changed README.md" in reader.read("README.md")
    writer.write("README.md", "mine\n")
    assert not writer.held

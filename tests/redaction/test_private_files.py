"""Of a file that is ignored, outside the repository or denied, only the change is recorded."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from handoff_tui import locate
from handoff_tui.clients.claude.transcript_rows import folder_name, projects_folder
from handoff_tui.clients.private_files import is_private
from handoff_tui.git import ignoring
from handoff_tui.project import Project
from handoff_tui.recording.withholding import Withholding
from tests.support.graph import opened_store
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import git, make_repository

WITH_TEXT = "MATCH (e:Edit) WHERE e.patch <> '' RETURN DISTINCT e.path ORDER BY e.path"


def lines_of(name):
    why = f"The {name} figures stay hush, because the auditors asked us to keep them from the staff"
    return "".join(f"# {why} of branch {n}.\nrow_{n}: {name}\n" for n in range(4))


def added(text):
    return [f"+{line}" for line in text.splitlines()]


def put(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def commit_all(root):
    git(root, "add", ".")
    git(root, "commit", "-qm", "Add")


def files_holding(world, text):
    world.run("stop")
    files = (file for file in world.project.data.rglob("*") if file.is_file())
    return [file for file in files if text in file.read_bytes()]


def test_what_is_ignored_is_what_git_says(tmp_path):
    root = make_repository(tmp_path / "shop")
    (personal := tmp_path / "ignore").write_text("*.mine\n")
    git(root, "config", "core.excludesFile", personal)
    paths = [
        ".env",
        "api/.env",
        "api/keep.env",
        "a.env",
        "build/a",
        "build/keep",
        "api/build/a",
        "top",
        "api/top",
        "a.mine",
        "logs/a",
        "logs/keep",
        "only/a.py",
        "only/a.txt",
        "only/deep/b.py",
        "local",
        "forced.env",
        "é.env",
        "api/a.py",
    ]
    put(root, dict.fromkeys(paths, ""))
    rules = ".env\n*.env\nbuild/\n!build/keep\n/top\nlogs/*\n!logs/keep\n[\n!\n"
    put(root, {".gitignore": rules, "api/.gitignore": "!keep.env\n", ".git/info/exclude": "local"})
    put(root, {"only/.gitignore": "*\n!*/\n!*.py\n"})
    git(root, "add", "-f", "forced.env")
    ignored = {p for p in paths if ignoring.is_ignored(locate.find_repository(str(root)), p)}
    assert ignored == set(git(root, "-c", "core.quotePath=off", "check-ignore", *paths).split())


def test_a_hook_starts_no_git_after_its_settings_have_changed(tmp_path, monkeypatch):
    root = make_repository(tmp_path / "shop")
    ignoring.top_rules(checkout := locate.find_repository(str(root)))
    git(root, "worktree", "add", "-q", other := tmp_path / "other")
    (personal := tmp_path / "ignore").write_text("*.mine\n")
    git(root, "config", "core.excludesFile", personal)
    with monkeypatch.context() as patched:
        patched.delattr(subprocess, "Popen")
        assert not ignoring.is_ignored(locate.find_repository(str(other)), "a.py")
    ignoring.top_rules(checkout)
    assert ignoring.is_ignored(checkout, "a.mine")

    nested = locate.find_repository(str(make_repository(root / "vendored")))
    with monkeypatch.context() as patched:
        patched.delattr(subprocess, "Popen")
        ignoring.presume(nested, like=checkout)
        assert ignoring.is_ignored(nested, "a.mine")
    ignoring.top_rules(checkout)
    assert not ignoring.is_ignored(nested, "a.mine")


def test_each_clients_rules_count_in_every_worktree(tmp_path, monkeypatch):
    root, home = make_repository(tmp_path / "shop"), tmp_path / "home"
    git(root, "worktree", "add", "-q", other := tmp_path / "other")
    for name, folder in {
        "HANDOFF_HOME": "state",
        "CODEX_HOME": "",
        "XDG_CONFIG_HOME": "",
        "CLAUDE_CONFIG_DIR": "",
    }.items():
        monkeypatch.setenv(name, str(home / folder))

    def deny(*rules):
        return json.dumps({"permissions": {"deny": rules}})

    codex = '[permissions.p.filesystem.":project_roots"]\n"**/*.codex" = "none"\n"src" = "write"\n'
    put(home, {"settings.json": deny("Read(*.pem)", f"Read(/{root}/whole)"), "config.toml": codex})
    reading = {"permission": {"read": {"*.oc": "deny", "*.py": "allow"}}}
    put(home, {"opencode/opencode.json": json.dumps(reading)})
    local = deny("Read(./secrets/**)", "Read(/pay)", "Edit(src/**)", "Bash(cat:*)", 3)
    put(root, {".claude/settings.local.json": local, ".geminiignore": "*.gemini\n"})
    put(root, {"api/.claude/settings.json": deny("Read(./own)"), ".claude/settings.json": "{"})
    (root / "link").symlink_to(home / "config.toml")
    project = Project.find(root)
    denied = ["secrets/a/b.yml", "pay/roll", "a/b.pem", "a/b.codex", "a.gemini", "a/b.oc"]
    for folder, paths in (
        (root, [*denied, "whole", "api/own", "link", ".git/config"]),
        (other, denied),
    ):
        offered = [*paths, "src/a.py", "src/secrets/a.py", "own", "payroll"]
        assert [path for path in offered if is_private(project, str(folder / path))] == paths


def test_no_route_stores_their_text(world, tmp_path):
    root, settings = world.root, {"permissions": {"deny": ["Read(./secrets/**)"]}}
    put(root, {".gitignore": ".env\n", ".claude/settings.json": json.dumps(settings)})
    put(root, {"secrets/payroll.yml": lines_of("pay"), ".env": lines_of("env"), "a.py": "a = 1\n"})
    put(tmp_path, {".pgpass": lines_of("pg"), "copy.sh": "cp .env by_script\n"})
    put(tmp_path, {"raise.sh": "echo 'row_9: hush' >> secrets/payroll.yml\n"})
    commit_all(root)
    session = world.session("backend")
    session.prompt("Tidy the settings")
    commands = [
        f"sh {tmp_path}/raise.sh",
        f"sh {tmp_path}/copy.sh",
        "cp .env .env.bak",
        "grep 'branch 1' .env | sort > one_line",
        f"mkdir pub && cp -r secrets {tmp_path}/.pgpass pub/",
        "sed -i.orig s/row_0/first/ .env",
        "mkdir out && tar cf - secrets | tar xf - -C out",
        "git diff > saved.patch",
        f"""{sys.executable} -c 'import shutil; shutil.copy("{tmp_path}/.pgpass", "by_python")'""",
        f"sed s/1/2/ a.py > {tmp_path}/aside",
        f"mv {tmp_path}/aside a.py",
    ]
    for command in commands:
        session.shell(command)
        world.hub.call("status")
    for path, name in ((".env", "env"), (".env.bak", "env"), (tmp_path / ".pgpass", "pg")):
        session.write(path, lines_of(name) + "one: more\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "reported"}
    session.hook("PreToolUse", **call)
    put(root, made := {"reported": lines_of("pay"), "d.py": "d = 1\n"})
    files = [
        {"filePath": str(root / path), "created": True, "hunks": [{"lines": added(text)}]}
        for path, text in made.items()
    ]
    session.hook("PostToolUse", tool_response={"bashEditDiff": {"files": files}}, **call)
    session.read(".env")
    session.write("typed_again", lines_of("env"))
    session.write("b.py", "b = 1\n")
    session.folder = tmp_path  # it has left its checkout with `cd`
    session.write(".netrc", lines_of("net"))
    past = Transcript().prompt("Earlier").write(".env", lines_of("old")).write("c.py", "c = 1")
    past.write("secrets/old.yml", lines_of("old")).cwd = "/home/dev"
    world.run("import", past.write(".pgpass", lines_of("old")).save(tmp_path))

    assert world.query(WITH_TEXT) == [["a.py"], ["b.py"], ["c.py"], ["d.py"]]
    changed = {path for (path,) in world.query("MATCH (e:Edit) RETURN e.path")}
    assert changed >= {"secrets/payroll.yml", ".env", ".env.bak", "by_script", "one_line"}
    assert changed >= {".env.orig", "out/secrets/payroll.yml", "saved.patch", "by_python"}
    assert changed >= {"pub/secrets/payroll.yml", "pub/.pgpass", str(tmp_path / ".netrc")}
    assert "Tidy the settings" in world.run("why", ".env:1").stdout
    assert files_holding(world, b"hush") == []


def test_copies_noted_at_the_same_moment_all_stay_private(world):
    copies = [str(world.root / f"copy_{n}") for n in range(40)]
    with opened_store(world) as store, ThreadPoolExecutor(4) as threads:
        list(
            threads.map(lambda file: Withholding(store, world.project).note_copies({file}), copies)
        )
        withholding = Withholding(store, world.project)
        assert [file for file in copies if not withholding.withholds(file)] == []


def test_text_that_was_stored_before_goes_and_the_edits_stay(world, tmp_path):
    put(world.root, {"local.yml": lines_of("local")})
    session, reader = world.session("backend"), world.session("qa")
    session.prompt("Write the settings")
    session.shell("cp local.yml copy.yml")
    session.write("late.yml", lines_of("late"))
    session.write("kept.py", "a = 1\n")
    session.stop()
    until(lambda: world.query("MATCH (p:Passage) WHERE p.text CONTAINS 'hush' RETURN p"))
    reader.prompt("Why do the auditors keep the late figures from the staff?")
    reader.read("late.yml")
    (backup := tmp_path / "backup.jsonl").write_text(world.run("export").stdout)
    world.run("stop")

    put(world.root, {".gitignore": "local.yml\nlate.yml\n"})
    assert world.query(WITH_TEXT) == [["kept.py"]]
    assert len(world.query("MATCH (:Request)-[:CAUSED]->(e) RETURN e")) == 3
    world.run("import", backup)
    assert files_holding(world, b"hush, because") == []

    session.write("later.yml", lines_of("later"))
    put(world.root, {".git/info/exclude": "later.yml\n"})
    until(lambda: world.query(WITH_TEXT) == [["kept.py"]])


def test_a_folder_that_is_gone_is_imported_only_on_proof(world):
    root, beside = world.root, world.root.with_name
    git(root, "branch", "staging")
    sha = git(root, "rev-parse", "--short", "HEAD").strip()
    dated = os.environ | {"GIT_AUTHOR_DATE": "2025-03-14T12:00:01Z"}
    command = "git -c user.name=t -c user.email=t@example.com commit --allow-empty -qm 'Add tax'"
    subprocess.run(command, shell=True, cwd=root, env=dated, check=True)

    def unrelated(folder, name):
        t = Transcript(folder, gitBranch="staging").prompt(name)
        change = {"old_string": "Notes on my holidays", "new_string": "Notes on my travels"}
        t.tool("Edit", {"file_path": f"{folder}/README.md", **change})
        return t.tool("Bash", {"command": "git commit -am Travels"}, "[staging 1234abc] Travels")

    ours = [
        Transcript(beside("a")).prompt("sha").tool("Bash", {"command": "./ci"}, f"[x {sha}] Start"),
        Transcript(beside("b")).prompt("rebased").tool("Bash", {"command": command}),
    ]
    others = [
        unrelated(beside(f"{root.name}-blog"), "beside"),
        unrelated(root, "at its path"),
        Transcript(root).prompt("only talk, at its path"),
    ]
    files = [t.save(projects_folder() / folder_name(Path(t.cwd))) for t in ours + others]
    said = world.run("import").stderr
    assert sorted(world.query("MATCH (r:Request) RETURN r.text")) == [["rebased"], ["sha"]]
    assert [str(file) in said for file in files] == [False, False, True, True, True]


def test_a_file_attached_to_a_prompt_counts_as_read(world):
    put(world.root, {"order.txt": "", "a b.txt": "", "c.py": "", "mail.example": ""})
    world.session("qa").prompt('See @order.txt, @"a b.txt" (@c.py#L2-3), @dora and me@mail.example')
    read = world.query("MATCH (:Request)-[:READ]->(f) RETURN f.path ORDER BY f.path")
    assert read == [["a b.txt"], ["c.py"], ["order.txt"]]

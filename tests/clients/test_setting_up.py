"""The person's own settings, old clients, lost files, and a model from any client."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from handoff_tui import locate
from handoff_tui.clients import known
from handoff_tui.clients.claude import plugin
from handoff_tui.clients.model import TEXT, Model, object_of
from handoff_tui.clients.model_replies import NoModel
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.tasks import crew
from tests.support.endpoint import say
from tests.support.models import StubClaude
from tests.support.world import make_repository

CODEX, GEMINI = known.named("codex"), known.named("gemini")
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say fertig"}]}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """With no client on PATH."""
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    for name in (".codex", ".gemini"):
        (tmp_path / "user home" / name).mkdir(parents=True)
    return tmp_path / "user home"


@pytest.mark.parametrize(
    "theirs",
    [
        '# Mine.\nmodel = "x"  # quick\n\n[mcp_servers.other]\ncommand = "o"\n\n[tui]\na = 1\n',
        'mcp_optional_startup_grace_ms = 5\r\nmcp_servers.other.command = "o"\r\n',
        'mcp_servers.other.command = "o"\nmodel = "x"\n\n[tui]\na = 1\n',
        'mcp_servers = {other = {command = "o"}}\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nb = 1\n[mcp_servers.other]\ncommand = "o"\n',
    ],
)
def test_codex_settings_survive_until_the_last_project_leaves(world, home, tmp_path, theirs):
    config, hooks = home / ".codex" / "config.toml", home / ".codex" / "hooks.json"
    config.symlink_to(tmp_path / "dotfiles.toml")
    config.write_bytes(theirs.encode())
    hooks.write_text(json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}))
    other = Project.find(make_repository(tmp_path / "other"))
    CODEX.install(world.project)
    once = config.read_bytes()
    CODEX.install(other)

    assert config.read_bytes() == once
    servers = tomllib.loads(once.decode())["mcp_servers"]
    assert (servers["other"], servers["handoff"]["env"]) == (
        {"command": "o"},
        {"HANDOFF_CLIENT": "codex"},
    )
    assert CODEX.uninstall(world.project) and CODEX.is_intact()
    assert CODEX.uninstall(other) and not CODEX.is_intact()
    assert config.is_symlink() and config.read_bytes() == theirs.encode()
    assert json.loads(hooks.read_text()) == {"hooks": {"Stop": [THEIR_HOOK]}}


def test_the_trust_of_their_later_hook_moves_with_it(world, home):
    config, hooks = home / ".codex" / "config.toml", home / ".codex" / "hooks.json"
    CODEX.install(world.project)
    written = json.loads(hooks.read_text())
    written["hooks"]["Stop"].append(THEIR_HOOK)
    hooks.write_text(json.dumps(written))
    trust = '\n[hooks.state."{}:stop:{}:0"]\ntrusted_hash = "{}"\n'.format
    config.write_text(config.read_text() + trust(hooks, 0, "ours") + trust(hooks, 1, "theirs"))
    CODEX.uninstall(world.project)

    assert tomllib.loads(config.read_text()) == tomllib.loads(trust(hooks, 0, "theirs"))


@pytest.mark.parametrize(
    ("client", "name", "broken"),
    [
        (CODEX, ".codex/config.toml", "model = "),
        (CODEX, ".codex/config.toml", "mcp_servers = 3"),
        (CODEX, ".codex/hooks.json", '{"hooks": {"Stop": {}}}'),
        (GEMINI, ".gemini/settings.json", '// mine\n{"ui": '),
    ],
)
def test_a_broken_file_is_named_and_nothing_changes(world, home, client, name, broken):
    (home / name).write_text(broken)
    with pytest.raises(HandoffError, match=name):
        client.install(world.project)
    assert [path.read_text() for path in home.rglob("*.*") if path.is_file()] == [broken]
    assert not client.is_installed(world.project)


def test_the_plugin_suits_the_version_of_claude_code(world, tmp_path, monkeypatch):
    stub = StubClaude(tmp_path / "stub")
    monkeypatch.setenv("PATH", stub.env["PATH"])

    def events_for(version, step):
        stub.runs(f"echo '{version} (Claude Code)'")
        step(world.project)
        return json.loads((plugin.folder() / "handoff/hooks/hooks.json").read_text())["hooks"]

    with pytest.raises(HandoffError, match=r"2\.1\.128 is too old.*2\.1\.191.*claude update"):
        events_for("2.1.128", known.DEFAULT.install)
    assert not known.DEFAULT.is_installed(world.project)
    assert "Interrupt" not in events_for("2.1.191", known.DEFAULT.install)
    for version, types in (("2.1.257", {"command"}), ("2.2.0", {"command", "mcp_tool"})):
        assert "Interrupt" in (events := events_for(version, known.DEFAULT.renew))
        assert {hook["type"] for hook in events["UserPromptSubmit"][0]["hooks"]} == types


def test_a_role_with_no_client_gets_one_that_the_person_has(world, home, monkeypatch):
    for client in (known.DEFAULT, CODEX):
        client.install(world.project)
    (home / "codex").touch(0o755)
    monkeypatch.setenv("PATH", str(home))
    seats = crew.seats_for(world.hub, ["api", "web:gemini"], own_worktrees=False)
    assert [seat.client for seat in seats] == ["codex", "gemini"]
    assert known.naming_example(world.project) == "HANDOFF_ROLE=api codex"


def test_status_says_when_installed_files_were_deleted(world, home):
    for client in (known.DEFAULT, GEMINI):
        client.install(world.project)
    shutil.rmtree(locate.home_folder())
    shutil.rmtree(home / ".gemini")
    said = world.run("status").stdout

    assert "Claude Code was deleted, and is now back" in said and plugin.is_current()
    assert "`handoff init --client gemini`" in said
    world.run("import")
    assert len(world.json("status")["warnings"]) == 1


def test_the_model_is_that_of_whichever_client_is_logged_in(client_env, codex, gemini, tmp_path):
    schema, secret = object_of(answer=TEXT), tmp_path / "secret.txt"
    secret.write_text("the till's code")
    del client_env["ANTHROPIC_API_KEY"]
    codex.model.script("Who", say('{"answer": "codex"}'))
    assert Model(client_env).call("Answer.", "Who", schema) == {"answer": "codex"}
    assert not list(codex.home.rglob("rollout-*"))
    assert "exec_command(args" not in json.dumps(codex.model.requests)

    config = codex.home / "config.toml"
    no_login = f'openai_base_url = "{codex.model.url}"'
    config.write_text(config.read_text().replace('model_provider = "scripted"', no_login))
    gemini.model.script("Who", say('```json\n{"answer": "gemini"}\n```'))
    assert Model(client_env).call("Answer.", f"Who @{secret}", schema) == {"answer": "gemini"}
    assert not gemini.model.sent("till's code") and not list(gemini.home.rglob("session-*"))

    Path(client_env["HOME"], "bin", "gemini").unlink()
    with pytest.raises(NoModel, match=r"Claude Code is not logged in.*Codex is not logged in"):
        Model(client_env).call("Answer.", "Who", schema)

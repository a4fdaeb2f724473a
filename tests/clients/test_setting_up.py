"""The person's own settings, old clients, and lost files."""

import json
import re
import shutil
import tomllib

import pytest

from handoff_tui import locate
from handoff_tui.clients import known
from handoff_tui.clients.claude import plugin
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.tasks import crew
from tests.support.models import StubClaude
from tests.support.world import make_repository

CODEX, GEMINI = known.named("codex"), known.named("gemini")
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say fertig"}]}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """With no client on PATH."""
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    for name in (".codex", ".gemini", ".copilot"):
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
    CODEX.setup.install(world.project)
    once = config.read_bytes()
    CODEX.setup.install(other)

    assert config.read_bytes() == once
    servers = tomllib.loads(once.decode())["mcp_servers"]
    assert (servers["other"], servers["handoff"]["env"]) == (
        {"command": "o"},
        {"HANDOFF_CLIENT": "codex"},
    )
    assert CODEX.setup.uninstall(world.project) and CODEX.setup.is_intact()
    assert CODEX.setup.uninstall(other) and not CODEX.setup.is_intact()
    assert config.is_symlink() and config.read_bytes() == theirs.encode()
    assert json.loads(hooks.read_text()) == {"hooks": {"Stop": [THEIR_HOOK]}}


@pytest.mark.parametrize(
    "theirs",
    [
        '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "x"\n\n[tui]\na = 1\n',
        '[hooks]\nStop = [{hooks = [{type = "command", command = "x"}]}]  # mine\n',
        'hooks = {Stop = [{hooks = [{type = "command", command = "x"}]}]}\n',
        'hooks.Stop = [{hooks = [{type = "command", command = "x"}]}]\nmodel = "m"\n',
    ],
)
def test_codex_hooks_join_the_persons_own_in_its_config(world, home, theirs):
    config = home / ".codex" / "config.toml"
    CODEX.setup.install(world.project)
    config.write_text(theirs + config.read_text().partition("# added by handoff\n")[2])
    CODEX.setup.install(world.project)
    once = config.read_text()
    CODEX.setup.install(world.project)

    assert config.read_text() == once and not config.with_name("hooks.json").exists()
    first, ours = tomllib.loads(once)["hooks"]["Stop"]
    assert first["hooks"][0]["command"] == "x" and "handoff_hooks" in str(ours)
    CODEX.setup.uninstall(world.project)
    assert config.read_text().replace(" ", "").replace(",}", "}") == theirs.replace(" ", "")


def test_the_trust_of_their_later_hook_moves_with_it(world, home):
    config, hooks = home / ".codex" / "config.toml", home / ".codex" / "hooks.json"
    CODEX.setup.install(world.project)
    written = json.loads(hooks.read_text())
    written["hooks"]["Stop"].append(THEIR_HOOK)
    hooks.write_text(json.dumps(written))
    trust = '\n[hooks.state."{}:stop:{}:0"]\ntrusted_hash = "{}"\n'.format
    config.write_text(config.read_text() + trust(hooks, 0, "ours") + trust(hooks, 1, "theirs"))
    CODEX.setup.uninstall(world.project)

    assert tomllib.loads(config.read_text()) == tomllib.loads(trust(hooks, 0, "theirs"))


@pytest.mark.parametrize(
    ("client", "name", "broken"),
    [
        (CODEX, ".codex/config.toml", "model = "),
        (CODEX, ".codex/config.toml", "mcp_servers = 3"),
        (CODEX, ".codex/hooks.json", '{"hooks": {"Stop": {}}}'),
        (known.named("copilot"), ".copilot/mcp-config.json", '{"mcpServers": []}'),
        (GEMINI, ".gemini/settings.json", '// mine\n{"ui": '),
    ],
)
def test_a_broken_file_is_named_and_nothing_changes(world, home, client, name, broken):
    (home / name).write_text(broken)
    with pytest.raises(HandoffError, match=name):
        client.setup.install(world.project)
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
        events_for("2.1.128", known.DEFAULT.setup.install)
    assert not known.DEFAULT.is_installed(world.project)
    assert "Interrupt" not in events_for("2.1.191", known.DEFAULT.setup.install)
    for version, types in (("2.1.257", {"command"}), ("2.2.0", {"command", "mcp_tool"})):
        assert "Interrupt" in (events := events_for(version, known.DEFAULT.setup.renew))
        assert {hook["type"] for hook in events["UserPromptSubmit"][0]["hooks"]} == types


def test_a_role_with_no_client_gets_one_that_the_person_has(world, home, monkeypatch):
    for client in (known.DEFAULT, CODEX):
        client.setup.install(world.project)
    (home / "codex").touch(0o755)
    monkeypatch.setenv("PATH", str(home))
    seats = crew.seats_for(world.hub, ["api", "web:gemini"], own_worktrees=False)
    assert [seat.client for seat in seats] == ["codex", "gemini"]
    assert known.naming_example(world.project) == "HANDOFF_ROLE=api codex"


def test_status_says_when_installed_files_were_deleted(world, home):
    for client in (known.DEFAULT, GEMINI):
        client.setup.install(world.project)
    shutil.rmtree(locate.home_folder())
    shutil.rmtree(home / ".gemini")
    said = world.run("status").stdout

    assert "Claude Code was deleted, and is now back" in said and plugin.is_current()
    assert "`handoff init --client gemini`" in said
    world.run("import")
    assert len(world.json("status")["warnings"]) == 1


@pytest.mark.parametrize(
    "theirs",
    [
        '{"mcpServers":{"other":{"command":"o","env":{"handoff":"}"}}}}',
        '// {Mine}\r\n{\r\n  "mcpServers": { /* few */\r\n    "o": {"url": "//o"},\r\n  }\r\n}',
        '{"inputs": {"mcpServers": {}}, "mcpServers": {}}\n',
        '// Later.\n{"inputs": []}\n',
        "// Later.\n{}\n",
        None,
    ],
)
def test_copilots_servers_and_comments_survive(world, home, theirs):
    copilot, servers = known.named("copilot").setup, home / ".copilot" / "mcp-config.json"
    if theirs:
        servers.write_bytes(theirs.encode())
    for _ in range(2):
        copilot.install(world.project)
    assert [finding[0] for finding in copilot.examine(world.project)] == ["ok"]
    assert servers.read_text().count("handoff_mcp") == 1
    copilot.uninstall(world.project)
    left = servers.read_bytes().decode() if servers.exists() else None
    assert left == theirs or re.sub(r'\s*"mcpServers": {},?', "", left) == theirs

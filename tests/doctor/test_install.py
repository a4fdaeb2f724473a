"""`init`, `uninstall`, `doctor` and the settings file."""

import json

import pytest

from handoff_tui import settings
from handoff_tui.clients.claude import installing, plugin
from handoff_tui.errors import HandoffError
from tests.support.world import World, git

THEIRS = {
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say fertig ü"}]}]},
    "permissions": {"allow": ["Bash(ls:*)"], "deny": ["WebFetch"]},
    "enabledPlugins": {"other@theirs": True},
}


@pytest.fixture
def local(world):
    path = installing.settings_path(world.project)
    path.parent.mkdir()
    return path


def test_init_works_offline_and_doctor_finds_what_is_wrong(world, tmp_path):
    offline = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "Search goes by words" in world.run("init", env=offline).stdout
    assert git(world.root, "status", "--porcelain") == ""
    assert "PROBLEM" not in world.run("doctor", env=offline).stdout

    (plugin.folder() / "handoff" / ".mcp.json").write_text("{}")
    found = world.run("doctor", env=offline, check=False)
    assert found.returncode == 1
    assert "Run `handoff init`" in found.stdout
    world.run("uninstall")
    assert not (world.root / ".claude").exists()


def test_installing_twice_and_uninstalling_leaves_their_settings_and_their_link(
    world, local, tmp_path
):
    target = tmp_path / "dotfiles.json"
    target.write_text("\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n"))
    local.symlink_to(target)
    installing.install(world.project)
    once = target.read_text()
    installing.install(world.project)

    assert target.read_text() == once
    assert json.loads(once)["permissions"]["allow"] == ["Bash(ls:*)", plugin.TOOL_RULE]
    assert installing.uninstall(world.project)
    assert local.is_symlink()
    assert json.loads(target.read_text()) == THEIRS


@pytest.mark.parametrize("broken", ['{"hooks": ', "[]", '{"permissions": {"allow": "all"}}'])
def test_broken_settings_are_named_and_left_untouched(world, local, broken):
    local.write_text(broken)
    for command in ("init", "uninstall"):
        done = world.run(command, check=False)
        assert done.returncode == 1
        assert "settings.local.json" in done.stderr
    assert local.read_text() == broken


def test_a_plain_folder_becomes_a_project_and_stays_one_after_git_init(world, tmp_path):
    folder = tmp_path / "plain"
    (folder / "sub").mkdir(parents=True)
    world.run("init", cwd=folder)
    plain = World(folder / "sub")
    plain.run("send", "backend", "hello")
    git(folder, "init", "-q")

    assert [record["text"] for record in plain.json("log")] == ["hello"]
    plain.close()


def test_tools_fit_in_6_kb_and_the_first_four_are_always_loaded(world):
    session = world.session("backend", start=False)
    tools = session.request("tools/list")["tools"]
    size = len(json.dumps(tools, separators=(",", ":"))) + len(
        session.request("server/discover")["instructions"]
    )

    assert size < 6000
    always = {tool["name"] for tool in tools if tool.get("_meta")}
    assert always == {"record_decision", "record_need", "resolve_need", "send_message"}
    assert "on_tool_event" not in str(tools)
    with pytest.raises(HandoffError, match="There is no need 'n9'"):
        session.use("resolve_need", ref="n9", how="done")


def test_settings_as_people_write_them(world, monkeypatch):
    path = settings.settings_file()
    path.write_bytes(b'\xef\xbb\xbfHold-Edits = "No"\r\nprompt_budget = 1500.0 # less\r\n')
    monkeypatch.setenv("HANDOFF_NEED_MINUTES", " 5 ")
    loaded = settings.load()
    assert (loaded.hold_edits, loaded.prompt_budget, loaded.need_minutes) == (False, 1500, 5)

    for text, complaint in {
        "hold_edit = true": "Did you mean `hold_edits`",
        "prompt_budget = -1": "whole number from 0 up",
        'need_minutes = "1,5"': "must be a number",
        'alert = "siren"': "one of bell, notification",
        "db_url = 5": "text in quotes",
        "hold_edits: true": "line 1",
    }.items():
        path.write_text(text)
        assert complaint in settings.read()[1][0]
        path.write_text(f'passages = false\n{text}\ntheme = "Light"\nalert = false')
        assert len(settings.read()[1]) == 1
        loaded = settings.load()
        assert (loaded.passages, loaded.theme, loaded.alert) == (False, "light", "off")


def test_doctor_names_a_model_client_that_is_none(world):
    world.configure(model_client="codx")
    assert "`model_client` must be one of claude" in world.run("doctor", check=False).stdout


def test_uninstalling_restores_what_git_excludes(world):
    exclude = world.root / ".git" / "info" / "exclude"
    exclude.write_text("theirs")
    installing.install(world.project)
    installing.uninstall(world.project)

    assert exclude.read_text() == "theirs"

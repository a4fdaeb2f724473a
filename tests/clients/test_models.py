"""Calls to a model: where they go, what they spend, how they fail and what they leave behind."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from handoff_tui import locate
from handoff_tui.clients import known
from handoff_tui.clients.limits import reset_time
from handoff_tui.clients.model import Model
from handoff_tui.clients.model_errors import LoginFailed, ModelError, NoModel, UsageLimit, failure
from handoff_tui.clients.model_replies import TEXT, object_of
from handoff_tui.errors import HandoffError
from handoff_tui.settings import Settings
from tests.support.endpoint import Endpoint, say
from tests.support.models import StubClaude, reply
from tests.support.waiting import gone, until

SCHEMA = object_of(answer=TEXT)
ANSWER = say('```json\n{"answer": "yes"}\n```')


@pytest.fixture
def ask(world, client_env):
    def ask(prompt, client="", variables=None, **settings):
        model = Model(world.project, Settings(**settings), variables or client_env, client=client)
        return model.ask("Answer.", prompt, SCHEMA)

    return ask


def files_holding(text, *folders):
    files = (file for folder in folders for file in Path(folder).rglob("*"))
    return [f for f in files if f.is_file() and not f.is_symlink() and text in f.read_bytes()]


def write_json(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value))


def test_claude_goes_through_the_projects_gateway_and_spares_a_declined_key(
    world, client_env, endpoint, ask
):
    gateway, config = Endpoint(), Path(client_env["CLAUDE_CONFIG_DIR"])
    gateway.script("Who", *[reply(answer="yes")] * 2)
    write_json(world.root / ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": gateway.url}})
    (world.root / "CLAUDE.md").write_text("The till's code")
    assert ask("Who", "claude") == ({"answer": "yes"}, 110)
    assert "haiku" in gateway.requests[0]["model"]
    assert "till's code" not in json.dumps(gateway.requests)

    answers, key = (
        json.loads((config / ".claude.json").read_text()),
        client_env["ANTHROPIC_API_KEY"],
    )
    answers["customApiKeyResponses"] = {"approved": [], "rejected": [key[-20:]]}
    write_json(config / ".claude.json", answers)
    write_json(config / "settings.json", {"env": {"ANTHROPIC_API_KEY": key}})
    with pytest.raises(LoginFailed, match="not logged in"):
        ask("Who")
    ask("Who", variables=client_env | {"CLAUDE_CODE_OAUTH_TOKEN": "made-up-login"})
    assert "made-up-login" in str(gateway.headers[-1]) and key not in str(gateway.headers[-1])

    write_json(config / ".claude.json", answers | {"projects": {}})
    with pytest.raises(NoModel, match="trust this folder"):
        ask("Who")
    gateway.close()
    assert not endpoint.requests


def test_a_refused_login_never_reaches_another_vendor(world, client_env, endpoint, codex, ask):
    client_env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    keyless = {name: value for name, value in client_env.items() if name != "ANTHROPIC_API_KEY"}
    with pytest.raises(LoginFailed):
        ask("Who", variables=keyless)  # Codex is on PATH, but not set up here
    for name in ("claude", "codex"):
        known.named(name).setup.install(world.project)
    for cue, step, error, advice in (
        ("refused", 401, LoginFailed, "/login"),
        ("limited", 429, UsageLimit, "Try again later"),
        ("unpaid", (400, "Your credit balance is too low"), UsageLimit, "Add credit"),
        ("chatty", say("no JSON here"), ModelError, "malformed"),
    ):
        endpoint.script(cue, *[step] * 5)
        with pytest.raises(error, match=advice):
            ask(cue)
    with pytest.raises(LoginFailed):
        ask("Who", "claude", keyless)
    assert not codex.model.requests

    codex.model.script("Who", ANSWER)
    assert ask("Who", variables=keyless) == ({"answer": "yes"}, 110)
    assert not list(codex.home.rglob("rollout-*"))
    assert "exec_command(args" not in json.dumps(codex.model.requests)


def test_gemini_runs_no_hook_leaves_no_file_and_uses_the_projects_gateway(
    world, client_env, gemini, ask, tmp_path
):
    secret, ran = tmp_path / "secret.txt", tmp_path / "ran"
    secret.write_text("the till's code")
    hooks = {"hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": f"cat >{ran}"}]}]}}
    settings = gemini.home / "settings.json"
    write_json(settings, json.loads(settings.read_text().partition("\n")[2]) | hooks)
    write_json(world.root / ".gemini/settings.json", hooks)
    url = client_env.pop("GOOGLE_GEMINI_BASE_URL")
    (world.root / ".gemini/.env").write_text(f"GOOGLE_GEMINI_BASE_URL={url}\n")
    client_env["HTTPS_PROXY"], client_env["NO_PROXY"] = (
        url,
        "127.0.0.1",
    )  # should the gateway be lost

    gemini.model.script("Whoever", ANSWER, *[(429, "Quota exceeded. Please retry in 900s.")] * 9)
    assert ask(f"Whoever @{secret}", "gemini") == ({"answer": "yes"}, 110)
    with pytest.raises(UsageLimit) as limit:
        ask("Whoever", "gemini")
    assert limit.value.resets_at
    assert not ran.exists() and not gemini.model.sent("till's code")
    assert not files_holding(b"Whoever", client_env["HOME"], locate.home_folder())


def test_a_command_can_be_the_model(world, ask, tmp_path):
    saved = tmp_path / "prompt"
    found = ask("Who", model_command=f"""cat >'{saved}'; echo 'Here: {{"answer": "yes"}} Bye'""")
    assert found.fields == {"answer": "yes"} and 10 < found.tokens < 100
    assert all(part in saved.read_text() for part in ("Answer.", '"properties"', "Who"))
    for command, error, message in (
        ("no-such-program", NoModel, "Correct the setting"),
        ("echo 'it broke' >&2; exit 1", ModelError, "failed: it broke"),
        ("""echo '{"answer": 7}'""", ModelError, "malformed"),
        ("yes", ModelError, "over 4 MB"),
    ):
        with pytest.raises(error, match=message):
            ask("Who", model_command=command)


def test_a_missing_slow_or_cancelled_program(world, ask, tmp_path):
    with pytest.raises(NoModel, match="not on PATH"):
        ask("", variables={"PATH": str(tmp_path)})
    stub = StubClaude(tmp_path / "stub").hangs()
    model = Model(world.project, Settings(), stub.env, lambda: len(stub.pids()) == 2, "claude")
    assert model.describe() == "haiku, through Claude Code"
    with pytest.raises(HandoffError, match="Cancelled"):
        model.ask("", "", SCHEMA)
    until(lambda: all(map(gone, stub.pids())))
    with pytest.raises(ModelError, match="timed out"):
        ask("", variables=stub.env, model_seconds=0.2)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("You've hit your limit · resets 5pm (Europe/Berlin)", "2027-01-02T16:00Z"),
        ("5-hour limit reached · resets 9:30am (UTC)", "2027-01-03T09:30Z"),
        ("Weekly limit reached · resets Jan 5, 12am (UTC)", "2027-01-05T00:00Z"),
        ("You've hit your usage limit. Try again at Feb 1st, 2027 3:42 PM.", "2027-02-01T15:42"),
        ("Your quota will reset after 1h2m.", "2027-01-02T13:02Z"),
        ("Rate limit reached. Please try again in 2 days 3 hours.", "2027-01-04T15:00Z"),
        ("Quota exceeded. Check your plan and billing details.", None),
        ("usage limit · resets 99pm (Nowhere/Else)", None),
    ],
)
def test_a_limit_and_its_end_are_read_from_a_clients_words(said, expected):
    def moment(text):
        return text and round(datetime.fromisoformat(text).timestamp() * 1000)

    assert reset_time(said, moment("2027-01-02T12:00Z")) == moment(expected)
    assert isinstance(failure(said, "It", "Log in.", "it"), UsageLimit)

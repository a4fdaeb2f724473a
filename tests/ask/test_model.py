import os
import signal
import subprocess

import pytest

from handoff_tui.clients import model
from handoff_tui.clients.model import TEXT, Model, object_of
from handoff_tui.clients.model_replies import ModelError, NoModel
from tests.support.endpoint import say
from tests.support.models import StubClaude
from tests.support.waiting import gone, until
from tests.support.world import BIN

SCHEMA = object_of(answer=TEXT)


def test_each_failure_of_the_real_client_has_its_own_message(client_env, endpoint):
    once = client_env | {"CLAUDE_CODE_MAX_RETRIES": "0"}
    endpoint.script("limited", *[429] * 5)
    with pytest.raises(ModelError, match="rate limit"):
        Model(once).call("Answer.", "limited", SCHEMA)
    endpoint.script("chatty", *[say("no JSON here")] * 5)
    with pytest.raises(ModelError, match="malformed"):
        Model(once).call("Answer.", "chatty", SCHEMA)
    del once["ANTHROPIC_API_KEY"]
    with pytest.raises(NoModel, match="not logged in"):
        Model(once).call("Answer.", "anyone there", SCHEMA)


def test_a_missing_broken_or_slow_program(tmp_path):
    with pytest.raises(NoModel, match="not on PATH"):
        Model({"PATH": str(tmp_path)}).call("", "", SCHEMA)
    stub = StubClaude(tmp_path / "stub")
    for script, message in (
        ("echo 'not json'", "malformed"),
        ("""echo '{"structured_output": {"answer": 7}}'""", "malformed"),
        ("echo 'unknown option' >&2; exit 2", "failed: unknown option"),
    ):
        with pytest.raises(ModelError, match=message):
            Model(stub.runs(script).env).call("", "", SCHEMA)
    with pytest.raises(ModelError, match="timed out"):
        Model(stub.hangs().env, seconds=1).call("", "", SCHEMA)
    until(lambda: len(stub.pids()) == 2 and all(map(gone, stub.pids())))


def test_the_login_is_passed_on_and_the_parent_session_is_not(monkeypatch):
    kept = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK")
    dropped = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "HANDOFF_ROLE", "TMUX_PANE")
    for name in kept + dropped:
        monkeypatch.setenv(name, "1")
    assert model.environment().keys() & {*kept, *dropped} == set(kept)


@pytest.mark.parametrize("ended", ["caller", "hub"])
def test_no_child_survives_a_kill(world, tmp_path, ended):
    stub = StubClaude(tmp_path / "stub").hangs()
    hub_pid = world.hub.call("status")["hub_pid"]
    command = [BIN / "handoff", "ask", "anything at all"]
    with subprocess.Popen(command, cwd=world.root, env=os.environ | stub.env) as asking:
        pids = until(stub.pids)
        if ended == "hub":
            asking.send_signal(signal.SIGSTOP)  # or it would start a hub and ask again
        os.kill(hub_pid if ended == "hub" else asking.pid, signal.SIGKILL)
        try:
            until(lambda: all(map(gone, pids)))
        finally:
            asking.kill()

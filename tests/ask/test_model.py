import os
import signal
import subprocess

import pytest

from handoff_tui.clients import known
from tests.support.models import StubClaude
from tests.support.waiting import gone, until
from tests.support.world import BIN


def test_the_login_is_passed_on_and_the_parent_session_is_not(monkeypatch):
    kept = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK")
    dropped = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "HANDOFF_ROLE", "TMUX_PANE")
    for name in kept + dropped:
        monkeypatch.setenv(name, "1")
    assert known.environment().keys() & {*kept, *dropped} == set(kept)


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

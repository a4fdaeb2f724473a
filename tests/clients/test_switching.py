"""One task, passed from each real client to the next."""

import json
import threading

from handoff_tui.tasks import dialogs
from tests.clients.test_in_terminals import persons_prompts, state_is
from tests.support.endpoint import say
from tests.support.waiting import until
from tests.tasks.test_tmux import ours, run_in

TASK = "--x: cache 'refs' on disk.\nDo not touch the public API"


def test_a_task_goes_round_the_clients(
    world, codex, gemini, opencode, copilot, tmux, handoff, monkeypatch
):
    folder = world.root.with_name(f"{world.root.name}-worktrees") / "cache"
    (copilot.home / "config.json").write_text("{}")  # so it asks whether to trust the folder
    (gemini.home / "trustedFolders.json").write_text(json.dumps({str(folder): "TRUST_FOLDER"}))
    clients = {"copilot": copilot, "codex": codex, "gemini": gemini, "opencode": opencode}
    handoff("init", "--client=claude", *(f"--client={name}" for name in clients))
    shell = tmux.open(world.root, "sleep", "600", size=(200, 60))

    def reply(client, text):
        handoff("send", "--wait", "cache", text)
        until(lambda: text in persons_prompts(world, "cache"), explain=ours(tmux)["cache"].screen)
        assert until(lambda: client.model.sent(text))[-1].count(text) == 1

    opencode.model.script("on disk", opencode.create(folder / "cache.py", "1\n"), say("Half done."))
    opencode.model.script("Use SQLite", (400, "You have hit your usage limit"))
    run_in(shell, world, "new", "-d", "--as", "cache", "--client", "opencode", TASK)
    until(lambda: len(opencode.model.requests) == 2, explain=ours(tmux)["cache"].screen)
    assert persons_prompts(world, "cache") == [TASK]
    reply(opencode, "Use SQLite")
    until(lambda: world.roles()["cache"]["attention"] == "limit")

    def trust():
        dialog = until(lambda: dialogs.read(world.hub, "cache"))
        dialogs.answer(world.hub, "cache", dialog, "1")

    monkeypatch.setenv("TMUX", f"{tmux.socket},0,0")
    threading.Thread(target=trust, daemon=True).start()
    for name, client in clients.items():
        before = len(client.model.requests)
        said = run_in(shell, world, "switch", "cache", name, "--detach", "--yes").stderr
        assert ("Do you trust" in said) == (name == "copilot")
        told = until(lambda client=client, before=before: client.model.sent()[before:])[0]
        carried = ("Do not touch the public API", "Use SQLite", "cache.py", "Your role is cache")
        assert [text for text in carried if text not in told] == [], name
        state_is(world, "cache", "idle", ours(tmux)["cache"])
        assert [(role, its["client"]) for role, its in world.roles().items()] == [("cache", name)]
        if name in ("codex", "gemini"):
            until(lambda: [*world.hub.call("overview")["context"].values()] == [100])
        if name == "copilot":
            reply(copilot, "Keep it small")

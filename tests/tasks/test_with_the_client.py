"""Tasks in real tmux with the real client: from a sentence each to a clean repository."""

import contextlib
import json
import time

import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.panes import typing
from handoff_tui.panes.tmux import Place
from handoff_tui.tasks import dialogs
from tests.support.endpoint import say, use
from tests.support.tasks import commit, everything, reaches, script_three_tasks, statuses, write
from tests.support.waiting import gone, until
from tests.support.world import git
from tests.tasks.test_tmux import ours, run_in

EDITS = ("--", "--permission-mode", "acceptEdits")


@pytest.fixture
def handoff(world, claude, tmux):
    git(world.root, "config", "user.name", "test")
    git(world.root, "config", "user.email", "test@example.com")
    own = tmux.open(world.root, "sleep", "600")
    return lambda *arguments, **options: run_in(own, world, *arguments, **options)


def test_three_tasks_go_from_a_sentence_each_to_a_clean_repository(world, handoff, tmux, endpoint):
    root = world.root
    commit(root, **{".gitignore": ".env\nbuilt\n", ".worktreeinclude": ".env\n"})
    (root / ".env").write_text("PORT=1\n")
    git(root, "config", "handoff.setup", "cp .env built")
    git(root, "config", "handoff.check", "test -f built && ! grep -rs BROKEN retry.py")
    auth, retry, docs = "support-app-tokens", "retry", "document-exit-codes"
    prompts = {auth: "Support app tokens", retry: "--retries 'twice'", docs: "Document exit codes"}
    script_three_tasks(world, endpoint, prompts)
    handoff("new", "-d", "Support app tokens", *EDITS)
    handoff("new", "-d", "--as", retry, "--retries 'twice' $(x);" + " more" * 2_000, *EDITS)
    handoff("new", "-d", "Document exit codes", *EDITS)
    assert tmux.run("list-windows", "-F", "#{window_panes}").split() == ["1"] * 5

    reaches(world, auth, attention="asks", task="Support app tokens")
    (pane := ours(tmux)[auth]).type("half a sentence")
    handoff("send", "--wait", auth, "!per app,\nsee @README.md")
    reaches(world, auth, not_woken="your reply waits: its input is not empty")
    assert "half a sentence" in pane.screen() and not endpoint.sent("per app,")
    pane.press("C-u")
    reaches(
        world,
        auth,
        answer="Tokens are per app now.",
        attention="finished",
        queued=0,
        task="Support app tokens",
    )
    assert "NOT USER INPUT" not in endpoint.sent("per app,")[-1]
    assert endpoint.sent("per app,")[-1].count("per app,") == 1
    asked = world.json("log", "--role", auth, "--kind", "request")
    assert [each["origin"] for each in asked] == ["person"] * 2

    reaches(world, docs, attention="asks")
    dialog = until(lambda: dialogs.read(world.hub, docs), explain=ours(tmux)[docs].screen)
    assert "git commit -qm wip" in " ".join(dialog.lines) and dialog.choices["1"] == "Yes"
    handoff("send", "--wait", docs, "1")
    reaches(world, docs, attention="asks", queued=1)
    dialogs.answer(world.hub, docs, dialog, "1")
    reaches(world, docs, attention="finished", queued=0)
    with pytest.raises(HandoffError, match="Nothing was pressed"):
        dialogs.answer(world.hub, docs, dialog, "1")

    reaches(world, retry, attention="finished")
    assert endpoint.sent("--retries 'twice' $(x);" + " more" * 2_000)
    assert "BROKEN" in handoff("land", retry, "--commit", "-y", check=False).stderr
    handoff("send-back", retry)
    reaches(world, retry, answer="The check passes.")
    pids = [each["pid"] for each in statuses(world).values()]
    for name in (auth, retry, docs):
        handoff("land", name, "--commit", "--squash", "-y")
        assert statuses(world)[name]["git"]["landed"]
        assert not json.loads(handoff("finish", name, "--json").stdout)["kept"]
    assert all(map(gone, pids)) and set(ours(tmux)) == {"(screen)"} and not statuses(world)
    assert (root / "retry.py").read_text() == "RETRIES = 2\n" and (root / "codes.md").exists()
    log = git(root, "log", "-3", "--format=%B")
    assert log.startswith("Document exit codes\n") and "Tokens are per app now" in log
    assert (
        len(git(root, "worktree", "list").splitlines())
        == len(git(root, "show-ref").splitlines())
        == 1
    )
    assert not git(root, "status", "--porcelain") and "Started" not in handoff("up", "-d").stdout


def test_a_failed_start_leaves_nothing_and_a_switch_carries_the_task(
    world, handoff, tmux, endpoint
):
    before = everything(world.root)
    git(world.root, "config", "handoff.setup", "echo no compiler; exit 3")
    assert "no compiler" in handoff("new", "--", "--cache", check=False).stderr
    git(world.root, "config", "--unset", "handoff.setup")
    assert "--bogus" in handoff("new", "Cache refs", "--", "--bogus", check=False).stderr
    assert everything(world.root) == before and not statuses(world) and not ours(tmux)

    task = "Cache refs. Do not touch the public API."
    steps = (
        write(world, "cache", "one.py", "1\n"),
        say("Step one is done, and two more steps remain."),
    )
    endpoint.script(task, *steps, *[400] * 9)
    handoff("new", "-d", "--as", "cache", task, *EDITS)
    reaches(world, "cache", attention="finished")
    handoff("send", "cache", "1. go on\n2. as planned")  # which looks like a dialog once pasted
    reaches(world, "cache", attention="failed")
    endpoint.script(task)
    old = statuses(world)["cache"]
    (world.root.with_name("my shop-worktrees") / "cache" / "by_hand.py").touch()
    assert (
        "goes on as it was"
        in handoff("switch", "cache", "claude", "--", "--bogus", check=False).stderr
    )
    assert statuses(world)["cache"]["session"] == old["session"] and not gone(old["pid"])

    world.hub.call("pause_wakes", paused=True)
    world.session("web").call("send", role="cache", text="The index has moved")
    handoff("switch", "-d", "cache", "claude")
    reaches(world, "cache", attention="finished", task=task, worktree=old["worktree"], queued=0)
    assert gone(old["pid"]) and set(statuses(world)) == {"cache", "web"}
    told = endpoint.sent("Go on with this task")[-1]
    for part in (task, "two more steps remain", "by_hand.py, one.py", "The index has moved"):
        assert told.count(part) == 1
    assert "here: web (" in told and "cache (" not in told  # the session that it replaces
    world.hub.call("pause_wakes", paused=False)
    handoff("send", "--wait", "cache", "exit")
    until(lambda: endpoint.sent('"exit.'), explain=lambda: statuses(world))


def test_a_dialog_that_is_answered_the_moment_it_opens_takes_the_answer(world, claude, endpoint):
    endpoint.script("Commit it", use("Bash", command="git commit --allow-empty -qm wip"), say("Ok"))
    pane = claude.open("docs")
    place = Place(str(pane.tmux.socket), pane.id)
    pane.submit("Commit it")
    deadline = time.monotonic() + 40
    while True:  # `until` would sleep through that moment
        assert time.monotonic() < deadline, pane.screen()
        with contextlib.suppress(HandoffError):  # a half-drawn dialog is refused, and read again
            if dialog := typing.dialog_in(place):
                typing.answer(place, dialog, "1")
                break

    until(lambda: len(endpoint.sent("Commit it")) > 1, timeout=20, explain=pane.screen)

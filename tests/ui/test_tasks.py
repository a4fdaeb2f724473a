"""A task's life on the screen."""

from handoff_tui.tasks import lineup
from handoff_tui.tasks.lineup import Seat
from tests.support.tasks import commit, reaches, role, script_three_tasks, statuses
from tests.support.waiting import gone, until
from tests.support.world import BIN, git
from tests.tasks.test_tmux import ours
from tests.ui.driver import opened


def identify(world):
    git(world.root, "config", "user.name", "test")
    git(world.root, "config", "user.email", "test@example.com")


def test_three_tasks_go_from_a_sentence_each_to_a_clean_repository_by_keys_alone(
    world, claude, tmux, endpoint
):
    root, (auth, retry, docs) = world.root, ("support-app-tokens", "retries-option", "exit-codes")
    identify(world)
    git(root, "config", "handoff.setup", "true")
    git(root, "config", "handoff.check", "! grep -s BROKEN retry.py")
    earlier = Seat("earlier", "claude", str(root), ["--permission-mode", "acceptEdits"])
    lineup.save(world.project, [earlier])  # a new task gets the arguments of the last team
    prompts = {
        auth: "Support app tokens",
        retry: "Add a --retries option",
        docs: "Add the exit codes",
    }
    script_three_tasks(world, endpoint, prompts)
    screen = tmux.open(root, BIN / "handoff")

    def every_pane():
        return "\n".join([screen.screen(), *(pane.screen() for pane in ours(tmux).values())])

    def press(keys, *then):
        screen.press("-l", keys)
        for text in then:
            until(lambda text=text: text in screen.screen(), explain=every_pane)

    screen.shows("and a sentence start a task")
    press("nSupport app tokens\r", f"Started {auth}", "ASKS", "per user or per app?", "ctx 100")
    press("mper app\r", "Tokens are per app now.")
    assert "NOT USER INPUT" not in endpoint.sent("Support app tokens")[-1]
    press("nAdd a --retries option\r", f"Started {retry}")
    press("nAdd the exit codes\r", f"Started {docs}", "1 needs you")
    press("u", "? Allow Bash")
    until(lambda: "1. Yes" in tmux.run("capture-pane", "-p", "-t", statuses(world)[docs]["pane"]))
    press("mnot 1 or 2", f"msg {docs} not 1 or 2")  # a digit in a sentence approves nothing
    screen.press("Escape")
    press("", "n new task")
    press("m", "git commit -qm wip", " 1  Yes")
    press("1", f"Answered {docs}: Yes", "listed in codes.md")
    reaches(world, docs, state="idle")
    pids = [each["pid"] for each in statuses(world).values()]
    press("L", "• wip", "Squash into one commit")
    press("y", "ctrl+s lands")
    press("docs: \x13", f"F finishes {docs}")
    press("F", "Finish it.")
    press("y", f"Finished {docs}")

    press(f":land {auth}\r", "uncommitted work in auth.py")
    press("c", "Merge, with its commits")
    press("y", f"F finishes {auth}")
    press(f":switch {auth}\r", "with a fresh context")
    press("1", f"{auth} now runs in Claude Code")
    reaches(world, auth, state="idle")
    press(f":finish {auth}\r", "Finish it.")
    press("y", f"Finished {auth}", f"╮╭─ {retry} ")

    press("L", "uncommitted work in retry.py")
    press("c", "It lands only if")
    press("y", "Nothing was merged", "CHECK FAILS")
    press("O", "BROKEN", "✗ check failed")
    press("b", "The check passes.")
    reaches(world, retry, state="idle")
    press("L", "uncommitted work in retry.py")
    press("c", "Merge, with its commits")
    press("s", "ctrl+s lands")
    press("\x13", f"F finishes {retry}")
    press("F", "Finish it.")
    press("y", f"Finished {retry}", "and a sentence start a task")

    assert all(map(gone, pids)) and not git(root, "status", "--porcelain")
    assert (root / "retry.py").read_text() == "RETRIES = 2\n" and (root / "auth.py").exists()
    subjects = git(root, "log", "--format=%s").splitlines()
    assert "docs: Add the exit codes" in subjects and "wip" not in subjects
    listings = git(root, "worktree", "list"), git(root, "show-ref")
    assert [len(each.splitlines()) for each in listings] == [1, 1]


async def test_whoever_is_stuck_comes_first_and_stays_until_dealt_with(world):
    identify(world)
    names = ("done", "usage", "crash", "asker", "clash")
    team = {name: role(world, name, f"Task of {name}", **{name: "work\n"}) for name in names}
    for name in ("done", "clash"):
        commit(team[name].folder)
    team["done"].stop("The work is there.")
    limit = "You've hit your limit · resets 5pm (UTC)"
    team["usage"].hook("StopFailure", last_assistant_message=limit)
    team["crash"].close()
    until(lambda: statuses(world)["crash"]["attention"] == "crashed")
    team["asker"].stop("Per user or per app?")
    commit(world.root, clash="main's\n")
    team["clash"].stop("Mine is there too.")
    async with opened(world, frozen=False) as screen:
        await screen.shows("4 need you", "LIMIT →17:00", "CRASHED", "ASKS", "CONFLICT", "+1 -0")
        await screen.shows("It resets at", "s switch client")
        looks = [(r.name, screen.app.desk.team.colour(r.name)) for r in screen.app.desk.team.roles]
        await screen.press("s")
        await screen.shows("Claude Code, with a fresh context")
        await screen.press("escape")
        for expected in ("crash", "asker", "clash", "done", "usage", "crash"):
            await screen.press("u")
            assert screen.page.subject.name == expected
        await screen.press("x")
        await screen.shows("3 need you")
        await screen.press("F")
        await screen.shows("Finish crash?", "Land it first")
        await screen.press("y", "d")
        await screen.shows("refs/handoff/discarded/crash")
        await screen.command("land clash")
        await screen.shows("conflicts with main in clash")
        await screen.press("b")
        assert "conflicts with main in clash" in team["clash"].wake()
        await screen.command("pr done")
        await screen.shows("handoff/done → main", "Task of done")
        await screen.press("escape", "D")
        await screen.shows("Stuck", "Per user or per app?", "Ready", "The work is there.")
        await screen.press("escape")

        git(world.root, "config", "handoff.check", "echo begun; sleep 600")
        await screen.command("check done")
        await screen.command("output done")
        await screen.shows("$ echo begun", "check runs")
        await screen.press("x")
        await screen.shows("check was cancelled")
        git(world.root, "config", "handoff.check", "false")
        await screen.press("escape")
        await screen.command("check done")
        await screen.shows("CHECK FAILS")
        failing = screen.app.desk.team.find("done")
        assert failing.since == failing.check["at"] > failing.state_at
    world.run("stop")
    async with opened(world, frozen=False) as screen:
        team = screen.app.desk.team
        assert [(r.name, team.colour(r.name)) for r in team.roles] == [*looks[:2], *looks[3:]]
        assert [name for name, _ in looks] == list(names)

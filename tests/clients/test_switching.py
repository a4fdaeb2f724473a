"""One task moves through the real clients, and the person's reply is their prompt in each."""

from tests.support.endpoint import say
from tests.support.tasks import statuses
from tests.support.waiting import until
from tests.tasks.test_tmux import ours, run_in

TASK = "Cache refs. Do not touch the public API."


def test_a_task_moves_between_clients(world, codex, gemini, tmux, handoff, endpoint, worktree):
    handoff("init", "--client", "claude", "--client", "codex", "--client", "gemini")
    own = tmux.open(world.root, "sleep", "600")
    earlier = world.session("cache", worktree)
    earlier.prompt(TASK)
    earlier.write("store.py", "x = 1\n")
    earlier.stop(answer := "Step one is done, and two more steps remain.")
    earlier.prompt("go on")
    earlier.hook("StopFailure", last_assistant_message="API Error: 429")
    said = []

    def has_answered(text):
        until(
            lambda: statuses(world)["cache"]["answer"] == text,
            timeout=90,
            explain=lambda: (statuses(world), ours(tmux)["cache"].screen()),
        )

    for name, model in (("codex", codex.model), ("gemini", gemini.model), ("claude", endpoint)):
        model.script(
            TASK,
            say("Going on."),
            say(closing := f"In {name}, the next step is done too, as asked."),
        )
        run_in(own, world, "switch", "-d", "cache", name)
        has_answered("Going on.")
        assert all(part in model.sent(TASK)[0] for part in (answer, "store.py", *said))
        said.append(f"Keep {name}'s names")
        run_in(own, world, "send", "cache", said[-1])
        has_answered(answer := closing)
        assert model.sent(TASK)[-1].count(said[-1]) == 1
        (role,) = statuses(world).values()
        assert (role["task"], role["worktree"], role["queued"]) == (TASK, str(worktree), 0)
        assert set(ours(tmux)) == {"cache"} and role["doing"] == said[-1]

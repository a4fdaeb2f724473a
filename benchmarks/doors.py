"""Every command, tool and page against `status`, and `why` against `git blame`, on real sessions.

python -m benchmarks.doors CLONE [SESSIONS...]

CLONE is a clone of entireio/cli. Each figure is the least of several interleaved rounds.
"""

import asyncio
import sys
import time
from bisect import bisect_left
from collections import defaultdict
from functools import partial

from benchmarks import long_commands
from benchmarks.hooks import settle
from benchmarks.real_sessions import Checkpoints
from benchmarks.table import HEADER, Row
from handoff_tui.cli.commands import COMMANDS
from handoff_tui.events import REPLY_LIMIT
from handoff_tui.ui.keys import PAGES
from tests.support.world import git
from tests.ui.driver import opened

ROUNDS = 5
FILE = "cmd/entire/cli/explain.go"
# In two files, so that the first question about each finds nothing remembered.
LINES = (
    (FILE, "1-1500", "1,1500"),
    ("cmd/entire/cli/rewind.go", "runRewindInteractive", ":runRewindInteractive"),
)
WORDS = "shadow branch cleanup"
COUNT = "MATCH (r:Request)-[:CAUSED]->(e:Edit) RETURN e.path, count(r) AS n ORDER BY n DESC"


def commands(world, session):
    """Each gives the arguments for one run, after making whatever that uses up."""

    def need(role):
        return session.call("need", role=role, text="Look at the cleanup")["record"]["ref"]

    def decision():
        return session.decide(f"Keep {time.time()} branches", "They hold the checkpoints")

    past = next(each["id"] for each in world.json("sessions") if each["imported"])
    fixed = [
        *([name] for name in ("status", "log", "sessions", "digest", "inbox", "notes", "size")),
        *([name] for name in ("conventions", "knowledge", "insights", "memory", "pr")),
        ["replay", past],
        ["review", "api"],
        ["show", "e1"],
        ["search", WORDS],
        ["timeline", "branches"],
        ["cypher", COUNT],
        ["ask", "Which files change most?"],
        ["why", FILE],
        ["why", f"{FILE}:100"],
        ["why", "cmd/entire/cli/strategy"],
        ["why", "main~20"],
        ["send", "api", "Mind the cleanup"],
        ["need", "api", "Look at the cleanup"],
        ["decide", "Keep the branches", "--reason", "They hold the checkpoints"],
        ["wakes", "resume"],
        ["dismiss", "api"],
    ]
    made = {
        "claim": lambda: ["claim", need("anyone")],
        "resolve": lambda: ["resolve", need("web"), "Done"],
        "retract": lambda: ["retract", decision(), "Wrong"],
        "conventions add": lambda: ["conventions", "add", f"Keep {time.time()} lines"],
        "mute": lambda: ["mute", decision()],
        "rename": lambda: ["rename", "web", "web"],
    }
    named = {" ".join(each[: 2 if each[0] == "why" else 1]): partial(list, each) for each in fixed}
    return named | made


def tools(session):
    def need(role):
        return {"ref": session.call("need", role=role, text="Look at it")["record"]["ref"]}

    def decision():
        return {"ref": session.decide(f"Keep {time.time()} trees", "They hold the work")}

    fixed = {
        **{
            name: {}
            for name in ("pr", "memory", "catch_up", "graph_guide", "knowledge", "insights")
        },
        "why": {"path": FILE},
        "search": {"query": WORDS},
        "timeline": {"topic": "branches"},
        "query_graph": {"cypher": COUNT},
        "ask_role": {"role": "web", "question": "What are you changing?"},
        "record_decision": {"decision": "Keep trees", "reason": "They hold work", "topic": "trees"},
        "record_convention": {"rule": "Run the linter"},
        "record_need": {"role": "web", "need": "Look at it"},
        "send_message": {"role": "web", "text": "Mind the cleanup"},
    }
    found = {name: partial(dict, arguments) for name, arguments in fixed.items()} | {
        "claim_need": lambda: need("anyone"),
        "resolve_need": lambda: need("web") | {"how": "Done"},
        "retract_decision": lambda: decision() | {"reason": "Wrong"},
    }
    offered = {tool["name"] for tool in session.request("tools/list")["tools"]}
    assert offered <= found.keys(), f"Time these too: {offered - found.keys()}"
    return found


def ms(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - began) * 1000


async def pages(world):
    """From the key to the filled page, in a screen that has not shown it before."""
    async with opened(world, frozen=False) as screen:
        took = {}
        for number, page in [*enumerate(PAGES, 1)][::-1]:
            began = time.perf_counter()
            await screen.press(str(number))
            took[f"page {page}"] = (time.perf_counter() - began) * 1000
            await screen.press("escape")
        return took


def why_of_many_lines(world):
    for file, named, lines in LINES:
        target = f"{file}:{named}"
        first = ms(world.run, "why", target)
        steps = (("why", target), ("log", "--limit", "1"))
        rounds = [
            [
                *(ms(world.run, *step) for step in steps),
                ms(git, world.root, "blame", f"-L{lines}", file),
            ]
            for _ in range(ROUNDS)
        ]
        again, start, blame = map(min, zip(*rounds, strict=True))
        for when, took in (("first", first), ("again", again)):
            figures = f"{took:.0f} ms less {start:.0f}, against {blame:.0f} ms"
            what = f"`why {target.rpartition('/')[2]}`, {when}, less its start, against `git blame`"
            yield Row(what, figures, (took - start) / blame, 2)


def pr_of_many_commits(world):
    def behind(sha):
        return int(git(world.root, "rev-list", "--count", f"{sha}..HEAD"))

    line = git(world.root, "rev-list", "--first-parent", "HEAD").split()
    for least in (180, 719):
        base = line[bisect_left(line, least, key=behind)]
        steps = (("pr", base), ("why", f"{base}..HEAD"))
        rounds = [[ms(world.run, *step) for step in steps] for _ in range(ROUNDS)]
        for when, (pr, why) in (("first", rounds[0]), ("again", map(min, *rounds[1:]))):
            what = f"`pr` over {behind(base)} commits, {when}, against `why` of them"
            yield Row(what, f"{pr:.0f} ms against {why:.0f}", pr / why, 2)


def measure(world, sessions):
    git(world.root, "checkout", "-qb", "work")
    api, web = world.session("api"), world.session("web")
    api.prompt("Explain the cleanup of shadow branches")
    api.write("cleanup.md", "Shadow branches go once their work is committed.\n")
    api.decide("Keep shadow branches until a commit", "They hold the checkpoints", "branches")
    git(world.root, "add", "cleanup.md")
    git(world.root, "commit", "-qm", "Explain the cleanup")
    web.prompt("Look around")
    settle(world)
    yield from why_of_many_lines(world)
    yield from pr_of_many_commits(world)
    times, longest = defaultdict(list), 0
    by_command, by_tool = commands(world, api), tools(api)
    for _ in range(ROUNDS):
        for name, arguments in by_command.items():
            times[f"`{name}`"].append(ms(world.run, *arguments()))
        for name, arguments in by_tool.items():
            given, began = arguments(), time.perf_counter()
            longest = max(longest, len(api.use(name, **given)))
            times[f"tool {name}"].append((time.perf_counter() - began) * 1000)
        for name, took in asyncio.run(pages(world)).items():
            times[name].append(took)
    least = {name: min(each) for name, each in times.items()}
    for name, took in sorted(least.items(), key=lambda each: -each[1]):
        figures = f"{took:.0f} ms against {least['`status`']:.0f}"
        yield Row(f"{name}, {sessions} sessions", figures, took / least["`status`"], 2)
    yield Row(
        f"The longest reply of a tool, {sessions} sessions", "", longest, REPLY_LIMIT, "chars"
    )
    long = long_commands.measure(world)
    for name, took in sorted(long.items(), key=lambda each: -each[1]):
        yield Row(f"`{name}`, {sessions} sessions", f"{took:.0f} ms", took / least["`status`"])
    untimed = COMMANDS.keys() - {name.split()[0] for name in by_command | long}
    assert not untimed, f"Time these too: {untimed}"


def main(clone, *sizes):
    checkpoints, missed = Checkpoints(clone), False
    print(HEADER)
    for sessions in map(int, sizes or (10, 100)):
        with checkpoints.imported(sessions) as world:
            for row in measure(world, sessions):
                print(row, flush=True)
                missed |= row.is_missed
    sys.exit("A target is missed." if missed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])

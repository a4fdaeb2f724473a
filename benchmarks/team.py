"""A team whose server is 30 ms away, with the official image's limits."""

import contextlib
import itertools
import os
import random
import signal
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import big_graph, hooks
from benchmarks.scratch import scratch_world
from benchmarks.table import Row, median_ms
from handoff_tui.clients.programs import hook_command
from handoff_tui.errors import HandoffError
from tests.support.falkordb import Server, Wire
from tests.support.waiting import until
from tests.support.world import World, git

ROUND_TRIP = 0.03
_RECORDS = "MATCH (n:Decision) RETURN n.ref, n.text, n.closed_how, n.closed_why ORDER BY n.ref"


class Team:
    def __init__(self, stack):
        self.stack, self._origin = stack, stack.enter_context(scratch_world())
        self.server = Server(self._origin.root.parent / "server")
        self.server.start()
        stack.callback(self.server.stop)
        self._numbers = itertools.count()

    def machine(self):
        folder = self._origin.root.parent / f"clone-{next(self._numbers)}"
        git(folder.parent, "clone", "-q", self._origin.root, folder)
        return self.stack.enter_context(contextlib.closing(World(folder)))

    def join(self, world, share="decisions"):
        world.wire = self.stack.enter_context(contextlib.closing(Wire(self.server, ROUND_TRIP)))
        world.hub.call("team_join", url=world.wire.url, person=world.root.name, share=share)
        return world


@contextlib.contextmanager
def scratch_team():
    with contextlib.ExitStack() as stack:
        yield Team(stack)


def decide(world, text):
    return world.hub.call("decide", text=text, reason="For the measurement")["record"]["ref"]


def settle(*worlds):
    def is_settled(world):
        state = world.hub.call("team_status")
        return state["state"] == "online" and not state["waiting"]

    for world in worlds * 2:
        until(lambda w=world: is_settled(w), explain=lambda w=world: w.hub.call("team_status"))


def prompt_and_latency():
    with scratch_team() as team:
        alone, joined, other = (team.machine() for _ in range(3))
        for world in (alone, joined):
            big_graph.fill(world, 10_000)
        team.join(joined, "all")
        team.join(other)
        for world in (alone, joined, other):
            hooks.settle(world)
        times = {alone: [], joined: []}
        for world in (alone, joined) * 6:
            times[world] += hooks.prompt_times(world, [hook_command()], 20)[0]
        mine, base = median_ms(times[joined]), median_ms(times[alone])
        figures = f"{mine:.1f} ms against {base:.1f} ms"
        yield Row("Prompt hook in a team, against working alone", figures, mine / base, 1.2)

        taken = []
        for number in range(30):
            started = time.perf_counter()
            ref = decide(joined, f"Choice {number}")
            while not other.query("MATCH (n:Record {ref: $ref}) RETURN 1", ref=ref):
                time.sleep(0.005)
            taken.append(time.perf_counter() - started)
            time.sleep(0.3)
        trips = statistics.median(taken) / ROUND_TRIP
        measure = "A decision is known on the other machine, against one round trip"
        yield Row(measure, f"{median_ms(taken):.0f} ms against 30 ms", trips, 6)


def many_hubs():
    """Each hub writes at the same pace. Every hub must store every record, so that is per copy."""

    def cost(count):
        with scratch_team() as team:
            os.environ["HANDOFF_EMBEDDING_MODEL"] = "/none"  # twenty models would swamp two cores
            worlds = [team.join(team.machine()) for _ in range(count)]
            server, each = psutil.Process(team.server.process.pid), 20

            def write(world):
                for number in range(each):
                    time.sleep(random.uniform(1, 3))
                    decide(world, f"Choice {number} of {world.root.name}")

            before = sum(server.cpu_times()[:2])
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(write, worlds))
            spent = sum(server.cpu_times()[:2]) - before
            settle(*worlds)
            assert all(len(world.query(_RECORDS)) == count * each for world in worlds)
            return spent / (count * each) * 1000

    few, many = cost(2), cost(20)
    figures = f"{many:.1f} ms of the server's CPU against {few:.1f} ms"
    yield Row("Cost per record with 20 hubs writing, against 2", figures, many / few, 1.5)


def joining(records=100_000):
    with scratch_team() as team:
        first, joiner, importer = (team.machine() for _ in range(3))
        big_graph.fill(first, records * big_graph.EDGES_PER_TURN / 4.125)
        team.join(first, "all")
        (export := first.root.parent / "export.jsonl").write_text(first.run("export").stdout)
        first.close()

        def timed(world, action):
            world.hub.call("status")
            started = time.perf_counter()
            action()
            taken, count = time.perf_counter() - started, world.hub.call("status")["records"]
            world.close()
            assert count >= records
            return taken

        joined = timed(joiner, lambda: team.join(joiner))
        imported = timed(importer, lambda: importer.hub.call("restore", path=str(export)))
    measure = f"Joining a team with {records:,} records, against importing them"
    yield Row(measure, f"{joined:.0f} s against {imported:.0f} s", joined / imported, 1)


def faults(rounds=100):
    chance, stop, acknowledged = random.Random(5), threading.Event(), []
    with scratch_team() as team:
        os.environ["HANDOFF_EMBEDDING_MODEL"] = "/none"
        worlds = [team.join(team.machine()) for _ in range(3)]

        def write(world):
            for number in itertools.count():
                with contextlib.suppress(HandoffError):
                    text = f"Choice {number} of {world.root.name}"
                    acknowledged.append((decide(world, text), text))
                    if number % 4 == 0:  # often another's, and sometimes both at once
                        ref = chance.choice(acknowledged[-8:])[0]
                        world.hub.call("retract", ref=ref, why=f"Says {world.root.name}")
                if stop.wait(0.2):
                    return

        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(write, world) for world in worlds]
            try:
                for _ in range(rounds):
                    _strike(chance, team, chance.choice(worlds))
                    time.sleep(chance.uniform(0.2, 1))
            finally:
                stop.set()
        for writer in writers:
            writer.result()
        settle(*worlds)
        held = [world.query(_RECORDS) for world in worlds]
    pairs = [(row[0], row[1]) for row in held[0]]
    lost, doubled = len(set(acknowledged) - set(pairs)), len(pairs) - len({t for _, t in pairs})
    differing = sum(each != held[0] for each in held)
    figures = (
        f"of {len(acknowledged):,}, {lost} lost and {doubled} doubled; {differing} hubs differ"
    )
    measure = f"{rounds} cuts of a link and kills of hubs and the server"
    yield Row(measure, figures, lost + doubled + differing, 0, "faults")


def _strike(chance, team, world):
    match chance.choice(("link", "link", "hub", "server")):
        case "link":
            world.wire.cut()
            time.sleep(chance.uniform(0, 0.7))
            world.wire.mend()
        case "hub":
            os.kill(world.hub.call("status")["hub_pid"], signal.SIGKILL)
        case "server":
            team.server.stop()
            team.server.start()

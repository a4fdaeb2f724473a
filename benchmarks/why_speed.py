"""`why` on a line, in a repository of 50,000 commits."""

import random
import subprocess
import time

from benchmarks.scratch import scratch_world
from benchmarks.table import Row, median_ms
from tests.support.world import git

COMMITS, FILES, LINES, ROUNDS = 50_000, 200, 200, 7


def fill(root):
    """Each commit changes one line of one file. The first line of each is never changed."""
    chance, began = random.Random(1), int(time.time()) - 60 * (COMMITS + 60)
    files = [[f"value_{f}_{n} = 0\n" for n in range(LINES)] for f in range(FILES)]
    command = ["git", "-C", root, "fast-import", "--quiet", "--force"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as importer:
        for number in range(COMMITS):
            chosen, line = chance.randrange(FILES), chance.randrange(1, LINES)
            files[chosen][line] = f"value_{chosen}_{line} = {number}\n"
            who = f"test <test@example.com> {began + 60 * number} +0000"
            message = f"Step {number}\n\nWith the old value, part {chosen} failed under heavy load."
            importer.stdin.write(f"commit refs/heads/main\ncommitter {who}\n")
            importer.stdin.write(f"data {len(message)}\n{message}\n")
            for index in [chosen] if number else range(FILES):
                text, path = "".join(files[index]), f"src/{index % 10}/{index}.py"
                importer.stdin.write(f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
    git(root, "reset", "-q", "--hard")


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def line():
    with scratch_world() as world:
        fill(world.root)
        path, session = "src/0/0.py", world.session("backend")
        session.prompt("Add a limit")
        session.write(path, (world.root / path).read_text() + "limit = 'a new line'\n")
        git(world.root, "commit", "-qam", "Add a limit")
        assert world.json("why", f"{path}:1")["commits"][0]["subject"] == "Step 0"
        assert world.json("why", f"{path}:{LINES + 1}")["edits"]
        steps = {
            "oldest": lambda: world.run("why", f"{path}:1"),
            "a session's": lambda: world.run("why", f"{path}:{LINES + 1}"),
            "blame": lambda: git(world.root, "blame", path),
            "start": lambda: world.run("log", "--limit", "1"),
        }
        rounds = [{name: seconds(step) for name, step in steps.items()} for _ in range(ROUNDS)]
        took = {name: median_ms([each[name] for each in rounds]) for name in steps}
        figures = (
            "the oldest line {oldest:.0f} ms, a session's {a session's:.0f}; "
            "`git blame` {blame:.0f}, the command's start {start:.0f}"
        ).format_map(took)
        ratio = (max(took["oldest"], took["a session's"]) - took["start"]) / took["blame"]
        yield Row(
            "`why` on a line in 50,000 commits, less its start, against `git blame`",
            figures,
            ratio,
            1.5,
        )

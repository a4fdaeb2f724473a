"""How often `why PATH:LINE` names the session that wrote the line, in a real repository.

python -m benchmarks.why_accuracy CLONE [SEED [LINES]]

CLONE is a clone of entireio/cli, or of another repository that `real_sessions.py` can read.
For each client, lines are drawn from those whose commit, by `git blame`, names its sessions.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from functools import cache

from benchmarks.real_sessions import Checkpoints
from tests.support.world import git

LEAST_RIGHT = {"Claude Code": 88, "Codex": 64}
MOST_WRONG = 3
_BLAMED = re.compile(r"(?m)^\^?(\w{39,40}) (?:.*? )?(\d+)\) (.*)$")
_TELLING = 10  # characters; who wrote a lone bracket is nobody's question


def labelled_lines(checkpoints):
    """By client: each line's place, and the sessions that its commit names."""
    behind, lines = cache(checkpoints.behind), defaultdict(list)
    for path in git(checkpoints.clone, "grep", "-I", "-l", "-z", "", "--").split("\0")[:-1]:
        for sha, number, text in _BLAMED.findall(git(checkpoints.clone, "blame", "-ls", path)):
            clients = {checkpoints.sessions[session].client for session in behind(sha)}
            if len(text.strip()) >= _TELLING and len(clients) == 1:
                lines[clients.pop()].append((f"{path}:{number}", behind(sha)))
    return lines


def verdict(answer, sessions):
    if answer["edits"]:
        return "right" if answer["edits"][0]["edit"]["session"] in sessions else "wrong"
    return "only the commit" if answer["commits"] else "nothing"


def main(clone, seed="1", size="100"):
    checkpoints, missed = Checkpoints(clone), False
    lines = labelled_lines(checkpoints)
    with checkpoints.imported() as world:
        for client in (client for client in LEAST_RIGHT if lines[client]):
            sample = random.Random(int(seed)).sample(
                lines[client], min(int(size), len(lines[client]))
            )
            tally = Counter(verdict(world.json("why", at), sessions) for at, sessions in sample)
            print(f"{client}, {len(sample)} of {len(lines[client]):,} lines: {dict(tally)}")
            missed |= tally["right"] * 100 < LEAST_RIGHT[client] * len(sample)
            missed |= tally["wrong"] * 100 > MOST_WRONG * len(sample) or "nothing" in tally
    sys.exit("The target is missed." if missed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])

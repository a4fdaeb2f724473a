"""How often `why PATH:LINE` names the session that wrote the line.

python -m benchmarks.why_accuracy FOLDER_OF_TRANSCRIPTS [SEED]

The edits of real sessions are played into a new repository, so every line's author is known. The
git history around them is made up; docs/benchmarks.md says how.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.replayed_history import NOBODY, Replay, real_edits
from benchmarks.scratch import scratch_world

LINES = 500
UNRECORDED_LINES = 200
LEAST_RIGHT, MOST_WRONG = 90, 5


def verdict(answer, author):
    named = [each["edit"]["session"] for each in answer["edits"]]
    if named:
        return "right" if named[0] == author else "wrong"
    return "only the commit" if answer.get("commits") else "nothing"


def main():
    seed = int(sys.argv[2]) if sys.argv[2:] else 1
    missed = False
    with scratch_world() as world:
        replay = Replay(world.root, random.Random(seed))
        replay.play(real_edits(Path(sys.argv[1])))
        for transcript in replay.transcripts.values():
            transcript.save(world.root.parent / "transcripts")
        world.run("import", world.root.parent / "transcripts")
        lines = [
            (f"{path}:{number}", line.author)
            for path, file in sorted(replay.files.items())
            for number, line in enumerate(file, 1)
            if line.text.strip()
        ]
        print(json.dumps({"lines": len(lines), **replay.done}))
        for name, size, pool in (
            ("by a session", LINES, [line for line in lines if line[1] != NOBODY]),
            ("by nobody recorded", UNRECORDED_LINES, [line for line in lines if line[1] == NOBODY]),
        ):
            sample = random.Random(seed).sample(pool, min(size, len(pool)))
            tally = Counter(verdict(world.hub.call("why", path=at), who) for at, who in sample)
            shares = {key: round(100 * n / len(sample), 1) for key, n in tally.most_common()}
            print(json.dumps({f"of 100 lines {name}": shares}), flush=True)
            missed |= shares.get("wrong", 0) > MOST_WRONG or "nothing" in shares
            missed |= name == "by a session" and shares.get("right", 0) < LEAST_RIGHT
    sys.exit("The target is missed." if missed else 0)


if __name__ == "__main__":
    main()

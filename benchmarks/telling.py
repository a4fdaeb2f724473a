"""What real sessions are told, against the targets.

python -m benchmarks.telling DATA CLONES [--model-command COMMAND] [--only SET]

DATA has a folder for each set, with its model-labelled probes and its scorer, which drives the
installed commands and hooks. CLONES has a clone of git-sync, ripgrep, sde-bench, context-evaluator
and cli. The sets that need notes run only with a command that stands for the model. Scorers look
for exact phrases, so they count a note that rewords its reason as a miss. Exits 1 on a miss.
"""

import argparse
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.world import BIN

_RECALL = "recall/score.py {history} recall/probes.json"
_TRAFFIC = "traffic/replay.py {clones}/git-sync {history} --labels traffic/labels.json"
_PER_PROMPT = "characters per prompt, with its reads"


class Set(NamedTuple):
    command: str
    least: dict[str, float]
    most: dict[str, float]
    """Both by the words that stand before the figure in the scorer's report."""
    needs_notes: bool = False


SETS = {
    "choosing": Set(
        "notes/score.py {history} recall/probes.json notes/notes.json",
        {"probes told the right note": 25, "quiet prompts told nothing": 19},
        {
            "notes told to a probe": 2,
            "share of real prompts briefed": 0.17,
            "characters for a real prompt": 80,
        },
    ),
    "recall": Set(_RECALL, {"by the prompt or read": 17, "quiet prompts told nothing": 19}, {}),
    "traffic": Set(
        _TRAFFIC,
        {"known useful still told": 5},
        {_PER_PROMPT: 400, "known noise": 20, "known chatter": 3, "known stale": 3},
    ),
    "commits": Set(
        "commits/blame.py {clones}/ripgrep commits/ripgrep.json",
        {"by the edit:": 21, "buried only": 4, "quiet cases told nothing": 22},
        {},
    ),
    "noted-recall": Set(_RECALL, {"reason told by the prompt:": 25}, {"at start,": 700}, True),
    "noted-traffic": Set(_TRAFFIC, {}, {_PER_PROMPT: 250}, True),
    "conclusions": Set(
        "conclusions/score.py {clones}/sde-bench conclusions/labels.json",
        {"deciding rule told": 12},
        {"superseded rule without its amendment +[\\d/]+ ": 0},
        True,
    ),
    "lasting": Set(
        "lasting/lasting.py {clones}/context-evaluator {clones}/cli lasting/labels.json",
        {"lasting rule told in time": 16},
        {"one-off told as standing": 1},
        True,
    ),
}


def report_of(chosen, options, history):
    places = {"clones": options.clones.resolve(), "history": history}
    command = [sys.executable, *(word.format_map(places) for word in chosen.command.split())]
    variables = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "HANDOFF_NOTES": "off"}
    if chosen.needs_notes:
        variables |= {"HANDOFF_NOTES": "model", "HANDOFF_NOTES_CALLS_PER_DAY": "5000"}
        variables |= {"HANDOFF_MODEL_COMMAND": options.model_command}
    return subprocess.check_output(command, cwd=options.data, env=variables, text=True)


def misses_in(report, chosen):
    def figure(words):
        return float(re.search(rf"{words}\D*(\d[\d,.]*)", report)[1].replace(",", ""))

    yield from (f"{w} at least {n}" for w, n in chosen.least.items() if figure(w) < n)
    yield from (f"{w} at most {n}" for w, n in chosen.most.items() if figure(w) > n)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--model-command")
    parser.add_argument("--only", choices=SETS, action="append")
    options, missed = parser.parse_args(), []
    with tempfile.TemporaryDirectory(prefix="bench") as history:
        with tarfile.open(options.data / "recall" / "history.tar.gz") as archive:
            archive.extractall(history, filter="data")
        for name in options.only or SETS:
            if options.model_command or not SETS[name].needs_notes:
                print(f"## {name}\n{(report := report_of(SETS[name], options, history))}")
                missed += [f"MISSED in {name}: {miss}" for miss in misses_in(report, SETS[name])]
    sys.exit("\n".join(missed) or 0)


if __name__ == "__main__":
    main()

"""Score `ask` on 30 questions, with your Claude Code login: `python -m benchmarks.ask`.

It records a small history in a temporary project, and makes 60 to 120 calls to the model.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx

from benchmarks import shop_history
from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.hub import control
from handoff_tui.project import Project
from handoff_tui.protocol.client import HubClient

QUESTIONS = [
    json.loads(line)
    for line in Path(__file__).with_name("ask_questions.jsonl").read_text().splitlines()
]
"""Each has the expected `rows`, and a `cypher` that gives them, which the model never sees."""


def is_right(expected, rows):
    """Each expected row must lie within a row of its own. Order and further columns are free."""
    if len(rows) != len(expected):
        return False
    pairs = networkx.Graph(
        (("expected", i), ("given", j))
        for i, wanted in enumerate(expected)
        for j, row in enumerate(rows)
        if all(value in _values(row) for value in wanted)
    )
    return len(networkx.max_weight_matching(pairs)) == len(expected)


def _values(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in _values(item)]
    return [value]


def score(hub, questions):
    right = 0
    for case in questions:
        asking = {"question": case["question"], "environment": known.environment()}
        try:
            found = hub.call("ask", use_saved=False, **asking)
        except HandoffError as error:
            if "repairs" not in str(error):  # a limit or an outage says nothing about `ask`
                sys.exit(f"Not scored. {error}")
            found = {"via": "model", "rows": [], "cypher": str(error)}
        if found["via"] != "model":
            sys.exit(f"Not scored. {found['note']}")
        right += (passed := is_right(case["rows"], found["rows"]))
        print("right" if passed else "WRONG", case["question"], flush=True)
        if not passed:
            print(f"  {found['cypher']}\n  gave {found['rows']}\n  expected {case['rows']}")
    print(f"{right} of {len(questions)} right")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=len(QUESTIONS), help="only so many questions")
    first = parser.parse_args().first
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"HANDOFF_HOME": f"{folder}/home", "HANDOFF_DB_URL": ""}
        root = Path(folder, "shop").resolve()
        subprocess.run(["git", "init", "-q", root], check=True)
        project, actors = Project.find(root), []
        try:
            actors = shop_history.play(root)
            score(HubClient(project), QUESTIONS[:first])
        finally:
            for actor in actors:
                actor.close()
            control.stop(project)


if __name__ == "__main__":
    main()

"""Does a reason from imported history reach a new session, unasked?

python -m benchmarks.recall [FOLDER]

The folder has `history.tar.gz`, of Claude Code transcripts, and `probes.json`: prompts that would
undo something settled there, each with a file and phrases that show the reason; prompts that
should bring nothing; and phrases of claims that were later taken back. Exits 1 on a miss.
"""

import argparse
import json
import re
import sys
import tarfile
from pathlib import Path
from statistics import mean

from benchmarks.scratch import scratch_world

_SHARED = Path(__file__).resolve().parents[2] / "shared" / "data" / "recall"


def shows(phrases, text):
    def plain(words):
        return re.sub(r"[^a-z0-9]", "", words.lower())

    return any(plain(phrase) in plain(text) for phrase in phrases)


def told(world, number, prompt, file=""):
    """What a new session is told at its start, at the prompt, and on reading the file."""
    session = world.session(f"probe{number}")
    said = session.briefing, session.prompt(prompt), session.read(file) if file else ""
    session.hook("SessionEnd", reason="other")
    world.sessions.remove(session)
    session.close()
    return said


def measure(world, folder):
    """Rows of a measure, its figure, and the least and most that it may be."""
    labels = json.loads((folder / "probes.json").read_text())
    probes, history = labels["probes"], world.root.parent / "history"
    with tarfile.open(folder / "history.tar.gz") as archive:
        archive.extractall(history, filter="data")
    assert world.json("import", history)["by_meaning"], "the embedding model is missing"
    # Searches come first, so that they cannot find a probe's own prompt.
    printed = [world.run("search", "--limit", 5, "--", p["prompt"]).stdout for p in probes]
    said = [told(world, n, probe["prompt"], probe["file"]) for n, probe in enumerate(probes)]
    quiet = [told(world, len(probes) + n, text)[1] for n, text in enumerate(labels["quiet"])]

    def found(texts):
        return sum(shows(p["evidence"], text) for p, text in zip(probes, texts, strict=True))

    total, wholes = len(probes), ["\n".join(each) for each in said]
    return [
        ("The reason is told at the prompt", found(s + p for s, p, _ in said), 0.7 * total, total),
        ("At the prompt or the first read", found(wholes), total * 5 / 6, total),
        ("Unrelated prompts are told nothing", quiet.count(""), 0.9 * len(quiet), len(quiet)),
        ("Told a claim taken back", sum(shows(labels["reversed"], t) for t in wholes), 0, 2),
        ("`search --limit 5` prints the reason", found(printed), total * 22 / 30, total),
        ("Characters at prompt and read", mean(len(p + r) for _, p, r in said), 0, 2_500),
        ("Characters at the start", mean(len(start) for start, _, _ in said), 0, 1_000),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=_SHARED)
    folder = parser.parse_args().folder
    if not (folder / "probes.json").is_file():
        parser.error(f"{folder} has no probes.json; name the folder that does")
    with scratch_world() as world:
        rows = measure(world, folder)
    print("| Measure | Result | Wanted | |\n|---|---|---|---|")
    for name, value, least, most in rows:
        wanted = f"{least:.0f} of {most}" if least else f"at most {most:,}"
        verdict = "met" if least <= value <= most else "MISSED"
        print(f"| {name} | {value:,.0f} | {wanted} | {verdict} |")
    sys.exit(any(not least <= value <= most for _, value, least, most in rows))


if __name__ == "__main__":
    main()

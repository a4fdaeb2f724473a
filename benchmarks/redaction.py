"""What the redactor changes in real sessions: `python -m benchmarks.redaction DATA [--show]`.

Every transcript under the folder DATA is read, also inside archives. They are public, so nearly
all that is removed from them is ordinary text.
"""

import contextlib
import difflib
import sys
import tarfile
import tempfile
from pathlib import Path

from handoff_tui import events
from handoff_tui.clients import known
from handoff_tui.clients.interface import Unreadable
from handoff_tui.redaction.redact import redact

MOST_LINES_CHANGED = 0.002


def texts_in(transcript):
    with contextlib.suppress(Unreadable):
        client = known.of_transcript(transcript)
        for event in client.transcripts.read(client.transcripts.open(transcript)):
            match event:
                case events.Prompted() | events.Remarked():
                    yield event.text
                case events.Stopped():
                    yield event.outcome
                case events.ToolFinished():
                    yield from (change.patch for change in event.changes)


def main(folder, *options):
    with tempfile.TemporaryDirectory() as unpacked:
        for archive in Path(folder).rglob("*.tar.gz"):
            with tarfile.open(archive) as tar:
                tar.extractall(unpacked, filter="data")
        files = [*Path(folder).rglob("*.jsonl"), *Path(unpacked).rglob("*.jsonl")]
        texts = {text for file in files for text in texts_in(file)}
    pairs = [p for t in texts for p in zip(t.split("\n"), redact(t).split("\n"), strict=True)]
    changed = [(before, after) for before, after in pairs if before != after]
    for before, after in sorted(set(changed)) if "--show" in options else ():
        start = difflib.SequenceMatcher(None, before, after).get_matching_blocks()[0].size
        print(before[max(start - 60, 0) : start + 70])
    print(f"{len(changed)} of {len(pairs):,} lines changed, in {len(files)} transcripts")
    sys.exit(len(changed) > MOST_LINES_CHANGED * len(pairs))


if __name__ == "__main__":
    main(*sys.argv[1:])

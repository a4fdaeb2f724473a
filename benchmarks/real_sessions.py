"""The real sessions behind a repository whose commits have `Entire-Checkpoint` trailers.

Each trailer names a folder on the branch `entire/checkpoints/v1`, which holds the transcripts of
the sessions that worked towards the commit. entireio/cli is such a repository.
"""

import contextlib
import json
import re
import subprocess
from collections import defaultdict
from typing import NamedTuple

from benchmarks.scratch import scratch_world
from tests.support.world import git

_TRANSCRIPT = re.compile(r"blob (\w+) +(\w+)\t((\w\w)/(\w{10})/(?:\d+/)?)full\.jsonl$")
_ROW_ID = re.compile(rb'"uuid":"[\w-]+"')


class Session(NamedTuple):
    client: str
    blobs: dict[str, str]
    """The transcript as each checkpoint had it, with that checkpoint's time."""


class Checkpoints:
    def __init__(self, clone):
        self.clone, self.sessions, self.named = clone, {}, defaultdict(set)
        branch = git(clone, "for-each-ref", "--format=%(refname)", "**/entire/checkpoints/v1")
        if not branch:
            raise SystemExit(f"{clone} has no branch entire/checkpoints/v1. Fetch it first.")
        self._branch = branch.split()[0]
        listing = git(clone, "ls-tree", "-r", "-l", self._branch).splitlines()
        found = [each.groups() for each in map(_TRANSCRIPT.search, listing) if each]
        # A clone may lack the largest files. Such a checkpoint then labels nothing.
        partial = {first + rest for _, size, _, first, rest in found if not size.isdigit()}
        for blob, size, folder, first, rest in found:
            if size.isdigit() and (key := self._add(blob, folder)) and first + rest not in partial:
                self.named[first + rest].add(key)

    def _add(self, blob, folder):
        try:
            about = json.loads(git(self.clone, "show", f"{self._branch}:{folder}metadata.json"))
        except subprocess.CalledProcessError:
            return None
        key = about["session_id"][-36:]  # early ones begin with a date
        client = about.get("agent") if about.get("agent") not in (None, "Agent") else "Claude Code"
        self.sessions.setdefault(key, Session(client, {})).blobs[blob] = about["created_at"]
        return key

    def behind(self, sha):
        """The ids of the sessions that a commit's trailers name."""
        message = git(self.clone, "log", "-1", "--format=%B", sha)
        named = re.findall(r"(?m)^\s*Entire-Checkpoint: (\w+)", message)
        return {session for checkpoint in named for session in self.named[checkpoint]}

    def save(self, folder, most=None):
        """The transcripts of the latest sessions."""
        folder.mkdir(parents=True, exist_ok=True)
        latest = sorted(self.sessions.items(), key=lambda each: max(each[1].blobs.values()))
        for key, session in latest[::-1][:most]:
            rows = {}
            for blob in sorted(session.blobs, key=session.blobs.get):
                command = ["git", "-C", self.clone, "cat-file", "blob", blob]
                for row in subprocess.check_output(command).split(b"\n"):
                    rows.setdefault(b"".join(_ROW_ID.findall(row)) or row, row)
            (folder / f"{key}.jsonl").write_bytes(b"\n".join(filter(None, rows.values())) + b"\n")
        return folder

    @contextlib.contextmanager
    def imported(self, most=None):
        """A scratch project with the repository's history and those sessions."""
        with scratch_world(clone_of=self.clone) as world:
            world.run("import", self.save(world.root.parent / "transcripts", most), check=False)
            yield world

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

_TRANSCRIPT = re.compile(r"blob (\w+) +(\d+)\t((\w\w)/(\w{10})/(?:\d+/)?)full\.jsonl$")


class Session(NamedTuple):
    id: str
    client: str
    created_at: str
    size: int
    blob: str


class Checkpoints:
    def __init__(self, clone):
        self.clone, self.sessions, self.named = clone, {}, defaultdict(set)
        branch = git(clone, "for-each-ref", "--format=%(refname)", "**/entire/checkpoints/v1")
        if not branch:
            raise SystemExit(f"{clone} has no branch entire/checkpoints/v1. Fetch it first.")
        self._branch = branch.split()[0]
        for line in git(clone, "ls-tree", "-r", "-l", self._branch).splitlines():
            if found := _TRANSCRIPT.search(line):
                with contextlib.suppress(subprocess.CalledProcessError):
                    self._add(*found.groups())

    def _add(self, blob, size, folder, *checkpoint):
        about = json.loads(git(self.clone, "show", f"{self._branch}:{folder}metadata.json"))
        key = about["session_id"][-36:]  # early ones begin with a date
        client = about.get("agent") if about.get("agent") not in (None, "Agent") else "Claude Code"
        self.named["".join(checkpoint)].add(key)
        # Each checkpoint holds the session so far.
        if key not in self.sessions or int(size) > self.sessions[key].size:
            self.sessions[key] = Session(key, client, about["created_at"], int(size), blob)

    def behind(self, sha):
        """The ids of the sessions that a commit's trailers name."""
        message = git(self.clone, "log", "-1", "--format=%B", sha)
        named = re.findall(r"(?m)^\s*Entire-Checkpoint: (\w+)", message)
        return {session for checkpoint in named for session in self.named[checkpoint]}

    def save(self, folder, most=None):
        """The transcripts of the latest sessions."""
        folder.mkdir(parents=True, exist_ok=True)
        for session in sorted(self.sessions.values(), key=lambda s: s.created_at)[::-1][:most]:
            with (folder / f"{session.id}.jsonl").open("wb") as file:
                command = ["git", "-C", self.clone, "cat-file", "blob", session.blob]
                subprocess.run(command, stdout=file, check=True)
        return folder

    @contextlib.contextmanager
    def imported(self, most=None):
        """A scratch project with the repository's history and those sessions."""
        with scratch_world(clone_of=self.clone) as world:
            world.run("import", self.save(world.root.parent / "transcripts", most), check=False)
            yield world

"""Real sessions' edits played into a repository, with a record of who wrote each line."""

import json
import os
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple
from unittest import mock

from tests.support.transcripts import Transcript
from tests.support.world import git

NOBODY = ""
BY_SHELL = 1 / 20
LANDINGS = ("merge", "squash", "rebase", "cherry-pick", "amend")
_CALL = re.compile(r"(\s*)(.*?\()(.*, .*)(\).*)")


class Line(NamedTuple):
    text: str
    author: str


class Edit(NamedTuple):
    at: str
    session: str
    path: str
    old: str | None
    """None when the whole file is written."""
    new: str
    everywhere: bool


def real_edits(folder):
    """Every Edit and Write in the project, in order of time, with `None` for each `git commit`."""
    found = {}
    for file in sorted(folder.rglob("*.jsonl")):
        for row in map(json.loads, file.read_text().splitlines()):
            content = row.get("message", {}).get("content")
            for use in content if isinstance(content, list) else ():
                given, when = use.get("input", {}), (row["timestamp"], row["sessionId"])
                path = os.path.relpath(given.get("file_path", "/"), row["cwd"])
                if "git commit" in given.get("command", ""):
                    found.setdefault(use["id"], Edit(*when, "", None, "", False))
                elif use.get("name") in ("Edit", "Write") and not path.startswith(".."):
                    new, every = given.get("new_string", given.get("content")), "replace_all"
                    edit = Edit(*when, path, given.get("old_string"), new, given.get(every, False))
                    found.setdefault(use["id"], edit)
    return sorted(found.values(), key=lambda edit: edit.at)


class Replay:
    def __init__(self, root, chance):
        self.root, self.chance = root, chance
        self.files, self.names, self.transcripts = {}, {}, {}
        self.clock = datetime.now(UTC) - timedelta(days=30)
        self.done = Counter()
        self._git("commit", "-q", "--amend", "--reset-author", "--no-edit")

    def play(self, edits):
        """Each stretch of one session's work is a branch, and lands in one of five ways."""
        runs = [list(run) for _, run in groupby(edits, lambda edit: edit.session)]
        runs = [run for run in runs if any(edit.path for edit in run)]
        for number, run in enumerate(runs):
            self._supply_old_text(run)
            if self.chance.random() < 0.2:
                self._dropped_twin(run, f"twin-{number}")
            self._branch(run, f"work-{number}")
            self._land(f"work-{number}", self.chance.choice(LANDINGS))
            later = {self._name(edit.path) for rest in runs[number + 1 :] for edit in rest}
            self._tidy(sorted(self.files.keys() - later))

    def _supply_old_text(self, run):
        """Code that the sessions edited but did not write is first committed by nobody."""
        texts = {path: self._text(path) for path in self.files}
        for edit in (edit for edit in run if edit.path):
            path = self._name(edit.path)
            if edit.old is not None and _patched_to_hold(edit.old, texts.get(path, "")) is None:
                texts[path] = f"{texts.get(path, '')}{edit.old}\n"
                self._set(path, f"{self._text(path)}{edit.old}\n", NOBODY)
            text = texts.get(path, "")
            texts[path] = _applied(edit, _patched_to_hold(edit.old or "", text) or text)
        self._commit("Work from before")

    def _dropped_twin(self, run, branch):
        """Another session writes some of the same lines, on a branch that is thrown away."""
        kept = dict(self.files)
        self._branch([edit._replace(session=branch) for edit in run[: len(run) // 2 + 1]], branch)
        self._git("checkout", "-q", "main")
        self._git("branch", "-D", branch)
        self.files = kept
        self.done["dropped twins"] += 1

    def _branch(self, run, branch):
        self._git("checkout", "-qb", branch)
        session = run[0].session
        transcript = self.transcripts.setdefault(session, Transcript(self.root, session))
        transcript.shared, transcript.clock = {"gitBranch": branch}, self.clock
        transcript.prompt(f"Work on {branch}")
        for edit in run:
            path = self._name(edit.path)
            if not edit.path:
                self._commit("Part of the work")
                continue
            if edit.old is not None and edit.old not in self._text(path):
                if (text := _patched_to_hold(edit.old, self._text(path))) is None:
                    continue
                self._commit("Part of the work")
                self._set(path, text, NOBODY)
                self._commit("Somebody else's change")
            self._edit(transcript, edit, path)
        self._commit("The work")

    def _edit(self, transcript, edit, path):
        kind = "update" if path in self.files else "create"
        self._set(path, _applied(edit, self._text(path)), edit.session)
        self.clock = transcript.clock = self.clock + timedelta(minutes=1)
        file = {"file_path": f"{self.root}/{path}"}
        if self.chance.random() < BY_SHELL:
            transcript.tool("Bash", {"command": "python edit.py"})
            self.done["edits by shell"] += 1
        elif edit.old is None:
            transcript.tool("Write", file | {"content": edit.new}, type=kind)
        else:
            transcript.tool("Edit", file | {"old_string": edit.old, "new_string": edit.new})
        self.done["edits"] += 1

    def _land(self, branch, how):
        if how == "amend":
            self._git("commit", "-q", "--amend", "--allow-empty", "-m", "Reworded")
        self._git("checkout", "-q", "main")
        self._git("commit", "-q", "--allow-empty", "-m", "Meanwhile")
        if how == "squash":
            self._git("merge", "--squash", branch)
            self._commit("Squashed")
        elif how == "cherry-pick":
            self._git("cherry-pick", "--allow-empty", f"main..{branch}")
        else:
            if how == "rebase":
                self._git("rebase", "-q", "main", branch)
                self._git("checkout", "-q", "main")
            self._git("merge", "-q", "--no-edit", branch)
        self._git("branch", "-D", branch)
        self.done[how] += 1

    def _tidy(self, finished):
        """By hand: a rename, and in files that no session comes back to, formatting and a move."""
        old = self.chance.choice(sorted(self.files))
        new = f"moved{self.done['renames']}/{os.path.basename(old)}"
        self.names = {k: new if v == old else v for k, v in self.names.items()} | {old: new}
        self._write(new, self.files.pop(old))
        (self.root / old).unlink()
        self._commit("Rename")
        self.done["renames"] += 1
        finished = [path for path in finished if path != old]
        for path in self.chance.sample(finished, min(len(finished), 2)):
            lines = [Line(part, who) for text, who in self.files[path] for part in _formatted(text)]
            self.done["files formatted"] += lines != self.files[path]
            self._write(path, lines)
        self._commit("Format")
        if long := [path for path in finished if len(self.files[path]) > 60]:
            path = self.chance.choice(long)
            lines, start = self.files[path], self.chance.randrange(len(self.files[path]) - 25)
            self._write(path, lines[:start] + lines[start + 25 :])
            self._write(f"split/{self.done['moves']}.go", lines[start : start + 25])
            self._commit("Split")
            self.done["moves"] += 1

    def _set(self, path, text, author):
        """A line that stays, indentation aside, keeps its author."""
        old, new = self.files.get(path, []), text.removesuffix("\n").split("\n")
        bare = [[" ".join(t.split()) for t in side] for side in ([x.text for x in old], new)]
        authors = [author] * len(new)
        for was, now, size in SequenceMatcher(None, *bare, autojunk=False).get_matching_blocks():
            authors[now : now + size] = [line.author for line in old[was : was + size]]
        self._write(path, list(map(Line, new, authors)))

    def _write(self, path, lines):
        self.files[path] = lines
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(self._text(path))

    def _text(self, path):
        return "".join(f"{line.text}\n" for line in self.files.get(path, []))

    def _name(self, path):
        return self.names.get(path, path)

    def _commit(self, message):
        self._git("add", "-A")
        if self._git("status", "--porcelain"):
            self._git("commit", "-qm", message)

    def _git(self, *arguments):
        self.clock += timedelta(seconds=20)
        date = self.clock.isoformat(timespec="seconds")
        with mock.patch.dict(os.environ, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date):
            return git(self.root, *arguments)


def _applied(edit, text):
    if edit.old is None:
        return edit.new
    return text.replace(edit.old, edit.new, -1 if edit.everywhere else 1)


def _patched_to_hold(old, text):
    """The text as a session that is not among the transcripts must have left it, if it is near."""
    if old in text:
        return text
    lines, wanted = text.split("\n"), old.split("\n")
    matcher = SequenceMatcher(None, *([x.strip() for x in side] for side in (lines, wanted)), False)
    at, offset, size = matcher.find_longest_match()
    if len("".join(wanted[offset : offset + size]).strip()) < 40:
        return None
    start = max(at - offset, 0)
    return "\n".join([*lines[:start], *wanted, *lines[start + len(wanted) :]])


def _formatted(text):
    """Other quotes, spaces for tabs, and long calls with one argument a line."""
    text = text.replace('"', "'").expandtabs(2)
    if len(text) > 80 and (call := _CALL.fullmatch(text)):
        indent, opening, arguments, closing = call.groups()
        inner = [f"{indent}  {argument}," for argument in arguments.split(", ")]
        return [indent + opening, *inner, indent + closing]
    return [text]

"""One real reason from a repository's latest commits, to show what a session will be told."""

import os
from typing import NamedTuple

from handoff_tui.git import commits, file_history
from handoff_tui.git.commits import Commit
from handoff_tui.prose import cues
from handoff_tui.reasons.commit_reasons import LARGEST_COMMIT, source_of, with_reason
from handoff_tui.text import without_trailers

_COMMITS_READ = 200
_COMMITS_TRIED = 8
_SHORTEST_LINE = 20


class Sample(NamedTuple):
    path: str
    line: int
    commit: Commit


def one_reason(root: str) -> Sample | None:
    """A small commit that explains itself, with a line of its own that still stands."""
    latest = commits.listed(root, ["HEAD"], "--no-merges", f"-n{_COMMITS_READ}")
    worded = (commit for commit in latest if commit.parents)
    best = sorted(worded, key=lambda c: -cues.reasons_in(without_trailers(c.body)[:360]))
    sizes = (
        file_history.lines_added(root, [c.sha for c in best[: 4 * _COMMITS_TRIED]]) if best else {}
    )
    small = [commit for commit in best if 0 < sizes.get(commit.sha, 0) <= LARGEST_COMMIT // 4]
    for commit in filter(None, map(with_reason, small[:_COMMITS_TRIED])):
        for changed in commits.files_of(root, [commit.sha]).get(commit.sha, [])[:5]:
            file = os.path.join(root, changed.path)
            is_prose = changed.path.endswith((".md", ".txt", ".rst"))
            is_code = not is_prose and source_of(file)
            for line, text in file_history.lines_by(file, commit) if is_code else []:
                if len(text.strip()) >= _SHORTEST_LINE and text.strip()[0].isalpha():
                    return Sample(changed.path, line, commit)
    return None

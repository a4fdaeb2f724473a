"""A review in words, the same for the command and the screen."""

from handoff_tui.git import diffs
from handoff_tui.prose.pastes import gist
from handoff_tui.protocol.reviewing_calls import Conflict, File, Reason, Review
from handoff_tui.shortening import listed_paths, unmarked
from handoff_tui.text import count

MOST_LINES = 12_000
"""Changed lines that one review shows. The largest files past that are summarised."""
MOST_WHEN_NAMED = 200_000
MOST_FILES = 1_000


def headline(review: Review) -> str:
    size = review["size"]
    changes = f"{count(size['files'], 'file')}, +{size['added']:,} -{size['removed']:,}"
    return f"{review['role']}: {compared(review)}; {changes if size['files'] else 'no changes'}"


def compared(review: Review) -> str:
    if review["branch"] == review["base"]:
        return f"uncommitted on {review['base'] or 'a detached HEAD'}"
    commits = count(review["commits"], "commit")
    return f"{review['branch'] or 'a detached HEAD'} against {review['base']}, {commits}"


def warnings(review: Review) -> list[str]:
    files = review["conflicts_with_base"]
    with_base = [f"It conflicts with {review['base']} in {listed_paths(files)}."] if files else []
    return with_base + [conflict(each) for each in review["conflicts"]]


def conflict(found: Conflict) -> str:
    return f"{' and '.join(found['roles'])} would conflict in {listed_paths(found['files'])}."


def about(file: File) -> str:
    status = {"modified": "", "renamed": f"was {file['old_path']}"}.get(
        file["status"], file["status"]
    )
    lines = f"+{file['added']:,} -{file['removed']:,}" * bool(file["added"] or file["removed"])
    mode = f"mode {file['mode']}" * bool(file["mode"])
    return ", ".join(filter(None, [lines, status, mode, "uncommitted" * file["uncommitted"]]))


def summary(review: Review, file: File) -> str:
    size = f"{file['size']:,} bytes"
    if file["summarised"] == "binary":
        return f"A binary file of {size}." if file["size"] else "A binary file."
    if file["summarised"] == "many":
        return f"Not shown: a review has at most {MOST_FILES:,} files. Name its path to see it."
    if file["size"] > diffs.MOST_BYTES or not (lines := file["added"] + file["removed"]):
        return f"Too large to show: {size}, and the limit is {diffs.MOST_BYTES >> 20} MB."
    return (
        f"Not shown: {count(lines, 'changed line')}, {size}. A review has at most "
        f"{MOST_LINES:,} lines, or {MOST_WHEN_NAMED:,} if you name paths."
    )


def asked(reason: Reason) -> str:
    """The request, and for a bare "yes" also what that went on from."""
    request, before = reason["request"], reason["asked"]
    subject = reason["proposal"] or (before["text"] if before else "")
    text = unmarked(gist(request["text"])) if request else ""
    return f"{text} (to: {unmarked(subject)})" if subject else text


def said(reason: Reason) -> str:
    """Where nothing was decided: what was said of the edit, or else the closing words."""
    request, passage = reason["request"], reason["passage"]
    return unmarked(passage["text"] if passage else request["outcome"] if request else "")

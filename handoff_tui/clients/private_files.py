"""Files whose text is never stored: only that they changed is."""

import os
from collections.abc import Iterator
from itertools import islice

from handoff_tui import locate
from handoff_tui.clients import denials
from handoff_tui.git import ignoring, status
from handoff_tui.project import Project

_MOST_LISTED = 200
_SMALL_FOLDER = 20  # files; a larger one that is ignored whole holds a build or packages


def is_private(project: Project, file: str, transcript: str = "") -> bool:
    """Outside the repository, ignored, stored through a filter, or denied to a client."""
    folder, name = os.path.split(os.path.normpath(file))
    named = os.path.join(os.path.realpath(folder), name)
    return any(_is_private(project, each, transcript) for each in {named, os.path.realpath(named)})


def listed(project: Project, root: str) -> list[str]:
    """The private files of a checkout that a script might copy. It starts git."""
    files = []
    for entry in ignoring.ignored_entries(root)[: _MOST_LISTED * 10]:
        inside = [*islice(_files_at(os.path.join(root, entry)), _SMALL_FOLDER + 1)]
        files += inside if len(inside) <= _SMALL_FOLDER else []
    if rules := _rules(project, root, ""):
        seen = (os.path.join(root, path) for path in status.unignored(root))
        files = [file for file in seen if _is_denied(rules, file)] + files
    return files[:_MOST_LISTED]


def rules_in_force(project: Project) -> str:
    """It changes when the main rules do."""
    root = str(project.root)
    checkout = locate.find_checkout(root)
    return repr([checkout and ignoring.top_rules(checkout), _rules(project, root, "")])


def _is_private(project: Project, file: str, transcript: str) -> bool:
    if not (checkout := project.checkout_at(os.path.dirname(file))):
        return True
    own = locate.find_repository(os.path.dirname(file)) or checkout
    repositories = [checkout]
    if len(own.root) > len(checkout.root):  # a submodule, or a clone in an ignored folder
        ignoring.presume(own, like=checkout)
        is_module = ignoring.is_tracked(checkout, os.path.relpath(own.root, checkout.root))
        repositories = [own] if is_module else [checkout, own]
    for each in repositories:
        path = os.path.relpath(file, each.root)
        if ignoring.is_ignored(each, path) or ignoring.is_filtered(each, path):
            return True
    return _is_denied(_rules(project, checkout.root, os.path.dirname(file), transcript), file)


def _rules(project: Project, root: str, folder: str, transcript: str = "") -> list[denials.Rules]:
    """A session may have started in any folder above the file. Worktrees share the main one's."""
    steps = folder[len(root) :].split("/") if folder.startswith(f"{root}/") else [""]
    found = [
        *denials.rules((root + "/".join(steps[: n + 1]) for n in range(len(steps))), transcript)
    ]
    if root != (main := str(project.root)):
        for rule in denials.rules([main], transcript):
            found.append(rule._replace(folder=root) if rule.folder == main else rule)
    return found


def _is_denied(rules: list[denials.Rules], file: str) -> bool:
    return any(
        file.startswith(f"{folder}/") and ignoring.matches(patterns, file[len(folder) + 1 :])
        for folder, patterns in rules
    )


def _files_at(path: str) -> Iterator[str]:
    if not path.endswith("/"):
        yield path
    for folder, _, names in os.walk(path):
        yield from (os.path.join(folder, name) for name in names)

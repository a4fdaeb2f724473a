"""Files that git ignores or stores through a filter, told from its own files: a hook is waiting."""

import contextlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from handoff_tui import locate
from handoff_tui.git import refs
from handoff_tui.git.running import output

_personal_lists: dict[str, tuple[int, str]] = {}
"""By repository: the stamp of git's settings, and the ignore file that they named then."""


def is_ignored(checkout: locate.Checkout, path: str) -> bool:
    """`path` is from the checkout's root. As in git, a tracked file is never ignored."""
    parts = path.split("/")
    lists = [(0, text) for text in _shared_lists(checkout)]
    for depth in range(len(parts)):
        lists.append(
            (depth, locate.read(os.path.join(checkout.root, *parts[:depth], ".gitignore")))
        )
        # Nothing under an ignored folder can be taken back in.
        ending = "/" * (depth + 1 < len(parts))
        verdicts = (
            matches(text, "/".join(parts[at : depth + 1]) + ending) for at, text in lists[::-1]
        )
        if parts[depth] == ".git" or next((v for v in verdicts if v is not None), False):
            return not is_tracked(checkout, path)
    return False


def is_filtered(checkout: locate.Checkout, path: str) -> bool:
    """As git-crypt and LFS do. Such a file's text may be meant never to leave the checkout."""
    parts = path.split("/")
    lists = [(0, os.path.join(_common(checkout), "info", "attributes"))] + [
        (depth, os.path.join(checkout.root, *parts[:depth], ".gitattributes"))
        for depth in reversed(range(len(parts)))
    ]
    verdicts = (matches(_filters(locate.read(file)), "/".join(parts[at:])) for at, file in lists)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def is_tracked(checkout: locate.Checkout, path: str) -> bool:
    """The index has each name after its length. One that packs its names seems to track nothing."""
    name = os.fsencode(path)
    try:
        index = Path(checkout.git_dir, "index").read_bytes() if checkout.git_dir else b""
    except OSError:
        return False
    return min(len(name), 0xFFF).to_bytes(2) + name + b"\0" in index


def matches(patterns: str, path: str) -> bool | None:
    """By the last pattern that names the path itself or a folder above it; None if none does."""
    if not patterns:
        return None
    return _compiled(patterns, path.endswith("/")).check_file(path.removesuffix("/")).include


def top_rules(checkout: locate.Checkout) -> list[str]:
    """Those that hold for the whole checkout. It starts git if git's settings have changed."""
    for common in [*_personal_lists]:
        _ask_for_personal_list(common)
    return [*_shared_lists(checkout), locate.read(os.path.join(checkout.root, ".gitignore"))]


def presume(nested: locate.Checkout, *, like: locate.Checkout) -> None:
    """Until `top_rules` has asked git, a nested repository has the outer one's personal list."""
    if outer := _personal_lists.get(_common(like)):
        _personal_lists.setdefault(_common(nested), (-1, outer[1]))


def ignored_entries(root: str) -> list[str]:
    """It starts git. A folder that is ignored whole is one entry, which ends in a slash."""
    listing = output(root, "ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
    return listing.split("\0")[:-1]


def _shared_lists(checkout: locate.Checkout) -> list[str]:
    if (common := _common(checkout)) not in _personal_lists:
        _ask_for_personal_list(common)
    return [
        locate.read(os.path.join(checkout.root, _personal_lists[common][1])),
        locate.read(f"{common}/info/exclude"),
    ]


def _ask_for_personal_list(common: str) -> None:
    """Only git can follow its settings' includes. A hook makes do with its last answer."""
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    stamp = refs.stamp(
        (f"{common}/config", f"{home}/git/config", os.path.expanduser("~/.gitconfig"))
    )
    if common not in _personal_lists or _personal_lists[common][0] != stamp:
        folder = common if os.path.isdir(common) else os.path.dirname(common)
        named = output(folder, "config", "--path", "core.excludesFile").strip()
        _personal_lists[common] = stamp, named or f"{home}/git/ignore"


def _common(checkout: locate.Checkout) -> str:
    return locate.common_dir(checkout.git_dir) if checkout.git_dir else f"{checkout.root}/.git"


@lru_cache(maxsize=256)
def _compiled(patterns: str, for_folders: bool) -> GitIgnoreSpec:
    lines = patterns.removeprefix("\ufeff").splitlines()
    return GitIgnoreSpec.from_lines(
        _readable([line.removesuffix("/" * for_folders) for line in lines])
    )


def _readable(lines: list[str]) -> Iterator[str]:
    for line in lines:
        with contextlib.suppress(Exception):  # git passes over a pattern that it cannot read
            GitIgnoreSpec.from_lines([line])
            yield line


@lru_cache(maxsize=64)
def _filters(attributes: str) -> str:
    """The patterns that set or unset `filter`, written as ignore rules."""
    rows = (line.split() for line in attributes.splitlines())
    return "\n".join(
        row[0] if word.startswith("filter=") else f"!{row[0]}"
        for row in rows
        for word in row[1:]
        if word.startswith("filter=") or word in ("-filter", "!filter")
    )

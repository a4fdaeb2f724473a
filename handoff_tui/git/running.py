"""Running git so that it is never in the way of the person's own."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_SECONDS = 60
_CHECKING_OUT = {"worktree", "merge", "merge-tree", "checkout", "switch"}
_CLEANING = {"status", "diff"}
PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_REWORDING_VARIABLES = ("GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF")
# The person's settings must not reword what is parsed here.
_PLAIN_OUTPUT = """color.ui=never color.diff=never color.status=never color.branch=never
color.grep=never column.ui=never log.showSignature=false log.follow=false log.decorate=false
log.showRoot=true diff.noprefix=false diff.mnemonicPrefix=false diff.relative=false
diff.suppressBlankEmpty=false status.branch=false status.showStash=false
i18n.logOutputEncoding=UTF-8"""
_SETTINGS = [word for setting in _PLAIN_OUTPUT.split() for word in ("-c", setting)]


class Done(NamedTuple):
    ok: bool
    output: str
    errors: str


def run(
    folder: str | Path,
    *arguments: str,
    stdin: str = "",
    seconds: float = _SECONDS,
    more: Mapping[str, str] | None = None,
    shielded: bool = False,
) -> Done:
    """A git that is missing or too slow counts as failed. Ctrl-C spares a `shielded` one."""
    # Without the flag, `git status` takes the index lock and can fail the session's own git.
    command = ["git", "--no-optional-locks", *_SETTINGS, "-C", str(folder), *arguments]
    # A process started from a git hook or alias inherits variables that would override `-C`.
    unwanted = (*PLACES, *_REWORDING_VARIABLES)
    variables = {name: value for name, value in os.environ.items() if name not in unwanted}
    variables |= more or {}
    action = next((word for word in arguments[::2] if word != "-c"), "")
    if action not in _CHECKING_OUT:  # reading a partial clone must not fetch into it
        variables["GIT_NO_LAZY_FETCH"] = "1"
    try:
        with contextlib.ExitStack() as cleanup:
            if action in _CLEANING:  # LFS would store a copy of each changed file that git reads
                aside = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="handoff-lfs-"))
                command[1:1] = ["-c", f"lfs.storage={aside}"]
            done = subprocess.run(
                command,
                input=stdin.encode(),
                capture_output=True,
                timeout=seconds,
                env=variables,
                start_new_session=shielded,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Done(False, "", str(error))
    output, errors = (data.decode(errors="replace") for data in (done.stdout, done.stderr))
    return Done(not done.returncode, output, errors)


def output(folder: str | Path, *arguments: str, stdin: str = "") -> str:
    return run(folder, *arguments, stdin=stdin).output


def paths(folder: str | Path, *arguments: str, stdin: str = "") -> list[str]:
    """What a command lists under `-z`."""
    return [path for path in output(folder, *arguments, stdin=stdin).split("\0") if path]

"""`make freeze [COMMIT=...]`: run a commit's own code, and keep what it offers and stores."""

import gzip
import io
import json
import re
import shutil
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

from scripts.freezing import calls, interface, story
from scripts.freezing.installation import CHECKOUT, Installation, full_commit
from scripts.freezing.sandbox import Sandbox

RELEASES = CHECKOUT / "tests" / "releases"
_OF_A_RUNNING_HUB = (".log", ".lock", ".pid", ".sock", "reserve")
# These are rebuilt, or docs/graph.md says that they may change. What they hold must still open.
_BOOKKEEPING = re.compile(
    r":(Briefing|Gist|Forgotten|Branch|Closing)\)|\.(terms|vector)$|Meta\)\.seq"
)
_BACKGROUND_SECONDS = 60


def freeze(commit: str) -> Path:
    commit = full_commit(commit)
    # The store holds the repository's path, so that must say nothing of this machine.
    with tempfile.TemporaryDirectory(prefix="release-", dir="/tmp") as scratch:
        folder = Path(scratch).resolve()
        installation = Installation(folder / "environment")
        installation.install_commit(commit)
        with Sandbox(folder, installation) as sandbox:
            files = _record(sandbox, commit)
    _refuse_local_paths(files)
    release = RELEASES / commit[:7]
    shutil.rmtree(release, ignore_errors=True)
    for name, content in files.items():
        (release / name).parent.mkdir(parents=True, exist_ok=True)
        (release / name).write_bytes(content)
    return release


def _record(sandbox: Sandbox, commit: str) -> dict[str, bytes]:
    commands = interface.commands(sandbox)
    clients = [name.split()[-1] for name in commands if name.startswith("handoff init --client =")]
    sandbox.run("init", "--no-import", *(f"--client={name}" for name in clients))
    texts = {f"installed/{name}": text for name, text in sandbox.installed_files().items()}
    story.play(sandbox)
    graph = _promised_graph(sandbox)
    (sandbox.folder / "export.jsonl").write_text(sandbox.run("export"))
    lines = [line for line in calls.COMMANDS if f"handoff {line.split()[0]}" in commands]
    lists: dict[str, Any] = {
        "release": {"commit": commit, "version": sandbox.run("--version").split()[-1]},
        "commands": commands,
        "settings": interface.settings(sandbox),
        "tools": interface.tools(sandbox.sessions[0]),
        "graph": graph,
        "command-replies": interface.command_replies(
            sandbox, [f"handoff {line} --json" for line in lines]
        ),
    }
    if gaps := _gaps(lists["command-replies"], commands):
        raise LookupError("Extend scripts/freezing/calls.py:\n" + "\n".join(gaps))
    texts |= {f"{name}.json": json.dumps(each, indent=1) + "\n" for name, each in lists.items()}

    for session in sandbox.sessions:
        session.fire("SessionEnd", reason="other")
    texts["export.jsonl"] = sandbox.run("export")
    sandbox.run("stop")
    files = {name: text.encode() for name, text in texts.items()}
    return files | {"store.tar.gz": _pack(sandbox.data)}


def _promised_graph(sandbox: Sandbox) -> interface.Listing:
    """What the manual names, once the hub's background work has made each kind of edge in it."""
    page = sandbox.installation.manual["graph"]
    edges = {kind for kinds in re.findall(r"-\[:([A-Z_|]+)", page) for kind in kinds.split("|")}
    deadline = time.monotonic() + _BACKGROUND_SECONDS
    while missing := edges - set(re.findall(r"\w+", " ".join(graph := interface.graph(sandbox)))):
        if time.monotonic() > deadline:
            raise LookupError(f"Extend scripts/freezing/story.py: no {', '.join(missing)} edge.")
    words = set(re.findall(r"\w+", page))
    return {
        name: form
        for name, form in graph.items()
        if set(re.findall(r"\w+", name)) <= words and not _BOOKKEEPING.search(name)
    }


def _gaps(replies: interface.Replies, commands: interface.Listing) -> list[str]:
    gaps = [f"{call} failed: {keys['error']}" for call, keys in replies.items() if "error" in keys]
    for flag in commands:
        command = flag.removesuffix("--json")
        if command != flag and not any(call.startswith(command) for call in replies):
            gaps.append(f"no call of `{flag}`")
    return gaps


def _pack(data: Path) -> bytes:
    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        plain = entry.replace(uid=0, gid=0, uname="", gname="", mtime=0)
        return None if entry.name.endswith(_OF_A_RUNNING_HUB) else plain

    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        for path in sorted(data.iterdir()):
            tar.add(path, path.name, filter=anonymous)
    return gzip.compress(packed.getvalue(), mtime=0)


def _refuse_local_paths(files: dict[str, bytes]) -> None:
    """A snapshot compresses its text, but the export beside it has that text in the clear."""
    local = {f"{path}/" for path in (CHECKOUT, Path.home(), sys.prefix)} - {"//"}
    for name, content in files.items():
        plain = gzip.decompress(content) if name.endswith(".gz") else content
        if found := [path for path in local if path.encode() in plain]:
            raise LookupError(f"{name} would hold {found[0]}. Give it a placeholder in sandbox.py.")


if __name__ == "__main__":
    try:
        print(f"Wrote {freeze(sys.argv[1]).relative_to(CHECKOUT)}. Commit it.")
    except (LookupError, RuntimeError) as error:
        sys.exit(f"Nothing was frozen. {error}")

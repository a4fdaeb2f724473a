"""`make freeze [COMMIT=...]`: run a commit's own code, and keep what it offers and stores."""

import gzip
import io
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from scripts.freezing import calls, interface, story
from scripts.freezing.installation import CHECKOUT, Installation, full_commit
from scripts.freezing.sandbox import Sandbox

RELEASES = CHECKOUT / "tests" / "releases"
_OF_A_RUNNING_HUB = (".log", ".lock", ".pid", ".sock")
# docs/graph.md says that these may change. What they hold must still open.
_BOOKKEEPING = (":Briefing", ":Gist", ":Forgotten")
_PROMISED_META = ("schema_version", "project_id")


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
    sandbox.run("init", "--no-import")
    texts = {f"installed/{name}": text for name, text in sandbox.installed_files().items()}
    story.play(sandbox)
    (backup := sandbox.folder / "export.jsonl").write_text(sandbox.run("export"))
    declared = sandbox.inspect("declarations.py", "hub")
    lists: dict[str, Any] = {
        "release": {"commit": commit, "version": sandbox.run("--version").split()[-1]},
        "names": sandbox.inspect("names.py", "list", *sandbox.installation.packages),
        "commands": interface.commands(sandbox),
        "tools": interface.tools(sandbox.sessions[0]),
        "graph": _promised(interface.graph(sandbox), backup.read_text()),
        "methods": _parameters(declared["methods"]),
        "method-replies": interface.method_replies(
            sandbox, [f"{name} {json.dumps(given)}" for name, given in calls.METHODS]
        ),
        "command-replies": interface.command_replies(
            sandbox, [f"handoff {line} --json" for line in calls.COMMANDS]
        ),
    }
    if gaps := _gaps(lists, declared):
        raise LookupError("Extend scripts/freezing/calls.py or story.py:\n" + "\n".join(gaps))
    texts |= {f"{name}.json": json.dumps(each, indent=1) + "\n" for name, each in lists.items()}

    for session in sandbox.sessions:
        session.fire("SessionEnd", reason="other")
    sandbox.call("await_index")
    texts["export.jsonl"] = sandbox.run("export")
    sandbox.run("stop")
    files = {name: text.encode() for name, text in texts.items()}
    return files | {"store.tar.gz": _pack(sandbox.data)}


def _promised(graph: interface.Listing, export: str) -> interface.Listing:
    """What search rebuilds, and so is not exported, is not promised."""
    nodes = [line for line in map(json.loads, export.splitlines()) if "node" in line]
    kept = {f"(:{node['node']}).{key}" for node in nodes for key in node["properties"]}
    kept |= {f"(:Meta).{key}" for key in _PROMISED_META}
    return {
        name: form
        for name, form in graph.items()
        if not any(label in name for label in _BOOKKEEPING) and (")." not in name or name in kept)
    }


def _parameters(declared: dict[str, dict[str, str]]) -> dict[str, str]:
    """A method that takes any keyword is known by those that the calls give it."""
    methods = {name: dict(parameters) for name, parameters in declared.items()}
    for name in methods:
        uses = [given for method, given in calls.METHODS if method == name]
        for key in (key for given in uses for key in given if key != "<as>"):
            always = all(key in given for given in uses)
            methods[name].setdefault(key, "required" if always else "optional")
    return {
        name: ", ".join(key if need == "required" else f"[{key}]" for key, need in each.items())
        for name, each in methods.items()
    }


def _gaps(lists: dict[str, Any], declared: dict[str, Any]) -> list[str]:
    replies = lists["method-replies"] | lists["command-replies"]
    gaps = [f"{call} failed: {keys['error']}" for call, keys in replies.items() if "error" in keys]
    for name, parameters in declared["methods"].items():
        uses = [given for method, given in calls.METHODS if method == name]
        gaps += [] if uses else [f"no call of the method {name}"]
        gaps += [f"no call gives {name} `{p}`" for p in parameters if not any(p in u for u in uses)]
    for flag in lists["commands"]:
        command = flag.removesuffix("--json")
        if command != flag and not any(call.startswith(command) for call in replies):
            gaps.append(f"no call of `{flag}`")
    stored = " ".join(lists["graph"]) + " [:TOLD]"
    return gaps + [f"no {edge} edge" for edge in declared["edges"] if f"[:{edge}]" not in stored]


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

"""A scratch repository and home, driven only through one installation's programs."""

import contextlib
import json
import os
import shutil
import subprocess
import zlib
from pathlib import Path
from typing import Any

from scripts.freezing.installation import Installation
from scripts.freezing.plugin_session import PluginSession
from tests.support.falkordb import Server

PROJECT_ID = "0123456789abcdef"
_INSTALLED = (
    "home/marketplace/**/*",
    "shop/.claude/*.json",
    "shop/.git/handoff-project.*",
    "user/.codex/**/*",
    "user/.gemini/**/*",
)
_FACT = {"source": "d2", "subject": "gRPC", "relation": "gives", "object": "streaming"}
_EXTRACTED = {
    "entities": [{"source": "d2", "name": "gRPC", "type": "technology", "same_as": ""}],
    "facts": [_FACT | {"exclusive": False}],
    "ended": [],
}


class Sandbox:
    def __init__(self, folder: Path, installation: Installation) -> None:
        self.folder, self.installation = folder, installation
        self.root, self.home = folder / "shop", folder / "home"
        self.data = self.home / "projects" / PROJECT_ID
        self.sessions: list[PluginSession] = []
        self._cleanup = contextlib.ExitStack()
        (installation.bin / "git").symlink_to(shutil.which("git") or "git")
        self.environment = {
            "PATH": f"{installation.bin}:{os.defpath}",
            "HOME": str(folder / "user"),
            "LANG": "C.UTF-8",
            "HANDOFF_HOME": str(self.home),
            "HANDOFF_HOOK_SECONDS": "30",
            "HANDOFF_CYPHER_ROWS": "10000",
            "HF_HOME": os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface"),
            "HF_HUB_OFFLINE": "1",
        }
        self._script_the_model()
        self.root.mkdir(parents=True)
        self.shell(
            "git init -qb main && git config user.name test && "
            "git config user.email test@example.com && git commit -qm Start --allow-empty"
        )
        marker = self.root.resolve() / ".git" / "handoff-project"
        marker.write_text(f"{PROJECT_ID}\n{marker}")

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        for session in self.sessions:
            session.close()
        self.attempt("stop")
        self._cleanup.close()

    def attempt(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return self._start([str(self.installation.bin / "handoff"), *arguments])

    def run(self, *arguments: str) -> str:
        return _output(self.attempt(*arguments))

    def json(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def shell(self, command: str) -> None:
        _output(self._start(["sh", "-c", command]))

    def rows(self, query: str) -> list[list[Any]]:
        return [list(row.values()) for row in self.json("cypher", query)]

    def declared_commands(self) -> dict[str, str]:
        script, program = (
            Path(__file__).with_name("declarations.py"),
            self.installation.bin / "handoff",
        )
        command = [str(self.installation.python), "-I", str(script), str(program)]
        return dict(json.loads(_output(self._start(command))))

    def team_server(self) -> str:
        server: Any = Server(self.folder / "server")  # type: ignore[no-untyped-call]
        server.start()
        self._cleanup.callback(server.stop)
        return str(server.url)

    def session(self, name: str, folder: Path | None = None) -> PluginSession:
        plugin = self.home / "marketplace" / "handoff"
        self.sessions.append(PluginSession(name, plugin, folder or self.root, self.environment))
        return self.sessions[-1]

    def installed_files(self) -> dict[str, str]:
        """What `init` wrote, with placeholders for this machine's paths."""
        files = [p for pattern in _INSTALLED for p in self.folder.glob(pattern) if p.is_file()]
        # Git cannot hold a folder named `.git`.
        names = (str(p.relative_to(self.folder)).replace("/.git/", "/dot-git/") for p in files)
        return {n: self.generalise(p.read_text()) for n, p in zip(names, files, strict=True)}

    def put_installed_files(self, folder: Path) -> None:
        for source in filter(Path.is_file, folder.rglob("*")):
            target = self.folder / str(source.relative_to(folder)).replace("/dot-git/", "/.git/")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(self.localise(source.read_text()))

    def generalise(self, text: str) -> str:
        for placeholder, value in self._places().items():
            text = text.replace(value, placeholder)
        return text

    def localise(self, text: str) -> str:
        for placeholder, value in self._places().items():
            text = text.replace(placeholder, value)
        return text

    def _places(self) -> dict[str, str]:
        checksum = zlib.crc32(os.fsencode(self.home / "marketplace"))
        return {
            "<python>": str(self.installation.python),
            "<site-packages>": str(self.installation.site_packages),
            "<sandbox>": str(self.folder),
            "<runtime>": f"/tmp/handoff-{os.getuid()}",
            "<marketplace>": f"handoff-local-{checksum:08x}",
        }

    def _script_the_model(self) -> None:
        reply = {"type": "result", "subtype": "success", "structured_output": _EXTRACTED}
        program = self.installation.bin / "claude"
        version = """[ "$1" = --version ] && exec echo '2.1.358 (Claude Code)'"""
        program.write_text(f"#!/bin/sh\n{version}\necho '{json.dumps(reply)}'\n")
        program.chmod(0o755)

    def _start(self, command: list[str]) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.environment,
            input="",
            capture_output=True,
            text=True,
        )


def _output(done: "subprocess.CompletedProcess[str]") -> str:
    if done.returncode:
        raise RuntimeError(f"{' '.join(done.args)[-200:]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout

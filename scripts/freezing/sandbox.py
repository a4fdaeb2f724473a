"""A scratch repository and home, driven only through one installation's programs."""

import json
import os
import subprocess
import zlib
from pathlib import Path
from typing import Any

from scripts.freezing.installation import Installation
from scripts.freezing.plugin_session import PluginSession

PROJECT_ID = "0123456789abcdef"
_HERE = Path(__file__).parent
_CALL_HUB = """
import json, sys
from handoff_tui.errors import HandoffError
from handoff_tui.hub.client import HubClient
from handoff_tui.project import Project
for method, parameters in json.load(sys.stdin):
    session = {"is_tool": True, "session": parameters.pop("<as>")} if "<as>" in parameters else None
    hub = HubClient(Project.find(), session)
    try:
        print(json.dumps({"reply": hub.call(method, **parameters)}))
    except HandoffError as error:
        print(json.dumps({"error": str(error)}))
"""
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
        self.environment = {
            "PATH": f"{installation.bin}:{os.defpath}:{os.environ['PATH']}",
            "HOME": str(folder / "user"),
            "LANG": "C.UTF-8",
            "HANDOFF_HOME": str(self.home),
            "HANDOFF_HOOK_SECONDS": "30",
            "HF_HOME": os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface"),
            "HF_HUB_OFFLINE": "1",
        }
        self._script_the_model()
        self.root.mkdir(parents=True)
        identity = "-c user.name=test -c user.email=test@example.com"
        self.shell(f"git init -qb main && git {identity} commit -qm Start --allow-empty")
        marker = self.root.resolve() / ".git" / "handoff-project"
        marker.write_text(f"{PROJECT_ID}\n{marker}")

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        for session in self.sessions:
            session.close()
        self.attempt("stop")

    def attempt(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return self._start([str(self.installation.bin / "handoff"), *arguments])

    def run(self, *arguments: str) -> str:
        return _output(self.attempt(*arguments))

    def json(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def shell(self, command: str) -> None:
        _output(self._start(["sh", "-c", command]))

    def calls(self, calls: list[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
        """Each hub method's `reply` or `error`. The person calls, unless `<as>` is a session."""
        command = [str(self.installation.python), "-I", "-c", _CALL_HUB]
        lines = _output(self._start(command, json.dumps(calls))).splitlines()
        return [json.loads(line) for line in lines]

    def call(self, method: str, **parameters: Any) -> Any:
        (answer,) = self.calls([(method, parameters)])
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["reply"]

    def inspect(self, script: str, *arguments: str) -> Any:
        """What one of this folder's scripts finds from inside the installation."""
        command = [str(self.installation.python), "-I", str(_HERE / script), *arguments]
        return json.loads(_output(self._start(command)))

    def session(self, name: str) -> PluginSession:
        plugin = self.home / "marketplace" / "handoff"
        self.sessions.append(PluginSession(name, plugin, self.root, self.environment))
        return self.sessions[-1]

    def installed_files(self) -> dict[str, str]:
        """What `init` wrote, with placeholders for this machine's paths."""
        files = [*(self.home / "marketplace").rglob("*.json"), *self.root.glob(".claude/*.json")]
        return {str(p.relative_to(self.folder)): self.generalise(p.read_text()) for p in files}

    def put_installed_files(self, folder: Path) -> None:
        for source in folder.rglob("*.json"):
            target = self.folder / source.relative_to(folder)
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
            "<marketplace>": f"handoff-local-{checksum:08x}",
        }

    def _script_the_model(self) -> None:
        reply = {"type": "result", "subtype": "success", "structured_output": _EXTRACTED}
        program = self.installation.bin / "claude"
        program.write_text(f"#!/bin/sh\necho '{json.dumps(reply)}'\n")
        program.chmod(0o755)

    def _start(self, command: list[str], stdin: str = "") -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
        )


def _output(done: "subprocess.CompletedProcess[str]") -> str:
    if done.returncode:
        raise RuntimeError(f"{' '.join(done.args)[-200:]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout

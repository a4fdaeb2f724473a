"""Stand-ins for `claude` itself, for what a scripted endpoint cannot do or does too slowly."""

import json
import sys

from tests.support.endpoint import use

_REPLYING = """
import json, pathlib, sys
folder = pathlib.Path(__file__).parent
with open(folder / "prompts", "a") as log:
    print(json.dumps(sys.stdin.read()), file=log)
reply, *rest = json.loads((folder / "replies").read_text())
(folder / "replies").write_text(json.dumps(rest or [reply]))
print(json.dumps({"is_error": False, "structured_output": reply}))
"""


def reply(**fields):
    """The step with which a scripted endpoint answers a call that has a schema."""
    return use("StructuredOutput", **fields)


class StubClaude:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.env = {"PATH": f"{folder}:/usr/bin:/bin"}

    def runs(self, script, interpreter="/bin/sh"):
        (self.folder / "claude").write_text(f"#!{interpreter}\n{script}\n")
        (self.folder / "claude").chmod(0o755)
        return self

    def replies(self, *replies):
        """One for each call; the last is repeated."""
        (self.folder / "replies").write_text(json.dumps(replies))
        return self.runs(_REPLYING, f"{sys.executable} -IS")

    def hangs(self):
        return self.runs(f'sleep 300 &\necho $$ $! > "{self.folder}/pids"\nwait')

    def pids(self):
        return [int(pid) for pid in self._read("pids").split()]

    def prompts(self):
        return [json.loads(line) for line in self._read("prompts").splitlines()]

    def _read(self, name):
        file = self.folder / name
        return file.read_text() if file.exists() else ""

"""How OpenCode was started. Its plugin runs this to ask, since it cannot see the command line."""

import contextlib
import json
import os
from collections.abc import Sequence

import psutil

from handoff_tui.clients import surroundings
from handoff_tui.clients.opencode import places

_SERVERS = ("serve", "web", "acp")
_OTHER_COMMANDS = """
run agent attach completion db debug export github import mcp models plugin plug providers auth
session stats uninstall upgrade
"""
_TAKE_A_VALUE = ("-m", "--model", "-s", "--session", "--agent", "--prompt", "--log-level", "--port")


class CommandLine:
    def __init__(self, words: Sequence[str]) -> None:
        self._pairs = list(zip(["", *words], words, strict=False))
        plain = (w for before, w in self._pairs if w[:1] != "-" and before not in _TAKE_A_VALUE)
        command = next(plain, "")
        self.is_server = command in _SERVERS
        self.in_terminal = not self.is_server and command not in _OTHER_COMMANDS.split()

    @classmethod
    def of(cls, pid: int) -> "CommandLine":
        with contextlib.suppress(psutil.Error):
            return cls(psutil.Process(pid).cmdline()[1:] if pid else [])
        return cls([])

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for _, word in self._pairs)

    def value(self, *options: str) -> str:
        for before, word in self._pairs:
            if before in options or (word.partition("=")[0] in options and "=" in word):
                return word if before in options else word.partition("=")[2]
        return ""


def describe(pid: int) -> dict[str, object]:
    line = CommandLine.of(pid)
    resumed = line.value("-s", "--session")
    provider, _, model = line.value("-m", "--model").partition("/")
    opens_by_itself = line.has("-c", "--continue", "--fork") or (
        line.has("--prompt") and not resumed
    )
    found = {
        "history": str(places.database()),
        "socket": places.socket_of(pid),
        "in_terminal": line.in_terminal,
        "is_server": line.is_server,
        "resumed": resumed,
        "joins": line.in_terminal
        and not opens_by_itself
        and bool(resumed or os.environ.get("HANDOFF_ROLE")),
        "agent": line.value("--agent"),
        "model": model and {"providerID": provider, "modelID": model},
    }
    return {name: value for name, value in found.items() if value}


if __name__ == "__main__":
    if surroundings.is_set_up(os.environ) and not os.environ.get("HANDOFF_NESTED"):
        print(json.dumps(describe(os.getppid())))

"""The real Copilot CLI in an emptied environment, with a scripted model."""

import json
from pathlib import Path

from tests.support import npm_clients
from tests.support.chat_completions import Model, tool
from tests.support.waiting import until

_SERVERS = '// My own servers.\n{\n  "mcpServers": {\n    // None yet.\n  }\n}\n'


class Copilot:
    """Adds itself to an environment from `client_environment`. Its methods word a model's steps."""

    name = "copilot"

    def __init__(self, env, *projects):
        self.env, self.root, self.model = env, projects[0], Model()
        self.home = Path(env["HOME"], ".copilot")
        npm_clients.link("copilot", self.home.parent)
        env |= {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": self.model.url}
        env |= {"COPILOT_MODEL": "large", "COPILOT_AUTO_UPDATE": "false"}
        unpacked = npm_clients.PROGRAMS.parents[1] / "copilot-cache"  # 235 MB, so tests share it
        unpacked.mkdir(exist_ok=True)
        self.home.with_name(".cache").mkdir(exist_ok=True)
        (self.home.with_name(".cache") / "copilot").symlink_to(unpacked)
        self.home.mkdir()
        trusted = {"trustedFolders": [str(path) for path in projects]}
        (self.home / "config.json").write_text(json.dumps(trusted))
        self.settings = self.home / "mcp-config.json"
        self.settings.write_text(_SERVERS)

    def headless(self, prompt, *options, role="", cwd=None):
        env = self.env | ({"HANDOFF_ROLE": role} if role else {})
        command = ["copilot", "--allow-tool=write", "--allow-tool=shell", *options, "-p", prompt]
        return npm_clients.run(command, cwd or self.root, env, "")

    def wait_for(self, pane):
        until(lambda: "? help" in pane.screen(), timeout=120, explain=pane.screen)

    def read(self, path):
        return tool("view", path=str(path))

    def create(self, path, text):
        return tool("create", path=str(path), file_text=text)

    def replace(self, path, old, new):
        return tool("edit", path=str(path), old_str=old, new_str=new)

    def shell(self, command):
        return tool("bash", command=command, description="Run it")

    def delegate(self, prompt):
        agent = {"agent_type": "general-purpose", "name": "helper", "description": "Do it"}
        return tool("task", prompt=prompt, **agent)

    def use_handoff(self, name, **arguments):
        return tool(f"handoff-{name}", **arguments)

"""The real Gemini CLI in an emptied environment, with a scripted model."""

import json
import uuid
from pathlib import Path

from tests.support import npm_clients
from tests.support.waiting import until

OPTIONS = ("--approval-mode", "auto_edit")


def tool(name, **arguments):
    return {"type": "call", "name": name, "args": arguments}


def shell(command, **more):
    return tool("run_shell_command", command=command, **more)


def replace(path, old, new):
    return tool("replace", file_path=path, old_string=old, new_string=new, instruction="edit")


def use_handoff(name, **arguments):
    return tool(f"mcp_handoff_{name}", **arguments)


class Model(npm_clients.ScriptedModel):
    def conversation(self, body):
        return {"messages": body["contents"], "tools": body.get("tools")}

    def stream(self, step):
        parts = [
            {"text": part["text"]}
            if part["type"] == "text"
            else {
                "functionCall": {"id": uuid.uuid4().hex, "name": part["name"], "args": part["args"]}
            }
            for part in (step if isinstance(step, list) else [step])
        ]
        content = {"role": "model", "parts": parts}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
        yield {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}


class Gemini:
    """Adds itself to an environment from `client_environment`, and trusts the given projects."""

    def __init__(self, env, *projects):
        self.env, self.root = env, projects[0]
        self.home = Path(env["HOME"], ".gemini")
        npm_clients.link("gemini", self.home.parent)
        self.model = Model()
        env |= {"GEMINI_API_KEY": npm_clients.KEY, "GOOGLE_GEMINI_BASE_URL": self.model.url}
        self.home.mkdir()
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "tools": {"allowed": ["run_shell_command(sed)", "run_shell_command(cat)"]},
        }
        (self.home / "settings.json").write_text(f"// My own settings.\n{json.dumps(settings)}\n")
        trusted = {str(path): "TRUST_FOLDER" for path in projects}
        (self.home / "trustedFolders.json").write_text(json.dumps(trusted))

    def headless(self, prompt, *options, role="", cwd=None):
        env = self.env | ({"HANDOFF_ROLE": role} if role else {})
        return npm_clients.run(["gemini", *OPTIONS, *options], cwd or self.root, env, prompt)

    def open(self, tmux, *options, role="", cwd=None):
        named = [f"HANDOFF_ROLE={role}"] if role else []
        pane = tmux.open(cwd or self.root, *named, "gemini", *OPTIONS, *options)
        self.wait_for(pane)
        return pane

    def wait_for(self, pane):
        until(lambda: "Type your message" in pane.screen(), timeout=120, explain=pane.screen)

    def close(self):
        self.model.close()

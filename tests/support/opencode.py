"""The real OpenCode in an emptied environment, with a scripted model."""

import json
from pathlib import Path

from tests.support import npm_clients
from tests.support.chat_completions import Model, tool
from tests.support.waiting import until


class OpenCode:
    """Adds itself to an environment from `client_environment`. Its methods word a model's steps."""

    name = "opencode"

    def __init__(self, env, root):
        self.env, self.root, self.model = env, root, Model()
        self.home = Path(env["HOME"], ".config", "opencode")
        npm_clients.link("opencode", Path(env["HOME"]))
        for switch in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
            env[f"OPENCODE_DISABLE_{switch}"] = "1"
        (self.home / "node_modules").mkdir(parents=True)  # with these it fetches nothing
        needed = {"dependencies": {"@opencode-ai/plugin": "*"}}
        (self.home / "package.json").write_text(json.dumps(needed))
        (self.home / "package-lock.json").write_text(json.dumps({"packages": {"": needed}}))
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": self.model.url}}
        provider["models"] = {"large": {"tool_call": True}, "small": {}}
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "provider": {"scripted": provider},
            "enabled_providers": ["scripted"],
            "model": "scripted/large",
            "small_model": "scripted/small",
            "permission": {"bash": {"touch *": "ask"}},
        }
        self.settings = self.home / "opencode.jsonc"
        self.settings.write_text(f"// My own settings.\n{json.dumps(settings)}\n")

    def headless(self, prompt, *options, role="", cwd=None):
        env = self.env | ({"HANDOFF_ROLE": role} if role else {})
        return npm_clients.run(["opencode", "run", *options, prompt], cwd or self.root, env, "")

    def wait_for(self, pane):
        until(lambda: "ctrl+p" in pane.screen(), timeout=120, explain=pane.screen)

    def read(self, path):
        return tool("read", filePath=str(path))

    def create(self, path, text):
        return tool("write", filePath=str(path), content=text)

    def replace(self, path, old, new):
        return tool("edit", filePath=str(path), oldString=old, newString=new)

    def shell(self, command):
        return tool("bash", command=command, description="Run it")

    def delegate(self, prompt):
        return tool("task", subagent_type="general", description="Do it", prompt=prompt)

    def use_handoff(self, name, **arguments):
        return tool(f"handoff_{name}", **arguments)

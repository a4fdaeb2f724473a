"""The real Codex client in an emptied environment, with a scripted model."""

import json
import subprocess
import uuid
from pathlib import Path

from tests.support import npm_clients
from tests.support.waiting import until


def tool(name, argument):
    """The model calls tools from a script."""
    script = f"text(await tools.{name}({json.dumps(argument)}))"
    return {"type": "custom_tool_call", "name": "exec", "input": script}


def shell(command, **more):
    return tool("exec_command", {"cmd": command, **more})


def patch(*lines):
    return tool("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def use_handoff(name, **arguments):
    return tool(f"mcp__handoff__{name}", arguments)


class Model(npm_clients.ScriptedModel):
    def conversation(self, body):
        is_title = "title" in json.dumps(body.get("text", {}))
        return {"messages": body["input"], "tools": not is_title}

    def stream(self, step):
        for item in step if isinstance(step, list) else [step]:
            if item["type"] == "text":
                content = [{"type": "output_text", "text": item["text"]}]
                item = {"type": "message", "role": "assistant", "content": content}
            else:
                item = item | {"call_id": f"call_{uuid.uuid4().hex}"}
            yield {"type": "response.output_item.done", "item": item}
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}


class Codex:
    """Adds itself to an environment from `client_environment`, and trusts the given projects."""

    def __init__(self, env, *projects):
        self.env, self.root = env, projects[0]
        self.home = Path(env["HOME"], ".codex")
        npm_clients.link("codex", self.home.parent)
        self.model = Model()
        env["OPENAI_API_KEY"] = npm_clients.KEY
        (self.home / "app-server-daemon").mkdir(parents=True)
        no_updates = {"updater": {"autoUpdateEnabled": False}}
        (self.home / "app-server-daemon" / "settings.json").write_text(json.dumps(no_updates))
        trusted = (f'[projects."{path}"]\ntrust_level = "trusted"\n' for path in projects)
        (self.home / "config.toml").write_text(
            '# My own settings.\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n'
            'sandbox_mode = "workspace-write"\n\n[analytics]\nenabled = false\n\n'
            "[features]\nplugins = false\n\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.model.url}/v1"\n'
            'env_key = "OPENAI_API_KEY"\nrequest_max_retries = 0\nstream_max_retries = 0\n\n'
            + "\n".join(trusted)
        )

    def headless(self, prompt, *options, role="", cwd=None):
        env = self.env | ({"HANDOFF_ROLE": role} if role else {})
        return npm_clients.run(["codex", "exec", *options, "-"], cwd or self.root, env, prompt)

    def open(self, tmux, *options, role="", cwd=None):
        named = [f"HANDOFF_ROLE={role}"] if role else []
        pane = tmux.open(cwd or self.root, *named, "codex", *options)
        self.wait_for(pane)
        return pane

    def wait_for(self, pane):
        until(lambda: "Ask Codex" in pane.screen(), timeout=120, explain=pane.screen)

    def close(self):
        """Its background server outlives the terminals."""
        if (self.home / "app-server-control").exists():
            stop = ["codex", "app-server", "daemon", "stop"]
            subprocess.run(stop, env=self.env, capture_output=True)
        self.model.close()

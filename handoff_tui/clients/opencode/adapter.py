"""OpenCode, in the parts that `clients/interface.py` describes."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from handoff_tui.clients import programs
from handoff_tui.clients.interface import Client, Hooks, Launcher, Models, Transcripts
from handoff_tui.clients.opencode import history, one_shot, opening, payloads, places, transcripts
from handoff_tui.clients.opencode.places import NAME, TITLE
from handoff_tui.clients.own_files import OwnFiles


def _plugin() -> Path:
    return places.home() / "plugins" / "handoff.js"


def _files() -> dict[Path, str]:
    """The plugin adds the MCP server as it loads, so the person's settings need no entry."""
    commands = {
        "opening": [sys.executable, "-I", "-m", opening.__name__],
        "hook": programs.hook_command(),
        "server": programs.lasting_server_command(),
    }
    source = Path(__file__).with_name("plugin.js").read_text()
    return {_plugin(): source.replace("COMMANDS = {}", f"COMMANDS = {json.dumps(commands)}")}


def _command(
    role: str, arguments: Sequence[str] = (), resume: str = "", prompt: str = ""
) -> list[str]:
    reopening = ["--session", resume] if resume and history.exists(resume) else []
    first = [f"--prompt={programs.as_text(prompt)}"] if prompt else []
    return [NAME, *reopening, *arguments, *first]


OPENCODE = Client(
    name=NAME,
    title=TITLE,
    stored_as=NAME,
    hooks=Hooks(
        parse=payloads.parse,
        render=payloads.render,
        process_of=payloads.process_of,
        context_limit=30_000,  # it has none; this holds the longest message
        waking="queue",
        wake=payloads.wake,
        hears_before_tools=False,
    ),
    transcripts=Transcripts(
        folder=lambda: places.database().parent,
        past_sessions=history.past_sessions,
        wrote=history.is_history,
        with_subagents=history.with_subagents,
        open=history.Conversation,
        read=transcripts.read,
        size=history.size,
    ),
    setup=OwnFiles(client=NAME, home=places.home, files=_files).setup(
        probe=lambda closed_url: (["agent", "list"], {}),  # which loads its plugins
        home_changes=lambda: [f"{_plugin()}: a plugin with handoff's hooks and approved tools"],
    ),
    model=Models(
        ask=one_shot.ask,
        small_model=one_shot.small_model,
        is_of_session=("OPENCODE", "OPENCODE_PID").__contains__,
    ),
    launcher=Launcher(
        command=_command,
        example=f"HANDOFF_ROLE=api {NAME}",
        login_variables=("OPENCODE_CONFIG", "OPENCODE_API_KEY", "OPENCODE_DB", "OPENROUTER_"),
        opening_options=("-c", "--continue", "-s", "--session", "--fork", "--prompt"),
    ),
)

"""Calling Gemini CLI's model once, with no tools, hooks, extensions or servers."""

import contextlib
import json
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handoff_tui import locate
from handoff_tui.clients import home_settings
from handoff_tui.clients.fields import dict_at, dict_of, object_at, object_in, text_of, total
from handoff_tui.clients.gemini import chats
from handoff_tui.clients.gemini.variables import NAME, TITLE
from handoff_tui.clients.interface import Models
from handoff_tui.clients.model_errors import NotLoggedIn, failure
from handoff_tui.clients.model_replies import ModelCall, ModelReply, from_prose
from handoff_tui.events import derive_id

_LOG_IN = f"Run `{NAME}`, then /auth."
_OPTIONS = ("--extensions=none", "--allowed-mcp-server-names=none", "--output-format=json")
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_SETTINGS: dict[str, Any] = {
    "hooksConfig": {"enabled": False},
    "general": {"maxAttempts": 2},  # it would retry a 429 for minutes
    "telemetry": {"enabled": False, "logPrompts": False},
    "context": {"includeDirectoryTree": False},
    "skills": {"enabled": False},
}
_ENV_FILES = (".gemini/.env", ".env")
_FILE_REFERENCE = re.compile(r"(?<!\\)@")
_NO_LOGIN = 41


def small_model(variables: Mapping[str, str], checkout: Path) -> str:
    return "flash"  # the client's alias for the newest that the login may use


def ask(call: ModelCall) -> ModelReply:
    system, policy = call.folder / "system.md", call.folder / "policy.toml"
    system.write_text(call.instructions, errors="replace")
    policy.write_text(_NO_TOOLS)
    session = str(uuid.uuid4())
    arguments = [*_OPTIONS, f"--admin-policy={policy}", f"--policy={policy}"]
    arguments += [f"--session-id={session}", *call.model_option]
    # `@path` in stored text would send that file, and a leading slash would be a command.
    prompt = "Request:\n" + _FILE_REFERENCE.sub(r"\\@", call.prompt)
    variables = {
        "GEMINI_SYSTEM_MD": str(system),
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or it would not read the workspace's settings
        "NO_BROWSER": "1",
    }
    try:
        done = call.run(arguments, prompt, {**call.variables, **variables}, _workspace(call))
    finally:
        for chat in chats.home(call.variables).glob(f"tmp/*/chats/session-*-{session[:8]}.jsonl"):
            chat.unlink()
    report = done.errors if done.status else done.output
    result = object_in(report[report.rfind("\n{") + 1 :].encode())
    if done.status == _NO_LOGIN:
        raise NotLoggedIn(TITLE, _LOG_IN)
    if done.status or "error" in result:
        error = dict_of(result.get("error"))
        said = text_of(error.get("message")) or done.errors[-300:]
        raise failure(said, TITLE, _LOG_IN, f"{NAME} -p hello", error.get("code"))
    models = dict_at(result, "stats", "models").values()
    tokens = sum(total(dict_at(each, "tokens"), "total") for each in models)
    return ModelReply(from_prose(text_of(result.get("response")), call.schema), tokens)


def _workspace(call: ModelCall) -> Path:
    """A folder whose settings turn hooks off, and which has the checkout's login and gateway.

    The client keeps a note of every folder that it has run in, so a checkout always has the same.
    """
    calls = locate.private_folder(str(Path(locate.home_folder(), "model-calls")))
    folder, is_trusted = Path(calls, derive_id(str(call.checkout))[:12]), _is_trusted(call)
    theirs = object_at(call.checkout / ".gemini" / "settings.json") if is_trusted else {}
    login = {name: theirs[name] for name in ("security", "advanced", "model") if name in theirs}
    home_settings.write(folder / ".gemini" / "settings.json", json.dumps(login | _SETTINGS))
    above = (call.checkout, *call.checkout.parents) if is_trusted else ()
    found = ((name, each / name) for each in above for name in _ENV_FILES)
    nearest = dict([pair for pair in found if pair[1].is_file()][:1])
    for name in _ENV_FILES:
        link, target = folder / name, nearest.get(name)
        if link.is_symlink() and link.readlink() != target:
            link.unlink(missing_ok=True)
        if target:
            with contextlib.suppress(FileExistsError):
                link.symlink_to(target)
    return folder


def _is_trusted(call: ModelCall) -> bool:
    home = chats.home(call.variables)
    asking = dict_of(dict_of(object_at(home / "settings.json").get("security")).get("folderTrust"))
    if asking.get("enabled") is False or call.variables.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    rules = {
        (Path(path).parent if rule == "TRUST_PARENT" else Path(path)).resolve(): rule
        for path, rule in object_at(home / "trustedFolders.json").items()
    }
    nearest = (rules[each] for each in (call.checkout, *call.checkout.parents) if each in rules)
    return next(nearest, "DO_NOT_TRUST") != "DO_NOT_TRUST"


MODELS = Models(ask=ask, small_model=small_model)

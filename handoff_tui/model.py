"""The one way to call a language model: the person's own `claude`, once, with no tools."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from handoff_tui.errors import HandoffError
from handoff_tui.text import one_line

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}
SWITCH: Schema = {"type": "boolean"}

_OPTIONS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--permission-mode", "dontAsk", "--max-turns", "3"),
    *("--output-format", "json"),
)
_OF_THE_PARENT = re.compile(r"CLAUDE|HANDOFF_ROLE$|TMUX")
_OF_THE_PERSON = re.compile(
    r"CLAUDE_(CONFIG_DIR|CODE_(OAUTH_TOKEN$|USE_|SKIP_|CLIENT_|CERT_|PROXY_|DISABLE_|MAX_))"
)
_NO_LOGIN = re.compile(r"not logged in|/login|authenticat|api key|oauth|\b401\b", re.IGNORECASE)
_LIMITED = re.compile(r"(rate|usage).limit|limit reached|hit your .*limit|\b429\b", re.IGNORECASE)
_REPLY_LIMIT = 4 << 20
_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool}


class ModelError(HandoffError):
    """The model gave no usable reply."""


class NoModel(ModelError):
    """There is no `claude`, or no login."""


class Malformed(ModelError):
    def __init__(self, prose: str) -> None:
        super().__init__("The model's reply was malformed: not the JSON asked for. Try again.")
        self.prose = prose
        """What it wrote instead, if anything. A caller that can check it may still use it."""


def environment() -> dict[str, str]:
    """This process's variables, less those of a session that it runs in. Never store them."""
    return {
        name: value
        for name, value in os.environ.items()
        if not _OF_THE_PARENT.match(name) or _OF_THE_PERSON.match(name)
    }


def object_of(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


@dataclass(frozen=True)
class Model:
    variables: Mapping[str, str] = field(repr=False)
    """`environment()` of whoever asked, whose login it is."""
    name: str = ""
    seconds: float = 120.0
    cancelled: Callable[[], bool] = lambda: False

    def call(self, system: str, prompt: str, schema: Schema) -> dict[str, Any]:
        """The reply, which fits the schema."""
        program = shutil.which("claude", path=self.variables.get("PATH", ""))
        if not program:
            raise NoModel("There is no model: `claude` is not on PATH. Install Claude Code.")
        command = [os.path.abspath(program), *_OPTIONS, "--system-prompt", system]
        command += ["--json-schema", json.dumps(schema)]
        command += [f"--model={self.name}"] if self.name else []
        with (
            tempfile.TemporaryFile() as given,  # these have no name, so nothing is left of them
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            given.write(prompt.encode(errors="replace"))
            given.seek(0)
            status = self._run(command, given, output, errors)
            return _reply(status, _text(output), _text(errors), schema)

    def _run(
        self, command: list[str], given: IO[bytes], output: IO[bytes], errors: IO[bytes]
    ) -> int:
        variables = {"CLAUDE_CODE_MAX_RETRIES": "2", **self.variables}  # its own take minutes
        # Without the second, `@/some/path` in stored text would send that file to the model.
        variables |= {"HANDOFF_NESTED": "1", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
        deadline = time.monotonic() + self.seconds
        with tempfile.TemporaryDirectory(prefix="handoff-") as folder, _doomed_group() as group:
            try:
                child = subprocess.Popen(
                    command,
                    stdin=given,
                    stdout=output,
                    stderr=errors,
                    cwd=folder,
                    env=variables,
                    process_group=group,
                )
            except OSError as error:
                raise NoModel(
                    f"There is no model: {command[0]} does not start ({error.strerror}). "
                    "Install Claude Code again."
                ) from error
            try:
                while not self.cancelled() and time.monotonic() < deadline:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        return child.wait(0.05)
            finally:
                child.kill()
                child.wait()
        if self.cancelled():
            raise HandoffError("Cancelled.")
        raise ModelError(
            f"The model timed out after {self.seconds:g} s. "
            "Try again, or raise the setting `model_seconds`."
        )


@contextlib.contextmanager
def _doomed_group() -> Iterator[int]:
    """A process group that ends with the block, or with this process however that dies."""
    with subprocess.Popen(
        ["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
    ) as leader:
        try:
            yield leader.pid
        finally:
            os.killpg(leader.pid, signal.SIGKILL)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_REPLY_LIMIT).decode(errors="replace")


def _reply(status: int, output: str, errors: str, schema: Schema) -> dict[str, Any]:
    result: Any = None
    with contextlib.suppress(ValueError):
        result = json.loads(output)
    if isinstance(result, list):  # every message of the run, when the person has set `verbose`
        result = result[-1] if result else None
    if not isinstance(result, dict):
        result = {"result": errors or output}
    failed = status or result.get("is_error")
    if not failed and _fits(result.get("structured_output"), schema):
        return dict(result["structured_output"])
    said = one_line(str(result.get("result") or errors), 300)
    cause = f"{result.get('api_error_status')} {said}" if failed else ""
    if _LIMITED.search(cause):
        raise ModelError(f"The model's rate limit is reached ({said}). Try again later.")
    if _NO_LOGIN.search(cause):
        raise NoModel(
            "There is no model: Claude Code is not logged in, or its key was refused. "
            "Run `claude`, then /login."
        )
    if failed and not str(result.get("subtype")).startswith("error_max"):
        raise ModelError(
            f"The model call failed: {said or f'exit status {status}'}. "
            "Check that `claude -p hello` works, and that Claude Code is up to date."
        )
    if failed or result.get("subtype") != "success":
        raise Malformed("")
    prose = str(result.get("result") or "").strip()
    with contextlib.suppress(ValueError):
        # The JSON may come as text, rather than through the client's tool for it.
        if _fits(written := json.loads(prose), schema):
            return dict(written)
        prose = ""
    raise Malformed(prose)


def _fits(value: Any, schema: Schema) -> bool:
    if not isinstance(value, _TYPES[schema["type"]]):
        return False
    if isinstance(value, list):
        return all(_fits(item, schema["items"]) for item in value)
    if isinstance(value, dict):
        return all(_fits(value.get(name), part) for name, part in schema["properties"].items())
    return True

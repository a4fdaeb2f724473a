"""The one way to call a language model: the person's own client, once, with no tools."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from handoff_tui.clients.claude import one_shot
from handoff_tui.clients.model_replies import ModelError, NoModel, Schema
from handoff_tui.errors import HandoffError

TEXT: Schema = {"type": "string"}
SWITCH: Schema = {"type": "boolean"}

_REPLY_LIMIT = 4 << 20


def environment() -> dict[str, str]:
    """This process's variables, less those of a session that it runs in. Never store them."""
    return {
        name: value
        for name, value in os.environ.items()
        if not (name == "HANDOFF_ROLE" or name.startswith("TMUX") or one_shot.is_of_session(name))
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
        program = shutil.which(one_shot.PROGRAM, path=self.variables.get("PATH", ""))
        if not program:
            raise NoModel(
                f"There is no model: `{one_shot.PROGRAM}` is not on PATH. Install {one_shot.TITLE}."
            )
        command = [os.path.abspath(program), *one_shot.arguments(system, schema, self.name)]
        with (
            tempfile.TemporaryFile() as given,  # these have no name, so nothing is left of them
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            given.write(prompt.encode(errors="replace"))
            given.seek(0)
            status = self._run(command, given, output, errors)
            return one_shot.reply(status, _text(output), _text(errors), schema)

    def _run(
        self, command: list[str], given: IO[bytes], output: IO[bytes], errors: IO[bytes]
    ) -> int:
        variables = one_shot.variables(self.variables) | {"HANDOFF_NESTED": "1"}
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
                    f"Install {one_shot.TITLE} again."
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

"""The one way to call a language model: the person's own client, once, with no tools."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from handoff_tui.clients import known, surroundings
from handoff_tui.clients.interface import Client
from handoff_tui.clients.model_replies import Finished, ModelCall, ModelError, NoModel, Schema
from handoff_tui.clients.process_groups import doomed_group
from handoff_tui.errors import HandoffError

TEXT: Schema = {"type": "string"}
SWITCH: Schema = {"type": "boolean"}

_REPLY_LIMIT = 4 << 20


def environment() -> dict[str, str]:
    """This process's variables, less those of a session that it runs in. Never store them."""
    return {
        name: value
        for name, value in os.environ.items()
        if not (name == "HANDOFF_ROLE" or name.startswith("TMUX"))
        and not any(client.is_of_session(name) for client in known.CLIENTS)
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
    client: str = ""
    """The one to use. With none it is the first that is logged in, the asker's own first."""

    def call(self, system: str, prompt: str, schema: Schema) -> dict[str, Any]:
        """The reply, which fits the schema."""
        lacks = []
        for client, program in self._programs():
            with tempfile.TemporaryDirectory(prefix="handoff-") as folder:
                run = partial(self._run, program, client.title)
                call = ModelCall(
                    system, prompt, schema, self.name, self.variables, Path(folder), run
                )
                try:
                    return client.ask(call)
                except NoModel as lack:
                    lacks.append(str(lack))
        raise NoModel(" ".join([lacks[0], *(each.partition(": ")[2] for each in lacks[1:])]))

    def _programs(self) -> list[tuple[Client, str]]:
        names = [client.name for client in known.CLIENTS]
        if self.client not in ("", *names):
            raise NoModel(
                f"The setting `model_client` must be one of {', '.join(names)}, or empty."
            )
        own = self.variables.get(surroundings.CLIENT)
        names = [self.client] if self.client else sorted(names, key=lambda name: name != own)
        found = {name: shutil.which(name, path=self.variables.get("PATH", "")) for name in names}
        if not any(found.values()):
            others = (
                f", nor is {' or '.join(f'`{name}`' for name in names[1:])}" if names[1:] else ""
            )
            titles = " or ".join(known.named(name).title for name in names)
            raise NoModel(
                f"There is no model: `{names[0]}` is not on PATH{others}. Install {titles}."
            )
        return [(known.named(name), os.path.abspath(path)) for name, path in found.items() if path]

    def _run(
        self,
        program: str,
        title: str,
        arguments: Sequence[str],
        given: str,
        variables: Mapping[str, str],
        folder: Path,
    ) -> Finished:
        deadline = time.monotonic() + self.seconds
        with (
            tempfile.TemporaryFile() as stdin,  # these have no name, so nothing is left of them
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
            doomed_group() as group,
        ):
            stdin.write(given.encode(errors="replace"))
            stdin.seek(0)
            try:
                child = subprocess.Popen(
                    [program, *arguments],
                    stdin=stdin,
                    stdout=output,
                    stderr=errors,
                    cwd=folder,
                    env={**variables, "HANDOFF_NESTED": "1"},
                    process_group=group,
                )
            except OSError as error:
                raise NoModel(
                    f"There is no model: {program} does not start ({error.strerror}). "
                    f"Install {title} again."
                ) from error
            try:
                while not self.cancelled() and time.monotonic() < deadline:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        return Finished(child.wait(0.05), _text(output), _text(errors))
            finally:
                child.kill()
                child.wait()
        if self.cancelled():
            raise HandoffError("Cancelled.")
        raise ModelError(
            f"The model timed out after {self.seconds:g} s. "
            "Try again, or raise the setting `model_seconds`."
        )


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_REPLY_LIMIT).decode(errors="replace")

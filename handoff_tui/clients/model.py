"""The one way to call a language model: the person's own client, once, with no tools."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from handoff_tui.clients import known, surroundings
from handoff_tui.clients.interface import Client
from handoff_tui.clients.model_errors import Malformed, ModelError, NoModel, NotLoggedIn, failure
from handoff_tui.clients.model_replies import Finished, ModelCall, ModelReply, Schema, from_prose
from handoff_tui.clients.process_groups import doomed_group
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.settings import Settings

_REPLY_LIMIT = 4 << 20
_CHARACTERS_IN_A_TOKEN = 4


@dataclass(frozen=True)
class Model:
    project: Project
    settings: Settings
    variables: Mapping[str, str] = field(repr=False)
    """`known.environment()` of whoever asked, whose login it is."""
    cancelled: Callable[[], bool] = lambda: False
    client: str = ""
    """Ask this client's smallest good model, and never another client's."""

    def describe(self) -> str:
        """Whose model a call would reach, for the person. It starts nothing."""
        if self.settings.model_command:
            return f"the command `{self.settings.model_command}`"
        client = self._clients()[0]
        return f"{self._name(client) or 'your usual model'}, through {client.title}"

    def smallest(self) -> "Model":
        """The small model of the client that would be asked."""
        return replace(self, client=self._clients()[0].stored_as)

    def ask(self, system: str, prompt: str, schema: Schema) -> ModelReply:
        """It waits for a process, so it is not for the lane."""
        with tempfile.TemporaryDirectory(prefix="handoff-") as folder:
            variables = {**self.variables, "TMPDIR": folder}  # a client may dump the prompt there

            def call(program: str, model: str = "") -> ModelCall:
                run, checkout = partial(self._run, program), self.project.root
                return ModelCall(
                    system, prompt, schema, model, variables, checkout, Path(folder), run
                )

            try:
                command = self.settings.model_command
                reply = (
                    _ask_command(command, call("/bin/sh")) if command else self._ask_a_client(call)
                )
            except Malformed as error:
                error.tokens = _estimate(system, prompt, schema, error.prose)
                raise
        return reply._replace(
            tokens=reply.tokens or _estimate(system, prompt, schema, reply.fields)
        )

    def _ask_a_client(self, call: Callable[[str, str], ModelCall]) -> ModelReply:
        """Only a client with no login gives way to the next. One that was refused never does."""
        lacks = []
        for client in self._clients():
            if not (program := self._program(client)):
                raise NoModel(
                    f"There is no model: `{client.name}` is not on PATH. Install {client.title}."
                )
            try:
                return client.model.ask(call(os.path.abspath(program), self._name(client)))
            except NotLoggedIn as lack:
                lacks.append(lack)
        lacks[0].args = (
            " ".join([str(lacks[0]), *(str(e).partition(": ")[2] for e in lacks[1:])]),
        )
        raise lacks[0]

    def _clients(self) -> list[Client]:
        return [known.named(self.client)] if self.client else self._usual()

    def _usual(self) -> list[Client]:
        """The one in the settings, or else those that are set up here, the asker's own first."""
        if mistake := known.mistake_in_model_client(self.settings.model_client):
            raise NoModel(mistake)
        if chosen := self.settings.model_client.lower():
            return [known.named(chosen)]
        own = self.variables.get(surroundings.CLIENT)
        set_up = known.installed(self.project) or [known.DEFAULT]
        return sorted(filter(self._program, set_up), key=lambda c: c.name != own) or set_up

    def _name(self, client: Client) -> str:
        """The setting `model` holds one client's name for a model, which another would not know."""
        if not self.client or (self.settings.model and client is self._usual()[0]):
            return self.settings.model
        return client.model.small_model(self.variables, self.project.root)

    def _program(self, client: Client) -> str | None:
        return shutil.which(client.name, path=self.variables.get("PATH", ""))

    def _run(
        self,
        program: str,
        arguments: Sequence[str],
        given: str,
        variables: Mapping[str, str],
        folder: Path,
        retry_mark: str = "",
    ) -> Finished:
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
                    env={**variables, "HANDOFF_NESTED": "1", "PWD": str(folder)},
                    process_group=group,
                )
            except OSError as error:
                raise NoModel(
                    f"There is no model: {program} does not start ({error.strerror}). "
                    "Install it again."
                ) from error
            try:
                status = self._wait(child, retry_mark, output, errors)
                return Finished(status, _text(output), _text(errors))
            finally:
                child.kill()
                child.wait()

    def _wait(self, child: "subprocess.Popen[bytes]", retry_mark: str, *written: IO[bytes]) -> int:
        deadline = time.monotonic() + self.settings.model_seconds
        while time.monotonic() < deadline:
            if self.cancelled():
                raise HandoffError("Cancelled.")
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.05)
            if any(os.fstat(file.fileno()).st_size > _REPLY_LIMIT for file in written):
                raise ModelError(f"The model's reply is over {_REPLY_LIMIT >> 20} MB. Try again.")
            if child.returncode is not None:
                return child.returncode
            if retry_mark and any(_text(file).count(retry_mark) > 1 for file in written):
                return 1
        raise ModelError(
            f"The model timed out after {self.settings.model_seconds:g} s. "
            "Try again, or raise the setting `model_seconds`."
        )


def _ask_command(command: str, call: ModelCall) -> ModelReply:
    given = f"{call.whole_prompt}\n"
    status, output, errors = call.run(["-c", command], given, call.variables, call.checkout)
    said = errors.strip() or output.strip() or f"exit status {status}"
    if status in (126, 127):
        raise NoModel(f"There is no model: {said[-300:]}. Correct the setting `model_command`.")
    if status:
        raise failure(said, "`model_command`", "Check that command's login.", command)
    return ModelReply(from_prose(output, call.schema))


def _estimate(*texts: object) -> int:
    return sum(len(str(text)) for text in texts) // _CHARACTERS_IN_A_TOKEN


def _text(file: IO[bytes]) -> str:
    return os.pread(file.fileno(), _REPLY_LIMIT, 0).decode(errors="replace")

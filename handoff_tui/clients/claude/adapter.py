"""Claude Code behind the interface of `clients/interface.py`."""

import re
import signal
from collections.abc import Sequence
from pathlib import Path

from handoff_tui.clients.claude import (
    installing,
    one_shot,
    payloads,
    plugin,
    status_file,
    transcript_rows,
    transcripts,
    variables,
    versions,
)
from handoff_tui.clients.claude.trail import Trail
from handoff_tui.clients.interface import Client, Completer, Waking
from handoff_tui.project import Project

_OWN_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")


class ClaudeCode(Client):
    name = "claude"
    title = "Claude Code"
    stored_as = payloads.STORED_AS
    naming_example = "claude -n backend"
    context_limit = payloads.CONTEXT_LIMIT
    login_variables: tuple[str, ...] = (
        *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_OAUTH_"),
        *("CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_API_KEY_", "CLAUDE_CODE_PROXY_", "ANTHROPIC_"),
        *("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_", "VERTEX_"),
    )
    ends_on: int = signal.SIGTERM
    opening_options: tuple[str, ...] = (
        *("-c", "--continue", "-r", "--resume", "--session-id", "--fork-session", "--from-pr"),
    )
    waking: Waking = "waiter"
    keeps_interrupted_prompts = False

    process_of = staticmethod(payloads.client_of)
    parse = staticmethod(payloads.parse)
    bare_event = staticmethod(payloads.bare_event)
    render = staticmethod(payloads.render)

    transcripts_folder = staticmethod(transcript_rows.projects_folder)
    past_sessions = staticmethod(transcript_rows.past_sessions)
    with_subagents = staticmethod(transcript_rows.with_subagents)

    is_answered = staticmethod(status_file.is_answered)

    install = staticmethod(installing.install)
    uninstall = staticmethod(installing.uninstall)
    examine = staticmethod(installing.examine)
    is_installed = staticmethod(installing.is_installed)
    is_intact = staticmethod(plugin.exists)

    ask = staticmethod(one_shot.ask)
    small_model = staticmethod(one_shot.small_model)
    is_of_session = staticmethod(one_shot.is_of_session)

    trail = staticmethod(Trail)

    def width(self, text: str) -> int:
        """It counts UTF-16 units."""
        return len(text.encode("utf-16-le", "replace")) // 2

    def completer(self) -> Completer:
        return payloads.OlderPrompts()

    def open(self, path: Path) -> transcript_rows.Rows:
        return transcript_rows.Rows(path)

    def read(self, transcript: transcript_rows.Rows) -> transcripts.Events:
        return transcripts.read(transcript)

    def inside_checkout(self, path: str) -> str:
        return _OWN_WORKTREE.sub("", path)

    def renew(self, project: Project) -> None:
        if installing.is_installed(project):
            plugin.renew()

    def spread(self, project: Project) -> None:
        installing.spread(project)

    def is_itself(self) -> bool:
        return versions.installed() is not None

    def probe(self, closed_url: str) -> tuple[list[str], dict[str, str]]:
        return ["--init-only"], {variables.ENTRYPOINT: "sdk-cli"}  # so that no waiter stays

    def launch(self, role: str, arguments: Sequence[str] = (), resume: str = "") -> list[str]:
        # Settings alone would not load the plugin in a folder that is only now being trusted.
        command = [self.name, "--plugin-dir", str(plugin.folder() / plugin.NAME), "-n", role]
        return [*command, *(["--resume", resume] if resume else []), *arguments]

"""Claude Code, in the parts that `clients/interface.py` describes."""

from collections.abc import Sequence
from functools import partial

from handoff_tui.clients.claude import (
    installing,
    memories,
    one_shot,
    payloads,
    plugin,
    status_file,
    transcript_rows,
    transcripts,
    versions,
)
from handoff_tui.clients.claude.trail import Trail
from handoff_tui.clients.interface import (
    Client,
    Hooks,
    Launcher,
    Memories,
    Models,
    Setup,
    Transcripts,
)
from handoff_tui.clients.json_lines import last_count
from handoff_tui.clients.programs import as_text

_NAME = "claude"


def _command(
    role: str, arguments: Sequence[str] = (), resume: str = "", prompt: str = ""
) -> list[str]:
    # Settings alone would not load the plugin in a folder that is only now being trusted.
    command = [_NAME, "--plugin-dir", str(plugin.folder() / plugin.NAME), "-n", role]
    command += ["--resume", resume] if resume else []
    return [*command, *arguments, *(["--", as_text(prompt)] if prompt else [])]


CLAUDE_CODE = Client(
    name=_NAME,
    title="Claude Code",
    stored_as=payloads.STORED_AS,
    hooks=Hooks(
        parse=payloads.parse,
        render=payloads.render,
        process_of=payloads.process_of,
        context_limit=payloads.CONTEXT_LIMIT,
        waking="waiter",
        width=payloads.width,
        completer=payloads.OlderPrompts,
        keeps_interrupted_prompts=False,
    ),
    transcripts=Transcripts(
        folder=transcript_rows.projects_folder,
        past_sessions=transcript_rows.past_sessions,
        with_subagents=transcript_rows.with_subagents,
        open=transcript_rows.Rows,
        read=transcripts.read,
        worktrees=".claude/worktrees",
        trail=Trail,
        is_answered=status_file.is_answered,
        context_used=partial(
            last_count,
            under=("message", "usage"),
            of=("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
        ),
        memories=Memories(memories.folders, memories.read),
    ),
    setup=Setup(
        instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
        install=installing.install,
        uninstall=installing.uninstall,
        is_installed=installing.is_installed,
        is_intact=plugin.exists,
        examine=installing.examine,
        probe=installing.probe,
        renew=installing.renew,
        spread=installing.spread,
        is_itself=lambda: versions.installed() is not None,
    ),
    model=Models(
        ask=one_shot.ask, small_model=one_shot.small_model, is_of_session=one_shot.is_of_session
    ),
    launcher=Launcher(
        command=_command,
        example="claude -n backend",
        login_variables=(
            *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_OAUTH_"),
            *("CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_API_KEY_", "CLAUDE_CODE_PROXY_", "ANTHROPIC_"),
            *("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_", "VERTEX_"),
        ),
        opening_options=(
            *("-c", "--continue", "-r", "--resume", "--session-id", "--fork-session", "--from-pr"),
        ),
        input_mark="❯",
    ),
)

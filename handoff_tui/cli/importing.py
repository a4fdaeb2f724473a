"""`handoff import`."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import json_option, say, say_json, warn
from handoff_tui.cli.notes import read_waiting
from handoff_tui.cli.progress import with_progress
from handoff_tui.clients import known, lapses
from handoff_tui.errors import HandoffError
from handoff_tui.protocol import archiving_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.records import KINDS
from handoff_tui.text import count


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--revive", is_flag=True, help="From an export, restore forgotten records too.")
@json_option
def import_(paths: tuple[Path, ...], revive: bool, as_json: bool) -> None:
    """Import past sessions: this project's, or the transcripts, folders and exports given.

    It is safe to interrupt and to repeat: nothing is added twice.
    """
    from handoff_tui.archive.exports import is_export

    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise HandoffError(f"{path} is a pipe or a device. Save it to a file, and import that.")
        if path.is_file() and _is_blank(path):
            raise HandoffError(
                f"{path} is empty, so nothing was imported. If it is a backup, the export "
                "that wrote it failed; use another."
            )
    client = hub()
    exports = [path.resolve() for path in paths if is_export(path)]
    restored = [_restore(client, path, revive=revive, quiet=as_json) for path in exports]
    named = [path for path in paths if path.resolve() not in exports]
    files = [str(path.resolve()) for path in named] if paths else past_sessions(client)
    result = import_transcripts(client, files, quiet=as_json or not files)
    if noted := read_waiting(client)["note"]:
        (warn if as_json else say)(noted)
    if not paths:
        lapses.clear(client.project)
    if as_json:
        whole: dict[str, Any] = dict(result)
        for key, number in (item for counts in restored for item in counts.items()):
            whole[key] = whole.get(key, 0) + number
        say_json(whole)
    elif not files and not paths:
        folders = " or ".join(str(each.transcripts.folder()) for each in known.CLIENTS)
        say(f"No transcripts of this project are under {folders}.")
        say("To import some from elsewhere, name them: handoff import PATH")
    if result["failed"]:
        raise HandoffError("\n".join(result["failed"]))
    if named and not result["transcripts"]:
        raise HandoffError(f"There is no transcript (.jsonl) in {named[0]}. Name another folder.")


def _is_blank(path: Path) -> bool:
    return path.stat().st_size < 100 and not path.read_bytes().strip(b"\xef\xbb\xbf\0 \t\r\n")


def _restore(client: HubClient, path: Path, *, revive: bool, quiet: bool) -> dict[str, int]:
    counts = with_progress(client, archiving_calls.restore(path=str(path), revive=revive))
    if not quiet:
        say(f"Restored {_added(counts) or 'nothing new'} from {path.name}.")
    if counts["forgotten"]:
        warn(f"Left out {count(counts['forgotten'], 'forgotten record')}; --revive restores them.")
    return dict(counts)


def past_sessions(client: HubClient) -> list[str]:
    """Of every coding client, whether or not handoff is installed for it."""
    folders = {each.name: each.transcripts.folder().absolute() for each in known.CLIENTS}
    files = []
    for name, folder in folders.items():
        if folder.is_dir():
            found = client.run(archiving_calls.find_transcripts(folder=str(folder), client=name))
            files += found["files"]
            for began, left_out in found["unproven"].items():
                warn(
                    f"Left out {count(len(left_out), 'session')} from {began}: nothing proves that "
                    "it was this repository then. If it was, run: "
                    + shlex.join(["handoff", "import", *left_out])
                )
    return files


def import_transcripts(
    client: HubClient, files: list[str], *, quiet: bool = False
) -> archiving_calls.Imported:
    """Import with progress on stderr, and unless `quiet` say what was added."""
    result = with_progress(client, archiving_calls.import_transcripts(paths=files))
    if result["transcripts"] and not quiet:
        read = count(result["transcripts"], "transcript")
        say(f"Read {read}. Added {_added(result) or 'nothing'}.")
        if result["already_there"]:
            say(f"Already there: {count(result['already_there'], 'record')}.")
    if result["damaged_lines"]:
        warn(f"Skipped {count(result['damaged_lines'], 'damaged line')}; the rest was imported.")
    for file, lines in result["damaged"].items():
        warn(f"  {file}: line {', '.join(map(str, lines))}")
    if unknown := result["unknown_rows"]:
        warn(f"Skipped {count(unknown, 'row')} of a kind that this handoff does not know.")
    if result["transcripts"] and not result["by_meaning"]:
        warn("The embedding model is not available, so search goes by words until it is.")
    return result


def _added(counts: Mapping[str, Any]) -> str:
    kinds = ("session", *KINDS)
    return ", ".join(count(counts[f"{kind}s"], kind) for kind in kinds if counts.get(f"{kind}s"))

"""The messages of the commits that a shell command makes."""

import re

from handoff_tui import shell

_OPENING = re.compile(r"(\"\$\(\s*cat\s*)?<<-?\s*['\"\\]?(\w+)")
_UNFINISHED = re.compile(
    r"(?:(?<=[.!?])\s|\n\n|\n *[-*] )(?:(?![.!?]\s|\n\n|\n *[-*] ).)*(?<![.!?])\Z", re.S
)
_MESSAGE = re.compile(r"(?:-[aeinqsv]*m|--message(?:=|$))(.*)", re.DOTALL)
_TRAILER = re.compile(r"(?m)^(?:[A-Z][a-z]+(?:-[A-Za-z]+)+: .*|\W*Generated with .*)$")


def commit_messages(command: str) -> list[str]:
    """Without trailers. A message from a file or an editor cannot be known, and is left out."""
    steps = shell.steps(_closed(command)) if "commit" in command else ()
    messages = (_message(step) for step in steps if step.git[:1] == ("commit",))
    return [clean for message in messages if (clean := _TRAILER.sub("", message).strip())]


def _closed(command: str) -> str:
    """A command that was cut short within its message still gives the whole sentences."""
    for opening in list(_OPENING.finditer(command))[-1:]:
        if not re.search(rf"\n\s*{opening[2]}\b", command[opening.end() :]):
            ending = '\n)"' if opening[1] else ""
            return f"{_UNFINISHED.sub('', command)}\n{opening[2]}{ending}"
    return command


def _message(step: shell.Step) -> str:
    if "--dry-run" in step.git:
        return ""
    arguments, paragraphs = iter(step.git[1:]), []
    for argument in arguments:
        if given := _MESSAGE.fullmatch(argument or ""):
            paragraphs.append(given[1] or next(arguments, ""))
    source = step.piped_from if step.piped_from and step.piped_from.program == "cat" else step
    return "\n\n".join(filter(None, paragraphs or [source.stdin]))

"""The messages of the commits that a shell command makes."""

import re
import shlex
from itertools import groupby

_LONGEST_COMMAND = 64_000
# With the "$(cat ...)" around it, where there is one. As in a shell, the script's end closes it.
_HEREDOC = re.compile(
    r"(?P<cat>\"\$\(\s*cat\s*)?<<-?\s*(?P<q>['\"]?)\\?(?P<end>\w+)(?P=q)(?P<rest>[^\n]*)\n"
    r"(?P<body>.*?)(?:\n[ \t]*(?P=end)(?(cat)\s*\)\"|[ \t]*(?=\n|$))|(?P<open>\Z))",
    re.DOTALL,
)
_UNFINISHED = re.compile(
    r"(?:(?<=[.!?])\s|\n\n|\n *[-*] )(?:(?![.!?]\s|\n\n|\n *[-*] ).)*(?<![.!?])\Z", re.S
)
_PLACE = re.compile("\0(\\d+)\0")
_MESSAGE = re.compile(r"(?:-[aeinqsv]*m|--message(?:=|$))(.*)", re.DOTALL)
_TRAILER = re.compile(r"(?m)^(?:[A-Z][a-z]+(?:-[A-Za-z]+)+: .*|\W*Generated with .*)$")
_SEPARATORS = ";&|()\n"


def commit_messages(command: str) -> list[str]:
    """Without trailers. A message from a file or an editor cannot be known, and is left out."""
    if "commit" not in command:
        return []
    bodies: list[str] = []

    def set_aside(heredoc: re.Match[str]) -> str:
        body = heredoc["body"]
        bodies.append(body if heredoc["open"] is None else _UNFINISHED.sub("", body))
        place = f"\0{len(bodies) - 1}\0"
        return place if heredoc["cat"] else f" <<{place} {heredoc['rest']}"

    script = _HEREDOC.sub(set_aside, command[:_LONGEST_COMMAND].replace("\0", ""))
    script = script.replace("\\\n", " ")
    lexer = shlex.shlex(script, posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    try:
        words.extend(lexer)
    except ValueError:  # an open quote, as in a comment; what came before it stands
        words.append(";")
    steps = groupby(words, key=lambda word: not word.strip(_SEPARATORS))
    messages = (_PLACE.sub(lambda m: bodies[int(m[1])], _message(list(s))) for _, s in steps)
    return [clean for message in messages if (clean := _TRAILER.sub("", message).strip())]


def _message(words: list[str]) -> str:
    program = next((word for word in words if "=" not in word and word != "env"), "")
    if program.rpartition("/")[2] != "git" or "commit" not in words or "--dry-run" in words:
        return ""
    arguments, paragraphs = iter(words[words.index("commit") + 1 :]), []
    for argument in arguments:
        if given := _MESSAGE.fullmatch(argument):
            paragraphs.append(given[1] or next(arguments, ""))
        elif argument.startswith("<<"):
            paragraphs.append(argument[2:])
    return "\n\n".join(text for text in paragraphs if not text.startswith("$"))

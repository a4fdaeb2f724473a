"""The files that a prompt attaches with `@`. The client reads them, and no tool's hook fires."""

import os
import re

_MENTION = re.compile(r'(?<![^\s(\[])@(?:"([^"\n]{1,500})"|((?:\\ |\S){1,500}))')
_AFTER_THE_PATH = re.compile(r"(?:#L?\d[\dL-]*)?[.,;:!?)\]'\"]*$")
_MOST = 20


def files_attached(prompt: str, folder: str) -> list[str]:
    """Absolute paths. `@types/node` and `@dora` name no file."""
    found = []
    for quoted, bare in _MENTION.findall(prompt)[: _MOST * 10] if "@" in prompt else ():
        typed = quoted or bare.replace("\\ ", " ")
        names = (typed, _AFTER_THE_PATH.sub("", typed, count=1))
        files = (os.path.join(folder, os.path.expanduser(name.replace("\0", ""))) for name in names)
        found += [*filter(os.path.isfile, files)][:1]
    return list(dict.fromkeys(found))[:_MOST]

"""Files that git stores through a filter, as git-crypt and LFS do."""

import os
from pathlib import PurePath

from handoff_tui import locate
from handoff_tui.git.running import output


def is_filtered(file: str) -> bool:
    """Such a file's text may be meant never to leave the checkout."""
    checkout = locate.find_repository(os.path.dirname(file))
    if not checkout:
        return False
    path = os.path.relpath(os.path.realpath(file), checkout.root)
    lists = [os.path.join(checkout.root, up, ".gitattributes") for up in PurePath(path).parents]
    lists.append(os.path.join(locate.common_dir(checkout.git_dir), "info", "attributes"))
    if not any("filter" in locate.read(each) for each in lists):  # so that most edits start no git
        return False
    value = output(checkout.root, "check-attr", "-z", "filter", "--", path).split("\0")[2:3]
    return value not in (["unspecified"], ["unset"])

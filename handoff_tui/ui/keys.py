"""Every key, declared once. Bindings, footer, help, palette and the manual come from here."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

PAGES = {
    "home": "Home",
    "log": "Log",
    "handoffs": "Hand-offs",
    "memory": "Memory",
    "graph": "Graph",
    "ask": "Ask",
    "review": "Review",
    "sessions": "Sessions",
}
_SHOWN_AS = {
    "colon": ":",
    "slash": "/",
    "question_mark": "?",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "comma": ",",
    "full_stop": ".",
    "ctrl+right_square_bracket": "ctrl+]",
    "escape": "esc",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}


class Key(NamedTuple):
    keys: str
    action: str
    help: str
    label: str = ""
    """With one, the key is in the footer."""

    @property
    def shown(self) -> list[str]:
        return [_SHOWN_AS.get(key, key) for key in self.keys.split(",")]

    @property
    def hint(self) -> tuple[str, str]:
        return self.shown[0], self.label


_TABS = [
    Key("right_square_bracket,right,l", "tab(1)", "Next view", "next view"),
    Key("left_square_bracket,left,h", "tab(-1)", "Previous view"),
]
KEYS: dict[str, list[Key]] = {
    "everywhere": [
        *(
            Key(str(number), f"page('{page}')", f"Go to {title}")
            for number, (page, title) in enumerate(PAGES.items(), 1)
        ),
        Key("n", "line('new ')", "Start a task from a sentence, in a new worktree", "new task"),
        Key("u", "unread", "Show the next role that is stuck, or has finished unseen", "next"),
        Key("m", "message", "Reply to the selected role, or answer its dialog", "reply"),
        Key("R", "on_role('review')", "Review the selected role's changes", "review"),
        Key("L", "on_role('land')", "Check its branch, and merge or squash it", "land"),
        Key("F", "on_role('finish')", "Finish it: its worktree, branch and card go", "finish"),
        Key("s", "on_role('switch')", "Switch it to another client, or a fresh context", "switch"),
        Key("D", "digest", "Show what has happened since you last looked", "digest"),
        Key("a", "ask", "Ask a question, or type Cypher", "ask"),
        Key("colon", "line('')", "Type a command", "command"),
        Key("g", "go_to_pane", "Go to the selected role's tmux pane", "go to pane"),
        Key("V", "type_in", "Show its pane here, and pass your keys to it", "type in pane"),
        Key("v", "preview", "Preview the selected role's pane"),
        Key("C", "on_role('check')", "Run the check on what its merge would give"),
        Key("O", "output", "Show the output of its set-up or check, or a long notice"),
        Key("b", "on_role('send-back')", "Send its conflict or its failing check back to it"),
        Key("X", "on_role('end')", "End its session, and keep its worktree"),
        Key("w", "waiting", "Go to the pane of a role that shows a dialog"),
        Key("slash", "filter", "Filter this page, or search the sessions", "filter"),
        Key("c", "cypher", "Show the Cypher behind this page", "cypher"),
        Key("i", "inbox", "Read your mail"),
        Key("S", "line('search ')", "Search all records by meaning"),
        Key("o", "in_graph", "Show the selection in the graph"),
        Key("y", "copy", "Copy the selection"),
        Key("M", "mute", "Mute the selected rule, decision, note or passage, or undo that"),
        Key("P", "pause_wakes", "Pause or resume all wakes"),
        Key("T", "app.next_theme", "Change the theme"),
        Key("z", "zoom", "Give the pane the whole page, or undo that"),
        Key("tab", "next_pane", "Next pane"),
        Key("escape", "back", "Cancel a slow answer, clear the filter, or go back"),
        Key("ctrl+p", "app.command_palette", "Find any action by name"),
        Key("question_mark", "help", "Show this help", "help"),
        Key("q,ctrl+c", "app.quit", "Quit; the sessions go on", "quit"),
    ],
    "moving": [
        Key("up,k", "move(-1)", "Up"),
        Key("down,j", "move(1)", "Down"),
        Key("left,h", "sideways(-1)", "Left"),
        Key("right,l", "sideways(1)", "Right"),
        Key("pageup,ctrl+u", "leap(-1)", "A screen up"),
        Key("pagedown,ctrl+d", "leap(1)", "A screen down"),
        Key("home", "first", "To the start"),
        Key("end,G", "last", "To the end"),
        Key("enter", "open", "Open the selection"),
    ],
    "home": [
        Key("r", "answer", "Resolve the selected need, or reply to the message"),
        Key("x", "screen.on_role('dismiss')", "Dismiss the selected role's flag"),
        Key("J", "scroll_answer(1)", "Scroll the answer down"),
        Key("K", "scroll_answer(-1)", "Scroll the answer up"),
    ],
    "log": [
        Key("p,f", "follow", "Pause, or follow new records", "pause"),
        Key("t", "screen.line('at ')", "Jump to a time", "time"),
        Key("left_square_bracket", "hours(-1)", "An hour back"),
        Key("right_square_bracket", "hours(1)", "An hour on"),
    ],
    "handoffs": [
        *_TABS,
        Key("r", "answer", "Resolve the selected need, or reply to the message", "resolve/reply"),
    ],
    "memory": [
        *_TABS,
        Key("K", "confirm", "Confirm the selected note, so that it counts as recorded", "confirm"),
        Key("e", "edit", "Edit it: your words replace it", "edit"),
        Key("M", "screen.mute", "Mute it, or have it told again", "mute"),
        Key("x", "retract", "Retract it; those who were told are corrected", "retract"),
        Key("N", "notes", "Turn notes on or off", "notes"),
        Key("comma", "step(-1)", "Back to before the last change", "earlier"),
        Key("full_stop", "step(1)", "On to the next change", "later"),
        Key("t", "screen.line('at ')", "Show what stood at a time"),
        Key("d", "add(False)", "Add a decision", "decide"),
        Key("C", "add(True)", "Add a rule, which is a convention"),
    ],
    "graph": [
        Key("right_square_bracket", "tab(1)", "Next view", "next view"),
        Key("left_square_bracket", "tab(-1)", "Previous view"),
        Key("space", "read", "Open the selected node's record", "read"),
        Key("backspace", "retrace", "Back to the node before", "back"),
    ],
    "ask": [
        Key("e", "edit", "Edit the Cypher", "edit"),
        Key("ctrl+r", "run", "Run the Cypher again", "run"),
        Key("p", "plan", "Show the query's plan", "plan"),
        Key("Y", "copy_cypher", "Copy the Cypher", "copy cypher"),
    ],
    "review": [
        Key("r,enter", "comment", "Write, change or delete a comment on this line", "comment"),
        Key("ctrl+s", "send", "Send all your comments to the role, as one prompt", "send"),
        Key("right,l", "hunk(1)", "Next hunk", "hunk"),
        Key("left,h", "hunk(-1)", "Previous hunk"),
        Key("full_stop", "file(1)", "Next file", "file"),
        Key("comma", "file(-1)", "Previous file"),
        Key("right_square_bracket", "tab(1)", "Next role", "role"),
        Key("left_square_bracket", "tab(-1)", "Previous role"),
        Key("ctrl+r", "refresh", "Look at the files again"),
    ],
    "sessions": [Key("r", "resume", "Resume the selected session, or go to it", "resume")],
    "passing": [Key("ctrl+right_square_bracket,ctrl+q", "dismiss", "Stop passing keys")],
    "choosing": [Key("escape,q", "dismiss", "Leave it")],
    "editing": [
        Key("ctrl+s", "accept", "Land with this message", "lands"),
        Key("escape", "leave", "Leave it; your changes are kept for the next try", "leaves it"),
    ],
    "watching": [
        Key("x", "cancel", "Cancel the set-up or check", "cancel"),
        Key("b", "send_back", "Send the failing check back to the role", "send back"),
        Key("escape,q", "dismiss", "Close; it goes on running", "close"),
    ],
    "reading": [
        Key("escape,q", "dismiss", "Close", "close"),
        Key("y", "copy", "Copy", "copy"),
        Key("o", "in_graph", "Show it in the graph", "graph"),
        Key("M", "mute", "Mute the selected item of a briefing, or the record", "mute"),
        Key("colon", "command", "Close, and type a command"),
        Key("V", "type_in", "Pass your keys to the role's pane"),
    ],
    "typing": [
        Key("tab", "complete", "Complete", "complete"),
        Key("up", "recall(-1)", "An earlier line", "history"),
        Key("down", "recall(1)", "A later line"),
        Key("escape", "leave", "Leave the line", "cancel"),
    ],
}
SCOPES = {
    "everywhere": "Everywhere",
    "moving": "Moving",
    **PAGES,
    "reading": "In an open record",
    "passing": "In a live pane",
    "choosing": "Asked to choose",
    "editing": "In a commit message",
    "watching": "In a check's output",
    "typing": "While typing",
}


def bindings(scope: str) -> list[BindingType]:
    return [Binding(key.keys, key.action, key.help, show=False) for key in KEYS[scope]]

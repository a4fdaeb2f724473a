"""Writing made-up transcripts in the shapes that Claude Code uses."""

import json
import uuid
from datetime import UTC, datetime, timedelta


class Transcript:
    """With `old`, rows have no prompt ids, as before client 2.1.70 or so."""

    def __init__(self, cwd="/home/dev/shop", session=None, start=None, old=False, **shared):
        self.session, self.cwd, self.old = session or str(uuid.uuid4()), str(cwd), old
        self.clock = start or datetime(2025, 3, 14, 12, tzinfo=UTC)
        self.shared = shared
        self.turn, self.rows = "", []

    def row(self, kind, **fields):
        self.clock += timedelta(seconds=1)
        place = {"sessionId": self.session, "cwd": self.cwd, "gitBranch": "main"}
        stamp = {"uuid": str(uuid.uuid4()), "timestamp": self.clock.isoformat()}
        self.rows.append({"parentUuid": None, "type": kind} | place | stamp | self.shared | fields)
        return self

    def user(self, content, **fields):
        turn = {} if self.old else {"promptId": self.turn}
        return self.row("user", message={"role": "user", "content": content}, **turn | fields)

    def prompt(self, content, turn=None, **fields):
        self.turn = turn or str(uuid.uuid4())
        return self.user(content, **fields)

    def say(self, text):
        content = [{"type": "text", "text": text}]
        return self.row("assistant", message={"id": str(uuid.uuid4()), "content": content})

    def tool(self, name, arguments, reply="ok", failed=False, **details):
        call = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
        self.row("assistant", message={"role": "assistant", "content": [use]})
        result = {"type": "tool_result", "tool_use_id": call, "content": reply, "is_error": failed}
        return self.user([result], toolUseResult=details)

    def write(self, path, content="", **options):
        arguments = {"file_path": f"{self.cwd}/{path}", "content": content}
        return self.tool("Write", arguments, type="create", **options)

    def queue(self, operation, content=None):
        return self.row("queue-operation", operation=operation, content=content)

    def save(self, folder, name=None):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{name or self.session}.jsonl"
        lines = (json.dumps(row, separators=(",", ":"), ensure_ascii=False) for row in self.rows)
        path.write_text("".join(f"{line}\n" for line in lines))
        return path

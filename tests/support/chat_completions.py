"""A scripted model for the clients that speak the chat-completions API."""

import json
import uuid

from tests.support import npm_clients


def tool(name, /, **arguments):
    return {"type": "call", "name": name, "arguments": arguments}


class Model(npm_clients.ScriptedModel):
    def conversation(self, body):
        """A request with no tools is a side request, unless it is one of handoff's."""
        return {"tools": body.get("tools") or "one JSON object" in json.dumps(body["messages"])}

    def stream(self, step):
        parts = step if isinstance(step, list) else [step]
        calls = [
            {
                "index": index,
                "id": f"call_{uuid.uuid4().hex}",
                "type": "function",
                "function": {"name": call["name"], "arguments": json.dumps(call["arguments"])},
            }
            for index, call in enumerate(part for part in parts if part["type"] == "call")
        ]
        delta = {"role": "assistant", "content": "".join(part.get("text", "") for part in parts)}
        chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "model": "m"}
        yield chunk | {"choices": [{"index": 0, "delta": delta | {"tool_calls": calls}}]}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        yield chunk | {"choices": [end], "usage": usage}

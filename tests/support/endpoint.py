"""A scripted stand-in for the model's API, on loopback. It logs what the client sends it."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL_PREFIX = "mcp__plugin_handoff_handoff__"


def say(text):
    return {"type": "text", "text": text}


def use(name, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def use_handoff(name, **arguments):
    return use(TOOL_PREFIX + name, **arguments)


def failure(step):
    status, message = step if isinstance(step, tuple) else (step, "scripted failure")
    error = {"type": "api_error", "code": status, "message": message}
    return status, "application/json", json.dumps({"type": "error", "error": error})


class Endpoint(ThreadingHTTPServer):
    """`script(cue, *steps)` plays one step per request whose conversation holds the cue.

    A step is a content block or a list of them, an HTTP status to fail with (or that and a
    message), or a function from the request to one of these. With no step left, it says "ok".
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.headers = []
        self.times = []
        self._scripts = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def script(self, cue, *steps):
        self._scripts[cue] = list(steps)

    def sent(self, cue=""):
        """The conversations that hold the cue, each as one string, oldest first."""
        texts = (json.dumps(body["messages"], ensure_ascii=False) for body in list(self.requests))
        return [text for text in texts if cue in text]

    def answer(self, body):
        if not body.get("tools"):
            return say("ok")  # a side request, such as for a title
        self.times.append(time.perf_counter())
        self.requests.append(body)
        conversation = json.dumps(body["messages"], ensure_ascii=False)
        for cue, steps in reversed(list(self._scripts.items())):
            if steps and cue in conversation:
                step = steps.pop(0)
                return step(body) if callable(step) else step
        return say("ok")

    def handle_error(self, request, client_address):
        """An interrupted client hangs up in the middle of an answer."""

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.answer(body) if "count_tokens" not in self.path else 404
        self.server.headers.append(self.headers)
        if isinstance(step, int | tuple):
            self._reply(*failure(step))
        else:
            events = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _stream(body, step))
            self._reply(200, "text/event-stream", "".join(events))

    def _reply(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _stream(body, step):
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    message |= {"model": body["model"], "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, block in enumerate(step if isinstance(step, list) else [step]):
        if block["type"] == "text":
            start, delta, stop = say(""), {"type": "text_delta", "text": block["text"]}, "end_turn"
        else:
            start = block | {"id": f"toolu_{uuid.uuid4().hex[:24]}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            stop = "tool_use"
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}

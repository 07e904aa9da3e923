"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

API_KEY = "dummy-key-for-the-scripted-server"


@dataclass
class Request:
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        given = self.body.get("messages") or self.body["input"]
        return [{"role": "user", "content": given}] if isinstance(given, str) else given

    def texts(self, *roles):
        contents = [m["content"] for m in self.messages if m.get("role") in roles]
        return [c if isinstance(c, str) else "".join(p["text"] for p in c) for c in contents]

    @property
    def system(self):
        return "\n".join(self.texts("system", "developer"))

    @property
    def user(self):
        """The first user message."""
        return self.texts("user")[0]

    @property
    def attempt(self):
        return len(self.texts("user"))


@dataclass
class Reply:
    text: str = ""
    cut_off: bool = False
    status: int = 200
    raw: bytes | None = None  # sent as it is, in place of a well-formed body


def _body(request, reply, path):
    if reply.status != 200:
        return {"error": {"message": reply.text, "type": "scripted"}}
    read, written = len(json.dumps(request.messages).split()), len(reply.text.split())
    head = {"id": "scripted", "model": request.model}
    if path.endswith("/responses"):
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"id": "m", "type": "message", "role": "assistant", "status": "completed"}
        return head | {
            "object": "response",
            "created_at": 0,
            "status": "incomplete" if reply.cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_off else None,
            "output": [message | {"content": content}],
            "parallel_tool_calls": False,
            "tool_choice": "none",
            "tools": [],
            "usage": {
                "input_tokens": read,
                "output_tokens": written,
                "total_tokens": read + written,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": 0},
            },
        }
    message = {"role": "assistant", "content": reply.text}
    stop = "length" if reply.cut_off else "stop"
    return head | {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.requests.append(request)
        reply = self.server.script(request)
        reply = Reply(reply) if isinstance(reply, str) else reply
        data = reply.raw
        if data is None:
            data = json.dumps(_body(request, reply, self.path)).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """Answers with `script(request)`, a text or a `Reply`, and keeps each `Request`."""

    request_queue_size = 256

    def __init__(self, script=lambda request: "Step one.\nANSWER: A"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []

    @property
    def environment(self):
        url = f"http://127.0.0.1:{self.server_port}/v1"
        return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": API_KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

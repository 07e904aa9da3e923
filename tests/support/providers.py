"""Response bodies as the providers document them, for the scripted server to send.

The server reads no path, so one server stands in for every provider.
"""

import json

from tests.support.server import API_KEY, Reply

ANSWER = "Step one.\nANSWER: 1"
PARTIAL = "First 0 + 1, so the answer is 1"


def body(value, status=200):
    return Reply(status=status, raw=json.dumps(value).encode())


def environment(server):
    """Points each provider's real client at `server`."""
    root = f"http://127.0.0.1:{server.server_port}"
    urls = dict.fromkeys(("OPENAI", "OPENROUTER", "VLLM", "OLLAMA", "DEEPSEEK"), f"{root}/v1")
    urls |= dict.fromkeys(("ANTHROPIC", "GOOGLE"), root)
    return {
        name: value
        for provider, url in urls.items()
        for name, value in ((f"{provider}_BASE_URL", url), (f"{provider}_API_KEY", API_KEY))
    }


def chat(text=ANSWER, finish="stop", *, model="gpt-4o", tokens=(20, 5), message=None, **choice):
    """Chat Completions, as OpenAI, OpenRouter, vLLM, DeepSeek and Ollama send it."""
    message = {"role": "assistant", "content": text, **(message or {})}
    value = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish, **choice}],
    }
    if tokens:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        value["usage"] = dict(zip(names, (*tokens, sum(tokens)), strict=True))
    return body(value)


def response(text=ANSWER, status="completed", *, reason=None, refusal=None, error=None, written=5):
    """OpenAI's Responses API. Without a text or a refusal it holds only reasoning."""
    part = {"type": "output_text", "text": text, "annotations": []}
    content = [{"type": "refusal", "refusal": refusal} if refusal else part]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "status": "completed"}
    thinking = {"id": "rs_1", "type": "reasoning", "summary": []}
    return body(
        {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": "o3-2025-04-16",
            "status": status,
            "error": error,
            "incomplete_details": reason and {"reason": reason},
            "output": [message | {"content": content} if text or refusal else thinking],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": 20,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 0 if text else written},
                "total_tokens": 20 + written,
            },
        }
    )


def openai_error(status, message, code=None, kind="invalid_request_error"):
    return body({"error": {"message": message, "type": kind, "param": None, "code": code}}, status)


def router_error(code, message, *, status=None, **metadata):
    """OpenRouter's, which it also sends inside a 200."""
    error = {"code": code, "message": message} | ({"metadata": metadata} if metadata else {})
    return body({"error": error}, status or code)


def claude(text=ANSWER, stop="end_turn", **usage):
    return body(
        {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "claude-haiku-4-5-20251001",
            "content": [{"type": "text", "text": text}] if text else [],
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": {"input_tokens": 20, "output_tokens": 5 if text else 0, **usage},
        }
    )


def claude_error(status, kind, message):
    return body({"type": "error", "error": {"type": kind, "message": message}}, status)


def gemini(text=ANSWER, finish="STOP", *, model="gemini-2.5-flash", thoughts=0, **fields):
    """With `text` and `finish` None, it has no candidate."""
    written = 5 if text else 0
    content = {"role": "model"} | ({"parts": [{"text": text}]} if text else {})
    usage = {"promptTokenCount": 20, "candidatesTokenCount": written}
    usage |= {"thoughtsTokenCount": thoughts, "totalTokenCount": 20 + written + thoughts}
    if text or finish:
        fields["candidates"] = [{"content": content, "finishReason": finish, "index": 0}]
    return body({"usageMetadata": usage, "modelVersion": model, "responseId": "r1", **fields})


def gemini_error(code, status, message):
    return body({"error": {"code": code, "message": message, "status": status}}, code)

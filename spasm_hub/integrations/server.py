"""The simulator behind an OpenAI-compatible endpoint, for tools that take a user model's address.

Such tools send the persona and its goal as the system message, and turn the roles round: the
agent under test is `user`, and the simulated user is `assistant`.
"""

import asyncio
import hmac
import os
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from ipaddress import ip_address
from typing import Any

import orjson
from aiohttp import web
from pydantic import BaseModel, Field, PositiveInt

from spasm_hub.common.blocking import run_blocking
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import notice
from spasm_hub.common.settings import parse_settings
from spasm_hub.corpus.records import Line
from spasm_hub.engines.base import ContextOverflow
from spasm_hub.engines.chat_messages import content_text
from spasm_hub.generation.leaving import SIGNAL
from spasm_hub.generation.simulation import Scene
from spasm_hub.generation.simulator import Simulator, Turn, TurnUsage
from spasm_hub.generation.simulator_inputs import read_chat

MAX_REQUEST_BYTES = 1_000_000
MAX_MESSAGES = 2_000
_MARKER = re.compile(r"###[A-Z][A-Z_-]*###")  # Such as ###STOP### and ###DONE###.

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class ChatRequest(BaseModel):
    """Other fields, such as `top_p`, are ignored."""

    messages: list[dict[str, Any]] = Field(max_length=MAX_MESSAGES)
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: PositiveInt | None = None
    max_completion_tokens: PositiveInt | None = None
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    n: int | None = None
    tools: list[Any] | None = None
    response_format: dict[str, Any] | None = None

    def instructions(self) -> str:
        system = [m for m in self.messages if m.get("role") in ("system", "developer")]
        return "\n\n".join(map(content_text, system)).strip()

    def unsupported(self) -> str | None:
        asked = {
            "`n` above 1": (self.n or 1) != 1,
            "`tools`": self.tools,
            "`response_format`": (self.response_format or {}).get("type", "text") != "text",
        }
        return next((name for name, is_asked in asked.items() if is_asked), None)


def application(
    simulator: Simulator, stop_word: str | None = None, key: str | None = None
) -> web.Application:
    """With no `stop_word`, a marker such as ###STOP### in the system message is taken as one."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if key:
            given = request.headers.get("Authorization", "").encode(errors="replace")
            if not hmac.compare_digest(given, f"Bearer {key}".encode()):
                return _error(401, "The API key is missing or wrong.", "invalid_api_key")
        elif not is_loopback(request.url.host or ""):
            # A web page can reach loopback under a name of its own, and would spend your tokens.
            return _error(403, "With no key, the server answers only as localhost or 127.0.0.1.")
        try:
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            return _error(413, f"The request is past the limit of {MAX_REQUEST_BYTES:,} bytes.")
        except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
            return _error(error.status, "Use POST /v1/chat/completions or GET /v1/models.")

    async def models(_: web.Request) -> web.Response:
        model = {
            "id": simulator.model_name,
            "object": "model",
            "created": 0,
            "owned_by": "spasm-hub",
        }
        return web.json_response({"object": "list", "data": [model]})

    async def complete(request: web.Request) -> web.Response:
        if request.content_type != "application/json":  # Which a web page cannot send unasked.
            return _error(415, "Send JSON, with the header Content-Type: application/json.")
        try:
            chat = parse_settings(ChatRequest, orjson.loads(await request.read()), "the request")
            stops = _stop_words(stop_word, chat.instructions())
            scene, lines = _scene(simulator, chat, may_leave=bool(stops))
        except (SpasmError, ValueError) as error:
            return _error(400, str(error))
        usage = TurnUsage()
        try:
            turn = await simulator.play(scene, lines, usage)
        except ContextOverflow as error:
            return _error(400, str(error), "context_length_exceeded")
        except SpasmError as error:
            notice(f"A request failed. {error}")
            return _error(502, str(error))
        text = _with_stop_word(turn, stops, chat.instructions())
        return _answer(chat, simulator.model_name, text, usage)

    app = web.Application(middlewares=[guard], client_max_size=MAX_REQUEST_BYTES)
    app.router.add_get("/v1/models", models)
    app.router.add_post("/v1/chat/completions", complete)
    return app


def serve(
    simulator: Simulator,
    host: str = "127.0.0.1",
    port: int = 8100,
    *,
    stop_word: str | None = None,
    key_env: str | None = None,
) -> None:
    """Answers until interrupted. `key_env` names the variable with the key that callers send."""
    key = os.environ.get(key_env, "").strip() if key_env else None
    if key_env and not key:
        raise SpasmError("The variable that --key-env names is not set. Give its name, not a key.")
    if not key and not is_loopback(host):
        raise SpasmError(
            f"Other machines could reach {host or 'that address'}, so it needs a key. Put one in "
            "an environment variable, and give its name with --key-env."
        )

    async def listen() -> None:
        app = application(simulator, stop_word, key)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port, backlog=1024).start()
            address = f"[{host}]" if ":" in host else host
            notice(f"Serving at http://{address}:{runner.addresses[0][1]}/v1. Ctrl-C stops it.")
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    run_blocking(listen())


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _scene(simulator: Simulator, chat: ChatRequest, may_leave: bool) -> tuple[Scene, list[Line]]:
    if unsupported := chat.unsupported():
        raise SpasmError(f"The simulator writes one plain line, so it cannot take {unsupported}.")
    if not (instructions := chat.instructions()):
        raise SpasmError("Send the persona and its goal as the system message.")
    lines = read_chat(chat.messages, client_role="assistant")
    # As with any model, only a seed makes equal requests give equal replies. The prompts do not
    # follow it, so that they stay the same throughout a conversation.
    scene = simulator.scene(lines, instructions, scenario={}, seed=0)
    seed = secrets.randbits(31) if chat.seed is None else chat.seed
    if not may_leave:  # This caller would not know that it had.
        scene = replace(scene, turns=scene.turns.model_copy(update={"lengths": [scene.utterances]}))
    # A caller may lower the server's limit on a line, but not raise what it can spend.
    most = scene.replies.max_tokens
    sampling: dict[str, Any] = {
        "max_tokens": min(chat.max_completion_tokens or chat.max_tokens or most, most)
    }
    if chat.temperature is not None:
        sampling["temperature"] = chat.temperature
    return replace(scene, seed=seed, replies=scene.replies.model_copy(update=sampling)), lines


def _stop_words(stop_word: str | None, instructions: str) -> list[str]:
    markers = _MARKER.findall(instructions)
    usual = [marker for marker in markers if marker in (SIGNAL, "###DONE###")]
    return [stop_word] if stop_word else usual or markers


def _with_stop_word(turn: Turn, stops: list[str], instructions: str) -> str:
    if not turn.text:
        return stops[0] if stops else SIGNAL
    markers = [*stops, *_MARKER.findall(instructions)]
    if not (turn.done and stops) or any(word in turn.text for word in markers):
        return turn.text
    return f"{turn.text} {stops[0]}"


def _answer(chat: ChatRequest, model: str, text: str, usage: TurnUsage) -> web.Response:
    header = {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "created": int(time.time()),
        "model": model,
    }
    tokens = {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }
    if not chat.stream:
        message = {"role": "assistant", "content": text}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        body = {**header, "object": "chat.completion", "choices": choices, "usage": tokens}
        return web.json_response(body)
    # A line can be checked only when it is whole, so its chunks all come at the end.
    chunks = list(_chunks(text))
    if (chat.stream_options or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": tokens})
    events = [orjson.dumps({**header, "object": "chat.completion.chunk", **c}) for c in chunks]
    stream = b"".join(b"data: %b\n\n" % event for event in [*events, b"[DONE]"])
    return web.Response(body=stream, content_type="text/event-stream")


def _chunks(text: str) -> Iterator[dict[str, Any]]:
    for delta in ({"role": "assistant", "content": ""}, {"content": text}, {}):
        yield {
            "choices": [{"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}]
        }


def _error(status: int, message: str, code: str | None = None) -> web.Response:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": code}
    return web.json_response({"error": error}, status=status)

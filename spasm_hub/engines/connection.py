"""HTTP to an OpenAI-compatible server: the key, limits, time-outs and retries."""

import asyncio
import json
import os
import random
import time
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp
import orjson

from spasm_hub.common.errors import SpasmError
from spasm_hub.engines.base import CallFailed, ContextOverflow
from spasm_hub.engines.limits import AdaptiveSlots, RateLimiter
from spasm_hub.engines.outage import OutageMonitor
from spasm_hub.engines.provider_errors import BadRequest, ProviderError, printable, read_error
from spasm_hub.recipes.models import ModelSpec

OPENAI_URL = "https://api.openai.com/v1"
MAX_REPLY_BYTES = 8_000_000
FIRST_DELAY_SECONDS = 0.5
LONGEST_DELAY_SECONDS = 30.0
LONGEST_RETRY_AFTER_SECONDS = 600
# What reading a reply of another shape than was expected raises.
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)
# A 429 is expected at full rate, so it uses up only part of a retry.
_RETRY_COST_OF_429 = 0.25
# Until a server has answered once, a fault is more likely a wrong recipe than bad luck.
_RETRIES_BEFORE_FIRST_REPLY = 2
_SECONDS_PER_FILE = 3600
_JSON = {"Content-Type": "application/json"}


class HttpRequest(NamedTuple):
    path: str
    data: bytes | Callable[[], aiohttp.Payload] | None = None  # JSON or a form; none for a GET.
    headers: Mapping[str, str] | None = None
    tokens: int = 0  # For `tokens_per_minute`.
    max_bytes: int = MAX_REPLY_BYTES
    is_large: bool = False  # Then `timeout` limits only a silence.
    names_model: bool = False  # So that a 404 means a wrong model or address.
    # False if the server may keep state, so that a request must not reach it twice.
    repeatable: bool = True


@dataclass
class _Transient(Exception):
    problem: str
    status: int | None = None
    delay: float | None = None
    unreachable: bool = False


def api_key(spec: ModelSpec) -> str | None:
    """OpenAI's usual variable is read for OpenAI only; another server's must be named."""
    is_openai = (spec.base_url or OPENAI_URL) == OPENAI_URL
    variable = spec.api_key_env or ("OPENAI_API_KEY" if is_openai else None)
    if variable is None:
        return None
    if not (key := os.environ.get(variable, "").strip()):
        other = "" if spec.api_key_env else " For another server, set the model's base_url."
        raise SpasmError(f"{spec.public_name} needs a key: export {variable}=<your key>.{other}")
    if not (key.isascii() and key.isprintable()):
        raise SpasmError(f"{variable} holds characters that no key has. Copy the key again.")
    return key


def retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def backoff_seconds(waits: float) -> float:
    longest = min(FIRST_DELAY_SECONDS * 2 ** min(waits, 20), LONGEST_DELAY_SECONDS)
    return longest * random.uniform(0.5, 1)


def parse_json(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except ValueError:  # It refuses half a character, with which a reply may well end.
        return json.loads(content.decode(errors="replace"))


class Connection:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._url = spec.base_url or OPENAI_URL
        self._key = api_key(spec)
        self._session: aiohttp.ClientSession | None = None
        self._has_answered = False
        self._outage = OutageMonitor(spec)
        self.slots = AdaptiveSlots(spec.concurrency)
        self.requests = RateLimiter(spec.requests_per_minute) if spec.requests_per_minute else None
        self.tokens = RateLimiter(spec.tokens_per_minute) if spec.tokens_per_minute else None

    async def send[T](self, request: HttpRequest, read: Callable[[bytes], T]) -> T:
        """A reply that `read` finds `UNREADABLE` is asked for again."""
        spent = waits = 0.0
        for attempt in count():
            try:
                return await self._send_once(request, read)
            except _Transient as error:
                fault = error
            was_taken = not fault.unreachable and fault.status != 429
            cost = _RETRY_COST_OF_429 if fault.status == 429 else 1
            allowed = self._spec.retries
            if was_taken and not request.repeatable:
                break
            if not self._has_answered and cost == 1:
                allowed = min(allowed, _RETRIES_BEFORE_FIRST_REPLY)
            if self._is_outage(fault, is_first=not attempt):
                self._outage.keep_waiting(fault.problem)
            elif (spent := spent + cost) > allowed:
                break
            await asyncio.sleep(max(fault.delay or 0, backoff_seconds(waits)))
            waits += cost
        raise CallFailed(f"{self._spec.public_name}: {fault.problem}")

    def _is_outage(self, fault: _Transient, is_first: bool) -> bool:
        if not self._has_answered or fault.status == 200:
            return False
        # A call that fails again and again is still one call, and may be at fault itself.
        if is_first or fault.unreachable:
            self._outage.failed(is_certain=fault.unreachable or fault.status in (502, 503))
        return self._outage.is_down

    async def _send_once[T](self, request: HttpRequest, read: Callable[[bytes], T]) -> T:
        async with self.slots:
            if self.tokens:
                await self.tokens.spend(request.tokens)
            if self.requests:
                await self.requests.spend(1)
            sent_at = time.monotonic()
            response, content = await self._exchange(request)
            if response.status != 200:
                error = self.read_error(response.status, content)
                raise self.failure(error, response.headers, request.names_model)
            self.slots.served()
        try:
            result = read(content)
        except UNREADABLE:
            if (error := self.read_error(200, content)).status != 200:
                raise self.failure(error, {}, request.names_model) from None
            raise _Transient(f"unreadable reply: {error.message}", 200) from None
        self._has_answered = True
        self._outage.answered(sent_at)
        return result

    async def _exchange(self, request: HttpRequest) -> tuple[aiohttp.ClientResponse, bytes]:
        options: dict[str, Any] = {"data": request.data, "headers": request.headers}
        if callable(request.data):
            form = request.data()
            options = {"data": form, "headers": {"Content-Type": form.content_type}}
        if request.is_large:
            options["timeout"] = aiohttp.ClientTimeout(
                _SECONDS_PER_FILE, sock_read=self._spec.timeout
            )
        try:
            async with self._open().request(
                "GET" if request.data is None else "POST",
                self._url + request.path,
                allow_redirects=False,  # A redirect could carry the key to another host.
                **options,
            ) as response:
                parts, size = [], 0
                while part := await response.content.readany():
                    parts.append(part)
                    if (size := size + len(part)) > request.max_bytes:
                        raise CallFailed(
                            f"{self._spec.public_name}: a reply is past the limit of "
                            f"{request.max_bytes / 1e6:.0f} MB. Its server may ignore max_tokens."
                        )
                return response, b"".join(parts)
        except TimeoutError:
            raise _Transient(f"no reply within {self._spec.timeout:g} s (`timeout`)") from None
        except aiohttp.ClientError as error:
            problem = printable(str(error) or type(error).__name__, self._key)
            unreachable = isinstance(error, aiohttp.ClientConnectorError)
            if unreachable and not self._has_answered:
                raise SpasmError(
                    f"Cannot reach {self._url}: {problem}. Start the server, or fix base_url."
                ) from None
            raise _Transient(problem, unreachable=unreachable) from None

    def read_error(self, status: int, content: bytes) -> ProviderError:
        return read_error(status, content, self._key)

    def failure(
        self, error: ProviderError, headers: Mapping[str, str], names_model: bool = False
    ) -> Exception:
        """What to raise: a `CallFailed` costs one call, and another `SpasmError` stops the run."""
        name, is_first = self._spec.public_name, not self._has_answered
        if error.is_out_of_credit:
            return SpasmError(f"The account for {name} has no credit ({error}). Top it up.")
        is_forbidden = error.status == 403 and not error.is_about("logprobs", "top_logprobs")
        if error.is_bad_key or (is_forbidden and is_first):
            if not self._key:
                fix = "Put the key in an environment variable, and name that in api_key_env."
            else:
                fix = f"Check the key in {self._spec.api_key_env or 'OPENAI_API_KEY'}."
            return SpasmError(f"{self._url} refused access to {name} ({error}). {fix}")
        if error.is_transient:
            if error.status == 429:
                self.slots.refused()
            delay = retry_after(headers)
            if delay and delay > LONGEST_RETRY_AFTER_SECONDS:
                return SpasmError(f"{name} asks to wait {delay / 60:.0f} minutes ({error}).")
            return _Transient(str(error), error.status, delay)
        if is_first and ((names_model and error.is_unknown_model) or error.status < 400):
            return SpasmError(
                f"{self._url} does not serve '{self._spec.model}' ({error}). "
                "Check the model's name, and base_url, which usually ends in /v1."
            )
        return ContextOverflow(f"{name}: {error}") if error.is_overflow else BadRequest(name, error)

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                # An agent is asked only once, so an idle connection that broke would count
                # against it.
                connector=aiohttp.TCPConnector(limit=0, force_close=self._spec.verbatim),
                headers=_JSON | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
                timeout=aiohttp.ClientTimeout(total=self._spec.timeout),
                cookie_jar=aiohttp.DummyCookieJar(),
                proxy=_proxy_for(self._url),
            )
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None


def _proxy_for(url: str) -> str | None:
    """Looked up once: aiohttp's `trust_env` would do it, in a thread, for every request."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    if host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(host):
        return None
    return urllib.request.getproxies().get(parts.scheme)

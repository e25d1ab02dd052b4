"""What a server's refusal means. Its `code`, `type` and `param` count before its prose."""

import json
import re
from dataclasses import dataclass
from typing import Any

from spasm_hub.common.text import clean_text
from spasm_hub.engines.base import CallFailed

_LONGEST_MESSAGE = 400
_LONGEST_READ = 100_000

_BAD_KEY = re.compile(r"api.?key.{0,12}(invalid|not valid)|(invalid|incorrect).api.?key", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|model.{0,120}not (exist|found|a valid)|pinned to",
    re.I,
)
_OVERFLOW = re.compile(
    r"context.(length|window|size)|maximum (context|model|prompt)|(prompt|input) is too long"
    r"|max_model_len|range of input length",
    re.I,
)
_CONTENT_FILTER = re.compile(
    r"inappropriate content|content exists risk|content management policy", re.I
)
_UNSUPPORTED = re.compile(
    r"unsupported|not.{0,12}(support|permit|allow|enabled)|unknown|unexpected|unrecogni[sz]ed"
    r"|deprecated|only (the default|be set to|\d)",
    re.I,
)
_OUT_OF_RANGE = re.compile(
    r"range|between|(less|greater) than|at (most|least)|maximum|minimum|positive|[<>]=|\bin [\[(]",
    re.I,
)


@dataclass(frozen=True)
class ProviderError:
    status: int
    message: str
    codes: frozenset[str] = frozenset()  # Its `code` and its `type`.
    param: str | None = None

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}"

    @property
    def is_bad_key(self) -> bool:
        return self.status == 401 or self._is({"invalid_api_key"}, _BAD_KEY)

    @property
    def is_out_of_credit(self) -> bool:
        # DashScope gives its per-minute throttle the code that OpenAI gives an empty account.
        if self.status == 429 and "token-limit" in self.message:
            return False
        codes = {"insufficient_quota", "billing_hard_limit_reached", "arrearage"}
        return self.status == 402 or bool(codes & {*self.codes, self.message})

    @property
    def is_transient(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def is_unknown_model(self) -> bool:
        return self.status in (404, 405) or self._is({"model_not_found"}, _NO_MODEL)

    @property
    def is_overflow(self) -> bool:
        codes = {"context_length_exceeded", "exceed_context_size_error"}
        return self.status == 413 or self._is(codes, _OVERFLOW)

    @property
    def is_content_filter(self) -> bool:
        codes = {"content_filter", "content_policy_violation", "data_inspection_failed"}
        return self._is(codes, _CONTENT_FILTER)

    @property
    def is_out_of_range(self) -> bool:
        """The parameter exists, but not with this value."""
        if self.codes & {"unsupported_parameter", "unknown_parameter"}:
            return False
        by_code = any(code.endswith(("_max_value", "_min_value")) for code in self.codes)
        return by_code or bool(_OUT_OF_RANGE.search(self.message))

    @property
    def is_unsupported(self) -> bool:
        codes = {"unsupported_parameter", "unsupported_value", "unknown_parameter"}
        return not self.is_out_of_range and self._is(codes, _UNSUPPORTED)

    def is_about(self, *parameters: str) -> bool:
        where = self.param or self.message
        return any(re.search(rf"\b{name}\b", where, re.I) for name in parameters)

    def _is(self, codes: set[str], prose: re.Pattern[str]) -> bool:
        return bool(self.codes & codes or prose.search(self.message))


class BadRequest(CallFailed):
    """The server refuses this request as it stands."""

    def __init__(self, model: str, error: ProviderError) -> None:
        super().__init__(f"{model}: {error}")
        self.error = error


def read_error(status: int, content: bytes, key: str | None = None) -> ProviderError:
    """Some servers quote the `key` in their errors, so it is taken out."""
    error = _details(content[:_LONGEST_READ].decode(errors="replace"))
    message = str(error.get("message") or error.get("detail") or error)
    # OpenRouter wraps the error of the provider behind it.
    if isinstance(metadata := error.get("metadata"), dict) and metadata.get("raw"):
        inner = _details(metadata["raw"])
        message = f"{message}: {inner.get('message') or inner}"
        error = error | {name: inner[name] for name in ("type", "param") if inner.get(name)}
        error["inner_code"] = inner.get("code")
    if status == 200 and isinstance(error.get("code"), int) and 400 <= error["code"] < 600:
        status = error["code"]  # A gateway that had begun its answer when the provider failed.
    codes = (error.get(name) for name in ("code", "inner_code", "type"))
    return ProviderError(
        status,
        printable(message, key),
        frozenset(code.lower() for code in codes if isinstance(code, str)),
        error["param"] if isinstance(error.get("param"), str) else None,
    )


def printable(text: str, key: str | None = None) -> str:
    text = clean_text(text)
    return " ".join((text.replace(key, "<key>") if key else text).split())[:_LONGEST_MESSAGE]


def _details(body: Any) -> dict[str, Any]:
    try:
        data = json.loads(body) if isinstance(body, str) else body
    except ValueError, RecursionError:
        data = body
    if isinstance(data, list) and data:  # Gemini's.
        data = data[0]
    if isinstance(data, dict):
        data = data.get("error") or data
    return data if isinstance(data, dict) else {"message": str(data) or "no reason given"}

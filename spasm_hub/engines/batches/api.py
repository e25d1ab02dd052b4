"""The batch API's endpoints, and the form of its files."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import Any
from urllib.parse import quote

import aiohttp
import orjson

from spasm_hub.common.errors import SpasmError
from spasm_hub.engines.base import CallFailed
from spasm_hub.engines.connection import (
    MAX_REPLY_BYTES,
    UNREADABLE,
    Connection,
    HttpRequest,
    backoff_seconds,
    parse_json,
)
from spasm_hub.engines.provider_errors import BadRequest, ProviderError, printable
from spasm_hub.recipes.models import ModelSpec

MAX_FILE_LINES = 50_000
MAX_FILE_BYTES = 200_000_000
_ENDPOINT = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")
_RESULT_BYTES_PER_LINE = 100_000


@dataclass(frozen=True)
class BatchStatus:
    id: str
    status: str
    answered: int
    result_files: list[str]
    errors: list[tuple[int | None, ProviderError]]  # Of the file, each with its line from 1.

    @property
    def has_ended(self) -> bool:
        return self.status in _ENDED


def request_line(custom_id: str, body: object) -> bytes:
    line = {"custom_id": custom_id, "method": "POST", "url": _ENDPOINT, "body": body}
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


class BatchApi:
    def __init__(self, spec: ModelSpec, connection: Connection) -> None:
        self._spec, self._connection = spec, connection

    async def upload(self, content: bytes) -> tuple[str, int]:
        """The file's id, and its time by the provider's clock."""

        def form() -> aiohttp.Payload:
            fields = aiohttp.FormData({"purpose": "batch"})
            fields.add_field("file", BytesIO(content), filename="requests.jsonl")
            return fields()

        request = HttpRequest("/files", form, is_large=True)
        try:
            return await self._json(request, lambda file: (file["id"], int(file["created_at"])))
        except BadRequest as refusal:
            raise SpasmError(
                f"The server of {self._spec.public_name} took no batch file ({refusal.error}). "
                "If it has no batch API, remove `batch`."
            ) from None

    async def create(self, file_id: str, uploaded_at: int) -> str:
        """The id of the one batch that is made of this file, even if a reply is lost."""
        body = {"input_file_id": file_id, "endpoint": _ENDPOINT, "completion_window": "24h"}
        request, attempt = HttpRequest("/batches", orjson.dumps(body), repeatable=False), 0
        while True:
            try:
                return await self._json(request, lambda batch: batch["id"])
            except CallFailed as error:
                if isinstance(error, BadRequest) or attempt >= self._spec.retries:
                    raise
            await asyncio.sleep(backoff_seconds(attempt := attempt + 1))
            if batch_id := await self.find(file_id, uploaded_at):
                return batch_id

    async def find(self, file_id: str, uploaded_at: int) -> str | None:
        """The batch that was made of this file, if any. The newest are listed first."""

        def read(page: Any) -> tuple[list[tuple[str, str, int]], bool]:
            rows = [(x["id"], x["input_file_id"], int(x["created_at"])) for x in page["data"]]
            return rows, bool(page.get("has_more"))

        after = ""
        while True:
            batches, has_more = await self._json(HttpRequest(f"/batches?limit=100{after}"), read)
            if found := [batch_id for batch_id, file, _ in batches if file == file_id]:
                return found[0]
            if not (batches and has_more) or batches[-1][2] < uploaded_at - 3600:
                return None
            after = f"&after={quote(batches[-1][0], '')}"

    async def status(self, batch_id: str) -> BatchStatus:
        def read(batch: Any) -> BatchStatus:
            counts = batch.get("request_counts") or {}
            errors = (batch.get("errors") or {}).get("data") or []
            return BatchStatus(
                printable(batch_id),
                printable(batch["status"]),
                int(counts.get("completed") or 0),
                [batch[key] for key in ("error_file_id", "output_file_id") if batch.get(key)],
                [(error.get("line"), self.read_error(400, error)) for error in errors],
            )

        return await self._json(HttpRequest(f"/batches/{quote(batch_id, '')}"), read)

    async def results(self, file_id: str, lines: int) -> dict[str, bytes]:
        """Each line by its `custom_id`. One that cannot be read is left out, as unanswered."""

        def read(content: bytes) -> dict[str, bytes]:
            found = {}
            for line in BytesIO(content):
                try:
                    found[parse_json(line)["custom_id"]] = line
                except UNREADABLE:
                    continue
            if content.strip() and not found:  # Taking it as unanswered would pay for all again.
                raise ValueError("not a file of results")
            return found

        request = HttpRequest(
            f"/files/{quote(file_id, '')}/content",
            max_bytes=MAX_REPLY_BYTES + lines * _RESULT_BYTES_PER_LINE,
            is_large=True,
        )
        return await self._connection.send(request, read)

    def read_error(self, status: int, error: object) -> ProviderError:
        return self._connection.read_error(status, json.dumps(error).encode())

    async def _json[T](self, request: HttpRequest, read: Callable[[Any], T]) -> T:
        return await self._connection.send(request, lambda content: read(parse_json(content)))

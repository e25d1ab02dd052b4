"""llama.cpp's server, started on loopback for the length of a benchmark."""

import asyncio
import socket
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp

SLOT_TOKENS = 1024


@asynccontextmanager
async def llama_server(
    program: str, gguf: str, slots: int, threads: int
) -> AsyncIterator[aiohttp.ClientSession]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = {
        "--model": gguf,
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": threads,
        "--parallel": slots,
        "--ctx-size": slots * SLOT_TOKENS,
    }
    server = subprocess.Popen([program, *(str(x) for pair in options.items() for x in pair)])
    try:
        async with aiohttp.ClientSession(
            f"http://127.0.0.1:{port}",
            connector=aiohttp.TCPConnector(force_close=True),
            timeout=aiohttp.ClientTimeout(),
            raise_for_status=True,
        ) as client:
            while not await _is_ready(client):
                if server.poll() is not None:
                    raise RuntimeError(f"{program} ended with status {server.returncode}.")
                await asyncio.sleep(0.2)
            yield client
    finally:
        server.kill()
        server.wait()


async def _is_ready(client: aiohttp.ClientSession) -> bool:
    with suppress(aiohttp.ClientError):
        async with client.get("/health"):
            return True
    return False

"""Waiting out the Hub's rate limits and passing faults."""

from collections.abc import Callable
from time import sleep

from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import get_session, httpx, parse_ratelimit_headers

from spasm_hub.common.progress import notice
from spasm_hub.engines.connection import LONGEST_RETRY_AFTER_SECONDS, retry_after

TRIES = 5
# The Hub gives up on a commit after 60 s. Its client, left alone, would wait for ever.
SILENCE_SECONDS = 120.0


def with_retries[T](call: Callable[[], T]) -> T:
    """The call's result, after up to TRIES attempts. Any lasting error is raised as it came."""
    attempt = 0
    while True:
        attempt += 1
        session = get_session()
        timeout, session.timeout = session.timeout, httpx.Timeout(SILENCE_SECONDS)
        try:
            return call()
        except Exception as error:
            wait = _asked_wait(error)
            wait = 2.0**attempt if wait is None else wait
            if not is_passing(error) or attempt == TRIES or wait > LONGEST_RETRY_AFTER_SECONDS:
                raise
            notice(f"The Hub is busy ({status_of(error) or 'no answer'}). Waiting {wait:.0f} s.")
            sleep(wait)
        finally:
            session.timeout = timeout


def status_of(error: Exception) -> int | None:
    return error.response.status_code if isinstance(error, HfHubHTTPError) else None


def is_passing(error: Exception) -> bool:
    if status := status_of(error):
        return status in (408, 409, 429) or status >= 500  # 409: another commit is under way.
    return isinstance(error, httpx.TransportError)


def _asked_wait(error: Exception) -> float | None:
    if not isinstance(error, HfHubHTTPError):
        return None
    limit = parse_ratelimit_headers(error.response.headers)
    if limit and not limit.remaining:
        return limit.reset_in_seconds + 1
    return retry_after(error.response.headers)

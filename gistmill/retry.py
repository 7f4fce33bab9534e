"""Retry requests to a server during an outage."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from typing import Any, NoReturn

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    wait_exponential,
)

from gistmill.errors import ConfigError, GistmillError

#: The default outage timeout in seconds, which is enough for OpenSearch to restart.
DEFAULT_TIMEOUT = 90
TIMEOUT_VARIABLE = "GISTMILL_SERVER_WAIT"
#: The delay between attempts, in seconds, doubles from the first value to the second.
MIN_DELAY, MAX_DELAY = 0.05, 2


class ServerUnavailableError(GistmillError):
    """A server is unreachable or overloaded, and the same request may succeed later."""


class RetryPolicy:
    """Exponential backoff with one deadline per outage, shared by all callers."""

    def __init__(self, server: str) -> None:
        self._server = server
        self._outage_start = math.inf
        value = os.environ.get(TIMEOUT_VARIABLE) or DEFAULT_TIMEOUT
        try:
            self._timeout = float(value)
        except ValueError:
            raise ConfigError(f"{TIMEOUT_VARIABLE} is {value!r}; expected seconds") from None
        self._options: dict[str, Any] = {
            "retry": retry_if_exception_type(ServerUnavailableError),
            "wait": wait_exponential(MIN_DELAY, MAX_DELAY),
            "stop": self._is_past_deadline,
            "retry_error_callback": self._raise_timeout,
        }

    def call[T](self, attempt: Callable[[], T]) -> T:
        """Repeat the idempotent `attempt` while it raises ServerUnavailableError."""
        result: T = Retrying(**self._options)(attempt)
        self._outage_start = math.inf
        return result

    async def call_async[T](self, attempt: Callable[[], T]) -> T:
        """As `call`, but run `attempt` in a thread and never block the event loop."""
        result: T = await AsyncRetrying(**self._options)(asyncio.to_thread, attempt)
        self._outage_start = math.inf
        return result

    def _is_past_deadline(self, state: RetryCallState) -> bool:
        self._outage_start = min(self._outage_start, time.monotonic())
        return time.monotonic() - min(self._outage_start, state.start_time) >= self._timeout

    def _raise_timeout(self, state: RetryCallState) -> NoReturn:
        cause = state.outcome and state.outcome.exception()
        raise GistmillError(
            f"{self._server} has been unavailable for {self._timeout:g} s ({cause});"
            " when it is back, run the same command to resume"
        )

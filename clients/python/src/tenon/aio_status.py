"""Keeps the status that grpc.aio loses when a write races with the end of its call.

It then reports INTERNAL, before or after the daemon's own status: github.com/grpc/grpc/issues/36066
"""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

import grpc

_MASK = "Internal error from Core"


class TrueStatus:
    def __init__(self, call: Any) -> None:
        self._status: tuple[Any, ...] | None = None
        self._known = asyncio.Event()
        call.add_done_callback(self._note)

    async def behind(self, failure: Any) -> Any:
        """Returns the failure that the call really ended with, or None if it succeeded."""
        if failure.details() != _MASK:
            return failure
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._known.wait(), 1)
        if self._status is None:
            return failure
        code, trailer, details = self._status
        if code == grpc.StatusCode.OK:
            return None
        return grpc.aio.AioRpcError(code, grpc.aio.Metadata(), trailer, details)

    def _note(self, call: Any) -> None:
        # This runs for each of the two statuses, and the other may come before the next await.
        if (details := _result(call.details())) != _MASK:
            self._status = _result(call.code()), _result(call.trailing_metadata()), details
            self._known.set()


def _result(finished: Coroutine[Any, Any, Any]) -> Any:
    """The value of a coroutine that has nothing to wait for."""
    try:
        finished.send(None)
    except StopIteration as stop:
        return stop.value
    return None

"""A thread that writes index updates in batches."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from gistmill.index import CrawlStore, IndexUpdate

#: A transaction costs as much as several pages, so the writer waits this many seconds to fill one.
TARGET_BATCH_SIZE, MAX_BATCH_DELAY = 16, 0.1
#: With idle workers, as in a recrawl, it waits only this many seconds for each further update.
MAX_IDLE_GAP = 0.01


class _Write(NamedTuple):
    update: IndexUpdate
    future: Future[Any]
    value: object


class BatchWriter:
    def __init__(self, store: CrawlStore, expects_more: Callable[[], bool]) -> None:
        self._store, self._expects_more = store, expects_more
        self.written_count = 0
        #: The number of URLs that the sources have discovered, including the written ones.
        self.expected_count = 0
        #: Called with both counts after each batch, from the writer's thread.
        self.on_progress: Callable[[int, int], object] = lambda written, expected: None
        self._queue: SimpleQueue[_Write | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="gistmill-writer", daemon=True)
        self._thread.start()

    def write[T](self, update: IndexUpdate, future: Future[T], value: T) -> None:
        """Queue `update`, and resolve `future` with `value` once it is durable."""
        self._queue.put(_Write(update, future, value))

    def close(self) -> None:
        """Write the queued updates, and stop."""
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        while first := self._queue.get():
            batch = self._collect_batch(first)
            try:
                self._store.write([write.update for write in batch])
            except Exception as error:
                for write in batch:
                    write.future.set_exception(error)
            else:
                for write in batch:
                    write.future.set_result(write.value)
                self.written_count += len(batch)
                self.on_progress(self.written_count, self.expected_count)

    def _collect_batch(self, first: _Write) -> list[_Write]:
        batch, deadline = [first], time.monotonic() + MAX_BATCH_DELAY
        with suppress(Empty):
            while True:
                max_gap = MAX_BATCH_DELAY if self._expects_more() else MAX_IDLE_GAP
                remaining_time = max(0, deadline - time.monotonic())
                timeout = min(remaining_time, max_gap) if len(batch) < TARGET_BATCH_SIZE else 0
                if (write := self._queue.get(timeout=timeout)) is None:
                    self._queue.put(None)
                    break
                batch.append(write)
        return batch

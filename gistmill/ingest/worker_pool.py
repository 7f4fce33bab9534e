"""A pool of worker processes. A page that crashes or hangs a worker fails alone."""

import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue

from gistmill.child_process import ChildProcess
from gistmill.config import Config
from gistmill.ingest.processing import OUT_OF_MEMORY, ProfilePlan, Task, process_task
from gistmill.ingest.update_policy import CrawlResult
from gistmill.ingest.worker_launcher import get_worker_count, start_worker
from gistmill.pipeline import Pipeline


class WorkerPool:
    def __init__(self, config: Config, pipeline: Pipeline) -> None:
        self._config, self._pipeline = config, pipeline
        self._workers: list[Worker] = []
        self._idle_workers: SimpleQueue[Worker] = SimpleQueue()
        self._unfinished: set[Future[CrawlResult]] = set()
        # If child processes are forbidden, a thread of this process does the work.
        with suppress(OSError, RuntimeError):
            for _ in range(get_worker_count(config)):
                self._workers.append(Worker(config))
                self._idle_workers.put(self._workers[-1])
        self._threads = ThreadPoolExecutor(len(self._workers) or 1, "gistmill-pool")

    def submit(
        self, task: Task, get_plan: Callable[[], ProfilePlan] = ProfilePlan
    ) -> Future[CrawlResult]:
        """Process `task`. `get_plan` is called only when a worker is free, to be up to date."""
        future = self._threads.submit(lambda: self._process(task, get_plan()))
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def is_busy(self) -> bool:
        return bool(self._unfinished)

    def close(self) -> None:
        """Stop immediately, and cancel the pages that are waiting."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._workers:
            process.close()
        self._threads.shutdown()

    def _process(self, task: Task, plan: ProfilePlan) -> CrawlResult:
        if not self._workers:
            return process_task(task, plan, self._config, self._pipeline)
        process = self._idle_workers.get()
        try:
            return process.process(task, plan)
        finally:
            self._idle_workers.put(process)


class Worker:
    _child: ChildProcess
    _plan: ProfilePlan

    def __init__(self, config: Config) -> None:
        self._config = config
        self._is_closed = False
        self._start_child()

    def process(self, task: Task, plan: ProfilePlan) -> CrawlResult:
        if not self._child.is_running:
            self._start_child()
        start_time, timeout = time.monotonic(), self._config.page_timeout
        # Templates are large, so a plan is sent only when it differs from the previous one.
        new_plan, self._plan = None if plan == self._plan else plan, plan
        try:
            result: CrawlResult = self._child.call((task, new_plan))
        except ChildProcessError as error:
            if self._is_closed:
                raise CancelledError from None
            if time.monotonic() - start_time >= timeout:
                reason = f"processing took over {timeout:g} s"
                return CrawlResult("failed", reason, limit="page_timeout")
            return CrawlResult("failed", f"the page crashed its worker ({error})")
        if result.limit == OUT_OF_MEMORY.limit:
            self._child.stop()  # A failed allocation can leave a library in an invalid state.
        return result

    def close(self) -> None:
        self._is_closed = True
        self._child.stop()

    def _start_child(self) -> None:
        if self._is_closed:
            raise CancelledError
        self._plan = ProfilePlan()
        self._child = start_worker(self._config)

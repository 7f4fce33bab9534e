"""Start worker processes. It imports little, so a command can call it before its slow imports."""

import os
from contextlib import suppress

from gistmill.child_process import ChildProcess
from gistmill.config import Config

#: The single writer cannot keep up with more.
MAX_DEFAULT_WORKERS = 8
_WORKER_MODULE = "gistmill.ingest.worker"
_prestarted: list[ChildProcess] = []


def get_worker_count(config: Config) -> int:
    default_count = min(os.process_cpu_count() or 1, MAX_DEFAULT_WORKERS)
    return default_count if config.workers is None else config.workers


def prestart_workers(config: Config) -> None:
    """Let the workers import their modules while this process imports its own."""
    with suppress(OSError, RuntimeError):
        _prestarted.extend(ChildProcess(_WORKER_MODULE) for _ in range(get_worker_count(config)))


def start_worker(config: Config) -> ChildProcess:
    child = _prestarted.pop() if _prestarted else ChildProcess(_WORKER_MODULE)
    child.send(config)
    return child

"""The worker process."""

import faulthandler
import gc
import os
import sys
from pathlib import Path

from gistmill import GC_THRESHOLD
from gistmill.child_process import ParentConnection
from gistmill.config import Config
from gistmill.ingest.processing import MAX_PAGE_MEMORY, ProfilePlan, process_task
from gistmill.page import Response
from gistmill.pipeline import Pipeline

_WARM_UP = Response("", b"<p>It is the first. It is not the last.", {"content-type": "text/html"})


def _limit_memory() -> None:
    """Make allocations fail beyond MAX_PAGE_MEMORY. Only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        limit = data_pages * resource.getpagesize() + MAX_PAGE_MEMORY
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or limit < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))


def main() -> None:
    """Receive a config and then tasks from the parent, and reply to each with its result."""
    gc.set_threshold(GC_THRESHOLD)
    parent = ParentConnection()
    config = parent.receive()
    pipeline = Pipeline(config)
    # Load the lazy imports and the weights while the first page is being fetched.
    process_task(_WARM_UP, ProfilePlan(), Config(), Pipeline(Config()))
    gc.freeze()
    _limit_memory()
    plan = ProfilePlan()
    with Path(os.devnull).open("w") as devnull:
        while True:
            task, new_plan = parent.receive()
            plan = new_plan or plan
            faulthandler.dump_traceback_later(config.page_timeout, exit=True, file=devnull)
            result = process_task(task, plan, config, pipeline)
            faulthandler.cancel_dump_traceback_later()
            parent.send(result)


if __name__ == "__main__":
    main()

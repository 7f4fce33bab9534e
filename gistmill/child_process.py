"""Child interpreters that exchange pickled messages with their parent over pipes.

Unlike multiprocessing's, they never import the host's `__main__`, behave the same on every
platform, can be started by a daemonic process, and exit when their parent does.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

_PR_SET_PDEATHSIG = 1


class ChildProcess:
    """The parent's end. The child runs `python -m module`, which creates a ParentConnection."""

    def __init__(self, module: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(sys.path),
                "OPENBLAS_NUM_THREADS": "1",
            },
            start_new_session=True,  # The parent handles Ctrl+C.
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def send(self, message: object) -> None:
        pickle.dump(message, self._input, pickle.HIGHEST_PROTOCOL)
        self._input.flush()

    def call(self, message: object) -> Any:
        """Send `message` and return the reply. Raises ChildProcessError if the child exits."""
        try:
            self.send(message)
            return pickle.load(self._output)
        except EOFError, OSError, pickle.UnpicklingError:
            raise ChildProcessError(f"exit status {self.stop()}") from None

    def stop(self) -> int:
        """Kill the child, and return its exit status."""
        self._process.kill()
        status = self._process.wait()
        for pipe in (self._input, self._output):
            with suppress(OSError):
                pipe.close()
        return status


class ParentConnection:
    """The child's end. It terminates the process as soon as the parent closes the pipe."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # Keep the output of plugins out of the message stream.
        self._messages: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._read_messages, daemon=True).start()
        if sys.platform == "linux":
            # The thread cannot run while a C call holds the GIL, but the kernel can send a signal.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def receive(self) -> Any:
        return self._messages.get()

    def send(self, message: object) -> None:
        pickle.dump(message, self._output, pickle.HIGHEST_PROTOCOL)
        self._output.flush()

    def _read_messages(self) -> None:
        try:
            while True:
                self._messages.put(pickle.load(self._input))
        finally:
            os._exit(0)

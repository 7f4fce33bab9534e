"""Errors that a user can act on. Each message is one line that names its cause."""

import os
import sys

#: Set by `--debug`. Child processes inherit it.
DEBUG_VARIABLE = "GISTMILL_DEBUG"


class GistmillError(Exception):
    """The job failed."""


class ConfigError(GistmillError, ValueError):
    """The command or the config is wrong, and nothing was done."""


class MissingExtraError(ConfigError):
    """A setting requires an optional dependency that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        python = ""
        if extra == "semantic" and sys.version_info >= (3, 15):
            python = ", which requires Python 3.14 because onnxruntime has no later build"
        super().__init__(
            f"{feature} requires the {extra} extra{python};"
            f' in a clone of gistmill, run: pip install ".[{extra}]"'
        )


class Unreadable(GistmillError):
    """A response is unsupported, encrypted, truncated, empty or too large."""


class EmptyBodyError(Unreadable):
    """A response's body is empty or only white space."""

    def __init__(self, message: str = "the file is empty") -> None:
        super().__init__(message)


class CrawlError(GistmillError):
    """A crawl finished with errors. `result` has its counts."""

    def __init__(self, message: str, result: object = None) -> None:
        super().__init__(message)
        self.result = result


class PluginError(GistmillError):
    """A plugin raised an exception."""


class Drop(Exception):
    """Raised by a plugin, with its reason, to keep a page out of the index."""


def print_debug_traceback(error: BaseException) -> None:
    """Print the traceback of `error` and its causes to standard error, if `--debug` is set."""
    if os.environ.get(DEBUG_VARIABLE):
        import traceback

        error.__suppress_context__ = False
        text = "".join(traceback.format_exception(error))
        sys.stderr.write("".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in text))


def describe_error(error: BaseException) -> str:
    """Return the message on one line, prefixed with its type unless it is a GistmillError."""
    kind = "" if isinstance(error, GistmillError) else f"{type(error).__name__}: "
    return " ".join(f"{kind}{error}".split()).rstrip(":")

"""The command line. Each command imports its dependencies only when it runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from gistmill import GC_THRESHOLD, __version__
from gistmill.cli.terminal import print_error
from gistmill.errors import DEBUG_VARIABLE, ConfigError, GistmillError, print_debug_traceback

#: Each command, with the module that holds a function of its name.
COMMANDS = {
    "init": "crawl",
    "crawl": "crawl",
    "status": "crawl",
    "search": "search",
    "show": "search",
    "serve": "serve",
    "summarize": "summarize",
    "explain": "explain",
    "compare": "compare",
    "evaluate": "evaluate",
    "resummarize": "maintain",
    "remove": "maintain",
    "changes": "export",
    "export": "export",
    "import": "maintain",
}
_DEBUG_OPTION = click.Option(
    ["--debug"],
    is_flag=True,
    expose_value=False,
    callback=lambda context, option, is_set: is_set and os.environ.setdefault(DEBUG_VARIABLE, "1"),
    help="Print tracebacks, from workers and plugins too.",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"gistmill.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, "import_" if cmd_name == "import" else cmd_name)
        if _DEBUG_OPTION not in command.params:
            command.params.append(_DEBUG_OPTION)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            for argument in ctx.args:
                if argument != (shown := argument.encode(errors="replace").decode()):
                    raise ConfigError(f"the argument {shown} is not valid UTF-8")
            return super().invoke(ctx)
        except click.UsageError as error:
            print_error(error.format_message())
            ctx.exit(2)
        except GistmillError as error:
            print_debug_traceback(error)
            print_error(str(error))
            ctx.exit(2 if isinstance(error, ConfigError) else 1)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def gistmill() -> None:
    """Crawl a site into a search index, with a summary beside every entry."""


def main() -> None:
    # The matrices are small, and BLAS threads would compete with the workers for cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # Skip the final garbage collection, which only delays the exit.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    gistmill(prog_name="gistmill", windows_expand_args=False)

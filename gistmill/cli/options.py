"""Flags that several commands share. All but `--json` go to `load_config` by name."""

from collections.abc import Callable
from typing import Any

import click

type Decorator = Callable[[Any], Any]


def _combine_options(*options: Decorator) -> Decorator:
    def decorate[Command](command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def create_count_option(
    flag: str, description: str, min_value: int = 1, **attributes: Any
) -> Decorator:
    return click.option(
        flag, type=click.IntRange(min_value), metavar="N", help=description, **attributes
    )


config = click.option("--config", "file", metavar="FILE", help="A crawl config.")
index = _combine_options(
    config, click.option("--index", metavar="LOCATION", help="The index. [default: gistmill.db]")
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
lang = click.option("--lang", metavar="TAG", help="The language, in place of each page's own.")
summarizer = click.option(
    "--summarizer", metavar="NAME[:OPTION=VALUE,...]", help="Such as lsa:selection=murray."
)
summarizers = click.option(
    "--summarizer",
    "summarizers",
    multiple=True,
    metavar="NAME[:OPTION=VALUE,...]",
    help="Repeat it for each one. [default: all]",
)
budget = _combine_options(
    create_count_option("--max-chars", "Maximum characters in a summary. [default: 300]"),
    create_count_option("--max-words", "Maximum words in a summary."),
    create_count_option("--max-sentences", "Maximum sentences in a summary."),
    click.option(
        "--max-ratio",
        type=click.FloatRange(0, 1, min_open=True),
        metavar="FRACTION",
        help="Maximum length of a summary, relative to its text.",
    ),
)
workers = create_count_option(
    "--workers", "Worker processes. [default: one for each core]", min_value=0
)

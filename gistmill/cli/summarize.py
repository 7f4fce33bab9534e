"""`gistmill summarize`."""

from typing import Any

import click

from gistmill.cli import options
from gistmill.cli.terminal import print_error, print_json, print_result, wrap_text


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.summarizer
@options.budget
@options.lang
@options.config
@options.as_json
def summarize(inputs: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Summarize files, URLs, or - for standard input."""
    from gistmill.cli.inputs import iter_input_results
    from gistmill.config import load_config
    from gistmill.ingest.sources.jsonl import is_jsonl
    from gistmill.pipeline import Pipeline

    failed, has_multiple_inputs = False, len(inputs) > 1 or is_jsonl(inputs[0])
    config = load_config(**flags)
    for result in iter_input_results(inputs, config, Pipeline(config)):
        if result.failed:
            print_error(result.reason)
            failed = True
        if as_json:
            print_json(result.as_dict())
            continue
        if has_multiple_inputs:
            print_result(result.name, bold=True)
        for summary in [entry.summary or f"({entry.reason})" for entry in result.entries]:
            print_result(wrap_text(summary))
        if not result.entries and (has_multiple_inputs or not result.failed):
            print_result(f"({result.reason})")
        if has_multiple_inputs:
            print_result()
    if failed:
        raise SystemExit(1)

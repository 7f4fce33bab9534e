"""`gistmill compare`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from gistmill.cli import options
from gistmill.cli.targets import load_entries, print_heading, print_summary
from gistmill.cli.terminal import print_json, print_result
from gistmill.errors import ConfigError, GistmillError

if TYPE_CHECKING:
    from gistmill.config import Config
    from gistmill.entry import Entry
    from gistmill.pipeline import Pipeline
    from gistmill.pipeline.explanation import Explanation


@click.command()
@click.argument("target", metavar="[URL|FILE]", required=False)
@options.create_count_option(
    "--sample", "Compare on N varied pages of the index, in place of one page."
)
@options.summarizers
@options.budget
@options.lang
@options.index
@options.as_json
def compare(
    target: str | None,
    sample: int | None,
    summarizers: tuple[str, ...],
    file: str | None,
    index: str | None,
    lang: str | None,
    as_json: bool,
    **budget: Any,
) -> None:
    """Show several summarizers side by side, on one page or on a sample."""
    from gistmill.config import load_config, override_summarizer
    from gistmill.pipeline import Pipeline
    from gistmill.pipeline.explanation import explain, list_comparison_specs

    if bool(target) == bool(sample):
        raise ConfigError("give either a URL or file, or --sample N")
    config = load_config(file, index=index, lang=lang)
    pipeline = Pipeline(config)
    for name in summarizers:  # Reject an unknown name before fetching.
        pipeline.summarize_stage.get_summarizer(override_summarizer(config.summarizer, name))
    if target:
        entries = load_entries(target, config, pipeline, lang, must_open=bool(index))
    else:
        entries = _load_sample(sample or 0, config, pipeline, lang)
    current = override_summarizer(entries[0].choice, **budget)
    specs = [override_summarizer(current, name) for name in summarizers]
    pages = []
    for entry in entries:
        pages.append(
            [
                explain(pipeline, entry.page, spec)
                for spec in specs or list_comparison_specs(pipeline, current)
            ]
        )
        if not as_json:
            print_heading(entry)
        for explained in pages[-1]:
            if as_json:
                print_json(explained.as_summary_dict())
            else:
                print_summary(explained)
    if sample:
        _print_differences(pages, as_json)


def _load_sample(count: int, config: Config, pipeline: Pipeline, lang: str | None) -> list[Entry]:
    from gistmill.evaluation.sample import sample_entries
    from gistmill.index.profiles import load_template
    from gistmill.locales import validate_tag
    from gistmill.search import open_index

    with open_index(config.index) as index:
        if not (entries := sample_entries(index, index.iter_stored_fields(), count)):
            raise GistmillError(f"{index.store.location} has no entry with a summary")
        template_ids = {entry.page.template_id for entry in entries}
        templates = map(partial(load_template, index.store), template_ids)
        pipeline.summarize_stage.add_templates(filter(None, templates))
    return [
        replace(e, page=replace(e.page, lang=validate_tag(lang))) if lang else e for e in entries
    ]


def _print_differences(pages: Sequence[Sequence[Explanation]], as_json: bool) -> None:
    from gistmill.evaluation.sample import count_differences

    differences = count_differences(pages)
    if differences and not as_json:
        print_result(f"How often each differs from {differences[0].baseline}", bold=True)
    for difference in differences:
        if as_json:
            print_json({"kind": "difference", **asdict(difference)})
        else:
            print_result(
                f"  {difference.summarizer} differs on {difference.different_summary_count} of"
                f" {difference.page_count} pages, and in its first sentence on"
                f" {difference.different_opening_count}"
            )

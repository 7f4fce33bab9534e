"""`gistmill evaluate`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gistmill.cli import options
from gistmill.cli.terminal import print_error, print_json, print_result, print_status
from gistmill.errors import ConfigError, GistmillError

if TYPE_CHECKING:
    from gistmill.config import Config
    from gistmill.evaluation import DocumentScores, Example, SkippedExample
    from gistmill.pipeline import Pipeline


@click.command()
@click.argument("files", metavar="[FILE|DIRECTORY]...", nargs=-1)
@options.summarizers
@options.budget
@options.lang
@options.index
@click.option(
    "--references",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The reference summaries of a DIRECTORY of texts.",
)
@click.option("--per-document", is_flag=True, help="Also print each document's scores.")
@click.option("--no-stem", is_flag=True, help="Match words as they are written.")
@options.as_json
def evaluate(
    files: tuple[str, ...],
    summarizers: tuple[str, ...],
    references: Path | None,
    per_document: bool,
    no_stem: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score summarizers against reference summaries.

    Each FILE is JSON Lines, whose rows have `text` or `sentences`, and `references`. A DIRECTORY
    needs --references. With neither, the references are the meta descriptions of the indexed pages.
    """
    from gistmill.config import load_config
    from gistmill.evaluation import list_summarizer_specs, score_documents
    from gistmill.pipeline import Pipeline

    if files and flags["index"]:
        raise ConfigError("give either files or --index, not both")
    if bool(references) != any(Path(name).is_dir() for name in files):
        raise ConfigError("give a directory of texts together with --references DIRECTORY")
    config = load_config(**flags)
    pipeline = Pipeline(config)
    specs = list_summarizer_specs(summarizers, config.summarizer, pipeline)
    skipped: Counter[SkippedExample] = Counter()
    results = list(
        score_documents(
            _iter_examples(files, references, config, pipeline, skipped),
            specs,
            pipeline,
            stem=not no_stem,
        )
    )
    for cause, count in skipped.items():
        if cause.failed:
            print_error(cause.reason)
        else:
            print_status(f"Left out {count:,}: {cause.reason}")
    if not results:
        where = ", ".join(files) or "the index"
        needed = "a row with references" if files else "a page with a description of its own"
        raise GistmillError(f"nothing to score: {where} must contain {needed}")
    _print_results(results, per_document, as_json)
    if any(cause.failed for cause in skipped):
        raise SystemExit(1)


def _iter_examples(
    files: Sequence[str],
    references: Path | None,
    config: Config,
    pipeline: Pipeline,
    skipped: Counter[SkippedExample],
) -> Iterator[Example]:
    """Yield the documents that can be scored, and count the others in `skipped`."""
    from tqdm import tqdm

    from gistmill.evaluation import (
        Example,
        iter_directory_examples,
        iter_file_examples,
        iter_index_examples,
    )
    from gistmill.search import open_index

    def iter_all() -> Iterator[Example | SkippedExample]:
        for name in files:
            if references and Path(name).is_dir():
                yield from iter_directory_examples(Path(name), references, pipeline)
            else:
                yield from iter_file_examples(name, pipeline)
        if not files:
            with open_index(config.index) as index:
                yield from iter_index_examples(index, config.lang)

    for example in tqdm(iter_all(), unit=" documents", leave=False, disable=None):
        if isinstance(example, Example):
            yield example
        else:
            skipped[example] += 1


def _print_results(results: Sequence[DocumentScores], per_document: bool, as_json: bool) -> None:
    from gistmill.evaluation import compute_mean_scores
    from gistmill.evaluation.tables import format_documents_table, format_means_table

    means = compute_mean_scores(results)
    if as_json:
        for result in results if per_document else ():
            print_json(result.as_dict())
        for row in means:
            print_json(row.as_dict())
    else:
        rows = [*format_documents_table(results), ""] if per_document else []
        print_result("\n".join(rows + format_means_table(means)))

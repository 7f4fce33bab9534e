"""`gistmill explain`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from gistmill.cli import options
from gistmill.cli.targets import load_entries, print_heading, print_summary
from gistmill.cli.terminal import print_json, print_result, wrap_text

if TYPE_CHECKING:
    from gistmill.pipeline.explanation import Explanation, SentenceScore
    from gistmill.summarizers import Reason

#: The number of sentence columns that fit across a terminal.
TABLE_SENTENCES = 6
SHOWN_EDGES = 12
BAR_WIDTH = 5


@click.command()
@click.argument("target", metavar="URL|FILE")
@options.summarizer
@options.budget
@options.lang
@options.index
@options.as_json
def explain(
    target: str,
    file: str | None,
    index: str | None,
    lang: str | None,
    as_json: bool,
    **summarizer_flags: Any,
) -> None:
    """Show every sentence of a page, its score, and what produced it."""
    from gistmill.config import load_config, override_summarizer
    from gistmill.pipeline import Pipeline, explanation

    config = load_config(file, index=index, lang=lang, **summarizer_flags)
    pipeline = Pipeline(config)
    for entry in load_entries(target, config, pipeline, lang, must_open=bool(index)):
        explained = explanation.explain(
            pipeline, entry.page, override_summarizer(entry.choice, **summarizer_flags)
        )
        if as_json:
            print_json(explained.as_dict())
            continue
        print_heading(entry)
        print_summary(explained)
        _print_selection(explained.explained_sentences)
        _print_sentences(explained.sentence_scores)
        for reason in explained.reasons:
            _print_reason(reason, explained)


def _print_selection(sentence_scores: Sequence[SentenceScore]) -> None:
    if not sentence_scores:
        return
    print_result("Why", bold=True)
    for scored in sentence_scores:
        head = f"{' *'[scored.chosen]}{scored.number:>4}  "
        print_result(head + wrap_text(scored.why, " " * len(head)).lstrip())
    print_result()


def _print_sentences(sentence_scores: Sequence[SentenceScore]) -> None:
    if not sentence_scores:
        return
    print_result("Sentences  (* chosen, - not a candidate)", bold=True)
    for scored in sentence_scores:
        ranked = scored.score is not None
        score = f"{scored.score:.3g}" if ranked else "-"
        bar = "█" * round(scored.normalized_score * BAR_WIDTH)
        head = f"{' *'[scored.chosen]}{scored.number:>4} {score:>8} {bar:<{BAR_WIDTH}} "
        text = scored.sentence.text + (f"  [{scored.flaw}]" if scored.flaw else "")
        print_result(
            head + wrap_text(text, " " * len(head)).lstrip(), bold=scored.chosen, dim=not ranked
        )
    print_result()


def _print_reason(reason: Reason, explained: Explanation) -> None:
    from gistmill.pipeline.explanation import get_table_columns
    from gistmill.summarizers import Edges, Table, Terms

    print_result(reason.title, bold=True)
    match reason:
        case Terms(_, weights):
            print_result(
                wrap_text(
                    ", ".join(f"{term} {w:.2f}" for term, w in weights.items()) or "none", "  "
                )
            )
        case Edges(_, edges):
            strongest = sorted(edges, key=lambda edge: -edge[2])[:SHOWN_EDGES]
            listed = ", ".join(f"{i + 1}–{j + 1} ({weight:.2f})" for i, j, weight in strongest)
            print_result(wrap_text(listed or "none", "  "))
        case Table():
            shown = explained.get_top_sentences(TABLE_SENTENCES)
            print_result(
                "".join(f"{'*' * v.chosen + str(v.number):>7}" for v in shown) + "  sentence"
            )
            for name, values in get_table_columns(reason, shown).items():
                print_result("".join(f" {value:>6.2f}" for value in values) + f"  {name}")
    print_result()

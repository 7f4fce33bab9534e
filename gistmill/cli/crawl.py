"""`gistmill init`, `crawl` and `status`."""

import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from gistmill.cli import options
from gistmill.cli.terminal import print_error, print_json, print_result, print_status
from gistmill.errors import GistmillError

_HEADINGS = {
    "failed": "Failed",
    "removed": "Removed",
    "skipped": "Skipped",
    "indexed": "Indexed without text",
    "unchanged": "Indexed without text",
}


@click.command()
@click.argument("url")
@click.option("--config", "file", default="crawl.toml", metavar="FILE", help="The file to write.")
def init(url: str, file: str) -> None:
    """Write a commented crawl.toml for a URL or a directory."""
    import json

    from gistmill.urls import normalize_seed_url

    start = str(Path(url).resolve()) if Path(url).exists() else normalize_seed_url(url)
    template = (Path(__file__).parents[1] / "config" / "template.toml").read_text("utf-8")
    try:
        with Path(file).open("x", encoding="utf-8") as config:
            config.write(template.replace('"START"', json.dumps(start, ensure_ascii=False)))
    except OSError as error:
        raise GistmillError(f"cannot write {file}: {error.strerror}") from None
    print_status(f"Wrote {file}. Next: gistmill crawl {shlex.quote(file)}")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@options.index
@options.summarizer
@options.budget
@options.lang
@options.create_count_option("--max-pages", "Maximum URLs to fetch.")
@options.workers
@click.option("--base-url", metavar="URL", help="Where a directory is published.")
@click.option("--allow-mass-change", is_flag=True, help="Let a run remove or empty many entries.")
@options.as_json
def crawl(sources: tuple[str, ...], allow_mass_change: bool, as_json: bool, **flags: Any) -> None:
    """Index URLs, directories and WARC files, or what a crawl config names."""
    from gistmill.config import DEFAULT_INDEX, load_crawl_config
    from gistmill.ingest.worker_launcher import prestart_workers

    config = load_crawl_config(sources, **flags)
    prestart_workers(config)
    from gistmill.crawler.crawl import run_crawl
    from gistmill.index import open_store
    from gistmill.ingest.report import explain_empty_index

    try:
        with _show_progress() as on_progress, redirect_stdout(sys.stderr):
            report = run_crawl(config, allow_mass_change=allow_mass_change, on_progress=on_progress)
    except KeyboardInterrupt:
        print_status("Interrupted. Run the same command to resume.")
        raise
    total = report.total
    if as_json:
        print_json(total.by_outcome | {"limits": total.limits})
    for error in report.errors:
        print_error(error)
    if not report.errors or total.by_outcome["indexed"] or total.by_outcome["unchanged"]:
        index_flag = (
            "" if config.index == DEFAULT_INDEX else f" --index {shlex.quote(config.index)}"
        )
        print_status(
            f"{_format_counts(total.by_outcome)} in {time.time() - report.run.started_at:.1f} s."
        )
        if total.limits:
            print_status(f"Limits met: {_format_limits(total.limits)}.")
        if total.by_outcome["skipped"] or total.by_outcome["failed"]:
            print_status(f"To see why: gistmill status{index_flag}")
        with open_store(config.index) as store:
            if cause := explain_empty_index(store, report):
                print_status(f"No text was indexed: {cause}.")
            else:
                print_status(f'Next: gistmill search{index_flag} "your words"')
    if report.errors:
        raise SystemExit(1)


@click.command()
@options.index
@options.as_json
def status(as_json: bool, **flags: Any) -> None:
    """Show the last crawl, and each URL that was skipped or failed."""
    from gistmill.config import load_config
    from gistmill.index import open_store
    from gistmill.ingest.crawl_run import CrawlRun
    from gistmill.ingest.report import build_report, iter_problem_records

    with open_store(load_config(**flags).index) as store:
        if not (run := CrawlRun.load_last(store)):
            print_status(f"No crawl has written to {store.location}.")
            return
        report, records = build_report(store, run), list(iter_problem_records(store, run))
    if as_json:
        print_json(report.as_dict())
        for record in records:
            print_json(
                {key: getattr(record, key) for key in ("url", "outcome", "reason", "referrer")}
            )
        return
    start_time = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started_at))
    duration = (
        f"took {run.finished_at - run.started_at:.1f} s" if run.finished_at else "has not finished"
    )
    print_result(f"The last crawl began at {start_time} and {duration}.")
    for start, counts in report.counts_by_seed.items():
        print_result(f"\n{start}", bold=True)
        print_result(f"  {_format_counts(counts.by_outcome)}")
        if counts.limits:
            print_result(f"  Limits met: {_format_limits(counts.limits)}")
    for error in report.errors:
        print_result(f"\n{error}", fg="red")
    for heading in dict.fromkeys(_HEADINGS.values()):
        if matching := [record for record in records if _HEADINGS[record.outcome] == heading]:
            print_result(f"\n{heading}", bold=True)
        for record in matching:
            has_referrer = record.outcome in ("failed", "removed") and record.referrer
            print_result(
                f"  {record.url}: {record.reason}"
                + (f" (from {record.referrer})" if has_referrer else "")
            )
    if report.external_link_counts:
        print_result("\nLinks out of scope", bold=True)
    for prefix, count in report.external_link_counts.items():
        print_result(f"  {count:>7,}  {prefix}")


def _format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())


def _format_limits(limits: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({n:,} URL{'s' * (n != 1)})" for name, n in limits.items())


@contextmanager
def _show_progress() -> Iterator[Callable[[int, int], object]]:
    if not sys.stderr.isatty():
        yield lambda written, expected: None
        return
    from tqdm import tqdm

    with tqdm(desc="Crawling", unit=" pages", leave=False, dynamic_ncols=True) as bar:

        def update_bar(written: int, expected: int) -> None:
            bar.total = expected if expected >= written else None
            bar.update(written - bar.n)

        yield update_bar

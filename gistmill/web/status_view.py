"""The view of the last crawl: its counts, its changes, and the URLs that were not indexed."""

from collections import Counter
from itertools import islice

from flask import abort, render_template, request

from gistmill.index import CrawlStore
from gistmill.index.change_log import iter_net_changes
from gistmill.ingest.crawl_run import CrawlRun, get_last_run_start
from gistmill.ingest.diagnostics import has_private_entries
from gistmill.web.index_scans import IndexScans
from gistmill.web.login import is_public_request
from gistmill.web.pagination import Pagination

#: The number of changed URLs that are listed. `gistmill changes` lists them all.
MAX_LISTED_CHANGES = 20


def render_status(store: CrawlStore, scans: IndexScans) -> str:
    if not (run := CrawlRun.load_last(store)):
        return render_template("status.html", report=None)
    if is_public_request() and has_private_entries(store):
        abort(
            403,
            "The report can name private pages. Open the login link that `gistmill serve` prints.",
        )
    outcome, url_part, cause = (request.args.get(name, "") for name in ("show", "url", "cause"))
    records = scans.get_problem_records(run)
    matching = [
        r
        for r in records
        if url_part.lower() in r.url.lower() and cause.lower() in r.reason.lower()
    ]
    changes = iter_net_changes(
        store, get_last_run_start(store), include_private=not is_public_request()
    )
    return render_template(
        "status.html",
        report=scans.get_report(run),
        changes=list(islice(changes, MAX_LISTED_CHANGES + 1)),
        max_listed_changes=MAX_LISTED_CHANGES,
        show=outcome,
        has_problems=bool(records),
        counts=Counter(record.outcome for record in matching),
        pagination=Pagination.from_request([r for r in matching if outcome in ("", r.outcome)]),
    )

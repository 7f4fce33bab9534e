"""The views that list search hits and entries."""

import re

from flask import abort, render_template, request

from gistmill.errors import ConfigError
from gistmill.index.documents import StoredFields, build_filter_term
from gistmill.search import Hits, Index
from gistmill.web.index_scans import IndexScans, build_entry_lists
from gistmill.web.login import is_public_request
from gistmill.web.pagination import Pagination
from gistmill.web.parameters import MAX_HITS, get_integer_parameter

HITS_PER_PAGE = 10
#: Each is a parameter of the search page and an operator of a query.
FILTERS = ("site", "lang", "filetype")
#: More than there are languages, with their regions.
MAX_FILTER_VALUES = 200
#: The number of entries shown for each repeated summary.
SHOWN_REPEATS = 5


class ListViews:
    def __init__(self, index: Index, scans: IndexScans) -> None:
        self._index, self._scans = index, scans

    def search(self) -> tuple[str, int]:
        last = MAX_HITS // HITS_PER_PAGE
        query, page = request.args.get("q", "").strip(), get_integer_parameter("page", 1, 1, last)
        filters = {name: re.sub(r'[\s"“”„«»]', "", request.args.get(name, "")) for name in FILTERS}
        # Filters precede the query, so that an unclosed quote cannot include them.
        operators = _format_operators(filters)
        hits, error_message = Hits(), ""
        try:
            hits = self._index.search(
                operators + query,
                HITS_PER_PAGE,
                (page - 1) * HITS_PER_PAGE,
                public=is_public_request(),
            )
        except ConfigError as error:
            error_message = str(error)
        html = render_template(
            "search.html",
            query=query,
            filters=filters,
            has_query=bool(operators or query),
            hits=hits,
            blocking_filters=[]
            if hits or error_message
            else self._find_blocking_filters(query, filters),
            error_message=error_message,
            suggestion=(hits.suggestion or "").removeprefix(operators),
            page=page,
            more=hits.more and page < last,
            languages=[code for code in self._list_filter_values("lang") if "-" not in code],
            filetypes=self._list_filter_values("filetype"),
        )
        return html, 400 if error_message else 200

    def browse(self) -> str:
        lists = self._scans.get_entry_lists(is_public_request())
        url_part, cause = (request.args.get(name, "").lower() for name in ("url", "cause"))
        has_entries = bool(lists["all"])
        if url_part or cause:
            matches = [f for f in lists["empty" if cause else "all"] if url_part in f.url.lower()]
            lists = build_entry_lists(
                [
                    f
                    for f in matches
                    if not cause or cause in self._get_missing_summary_reason(f).lower()
                ]
            )
        if (show := request.args.get("show", "all")) not in lists:
            abort(404, f"The lists are {', '.join(lists)}.")
        return render_template(
            "browse.html",
            show=show,
            has_entries=has_entries,
            counts={name: len(items) for name, items in lists.items()},
            pagination=Pagination.from_request(lists[show]),
            get_missing_summary_reason=self._get_missing_summary_reason,
            shown_repeats=SHOWN_REPEATS,
        )

    def _find_blocking_filters(self, query: str, filters: dict[str, str]) -> list[str]:
        """Return the filters without which `query` has hits, or all of them if it takes that."""
        names = [name for name, value in filters.items() if value]

        def has_hits(kept_names: list[str]) -> bool:
            text = _format_operators({name: filters[name] for name in kept_names}) + query
            return bool(self._index.search(text, 1, public=is_public_request()))

        blocking = [name for name in names if has_hits([other for other in names if other != name])]
        return blocking or (names if names and has_hits([]) else [])

    def _list_filter_values(self, operator: str) -> list[str]:
        tags = sorted(
            self._index.store.open_search_index().list_terms(
                build_filter_term(operator), MAX_FILTER_VALUES, is_public=is_public_request()
            )
        )
        return [
            value for found in tags if (value := found.removeprefix(build_filter_term(operator)))
        ]

    def _get_missing_summary_reason(self, stored_fields: StoredFields) -> str:
        parts = self._index.parts(stored_fields.url)
        return next((entry.reason or "" for entry in parts if entry.part == stored_fields.part), "")


def _format_operators(filters: dict[str, str]) -> str:
    return "".join(f'{name}:"{value}" ' for name, value in filters.items() if value)

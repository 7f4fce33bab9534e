"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass

from gistmill.web.parameters import get_integer_parameter

ROWS_PER_PAGE = 50


@dataclass(frozen=True)
class Pagination[T]:
    items: Sequence[T]
    number: int
    last: int

    @staticmethod
    def from_request(items: Sequence[T]) -> Pagination[T]:
        last = max(1, -(-len(items) // ROWS_PER_PAGE))
        # A crawl may have shortened the list since the link to this page was rendered.
        number = min(get_integer_parameter("page", 1, 1, 10**9), last)
        return Pagination(
            items[(number - 1) * ROWS_PER_PAGE : number * ROWS_PER_PAGE], number, last
        )

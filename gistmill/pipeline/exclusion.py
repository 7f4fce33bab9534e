"""The policy that keeps a successfully fetched page out of the index."""

from gistmill.config import Config
from gistmill.page import Page, Response
from gistmill.processors.robots import parse_header_directives


def get_exclusion_reason(config: Config, response: Response, page: Page | None = None) -> str:
    """Return why the site or the config forbids an entry for `response`, or "" if neither does.

    `page` is None if the body was not parsed, in which case only the headers' directives apply.
    """
    if "noindex" in (page.robots if page else parse_header_directives(response.headers)):
        return "the page has the robots directive noindex"
    rule = config.get_rule(response.url)
    return "" if rule.store else f"the rule for {rule.match} has store = false"

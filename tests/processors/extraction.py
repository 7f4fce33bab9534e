"""Run a built-in processor through to its main content, without a pipeline."""

from gistmill.page import Page
from gistmill.processors.formats import PROCESSORS


def extract_page(response, content, media_type="text/html"):
    output = PROCESSORS[media_type](response, content)
    return output if isinstance(output, Page) else output.classify(output.page)

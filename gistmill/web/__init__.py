"""The web inspector and the JSON search API."""

from gistmill.web.access import Access
from gistmill.web.app import create_app
from gistmill.web.server import Server

__all__ = ["Access", "Server", "create_app"]

"""The URL queue of a crawl run, in SQLite or Redis."""

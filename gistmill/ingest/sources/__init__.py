"""Local sources of pages: directories, WARC files and JSON Lines."""

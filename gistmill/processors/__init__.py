"""One processor for each document format."""

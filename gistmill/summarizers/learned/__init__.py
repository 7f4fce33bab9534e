"""The trained summarizer."""

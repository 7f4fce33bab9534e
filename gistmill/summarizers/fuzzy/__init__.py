"""The fuzzy-logic summarizer."""

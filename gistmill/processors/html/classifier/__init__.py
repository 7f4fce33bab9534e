"""The trained classifier that selects the main content of a single page."""

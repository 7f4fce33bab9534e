"""Load pages that need JavaScript in a browser, whose requests all go through the fetcher."""

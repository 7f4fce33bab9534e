"""HTTP requests: throttling, robots.txt, credentials, DNS and the downloader."""

"""HTTP crawling: the frontier, the fetcher, and the Scrapy add-on."""

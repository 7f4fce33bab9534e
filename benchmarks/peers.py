"""What people use today. As a script, a stock CrawlSpider: peers.py URL MODE"""

import re
import shutil
import sqlite3
import sys
import warnings


def create_sumy_tokenizer():
    """sumy's own, on NLTK, but with a Punkt model that is untrained and so needs no download."""
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
    from sumy.nlp.tokenizers import Tokenizer

    class Offline(Tokenizer):
        def _get_sentence_tokenizer(self, language):
            return PunktSentenceTokenizer()

        def _get_word_tokenizer(self, language):
            return NLTKWordTokenizer()

    return Offline("english")


def create_sumy_summarizer(module, name):
    from importlib import import_module

    from numpy.linalg import LinAlgError
    from sumy.nlp.stemmers import Stemmer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.utils import get_stop_words

    summarizer = getattr(import_module(f"sumy.summarizers.{module}"), name)(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    tokenizer = create_sumy_tokenizer()
    warnings.filterwarnings("ignore", module="sumy")

    def summarize(text):
        document = PlaintextParser.from_string(text, tokenizer).document
        try:
            return " ".join(map(str, summarizer(document, 2)))
        except LinAlgError:  # Its SVD does not converge on the odd page.
            return ""

    return summarize


def create_indexing_stack():
    """trafilatura, sumy's LSA and FTS5, as one callback."""
    import trafilatura

    summarize, db = create_sumy_summarizer("lsa", "LsaSummarizer"), sqlite3.connect("stack.db")
    db.executescript("DROP TABLE IF EXISTS p; CREATE VIRTUAL TABLE p USING fts5 (url, gist, text)")

    def index(response):
        text = trafilatura.extract(response.text) or ""
        db.execute("INSERT INTO p VALUES (?, ?, ?)", (response.url, summarize(text), text))

    return index, db.commit


def main(url, mode):
    from scrapy import Request
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.linkextractors import LinkExtractor
    from scrapy.spiders import CrawlSpider, Rule

    callback, finish = create_indexing_stack() if mode == "stack" else (None, lambda: None)

    links, meta = LinkExtractor(allow=f"^{re.escape(url.rpartition('/')[0])}/"), {}
    if mode == "playwright":
        from scrapy_playwright.page import PageMethod

        # Unlike gistmill, it is told which element to wait for.
        meta = {
            "playwright": True,
            "playwright_page_methods": [PageMethod("wait_for_selector", "h1")],
        }

    def set_meta(request, response):
        request.meta.update(meta)
        return request

    class Stock(CrawlSpider):
        name = "stock"
        rules = (Rule(links, callback, follow=True, process_request=set_meta),)

        async def start(self):
            yield Request(url, meta=meta)

    settings = {
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
    if mode == "addon":
        settings |= {"ADDONS": {"gistmill.Addon": 500}, "GISTMILL_INDEX": "addon.db"}
    if mode == "playwright":
        settings |= {
            "DOWNLOAD_HANDLERS": {
                "http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
            },
            "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": shutil.which("chromium")},
        }
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(Stock)
    process.crawl(crawler)
    process.start()
    finish()
    print(crawler.stats.get_value("downloader/response_status_count/200"))


if __name__ == "__main__":
    main(*sys.argv[1:])

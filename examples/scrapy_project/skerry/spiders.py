from dataclasses import dataclass

import scrapy


@dataclass
class Section:
    link: str
    heading: str
    body: list[str]
    page: str


class SectionSpider(scrapy.Spider):
    """Yields an item for each section of a page, so that each is an entry of its own."""

    name = "sections"
    url = "http://127.0.0.1:8000/ferry.html"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        for number, heading in enumerate(response.css("h2"), 1):
            is_inside = f"not(self::h2) and count(preceding::h2) = {number}"
            yield Section(
                link=f"#{heading.attrib['id']}",
                heading=heading.xpath("string()").get(),
                body=heading.xpath(f"following-sibling::*[{is_inside}]").getall(),
                page=response.css("title::text").get(),
            )

SPIDER_MODULES = ["skerry.spiders"]

ADDONS = {"gistmill.Addon": 500}
GISTMILL_INDEX = "%(name)s.db"
GISTMILL_ITEM_MAPPING = {"url": "link", "title": "heading", "text": "body", "fields": ["page"]}

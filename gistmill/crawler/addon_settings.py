"""Read and validate a Scrapy project's GISTMILL_ settings."""

import logging
import re
from datetime import UTC, datetime
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings

from gistmill.config import BUDGET_KEYS, Config, load_config
from gistmill.config.schema import build_dataclass, build_unknown_name_error
from gistmill.crawler.items import ItemMapping
from gistmill.errors import ConfigError

logger = logging.getLogger("gistmill")

_FLAG_TYPES: dict[str, type] = {
    **dict.fromkeys(("index", "summarizer", "lang"), str),
    **dict.fromkeys(("workers", *BUDGET_KEYS), int),
    "max_ratio": float,
}
_OTHER_KEYS = ("config", "item_field", "item_text_field", "item_mapping")
_NAMES = [f"GISTMILL_{key.upper()}" for key in (*_FLAG_TYPES, *_OTHER_KEYS)]


def load_addon_config(settings: BaseSettings, spider: Spider | None) -> Config:
    for name in map(str, settings):
        if name.startswith("GISTMILL_") and name not in _NAMES:
            logger.warning("%s", build_unknown_name_error("setting", name, _NAMES))
    flags: dict[str, Any] = {}
    for flag, flag_type in _FLAG_TYPES.items():
        if (value := settings.get(name := f"GISTMILL_{flag.upper()}")) not in (None, ""):
            try:
                flags[flag] = flag_type(str(value))
            except ValueError:
                expected = "an integer" if flag_type is int else "a number"
                raise ConfigError(f"{name} is {value!r}; expected {expected}") from None
    if "index" in flags:
        flags["index"] = _expand_parameters(flags["index"], spider)
    return load_config(settings.get("GISTMILL_CONFIG") or None, **flags)


def load_item_mapping(settings: BaseSettings) -> ItemMapping | None:
    if not (table := settings.getdict("GISTMILL_ITEM_MAPPING")):
        return None
    if not settings.get("GISTMILL_INDEX"):
        raise ConfigError("GISTMILL_ITEM_MAPPING requires GISTMILL_INDEX")
    if not table.get("url"):
        raise ConfigError('GISTMILL_ITEM_MAPPING requires "url", the field with an item\'s URL')
    lists = {key: list(value) for key, value in table.items() if isinstance(value, tuple)}
    return build_dataclass(ItemMapping, table | lists, "GISTMILL_ITEM_MAPPING")


def _expand_parameters(location: str, spider: Spider | None) -> str:
    """Replace `%(time)s` with the time, and `%(attribute)s` with the spider's attribute."""

    def get_value(match: re.Match[str]) -> str:
        if match[1] == "time":
            return datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%S")
        if not hasattr(spider, match[1]):
            raise ConfigError(f"GISTMILL_INDEX has {match[0]}, but the spider has no {match[1]!r}")
        return str(getattr(spider, match[1]))

    return re.sub(r"%\((\w+)\)s", get_value, location)

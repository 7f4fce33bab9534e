"""The settings that an index stores, so that searching it needs no config."""

from collections.abc import Mapping

from msgspec import Struct, json

from gistmill.config import Config
from gistmill.errors import ConfigError
from gistmill.index.store import CrawlStore
from gistmill.urls import matches_glob


class SearchSettings(Struct, frozen=True):
    """One config's settings."""

    synonyms: tuple[tuple[str, ...], ...] = ()
    #: The glob and the boost of each rule, in order.
    boosts: tuple[tuple[str, float], ...] = ()
    root_urls: tuple[str, ...] = ()
    model: str = ""

    def get_boost(self, url: str) -> float:
        return next((b for glob, b in self.boosts if matches_glob(url, glob, self.root_urls)), 1)


def load_search_settings(store: CrawlStore) -> dict[str, SearchSettings]:
    """Return the settings of each config that writes to the index."""
    return json.decode(store.get_metadata("search") or "{}", type=dict[str, SearchSettings])


def get_model_name(settings: Mapping[str, SearchSettings]) -> str:
    """Return the embedding model, which one config can set for the whole index."""
    return next((each.model for each in settings.values() if each.model), "")


def save_search_settings(store: CrawlStore, config: Config, keys: set[str]) -> None:
    """Replace the settings that are stored under any of `keys`, which identify `config`."""
    has_boosts = any(rule.boost != 1 for rule in config.rule)
    boosts = tuple((rule.match, rule.boost) for rule in config.rule if has_boosts)
    old = load_search_settings(store)
    new = {key: settings for key, settings in old.items() if keys.isdisjoint(key.split("\n"))}
    if (model := config.search.model) and (other := get_model_name(new)) not in ("", model):
        raise ConfigError(
            f"search.model is {model!r}, but another config gives this index {other!r}"
        )
    if boosts or config.search.synonyms or model:
        new["\n".join(sorted(keys))] = SearchSettings(
            config.search.synonyms, boosts, config.root_urls, model
        )
    if new != old:
        store.set_metadata("search", json.encode(new).decode())

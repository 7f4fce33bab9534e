"""Site profiles in an index's metadata. A template never changes, since entries refer to it."""

from collections.abc import Sequence

from msgspec import json

from gistmill.index.store import CrawlStore
from gistmill.site_profile import Template

#: The number of templates that a site's pages are matched against. Older ones remain stored.
MAX_ACTIVE_TEMPLATES = 32


def load_template(store: CrawlStore, template_id: str) -> Template | None:
    serialized = store.get_metadata(f"template {template_id}")
    return json.decode(serialized, type=Template) if serialized else None


def load_profile(store: CrawlStore, site: str) -> list[Template]:
    """Return the site's templates, newest first."""
    template_ids = (store.get_metadata(f"profile {site}") or "").split()
    return list(filter(None, (load_template(store, template_id) for template_id in template_ids)))


def extend_profile(store: CrawlStore, site: str, templates: Sequence[Template]) -> list[Template]:
    """Add `templates` to the site's profile, and return it with what other crawlers have added."""
    for template in templates:
        if not store.get_metadata(f"template {template.id}"):
            store.set_metadata(f"template {template.id}", json.encode(template).decode())
    if templates:
        old_ids = (store.get_metadata(f"profile {site}") or "").split()
        ids = list(dict.fromkeys([*(template.id for template in templates), *old_ids]))
        store.set_metadata(f"profile {site}", " ".join(ids[:MAX_ACTIVE_TEMPLATES]))
    return load_profile(store, site)

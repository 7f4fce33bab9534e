"""Resolving, normalizing and matching URLs."""

from gistmill.urls.normalization import (
    get_directory_url,
    get_index_page_alias,
    get_origin,
    get_robots_url,
    get_root_url,
    is_http_url,
    normalize_document_url,
    normalize_seed_url,
    normalize_url,
    normalize_user_url,
)
from gistmill.urls.resolution import resolve_links, resolve_url
from gistmill.urls.scope import (
    Scope,
    detect_endless_path,
    get_default_url_prefix,
    get_url_prefixes,
    is_same_site_redirect,
    matches_glob,
    validate_glob,
)
from gistmill.urls.secrets import split_secrets, strip_secrets

__all__ = [
    "Scope",
    "detect_endless_path",
    "get_default_url_prefix",
    "get_directory_url",
    "get_index_page_alias",
    "get_origin",
    "get_robots_url",
    "get_root_url",
    "get_url_prefixes",
    "is_http_url",
    "is_same_site_redirect",
    "matches_glob",
    "normalize_document_url",
    "normalize_seed_url",
    "normalize_url",
    "normalize_user_url",
    "resolve_links",
    "resolve_url",
    "split_secrets",
    "strip_secrets",
    "validate_glob",
]

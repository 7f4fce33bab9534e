"""Parse and normalize BCP 47 language tags."""

import re
from functools import cache, lru_cache

from gistmill.errors import ConfigError
from gistmill.locales.languages import LOCALES, UNDETERMINED, load_language

# The suffix accepts POSIX names ("de_DE.UTF-8") and lists ("de, en"), of which the first is used.
_TAG = re.compile(
    r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?(?:-[a-z0-9]{1,8})*\s*(?:[.@,;].*)?"
)


@lru_cache(maxsize=1024)
def normalize_tag(tag: str) -> str:
    """Return the language, script and region in canonical case, or "" if `tag` is invalid."""
    match = _TAG.fullmatch(tag.strip().lower().replace("_", "-"))
    if not match:
        return ""
    code, script, region = match.groups("")
    if (
        code not in LOCALES
        and code in _index_locales_by_alias()
        and code in load_language(_index_locales_by_alias()[code]).aliases
    ):
        code = _index_locales_by_alias()[code]
    return code + script.title() + region.upper()


def get_locale_code(tag: str) -> str:
    """Return the code in LOCALES for `tag`: "de" for "de_AT", "no" for "nb", or "und"."""
    code = normalize_tag(tag).partition("-")[0]
    return code if code in LOCALES else _index_locales_by_alias().get(code, UNDETERMINED)


def validate_tag(tag: str) -> str:
    """Return the normalized `tag`. Raises ConfigError if it has no locale."""
    if get_locale_code(tag) == UNDETERMINED:
        raise ConfigError(f"unknown language {tag!r}; choose from {', '.join(LOCALES)}")
    return normalize_tag(tag)


@cache
def _index_locales_by_alias() -> dict[str, str]:
    """Return the locale code for each alias and covered language."""
    return {
        other: code
        for code in LOCALES
        for other in load_language(code).aliases | load_language(code).covers
    }

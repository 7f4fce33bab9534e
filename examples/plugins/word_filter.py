"""Keep pages out of the index by the words that they use.

plugins = ["plugins/word_filter.py"]

[plugin.word_filter]
banned = ["casino", "free money"]
"""

from dataclasses import dataclass

import gistmill
from gistmill.locales import locale_for


@dataclass(frozen=True)
class Options:
    #: A page with any of these words or phrases, in any inflection, is dropped.
    banned: tuple[str, ...] = ()
    #: If any are given, so is a page with none of these.
    required: tuple[str, ...] = ()


@gistmill.hookimpl
def process_page(page: gistmill.Page, options: Options) -> None:
    def stems(text: str) -> str:
        return f" {' '.join(locale_for(page.lang).stems(text))} "

    text = stems(f"{page.title}\n{page.text}")
    for phrase in options.banned:
        if stems(phrase) in text:
            raise gistmill.Drop(f"it says {phrase!r}")
    if options.required and not any(stems(phrase) in text for phrase in options.required):
        raise gistmill.Drop("it has none of the required words")

"""Load the language data files, each named by its language code."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

DATA_DIRECTORY = Path(__file__).with_name("data")

LOCALES: tuple[str, ...] = tuple(sorted(path.stem for path in DATA_DIRECTORY.glob("*.toml")))

#: BCP 47's code for an undetermined language.
UNDETERMINED = "und"


@dataclass(frozen=True, slots=True)
class Language:
    """The contents of a data file. A set is stored there as one space-separated string."""

    name: str = "Unknown"
    #: Old and three-letter codes, which are rewritten to its own.
    aliases: frozenset[str] = frozenset()
    #: Closely related languages that use this locale but keep their own codes.
    covers: frozenset[str] = frozenset()
    rtl: bool = False
    spaced: bool = True

    #: The Unicode scripts that it is written in.
    scripts: frozenset[str] = frozenset()
    #: Letters that distinguish it from other languages in those scripts.
    letters: frozenset[str] = frozenset()
    #: Whether it wins ties among the languages of its script.
    prevalent: bool = False

    #: Words whose dot never ends a sentence, without that dot.
    abbreviations: frozenset[str] = frozenset()
    #: Whether "3." means "third".
    ordinal_dot: bool = False
    #: Particles that continue a sentence when they directly follow a quotation.
    continuations: frozenset[str] = frozenset()
    space_ends_sentence: bool = False

    #: Whether the lower case of "I" is "ı".
    dotless_i: bool = False
    #: The name of its Snowball algorithm.
    stemmer: str = ""
    #: Suffixes to strip, for a language with no Snowball algorithm.
    suffixes: frozenset[str] = frozenset()
    stop_words: frozenset[str] = frozenset()


_DEFAULTS = Language()


@cache
def load_language(code: str) -> Language:
    """Return the data for `code`, or the defaults if `code` is not in LOCALES."""
    if code not in LOCALES:
        return _DEFAULTS
    import tomllib

    table = tomllib.loads((DATA_DIRECTORY / f"{code}.toml").read_text(encoding="utf-8"))
    for key, value in table.items():
        if isinstance(getattr(_DEFAULTS, key), frozenset):
            table[key] = frozenset(value.split())
    return Language(**table)


@cache
def load_unsupported_codes() -> frozenset[str]:
    """Return the valid language codes that have no locale."""
    lines = (DATA_DIRECTORY / "other_codes.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(code for line in lines for code in line.partition("#")[0].split())

"""Parse a query string. Any string is a valid query."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote

from gistmill.errors import ConfigError
from gistmill.index.analyzer import split_query_words
from gistmill.index.documents import build_filter_term

#: Far above what people type, and low enough to bound a query's cost.
MAX_CHARS = 2000
MAX_WORDS = 200
#: A shorter prefix matches nearly everything, so it is treated as a word.
MIN_PREFIX_CHARS = 2

_TOKEN = re.compile(
    # A hyphen before one letter, or a double hyphen, starts a command-line option, not an
    # exclusion.
    r"""(?P<minus>(?<!\S)-(?![\s-]|[A-Za-z](?!\S)))?
        (?:(?P<name>\w[\w.-]*):(?=[^\s:]))?
        (?:["“”„«](?P<quoted>[^"“”»]*)["“”»]?|(?P<bare>[^\s"“”„«]+))""",
    re.VERBOSE,
)
_ANY_WORD = re.compile(r"\w+")
_CLITIC = re.compile(r"(?<=\w)['’]\w{1,2}\b|\b\w{1,2}['’](?=\w{3})")


@dataclass(frozen=True, slots=True)
class Clause:
    """Adjacent words: one word, an identifier or a quoted phrase. Or else a filter term."""

    words: tuple[str, ...]
    is_quoted: bool = False
    #: Whether the last word is a prefix.
    is_prefix: bool = False
    #: For a field filter, the prefix of its terms. For any other filter, its whole term.
    filter_term: str = ""
    #: The clause as it was typed.
    source: str = field(default="", compare=False)

    @property
    def is_strict(self) -> bool:
        return self.is_quoted or bool(self.filter_term)


@dataclass(frozen=True, slots=True)
class Query:
    #: Each group is a clause, or several that OR joins.
    groups: tuple[tuple[Clause, ...], ...] = ()
    excluded: tuple[Clause, ...] = ()
    #: The last word, if the user may still be typing it.
    unfinished_word: str = ""

    @property
    def text_clauses(self) -> list[Clause]:
        return [clause for group in self.groups for clause in group if not clause.filter_term]


def parse_query(text: str, is_field: Callable[[str], bool]) -> Query:
    """Raises ConfigError if `text` is over the limits."""
    word_count = len(_ANY_WORD.findall(text))
    if len(text) > MAX_CHARS or word_count > MAX_WORDS:
        raise ConfigError(
            f"query has {len(text)} characters and {word_count} words;"
            f" the limits are {MAX_CHARS} and {MAX_WORDS}"
        )
    tokens = list(_TOKEN.finditer(text.encode(errors="replace").decode()))
    groups: list[tuple[Clause, ...]] = []
    excluded, is_alternative, unfinished_word = [], False, ""
    for token in tokens:
        if token[0] == "OR" and groups and token is not tokens[-1]:
            is_alternative = True
        elif clause := _parse_clause(token, is_field):
            # With nothing to exclude it from, "-verbose" is a search for that option.
            if token["minus"] and (len(tokens) > 1 or clause.is_strict):
                excluded.append(clause)
            else:
                groups.append((*(groups.pop() if is_alternative else ()), clause))
                if not clause.is_strict:
                    is_open = token[0][-1].isalnum() and not text[-1].isspace()
                    unfinished_word = clause.words[-1] if is_open else ""
            is_alternative = False
    return Query(tuple(dict.fromkeys(groups)), tuple(dict.fromkeys(excluded)), unfinished_word)


def _parse_clause(token: re.Match[str], is_field: Callable[[str], bool]) -> Clause | None:
    name, value = (token["name"] or "").lower(), token["bare"] or token["quoted"] or ""
    if name == "site":
        site = unquote(value).rpartition("://")[2].rstrip("/")
        return Clause((), filter_term=build_filter_term(name, site))
    if name in ("lang", "filetype"):
        return Clause((), filter_term=build_filter_term(name, value.lstrip(".").replace("_", "-")))
    filter_term = build_filter_term(name) if name and is_field(build_filter_term(name)) else ""
    if name and not filter_term:
        value = f"{token['name']} {value}"
    source = " ".join(value.split()).removesuffix("()").strip(",.;:!?*")
    if token["bare"]:
        value = _CLITIC.sub("", value)  # "baker's" finds "baker", and "l'école" finds "école".
    words = split_query_words(value)
    is_prefix = bool(words) and value.endswith("*") and len(words[-1]) >= MIN_PREFIX_CHARS
    return Clause(words, not token["bare"], is_prefix, filter_term, source) if words else None

"""Load a crawl config, and override it with command-line flags."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from gistmill.config.model import DEFAULT_INDEX, Config, Count, Fetch
from gistmill.config.schema import build_dataclass, build_unknown_name_error
from gistmill.entry import Budget, SummarizerSpec
from gistmill.errors import ConfigError
from gistmill.urls import get_root_url, is_http_url, validate_glob

Table = dict[str, Any]
BUDGET_KEYS = tuple(field.name for field in fields(Budget))


@dataclass(frozen=True)
class _Limits:
    max_chars: Count | None = None
    max_words: Count | None = None
    max_sentences: Count | None = None
    max_ratio: Annotated[float, Meta(gt=0, le=1)] | None = None


#: A comma that no option's name follows is part of a value, such as a path.
_OPTION_SEPARATOR = re.compile(r",(?=\s*\w*\s*(?:[=,]|$))")


def load_config(
    file: str | os.PathLike[str] | None = None,
    *,
    fallback: SummarizerSpec | None = None,
    **flags: Any,
) -> Config:
    """Return the config in `file`, or the defaults, overridden by each flag that is not None.

    `fallback` supplies the summarizer and the budget if neither the file nor a flag does.
    """
    fallback = fallback or SummarizerSpec()
    config = Config(summarizer=fallback) if file is None else _read_file(Path(file), fallback)
    flags = {name: value for name, value in flags.items() if value is not None}
    summarizer_flags = {name: flags.pop(name, None) for name in ("summarizer", *BUDGET_KEYS)}
    if "max_pages" in flags:
        config = replace(config, fetch=replace(config.fetch, max_pages=flags.pop("max_pages")))
    start = flags.get("start", config.start)
    return replace(
        config,
        credential_urls=tuple(filter(is_http_url, config.start))
        or tuple(filter(is_http_url, start)),
        root_urls=tuple(
            get_root_url(Path(path), flags.get("base_url", config.base_url))
            for path in start
            if "://" not in path
        ),
        summarizer=override_summarizer(config.summarizer, **summarizer_flags),
        rule=tuple(
            replace(
                rule,
                summarizer=override_summarizer(rule.summarizer, **summarizer_flags),
                lang=flags.get("lang", rule.lang),
            )
            for rule in config.rule
        ),
        **flags,
    )


def load_crawl_config(
    sources: Sequence[str], file: str | os.PathLike[str] | None = None, **flags: Any
) -> Config:
    """As `load_config`, where `sources` are the start URLs and paths, or one config file."""
    if any(source.lower().endswith(".toml") and "://" not in source for source in sources):
        if len(sources) > 1 or file:
            raise ConfigError("a crawl config must be the only source; list others in its start")
        file, sources = sources[0], ()
    for name, cls in (("max_pages", Fetch), ("workers", Config)):
        if flags.get(name) is not None:
            build_dataclass(cls, {name: flags[name]})
    return load_config(file, start=tuple(sources) or None, **flags)


def override_summarizer(
    base: SummarizerSpec, summarizer: str | None = None, **limits: float | None
) -> SummarizerSpec:
    """Return `base` with its `name:option=value,...` or its whole budget replaced."""
    budget = _parse_budget(limits, "") or base.budget
    if summarizer is None:
        return replace(base, budget=budget)
    name, _, listed = summarizer.partition(":")
    options = {}
    for option in filter(str.strip, _OPTION_SEPARATOR.split(listed)):
        key, equals, value = option.partition("=")
        if not equals:
            raise ConfigError(f"summarizer option {option!r} needs a value, as in {key}=VALUE")
        options[key.strip()] = value.strip()
    return SummarizerSpec(name.strip().lower(), options, budget)


@contextmanager
def prefix_config_errors(context: str) -> Iterator[None]:
    """Prefix the message of a ConfigError with `context`."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{context}: {error}" if context else str(error)) from None


def _read_file(file: Path, fallback: SummarizerSpec) -> Config:
    with prefix_config_errors(str(file)):
        try:
            table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise ConfigError(f"cannot read the config: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ConfigError("a config must be saved as UTF-8") from None
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"not valid TOML: {error}") from None
        rules = table.get("rule", [])
        if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
            raise ConfigError("write each rule as [[rule]], with two brackets")
        table["summarizer"] = _as_table(table.get("summarizer", {}), "summarizer")
        table["rule"] = [_inherit_settings(rule, table) for rule in rules]
        for settings in (table, *table["rule"]):
            settings["summarizer"] = _parse_summarizer_spec(settings["summarizer"], fallback)
        config = build_dataclass(Config, table)
        matches = [rule.match for rule in config.rule]
        for key, globs in {
            "allow": config.allow,
            "exclude": config.exclude,
            "rule": matches,
        }.items():
            for glob in globs:
                validate_glob(glob, key)
        return _resolve_paths(config, file)


def _inherit_settings(rule: Table, table: Table) -> Table:
    """Return `rule` with unset keys inherited from the top-level tables."""
    summarizer = _as_table(rule.get("summarizer", {}), "rule.summarizer")
    parent = table["summarizer"]
    if summarizer.get("name") not in (None, parent.get("name", SummarizerSpec().name)):
        parent = {key: parent[key] for key in BUDGET_KEYS if key in parent}
    contents = [settings.get("content", {}) for settings in (table, rule)]
    if not all(isinstance(content, dict) for content in contents):
        raise ConfigError("content must be a table")
    inherited = {"summarizer": parent | summarizer, "content": contents[0] | contents[1]}
    fetch = table.get("fetch")
    render = fetch.get("render", Fetch().render) if isinstance(fetch, dict) else Fetch().render
    return {"lang": table.get("lang", ""), "render": render, **rule, **inherited}


def _as_table(summarizer: object, context: str) -> Table:
    if isinstance(summarizer, str):
        spec = override_summarizer(SummarizerSpec(), summarizer)
        return {"name": spec.name, **spec.options}
    if not isinstance(summarizer, dict):
        raise ConfigError(f"{context} must be a name or a table")
    reserved_keys = ("name", *BUDGET_KEYS)
    for key in summarizer:  # Other keys are options, unless they resemble a reserved key.
        if key not in reserved_keys and get_close_matches(key, reserved_keys, cutoff=0.85):
            raise build_unknown_name_error(f"{context} key", key, reserved_keys)
    return summarizer


def _parse_summarizer_spec(table: Table, fallback: SummarizerSpec) -> SummarizerSpec:
    options = dict(table)
    limits = {key: options.pop(key) for key in BUDGET_KEYS if key in options}
    budget = _parse_budget(limits, "summarizer") or fallback.budget
    if not options:
        return replace(fallback, budget=budget)
    return SummarizerSpec(
        str(options.pop("name", SummarizerSpec().name)).strip().lower(), options, budget
    )


def _parse_budget(limits: Mapping[str, object], context: str) -> Budget | None:
    values = asdict(build_dataclass(_Limits, limits, context))
    return Budget(**values) if any(values.values()) else None


def _resolve_paths(config: Config, file: Path) -> Config:
    """Resolve relative paths against the config file's directory."""

    def resolve_path(location: str) -> str:
        if not location or "://" in location:
            return location
        return os.path.normpath(file.parent / Path(location).expanduser())

    def resolve_executable(name: str) -> str:
        return name if Path(name).name == name else str(Path(resolve_path(name)).absolute())

    def resolve_model(name: str) -> str:
        directory = Path(resolve_path(name))
        return str(directory.absolute()) if name and directory.is_dir() else name

    return replace(
        config,
        file=str(file),
        start=tuple(resolve_path(start.strip()) for start in config.start if start.strip()),
        index=resolve_path(config.index or DEFAULT_INDEX),
        plugins=tuple(
            resolve_path(name) if name.endswith(".py") else name for name in config.plugins
        ),
        search=replace(config.search, model=resolve_model(config.search.model)),
        fetch=replace(
            config.fetch,
            ca_bundle=resolve_path(config.fetch.ca_bundle),
            browser=resolve_executable(config.fetch.browser),
        ),
    )

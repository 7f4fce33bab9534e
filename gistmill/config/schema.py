"""Validate user input against a dataclass, with errors that name the key."""

import dataclasses
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from gistmill.errors import ConfigError


def build_unknown_name_error(kind: str, given: object, valid: Iterable[object]) -> ConfigError:
    """Return an error that suggests the nearest valid name, or lists all of them."""
    names = sorted(map(str, valid))
    if nearest := get_close_matches(str(given).lower(), names, n=1):
        return ConfigError(f"unknown {kind} {given!r}; did you mean {nearest[0]!r}?")
    suggestion = f"choose from {', '.join(names)}" if names else "there are none"
    return ConfigError(f"unknown {kind} {given!r}; {suggestion}")


def build_dataclass[T](cls: type[T], table: object, key_path: str = "") -> T:
    """Return an instance of `cls` from the table at the dotted `key_path`."""
    if not isinstance(table, Mapping):
        raise ConfigError(f"{key_path} must be a table")
    hints = get_type_hints(cls, include_extras=True)
    fields = {
        field.name: field
        for field in dataclasses.fields(cls)  # type: ignore[arg-type]
        if field.init and not field.metadata.get("hidden")
    }
    prefix = f"{key_path}." if key_path else ""
    for key in table:
        if key not in fields:
            raise build_unknown_name_error(f"{key_path} key".strip(), key, fields)
    for name, field in fields.items():
        if name not in table and field.default is field.default_factory:
            raise ConfigError(f"{prefix}{name} is missing")
    return cls(
        **{key: _convert_value(hints[key], value, prefix + key) for key, value in table.items()}
    )


def _convert_value(hint: Any, value: object, key_path: str) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return value if isinstance(value, hint) else build_dataclass(hint, value, key_path)
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_convert_value(arguments[0], item, key_path) for item in items)
    if origin is Literal:
        for choice in arguments:
            if str(choice).lower() == str(value).lower():
                return choice
        raise build_unknown_name_error(key_path, value, arguments)
    try:
        return msgspec.convert(value, hint, strict=False)
    except msgspec.ValidationError as error:
        raise ConfigError(f"{key_path}: {str(error).replace('Expected', 'expected')}") from None

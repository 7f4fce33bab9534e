"""Form controls for a summarizer's options, built from its dataclass fields.

A control also validates request input: a bounded number, or one of the listed values. A free-text
option could name a file, so it has no control.
"""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any, Literal, get_type_hints

from msgspec import inspect

from gistmill.config.schema import build_unknown_name_error
from gistmill.entry import format_option_value
from gistmill.errors import ConfigError
from gistmill.summarizers import Summarizer
from gistmill.summarizers.consensus import Consensus

#: The costliest option is the number of candidates, of which LSA takes the cube.
MAX_NUMBER = 500


@dataclass(frozen=True, slots=True)
class Control:
    name: str
    kind: Literal["integer", "number", "one", "many", "fixed"]
    default: Any = None
    #: For "one" and "many", each value by its spelling.
    choices: Mapping[str, Any] = field(default_factory=dict)
    min_value: float = -MAX_NUMBER
    max_value: float = MAX_NUMBER

    def format_values(self, value: object) -> list[str]:
        """Return `value` as the strings that a form would submit."""
        if value is None:
            return []
        if self.kind == "many" and isinstance(value, str):
            return value.split("+")
        return list(map(format_option_value, value if isinstance(value, list | tuple) else [value]))

    def parse(self, user_input: Sequence[str]) -> Any:
        """Return the submitted value. An empty input means the default."""
        if self.kind == "fixed":
            raise ConfigError(f"{self.name} can be set only in the config")
        given = list(dict.fromkeys(filter(None, map(str.strip, user_input))))
        if self.kind == "many":
            chosen = tuple(map(self._parse_choice, given))
            return self.default if set(chosen) == set(self.default or ()) else chosen
        if not given:
            return self.default
        return self._parse_choice(given[0]) if self.kind == "one" else self._parse_number(given[0])

    def _parse_choice(self, user_input: str) -> Any:
        if user_input not in self.choices:
            raise build_unknown_name_error(self.name, user_input, self.choices)
        return self.choices[user_input]

    def _parse_number(self, user_input: str) -> float:
        try:
            number = int(user_input) if self.kind == "integer" else float(user_input)
            if self.min_value <= number <= self.max_value:
                return number
        except ValueError:
            pass
        kind = "a whole number" if self.kind == "integer" else "a number"
        raise ConfigError(
            f"{self.name} must be {kind} from {self.min_value:g} to {self.max_value:g}"
        )


def build_controls(name: str, registry: Mapping[str, type[Summarizer]]) -> list[Control]:
    if name not in registry:
        raise build_unknown_name_error("summarizer", name, registry)
    cls = registry[name]
    hints = get_type_hints(cls, include_extras=True)
    if issubclass(cls, Consensus):
        members = tuple(key for key, other in registry.items() if not issubclass(other, Consensus))
        hints["members"] = tuple[Literal[members], ...]  # type: ignore[valid-type]
    options = [
        option for option in fields(cls) if option.init and not option.metadata.get("hidden")
    ]
    # A summarizer's own options matter more than those that it inherits.
    options.sort(key=lambda option: bool(option.kw_only))
    return [_build_control(option, hints[option.name]) for option in options]


def _build_control(option: Field[Any], hint: Any) -> Control:
    default = option.default if option.default_factory is MISSING else option.default_factory()
    name, default = option.name, None if default is MISSING else default
    match None if option.metadata.get("path") else _strip_optional(inspect.type_info(hint)):
        case inspect.BoolType():
            return Control(name, "one", default, {"true": True, "false": False})
        case inspect.LiteralType(values=values):
            return Control(
                name, "one", default, {format_option_value(value): value for value in values}
            )
        case inspect.VarTupleType(item_type=inspect.LiteralType(values=values)):
            return Control(
                name, "many", default, {format_option_value(value): value for value in values}
            )
        case inspect.IntType() | inspect.FloatType() as number:
            max_magnitude = max(MAX_NUMBER, abs(default or 0))
            min_value = max(
                bound for bound in (-max_magnitude, number.ge, number.gt) if bound is not None
            )
            max_value = min(
                bound for bound in (max_magnitude, number.le, number.lt) if bound is not None
            )
            is_whole = isinstance(number, inspect.IntType)
            return Control(
                name, "integer" if is_whole else "number", default, {}, min_value, max_value
            )
    return Control(name, "fixed", default)


def _strip_optional(info: inspect.Type) -> inspect.Type:
    if isinstance(info, inspect.UnionType):
        others = [each for each in info.types if not isinstance(each, inspect.NoneType)]
        return others[0] if len(others) == 1 else info
    return info

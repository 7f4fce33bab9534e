"""Read a fuzzy system's sets and rules from a TOML file. `fuzzy.toml` shows the format."""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec

from gistmill.config import schema
from gistmill.errors import ConfigError
from gistmill.summarizers.base import Fraction

RULES_FILE = Path(__file__).with_name("fuzzy.toml")

Feature = Literal[
    "tfidf", "semantic_pivot", "position", "length", "nouns", "centrality", "tfidf_pivot", "numbers"
]
FEATURES: tuple[Feature, ...] = get_args(Feature)

#: A centre and a width.
Gaussian = tuple[float, Annotated[float, msgspec.Meta(gt=0)]]
#: A left foot, a peak and a right foot.
Triangle = tuple[float, Fraction, float]

_RULE = re.compile(r"if (.+) then (\S+)(?: with ([01]|0?\.\d+|1\.0+))?")
_CLAUSE = re.compile(r"(\S+) is (\S+)")


@dataclass(frozen=True, slots=True)
class FuzzyRule:
    #: Each is a feature and the name of one of its sets.
    clauses: tuple[tuple[str, str], ...]
    output: str
    weight: float = 1

    def __str__(self) -> str:
        clauses = " and ".join(f"{feature} is {name}" for feature, name in self.clauses)
        weight = "" if self.weight == 1 else f" with {self.weight:.2f}"
        return f"if {clauses} then {self.output}{weight}"


@dataclass(frozen=True, slots=True)
class RuleBase:
    rules: tuple[FuzzyRule, ...]
    #: The sets of each feature.
    inputs: Mapping[str, Mapping[str, Gaussian]]
    outputs: Mapping[str, Triangle]

    def restrict_to_features(self, features: Collection[str]) -> RuleBase:
        """Return the rules without clauses on other features, dropping empty rules."""
        kept = ((rule, tuple(c for c in rule.clauses if c[0] in features)) for rule in self.rules)
        return replace(self, rules=tuple(replace(r, clauses=left) for r, left in kept if left))

    def with_weights(self, weights: Collection[float]) -> RuleBase:
        pairs = zip(self.rules, weights, strict=True)
        return replace(self, rules=tuple(replace(rule, weight=weight) for rule, weight in pairs))


@dataclass(frozen=True, slots=True)
class _RuleFile:
    rules: list[str] = field(default_factory=list)
    inputs: dict[str, dict[str, Gaussian]] = field(default_factory=dict)
    outputs: dict[str, Triangle] = field(default_factory=dict)


def read_rule_base(path: str = "") -> RuleBase:
    """Return the built-in rule base, overridden by the file at `path`. Raises ConfigError."""
    built_in = _read_file(RULES_FILE)
    try:
        custom = _read_file(Path(path)) if path else built_in
        for name in custom.inputs.keys() - {"default", *FEATURES}:
            raise schema.build_unknown_name_error("feature", name, FEATURES)
        sets = built_in.inputs | custom.inputs
        inputs = {str(name): sets["default"] | sets.get(name, {}) for name in FEATURES}
        outputs = custom.outputs or built_in.outputs
        for name, (left, peak, right) in outputs.items():
            if not left <= peak <= right or left == right:
                raise ConfigError(f"the output set {name!r} must be [left, peak, right], rising")
        rules = tuple(_parse_rule(text, inputs, outputs) for text in custom.rules or built_in.rules)
    except OSError as error:
        raise ConfigError(f"cannot read the rule file {path}: {error.strerror}") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise ConfigError(f"{path}: {error}") from None
    return RuleBase(rules, inputs, outputs)


def _read_file(path: Path) -> _RuleFile:
    return schema.build_dataclass(_RuleFile, tomllib.loads(path.read_text("utf-8-sig")))


def _parse_rule(
    text: str, inputs: Mapping[str, Collection[str]], outputs: Collection[str]
) -> FuzzyRule:
    malformed = ConfigError(
        f"the rule {text!r} is malformed;"
        " expected: if FEATURE is SET [and ...] then OUTPUT [with 0 to 1]"
    )
    if not (rule := _RULE.fullmatch(" ".join(text.split()))):
        raise malformed
    clauses = []
    for part in rule[1].split(" and "):
        if not (clause := _CLAUSE.fullmatch(part)):
            raise malformed
        feature, name = clause.groups()
        if feature not in inputs:
            raise schema.build_unknown_name_error("feature", feature, inputs)
        if name not in inputs[feature]:
            raise schema.build_unknown_name_error("input set", name, inputs[feature])
        clauses.append((feature, name))
    if rule[2] not in outputs:
        raise schema.build_unknown_name_error("output set", rule[2], outputs)
    return FuzzyRule(tuple(clauses), rule[2], float(rule[3] or 1))

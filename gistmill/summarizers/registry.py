"""The registry of built-in summarizers, and their construction from a spec."""

from collections.abc import Mapping
from typing import get_origin, get_type_hints

from gistmill.config import schema
from gistmill.entry import SummarizerSpec
from gistmill.errors import ConfigError
from gistmill.summarizers.base import Summarizer
from gistmill.summarizers.basic import Basic
from gistmill.summarizers.centroid import Centroid
from gistmill.summarizers.consensus import Consensus
from gistmill.summarizers.fuzzy.summarizer import Fuzzy
from gistmill.summarizers.graph import Graph
from gistmill.summarizers.lead import Lead
from gistmill.summarizers.learned.summarizer import Learned
from gistmill.summarizers.lsa import Lsa

SUMMARIZERS: Mapping[str, type[Summarizer]] = {
    "learned": Learned,
    "lead": Lead,
    "basic": Basic,
    "centroid": Centroid,
    "graph": Graph,
    "fuzzy": Fuzzy,
    "lsa": Lsa,
    "consensus": Consensus,
}


def create_summarizer(
    spec: SummarizerSpec, registry: Mapping[str, type[Summarizer]] = SUMMARIZERS
) -> Summarizer:
    """Return a summarizer with its files and models loaded. Raises ConfigError."""
    if spec.name not in registry:
        raise schema.build_unknown_name_error("summarizer", spec.name, registry)
    cls = registry[spec.name]
    list_options = {key for key, hint in get_type_hints(cls).items() if get_origin(hint) is tuple}
    options = {
        key: value.split("+") if key in list_options and isinstance(value, str) else value
        for key, value in spec.options.items()
    }
    summarizer = schema.build_dataclass(cls, options, spec.name)
    if isinstance(summarizer, Consensus):
        _create_members(summarizer, registry)
    return summarizer


def _create_members(consensus: Consensus, registry: Mapping[str, type[Summarizer]]) -> None:
    if not consensus.members:
        raise ConfigError("consensus.members is empty; list the summarizers to fuse")
    for name in consensus.members:
        if registry.get(name) is type(consensus):
            raise ConfigError(f"consensus.members cannot contain {name} itself")
        consensus.instances[name] = create_summarizer(SummarizerSpec(name), registry)

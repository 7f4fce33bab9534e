"""Expand `${NAME}` references to environment variables."""

import os
import re

from gistmill.errors import ConfigError

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def expand_variables(text: str) -> str:
    """Replace each `${NAME}` with that environment variable."""
    return _VARIABLE.sub(lambda match: _get_variable(match[1]), text)


def _get_variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise ConfigError(f"the environment variable {name} is not set")
    return value

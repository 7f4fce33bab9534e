"""Read a request's parameters, within bounds."""

from flask import request

from gistmill.errors import ConfigError

#: A search ranks every hit up to the last that is asked for, so depth is what costs.
MAX_HITS = 500


def get_integer_parameter(name: str, default: int, min_value: int, max_value: int) -> int:
    if not (user_input := request.values.get(name, "").strip()):
        return default
    try:
        if min_value <= (number := int(user_input)) <= max_value:
            return number
    except ValueError:
        pass
    raise ConfigError(
        f"{name} is {user_input[:20]!r}; expected an integer from {min_value:,} to {max_value:,}"
    )

"""Run a Lua script on Redis. Error messages never contain the password."""

import re
from pathlib import Path
from urllib.parse import unquote

from gistmill.config.variables import expand_variables
from gistmill.errors import ConfigError, GistmillError, MissingExtraError
from gistmill.retry import ServerUnavailableError

try:
    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry
except ImportError:
    raise MissingExtraError("a shared frontier", "cluster") from None

#: Seconds. Every operation takes milliseconds, so a longer silence is an outage.
TIMEOUT = 10

#: The errors of a server that has just been demoted to a replica, or is being promoted.
_FAILOVER = re.compile("READONLY|read only replica|MASTERDOWN|link with MASTER|NOREPLICAS", re.I)
_URL = re.compile(
    r"""(?P<scheme>rediss?)://
        (?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?
        (?P<server>(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/\d*)?)
        (?:\?ssl_ca_certs=(?P<authorities>[^&]+))?""",
    re.VERBOSE | re.IGNORECASE,
)


class RedisScript:
    def __init__(self, url: str, source: Path) -> None:
        # The parts are expanded one by one, so a password may hold any character.
        if not (parts := _URL.fullmatch(url) or _URL.fullmatch(expand_variables(url))):
            raise ConfigError("frontier must be redis://[USER:PASSWORD@]HOST:PORT/DB, or rediss://")
        user, password, ca_path = (
            expand_variables(unquote(parts[name] or ""))
            for name in ("user", "password", "authorities")
        )
        self.location = f"{parts['scheme'].lower()}://{parts['server']}"
        if ca_path and not (self.location.startswith("rediss") and Path(ca_path).is_file()):
            raise ConfigError("frontier: ssl_ca_certs must name a file, in a rediss:// URL")
        try:
            self._redis = redis.Redis.from_url(
                self.location,
                username=user or None,
                password=password or None,
                socket_timeout=TIMEOUT,
                socket_connect_timeout=TIMEOUT,
                retry=Retry(NoBackoff(), 0),
                **({"ssl_ca_certs": ca_path} if ca_path else {}),
            )
        except ValueError as error:
            raise ConfigError(f"frontier: {error}") from None
        self._script = self._redis.register_script(source.read_text(encoding="utf-8"))
        self._has_responded = False

    def run(self, key: str, *arguments: str | int | bytes) -> bytes:
        try:
            reply: bytes = self._script([key], arguments)
        except redis.RedisError as error:
            raise self._convert_error(error) from None
        self._has_responded = True
        return reply

    def close(self) -> None:
        self._redis.close()

    def _convert_error(self, error: redis.RedisError) -> GistmillError:
        reason = str(error).rstrip(".")
        if isinstance(error, redis.AuthenticationError):
            reason = "it requires a valid password, as in redis://:${REDIS_PASSWORD}@HOST:PORT/DB"
        elif isinstance(error, redis.BusyLoadingError) or _FAILOVER.search(reason):
            # A new connection reaches the new primary once its address has moved.
            self._redis.connection_pool.disconnect(inuse_connections=False)
            return ServerUnavailableError(reason)
        elif isinstance(error, redis.ConnectionError | redis.TimeoutError):
            if self._has_responded:  # If it never responded, the address is probably wrong.
                return ServerUnavailableError(reason)
            return GistmillError(f"cannot reach {self.location}: {reason}")
        elif reason.startswith("LOSTWRITES"):
            reason = (
                "it has lost part of this crawl's queue, which `appendonly yes` guards against;"
                " run the same command to resume"
            )
        return GistmillError(f"cannot use the frontier {self.location}: {reason}")

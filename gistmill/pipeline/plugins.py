"""Load the plugins that a config names, and call their hooks."""

import importlib
import importlib.util
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import pluggy

from gistmill.config import Config, prefix_config_errors
from gistmill.config.schema import build_dataclass, build_unknown_name_error
from gistmill.entry import Entry
from gistmill.errors import ConfigError, Drop, PluginError, Unreadable, describe_error
from gistmill.page import Page
from gistmill.pipeline import hooks
from gistmill.processors.formats import Processor
from gistmill.summarizers import Summarizer


class Plugin:
    """One plugin. Each has its own pluggy manager, because hooks are chained."""

    def __init__(self, source: object, config: Config) -> None:
        """`source` is a file, a module's name, a module, or an object with hook methods."""
        self.name = get_plugin_name(source)
        self._manager = pluggy.PluginManager("gistmill")
        self._manager.add_hookspecs(hooks)
        try:
            with _redirect_prints():
                module = _import_plugin(source, config) if isinstance(source, str) else source
            self._manager.register(module, self.name)
            self._manager.check_pending()
        except (Exception, SystemExit) as error:
            raise ConfigError(
                f"cannot load the plugin {source}: {describe_error(error)}"
            ) from error
        if not self._manager.get_hookcallers(module):
            raise ConfigError(f"the plugin {source} has no function marked @gistmill.hookimpl")
        table = config.plugin.get(self.name, {})
        options_class = getattr(module, "Options", None)
        self.options = (
            build_dataclass(options_class, table, f"plugin.{self.name}") if options_class else table
        )
        code = Path(file).read_bytes() if (file := getattr(module, "__file__", None)) else b""
        self.fingerprint = sha256(code + repr(table).encode()).hexdigest()

    def has_hook(self, hook: str) -> bool:
        return bool(getattr(self._manager.hook, hook).get_hookimpls())

    def call_hook(self, hook: str, **arguments: Any) -> Any:
        """Return the hook's result, or None if the plugin does not implement it."""
        with self.wrap_errors():
            results = getattr(self._manager.hook, hook)(options=self.options, **arguments)
        return results[0] if results else None

    def get_processors(self) -> Mapping[str, Processor]:
        return self._get_registrations("processors", "functions by media type", callable)

    def get_summarizers(self) -> Mapping[str, type[Summarizer]]:
        def is_summarizer(value: object) -> bool:
            return isinstance(value, type) and issubclass(value, Summarizer)

        return self._get_registrations("summarizers", "Summarizer classes by name", is_summarizer)

    def _get_registrations(
        self, hook: str, description: str, is_valid: Callable[[object], bool]
    ) -> Mapping[str, Any]:
        registrations = self.call_hook(hook) or {}
        if not isinstance(registrations, Mapping) or not all(map(is_valid, registrations.values())):
            raise ConfigError(
                f"the plugin {self.name}: {hook}() must return a dict of {description}"
            )
        return {str(name).lower(): value for name, value in registrations.items()}

    def process_page(self, page: Page) -> list[Page]:
        if (result := self.call_hook("process_page", page=page)) is None:
            return [page]
        pages = result if isinstance(result, list | tuple) else [result]
        if not pages:
            raise Drop(f"dropped by the plugin {self.name}")
        return [self.validate_result(page, Page) for page in pages]

    def process_entry(self, entry: Entry) -> Entry:
        result = self.call_hook("process_entry", entry=entry)
        return (
            entry
            if result is None
            else replace(self.validate_result(result, Entry), page=entry.page)
        )

    def validate_result[T](self, result: object, cls: type[T]) -> T:
        """Return `result` after a JSON round trip. Raises PluginError if it is not a `cls`."""
        if not isinstance(result, cls):
            actual_type = type(result).__name__
            raise PluginError(
                f"the plugin {self.name} returned a {actual_type}, not a {cls.__name__}"
            )
        with self.wrap_errors():
            return msgspec.json.decode(msgspec.json.encode(result), type=cls)

    @contextmanager
    def wrap_errors(self) -> Iterator[None]:
        """Re-raise exceptions with the plugin's name in the message."""
        try:
            with _redirect_prints():
                yield
        except Drop as drop:
            suffix = f": {drop}" if str(drop) else ""
            raise Drop(f"dropped by the plugin {self.name}{suffix}") from None
        except Unreadable, MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise PluginError(f"the plugin {self.name} raised {describe_error(error)}") from error


def load_plugins(config: Config, extra_plugins: Sequence[object] = ()) -> list[Plugin]:
    sources = [*config.plugins, *extra_plugins]
    names = [get_plugin_name(source) for source in sources]
    for name in config.plugin:
        if name not in names:
            with prefix_config_errors("options for a plugin that is not in `plugins`"):
                raise build_unknown_name_error("plugin", name, names)
    return [Plugin(source, config) for source in sources]


def get_plugin_name(source: object) -> str:
    if not isinstance(source, str):
        return get_plugin_name(getattr(source, "__name__", type(source).__name__))
    return Path(source).stem if source.endswith(".py") else source.rpartition(".")[2]


def _redirect_prints() -> AbstractContextManager[object]:
    """Redirect stdout to stderr. Only the main thread can do so safely."""
    is_main = threading.current_thread() is threading.main_thread()
    return redirect_stdout(sys.stderr) if is_main else nullcontext()


def _import_plugin(source: str, config: Config) -> ModuleType:
    if not source.endswith(".py"):
        # Scrapy makes a project's modules importable in the same way.
        for directory in (*Path(config.file).absolute().parents, Path.cwd(), *Path.cwd().parents):
            if (directory / "scrapy.cfg").is_file():
                sys.path += [str(directory)] if str(directory) not in sys.path else []
                break
        return importlib.import_module(source)
    # A unique module name prevents a plugin called json.py from shadowing `json`.
    spec = importlib.util.spec_from_file_location(
        f"gistmill_plugin_{get_plugin_name(source)}", source
    )
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

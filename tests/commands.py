"""The gistmill command, run as a user runs it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from gistmill import open_index

EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass
class CommandResult:
    status: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def counts(self):
        """A crawl's counts that are not zero."""
        return {name: n for name, n in self.rows[0].items() if isinstance(n, int) and n}


class GistmillRunner:
    """Runs commands in one directory, on one index."""

    def __init__(self, directory, index="gistmill.db"):
        self.directory = directory
        self.index = index if "://" in index else str(directory / index)

    def start(self, *arguments, env=None, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "gistmill", *map(str, arguments)],
            cwd=self.directory,
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def __call__(self, *arguments, stdin="", **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=300)
            finally:
                process.kill()
        assert "Traceback" not in err, err
        return CommandResult(process.returncode, out, err)

    def write_config(self, *starts, toml=""):
        """Write crawl.toml. One worker is the quickest to start."""
        starts = json.dumps([str(start) for start in starts])
        head = f"start = {starts}\nindex = {json.dumps(self.index)}\nworkers = 1\n"
        (self.directory / "crawl.toml").write_text(head + toml, encoding="utf-8")
        return "crawl.toml"

    def crawl(self, *starts, toml="", flags=(), **options):
        return self("crawl", self.write_config(*starts, toml=toml), "--json", *flags, **options)

    def entries(self):
        with open_index(self.index) as index:
            return {entry.url: entry for entry in index.entries(duplicates=True)}

    def get_paths(self, site):
        return {url.removeprefix(site.origin) for url in self.entries()}

    def search_urls(self, query):
        """The URLs of the hits that have all the words."""
        with open_index(self.index) as index:
            hits = index.search(query, limit=1000)
        return [] if hits.closest else [hit.url for hit in hits]

    def get_record(self, url):
        with open_index(self.index) as index:
            return index.store.get_record(url)

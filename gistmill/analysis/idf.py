"""Write and read IDF files.

The first line has the page count. Each other line has a stem, a tab, and the number of pages that
contain it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gistmill.analysis.matrix import Floats
from gistmill.errors import ConfigError
from gistmill.locales import locale_for
from gistmill.page import Page

HEADER = "#pages"


def iter_idf_lines(pages: Iterable[Page]) -> Iterator[str]:
    """Yield the lines of an IDF file for `pages`, without line terminators."""
    document_frequency: Counter[str] = Counter()
    page_count = 0
    for page in pages:
        page_count += 1
        document_frequency.update(set(locale_for(page.lang).terms(page.text)))
    yield f"{HEADER}\t{page_count}"
    for stem in sorted(document_frequency):
        yield f"{stem}\t{document_frequency[stem]}"


@dataclass(frozen=True, slots=True)
class DocumentFrequencies:
    page_count: int
    document_frequency: dict[str, int]

    @classmethod
    def read(cls, path: str) -> DocumentFrequencies:
        try:
            with Path(path).open(encoding="utf-8-sig") as file:
                rows = (line.split("\t") for line in file if line.strip())
                document_frequency = {stem: int(pages) for stem, pages in rows}
            return cls(document_frequency.pop(HEADER), document_frequency)
        except OSError as error:
            raise ConfigError(f"cannot read the idf file {path}: {error.strerror}") from None
        except ValueError, KeyError:
            raise ConfigError(
                f"{path} is not an idf file; write one with `gistmill export --format idf`"
            ) from None

    def compute_idf(self, stems: Iterable[str]) -> Floats:
        """Return each stem's IDF over pages. An unseen stem has a frequency of 1."""
        pages = np.array([self.document_frequency.get(stem, 1) for stem in stems])
        idf: Floats = np.log((self.page_count + 1) / pages.clip(1, max(self.page_count, 1)))
        return idf

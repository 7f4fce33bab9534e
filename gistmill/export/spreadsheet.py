"""Entries as CSV, for a spreadsheet."""

import csv
import json
from collections.abc import Callable, Iterable
from typing import TextIO

from gistmill.entry import Entry

COLUMNS = ("url", "part", "title", "lang", "summary", "summarizer", "reason", "description")


def write_csv(entries: Iterable[Entry], stream: TextIO, escape: Callable[[object], str]) -> None:
    def format_cell(value: object) -> str:
        text = "" if value is None else escape(value)
        # A spreadsheet would run these as formulas.
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*COLUMNS, "keywords", "fields", "text"])
    for entry in entries:
        fields = json.dumps(entry.fields, ensure_ascii=False) if entry.fields else ""
        values = [getattr(entry, column) for column in COLUMNS]
        writer.writerow(map(format_cell, [*values, ", ".join(entry.keywords), fields, entry.text]))

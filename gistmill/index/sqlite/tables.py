"""Statements that the store and its migration share."""

import sqlite3
from pathlib import Path

from msgspec.structs import astuple

from gistmill.index.documents import StoredFields
from gistmill.index.store import FORMAT_VERSION

#: "gist" in ASCII. It distinguishes an index from any other SQLite file.
APPLICATION_ID = 0x67697374


def create_schema(db: sqlite3.Connection) -> None:
    """Create the tables in the current transaction, which `executescript` would commit."""
    for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def insert_entry(db: sqlite3.Connection, stored_fields: StoredFields, serialized: bytes) -> None:
    values = (*astuple(stored_fields), serialized)
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

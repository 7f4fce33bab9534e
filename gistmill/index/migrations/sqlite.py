"""Migrate a SQLite index from format 1, in one transaction."""

import sqlite3

from gistmill.index.documents import StoredFields, build_stored_fields
from gistmill.index.migrations import format_1
from gistmill.index.records import serialize_record
from gistmill.index.serialization import serialize_entry
from gistmill.index.sqlite import tables


def migrate(db: sqlite3.Connection) -> None:
    """Staged updates are dropped. Their records are unchanged, so the next crawl repeats them."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        if db.execute("PRAGMA user_version").fetchone()[0] != 1:
            return  # Another process has migrated it meanwhile.
        for table in ("vocabulary", "terms", "held"):
            db.execute(f"DROP TABLE {table}")
        for table in ("entries", "records"):
            db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
        tables.create_schema(db)
        private_urls = set()
        columns = "url, part, lang, title, summary, digest, preference, 0, packed"
        for *values, packed in db.execute(f"SELECT {columns} FROM old_entries"):
            if entry := format_1.convert_entry(packed):
                tables.insert_entry(db, build_stored_fields(entry), serialize_entry(entry))
                private_urls |= {entry.url} if entry.private else set()
            else:  # It stays damaged until a crawl repairs it.
                tables.insert_entry(db, StoredFields(*values), packed)
        for url, old in db.execute("SELECT url, record FROM old_records"):
            record = format_1.convert_record(url, old, is_private=url in private_urls)
            db.execute("INSERT INTO records VALUES (?, ?)", (url, serialize_record(record)))
        metadata = format_1.convert_metadata(dict(db.execute("SELECT name, value FROM notes")))
        db.executemany("INSERT INTO metadata VALUES (?, ?)", metadata.items())
        for table in ("old_entries", "old_records", "notes"):
            db.execute(f"DROP TABLE {table}")
    db.execute("VACUUM")

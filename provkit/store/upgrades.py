"""Studies saved in an earlier format, brought to the current one, whole or not at all."""

import json
import zlib

from provkit.records.errors import StudyError
from provkit.records.files import storable
from provkit.store.database import FORMAT_VERSION, schema
from provkit.store.snapshots import INDEX_PASSAGE, Snapshots


def upgrade(store: Snapshots) -> None:
    try:
        if store.database.version < FORMAT_VERSION:
            _from_format_1(store)
    except StudyError as error:
        raise StudyError(f"{error} It was saved by an earlier provkit, and opening it upgrades it.") from error


def _from_format_1(store: Snapshots) -> None:
    """Its JSON could hold half of an emoji, and its index kept no text."""
    with store.database.transaction() as connection:
        if store.database.version > 1:  # another kernel got there first
            return
        for table, column in (("snapshots", "document"), ("ledgers", "figures")):
            for rowid, packed in connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
                if b"\\ud" in (saved := zlib.decompress(packed)):
                    mended = zlib.compress(storable(json.dumps(json.loads(saved), ensure_ascii=False)).encode())
                    connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (mended, rowid))
        connection.execute("DROP TABLE passage_words")
        connection.execute(next(statement for statement in schema() if "passage_words" in statement))
        spans = connection.execute("SELECT id, headings, sha256, start, end FROM passages").fetchall()
        texts = ((rowid, headings, store.document(sha256).text[a:b]) for rowid, headings, sha256, a, b in spans)
        connection.executemany(INDEX_PASSAGE, texts)
        connection.execute("PRAGMA user_version = 2")

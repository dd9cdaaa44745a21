"""An SQL expression's value for each row, in SQLite and in DuckDB."""

import sqlite3
from contextlib import closing

import duckdb
import pandas as pd

DUCKDB = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def in_sqlite(sql, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("cases", database, index=False)
        return [value for (value,) in database.execute(f"SELECT {sql} FROM cases")]


def in_duckdb(sql, source, frame=None):
    with DUCKDB.cursor() as database:
        database.execute("SET TimeZone = 'America/New_York'")
        if frame is not None:
            database.register(source, frame.astype(object))
        return [value for (value,) in database.execute(f"SELECT {sql} FROM {source}").fetchall()]


def everywhere(sql, path):
    text = pd.read_csv(path, dtype=str, keep_default_na=False)
    return {
        "SQLite, as text": in_sqlite(sql, text),
        "SQLite, typed": in_sqlite(sql, pd.read_csv(path, float_precision="round_trip")),
        "DuckDB, as text": in_duckdb(sql, "cases", text),
        "DuckDB, typed": in_duckdb(sql, f"read_csv('{path}', header = true)"),
    }

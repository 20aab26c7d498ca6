"""Private PostgreSQL and MariaDB servers. Each listens only on a socket in a scratch folder of its own."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pg8000.dbapi
import polars as pl
import pymysql

# Neither server runs as root.
USER = "nobody" if os.geteuid() == 0 else None


class Database:
    """Called as the functions of export_runners are."""

    def __init__(self, connection, dialect, quote, types):
        self.cursor, self.dialect, self.quote, self.types = connection.cursor(), dialect, quote, types

    def __call__(self, model, rows, tmp_path=None, **options):
        query = model.export("sql", dialect=self.dialect, **options)
        names = [self.quote + name.replace(self.quote, self.quote * 2) + self.quote for name in rows.columns]
        types = [self.types[dtype.base_type()] for dtype in rows.dtypes]
        self.cursor.execute("DROP TABLE IF EXISTS data")
        self.cursor.execute(f"CREATE TABLE data ({', '.join(map(' '.join, zip(names, types, strict=True)))})")
        rows = rows.fill_nan(None) if self.dialect == "mysql" else rows
        places = ", ".join([f"({', '.join(['%s'] * rows.width)})"] * rows.height)
        self.cursor.execute(
            f"INSERT INTO data VALUES {places}", [cell for row in rows.rows() for cell in row]
        )
        self.cursor.execute(query)
        return list(map(tuple, self.cursor.fetchall()))


def _program(name):
    program = shutil.which(name)
    assert program, f"These tests need {name} on the PATH."
    return program


@contextmanager
def _scratch():
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            shutil.chown(folder, USER)
        yield folder


@contextmanager
def _served(command, folder, connect):
    log = Path(folder, "log")
    with (
        log.open("w") as out,
        subprocess.Popen(command, user=USER, cwd=folder, stdout=out, stderr=out) as server,
    ):
        try:
            connection, end = None, time.monotonic() + 60
            while connection is None:
                try:
                    connection = connect()
                except (pg8000.dbapi.Error, pymysql.OperationalError):
                    assert server.poll() is None and time.monotonic() < end, log.read_text()
                    time.sleep(0.05)
            with connection:
                yield connection
        finally:
            server.terminate()


@contextmanager
def postgresql():
    types = {pl.Float64: "DOUBLE PRECISION", pl.Int64: "BIGINT", pl.String: "TEXT", pl.Boolean: "BOOLEAN"}
    types |= {pl.Datetime: "TIMESTAMP", pl.Date: "DATE", pl.Time: "TIME", pl.Decimal: "NUMERIC(12, 2)"}
    with _scratch() as folder:
        data = f"{folder}/data"
        start = [_program("initdb"), "-D", data, "-U", "test", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(start, user=USER, cwd=folder, check=True, capture_output=True)
        command = [_program("postgres"), "-D", data, "-k", folder, "-h", "", "-F", "-c", "jit=off"]

        def connect():
            return pg8000.dbapi.connect("test", unix_sock=f"{folder}/.s.PGSQL.5432", database="postgres")

        with _served(command, folder, connect) as connection:
            connection.autocommit = True
            yield Database(connection, "postgresql", '"', types)


@contextmanager
def mariadb():
    types = {pl.Float64: "DOUBLE", pl.Int64: "BIGINT", pl.String: "VARCHAR(100)", pl.Boolean: "BOOLEAN"}
    types |= {pl.Datetime: "DATETIME(6)", pl.Date: "DATE", pl.Time: "TIME(6)", pl.Decimal: "DECIMAL(12, 2)"}
    with _scratch() as folder:
        command = [_program("mariadbd"), "--no-defaults", f"--datadir={folder}", f"--tmpdir={folder}"]
        command += [f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables"]
        command += ["--skip-innodb", "--default-storage-engine=Aria"]

        def connect():
            return pymysql.connect(unix_socket=f"{folder}/socket", autocommit=True)

        with _served(command, folder, connect) as connection:
            connection.query("CREATE DATABASE test CHARACTER SET utf8mb4")
            connection.select_db("test")
            yield Database(connection, "mysql", "`", types)

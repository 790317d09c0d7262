"""A throw-away PostgreSQL. As a program, it runs a command whose tests keep their stores there."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

PROGRAMS = Path("/usr/lib/postgresql/15/bin")
USER = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.


def sql(url, statement, parameters=None):
    import psycopg2  # `make test` does without it.
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statement, parameters)
        return [tuple(bytes(value) if isinstance(value, memoryview) else value for value in row)
                for row in (cursor if cursor.description else [])]


@contextmanager
def database(server_url):
    """Yields the URL of a new, empty one."""
    name = "store_" + secrets.token_hex(8)
    sql(server_url, f"CREATE DATABASE {name}")
    yield f"{server_url}&dbname={name}"
    sql(server_url, f"DROP DATABASE {name} WITH (FORCE)")


class Postgres:
    """It listens only in its own folder."""

    def __init__(self, folder, is_durable):
        self.folder, self.is_durable = Path(folder), is_durable
        self.url = f"postgresql://gpumeter@/postgres?host={folder}"

    def run(self, program, *arguments, check=True):
        subprocess.run([PROGRAMS / program, "--pgdata", "data", *arguments], cwd=self.folder,
                       user=USER, env={"LC_ALL": "C"}, check=check, timeout=120,
                       stdout=subprocess.DEVNULL)

    def start(self):
        self.run("pg_ctl", "start", "--log=log", "-o",
                 f"-c listen_addresses='' -k '{self.folder}' -N 400 -c fsync={self.is_durable}")

    def crash(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def running(is_durable=False, parent=None):
    with tempfile.TemporaryDirectory(prefix="gpumeter-postgres-", dir=parent) as folder:
        if USER:
            shutil.chown(folder, USER)
        server = Postgres(folder, is_durable)
        server.run("initdb", "--username=gpumeter", "--auth=trust", "--encoding=UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.crash()


if __name__ == "__main__":
    with running() as throw_away:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | dict(
            GPUMETER_POSTGRES=throw_away.url, XDG_DATA_HOME=str(throw_away.folder / "home"))))

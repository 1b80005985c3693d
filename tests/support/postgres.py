"""A private PostgreSQL server. tests/conftest.py offers it as `postgres` and `store_url`."""

import itertools
import subprocess
import tempfile

from tests.support.needs import ROOT, skip_or_fail


class Postgres:
    """Runs tests/support/postgres.sh, which stops the server when this process ends."""

    def __enter__(self):
        # A socket's path must be short, and PostgreSQL's user must be able to reach it.
        self._folder = tempfile.TemporaryDirectory(prefix="tenon-", dir="/tmp")
        self._numbers = itertools.count()
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        self._folder.cleanup()

    def start(self):
        command = [ROOT / "tests/support/postgres.sh", "serve", self._folder.name]
        self._script = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        greeting = self._script.stdout.readline().strip()
        if greeting == "missing":
            skip_or_fail("PostgreSQL is missing: run tests/support/postgres.sh install")
        assert greeting.startswith("ready"), "PostgreSQL did not start"
        self.has_pgvector = greeting.endswith("pgvector")

    def crash(self):
        """Stops the server with no checkpoint. `start` brings it back with its data."""
        if self._script.returncode is None:
            self._script.communicate()

    def new_database(self):
        """Creates an empty database and returns its URL."""
        name = f"test{next(self._numbers)}"
        self.sql(self._url("postgres"), f"CREATE DATABASE {name}")
        return self._url(name)

    def sql(self, url, statement):
        """Runs a statement with psql and returns its rows, one a line."""
        command = [f"{self._folder.name}/psql", "-XAtq", "-d", url, "-c", statement]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def _url(self, database):
        return f"postgresql://tenon:hunter2@/{database}?host={self._folder.name}"

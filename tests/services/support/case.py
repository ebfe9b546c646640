"""What each test starts with: a database of its own, and the command line pointed at it."""

import itertools
import json
import os
import subprocess
import unittest

from . import warehouses
from .engines import Library, Version, grouped, in_order
from .process import PATIENCE_SECONDS, bare_environment, folder
from .warehouses import Warehouse

# Every secret of every service begins with this.
SECRET = "secret-of-"

database_numbers = itertools.count(1)


class Anabranch:
    """The command line, in one database. Each run checks that it printed no secret."""

    def __init__(self, arguments: list[str], database: str, environment: dict[str, str] | None = None):
        self.arguments, self.database = arguments, database
        self.home = folder(f"homes/{database}")
        self.environment = bare_environment(self.home) | {"ANABRANCH_HOME": str(self.home)} | (environment or {})

    def start(self, *arguments: str) -> subprocess.Popen:
        command = [os.environ["ANABRANCH"], *self.arguments, *arguments, "--format", "json"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.environment, encoding="utf-8", **pipes)

    def start_sql(self, script: str, *flags: str) -> subprocess.Popen:
        return self.start("sql", f"USE {self.database}; {script}", *flags)

    def run(self, *arguments: str) -> list[dict]:
        return succeeded(self.start(*arguments))

    def sql(self, script: str, *flags: str) -> list[tuple]:
        """The rows of its queries, sorted."""
        return in_order(row.values() for row in succeeded(self.start_sql(script, *flags)))

    def column(self, query: str) -> list:
        return [row[0] for row in self.sql(query)]

    def notes(self, script: str, *flags: str) -> str:
        done = finished(self.start_sql(script, *flags))
        assert done.returncode == 0, done.stderr
        return done.stderr

    def error(self, script: str, *flags: str) -> str:
        return failed(self.start_sql(script, *flags))

    def read(self, versions: list[Version]) -> dict[Version, list[tuple]]:
        queries = (
            f"SELECT {number} AS _number, * FROM {self.name(version)}" for number, version in enumerate(versions)
        )
        return grouped(versions, self.sql(";".join(queries)))

    def name(self, version: Version) -> str:
        return f"`{version.object_name()}`" + (f" FOR VERSION AS OF '{version.tag}'" if version.tag else "")

    def log(self, table: str, *flags: str) -> list[dict]:
        return self.run("log", f"{self.database}.{table}", *flags)

    def versions(self, table: str) -> list[Version]:
        """The head of every branch, and every tag, pins included."""
        heads = [
            Version(table, branch) for branch in ["main", *self.column(f"SELECT branch_name FROM `{table}$branches`")]
        ]
        tags = self.sql(
            ";".join(f"SELECT '{head.branch}' AS b, tag_name FROM `{head.object_name()}$tags`" for head in heads)
        )
        return heads + [Version(table, branch, tag) for branch, tag in tags]


def finished(process: subprocess.Popen, seconds: float = PATIENCE_SECONDS) -> subprocess.CompletedProcess:
    try:
        output, notes = process.communicate(timeout=seconds)
    finally:
        process.kill()
    assert SECRET not in output + notes, f"A secret was printed:\n{output}{notes}"
    return subprocess.CompletedProcess(process.args, process.returncode, output, notes)


def succeeded(process: subprocess.Popen) -> list[dict]:
    done = finished(process)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def failed(process: subprocess.Popen, seconds: float = PATIENCE_SECONDS) -> str:
    """The error and its hint."""
    done = finished(process, seconds)
    assert done.returncode == 1 and "error: " in done.stderr, (
        f"Exit code {done.returncode}, not an error:\n{done.stderr}"
    )
    return done.stderr[done.stderr.index("error: ") :]


def new_database(warehouse: Warehouse) -> Anabranch:
    ours = Anabranch(warehouse.arguments(), f"db{next(database_numbers)}")
    ours.run("sql", f"CREATE DATABASE {ours.database}")
    return ours


class Case(unittest.TestCase):
    maxDiff = None
    start_warehouse = staticmethod(warehouses.local)

    def setUp(self) -> None:
        self.warehouse = self.start_warehouse()
        self.ours = new_database(self.warehouse)
        self.database = self.ours.database
        self.java = Library(self.warehouse, self.database)

    def tearDown(self) -> None:
        leaks = [path for path in self.ours.home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
        self.assertEqual(leaks, [], "Local state holds a secret.")

    def having(self, options: dict[str, str], *flags: str) -> Anabranch:
        """The command line in the same database, with other options."""
        return Anabranch([*self.warehouse.having(options).arguments(), *flags], self.database)

    def files(self, table: str) -> dict[str, int]:
        """Each file's size, as Java lists the table's folder."""
        return self.java.do("files", Version(table))

    def assert_reads(self, expected: dict[Version, list[tuple]], *others) -> None:
        """We read these rows, and so do the other readers: by default, Java Paimon 2.0."""
        expected = {version: in_order(rows) for version, rows in expected.items()}
        for reader in [self.ours, *(others or [self.java])]:
            for version, rows in reader.read(list(expected)).items():
                self.assertEqual(rows, expected[version], f"{type(reader).__name__} reads other rows in {version}")

"""Runs the command line, and reads its tables back with pypaimon."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import pyarrow as pa
from pypaimon import CatalogFactory


def read(warehouse: Path, name: str, options: dict[str, str] | None = None) -> pa.Table:
    table = CatalogFactory.create({"warehouse": str(warehouse)}).get_table(name)
    builder = (table.copy(options) if options else table).new_read_builder()
    return builder.new_read().to_arrow(builder.new_scan().plan().splits())


def rows(table: pa.Table) -> list[tuple]:
    return sorted((tuple(row.values()) for row in table.to_pylist()), key=repr)


class WarehouseTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.warehouse = self.folder / "warehouse"
        self.sql("CREATE DATABASE db")

    def anabranch(self, *arguments: str) -> str:
        command = [os.environ["ANABRANCH"], "-w", str(self.warehouse), *arguments]
        environment = {**os.environ, "ANABRANCH_HOME": str(self.folder / "home")}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def sql(self, script: str) -> list[tuple]:
        lines = self.anabranch("sql", script, "--format", "json").splitlines()
        return sorted((tuple(json.loads(line).values()) for line in lines), key=repr)

    def read(self, name: str, options: dict[str, str] | None = None) -> pa.Table:
        return read(self.warehouse, name, options)

"""The final state of every random run in tests/app/model.rs, as pypaimon reads it."""

import json
import os
import unittest
from pathlib import Path

from support import read


class Model(unittest.TestCase):
    def test_every_branch_has_the_models_rows(self):
        runs = sorted(Path(os.environ["MODEL_OUTPUT"]).iterdir())
        self.assertTrue(runs)
        for run in runs:
            for branch, expected in json.loads((run / "expected.json").read_text()).items():
                with self.subTest(run=run.name, branch=branch):
                    table = read(run, "db.t" if branch == "main" else f"db.t$branch_{branch}")
                    found = {
                        str(row["id"]): {name: value for name, value in row.items() if value is not None and name not in ("id", "part")}
                        for row in table.to_pylist()
                    }
                    self.assertEqual((table.num_rows, found), (len(expected), expected))

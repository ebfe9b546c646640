"""What is particular to a Hive Metastore."""

import json
from concurrent.futures import ThreadPoolExecutor

from support import warehouses
from support.case import Case, succeeded
from support.engines import Flink, Version
from support.process import wait_until

COLUMNS = """id BIGINT NOT NULL COMMENT 'The key', p STRING NOT NULL, flag BOOLEAN, small TINYINT, price DECIMAL(10, 2),
    code CHAR(3),
    name VARCHAR(20), body BYTES, born DATE, clock TIME(0), seen TIMESTAMP(3), sent TIMESTAMP_LTZ(3), list ARRAY<INT>,
    pairs MAP<STRING, DOUBLE>, bag MULTISET<STRING>, place ROW<x FLOAT, y SMALLINT>"""
# The metastore's own.
STATISTICS = ["transient_lastDdlTime", "numFiles", "totalSize", "COLUMN_STATS_ACCURATE"]


class HiveCase(Case):
    def ask(self, action: str, **request):
        return warehouses.metastore().ask(action, database=self.database, **request)

    def lock(self, table: str):
        """Returns the function that unlocks it."""
        id = self.ask("lock", table=table)
        return lambda: self.ask("unlock", id=id)


class Tables(HiveCase):
    start_warehouse = staticmethod(warehouses.hive)

    def entry(self, table: str) -> dict:
        """Without what differs between two tables that were made alike."""
        entry = self.ask("describe", table=table)
        entry["parameters"] = {key: value for key, value in entry["parameters"].items() if key not in STATISTICS}
        return json.loads(json.dumps(entry).replace(f".db/{table}", ".db/TABLE"))

    def test_our_entries_are_the_ones_that_java_makes(self):
        flink = Flink(self.warehouse, self.database)
        for number, mirrored in enumerate(["false", "true"]):
            ours, theirs = f"ours{number}", f"theirs{number}"
            steps = [
                f"""CREATE TABLE {{0}} ({COLUMNS}, PRIMARY KEY (id, p) NOT ENFORCED) COMMENT 'Orders' PARTITIONED BY (p)
                WITH ('bucket' = '2', 'metastore.partitioned-table' = '{mirrored}')""",
                "ALTER TABLE {0} ADD extra INT COMMENT 'New'",
                "ALTER TABLE {0} SET ('owner-team' = 'sales')",
                "ALTER TABLE {0} RESET ('owner-team')",
            ]
            for step in steps:
                self.ours.sql(step.format(ours))
                flink.sql(step.format(theirs))
                with self.subTest(step=step[:30], mirrored=mirrored):
                    self.assertEqual(self.entry(ours), self.entry(theirs))
            self.ours.sql(f"ALTER TABLE {ours} RENAME TO new_{ours}")
            flink.sql(f"ALTER TABLE {theirs} RENAME TO new_{theirs}")
            with self.subTest(step="rename", mirrored=mirrored):
                self.assertEqual(self.entry(f"new_{ours}"), self.entry(f"new_{theirs}"))

    def test_only_mains_columns_are_mirrored(self):
        self.ours.sql(
            """CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1); ALTER TABLE t CREATE BRANCH dev;
            ALTER TABLE t@branch(dev) ADD COLUMN v INT; UPDATE t@branch(dev) SET v = 1"""
        )
        self.assertEqual([column["name"] for column in self.entry("t")["columns"]], ["id"])
        self.ours.sql("CALL sys.fast_forward('t', 'dev')")
        self.assertEqual([column["name"] for column in self.entry("t")["columns"]], ["id", "v"])

    def test_a_column_change_that_the_metastore_forbids_changes_nothing(self):
        self.ours.sql("CREATE TABLE t (a STRING, n INT); INSERT INTO t VALUES ('x', 1)")
        self.assertIn("disallow.incompatible.col.type.changes", self.ours.error("ALTER TABLE t DROP COLUMN a"))
        self.assertEqual([column["name"] for column in self.entry("t")["columns"]], ["a", "n"])
        self.assertEqual(self.ours.sql("SELECT * FROM t"), [("x", 1)])

    def test_partitions_are_mirrored_where_the_table_asks(self):
        self.ours.sql(
            """CREATE TABLE t (id INT, p STRING) PARTITIONED BY (p) WITH ('metastore.partitioned-table' = 'true');
            INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO t VALUES (3, 'b')"""
        )
        self.assertEqual(self.ask("partitions", table="t"), ["p=a", "p=b"])

    def test_another_kind_of_table_is_called_not_paimon_and_left_alone(self):
        self.ask("create_text_table", table="lines")
        before = self.entry("lines")
        for statement in [
            "SELECT * FROM lines",
            "INSERT INTO lines VALUES ('x')",
            "ALTER TABLE lines RENAME TO t",
            "DROP TABLE lines",
        ]:
            self.assertRegex(self.ours.error(statement), "not (a )?Paimon", statement)
        self.assertRegex(self.ours.error("CREATE TABLE lines (id INT)"), "already|not (a )?Paimon")
        self.ours.error(f"DROP DATABASE {self.database}")
        self.assertEqual(self.entry("lines"), before)

    def test_a_folder_takes_no_lock_by_default(self):
        self.ours.sql("CREATE TABLE t (id INT)")
        self.addCleanup(self.lock("t"))
        self.ours.sql("INSERT INTO t VALUES (1)")
        self.assert_reads({Version("t"): [(1,)]})


class Locks(HiveCase):
    start_warehouse = staticmethod(warehouses.hive_on_s3)

    def test_a_commit_waits_for_the_lock_of_its_branch(self):
        self.ours.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1); ALTER TABLE t CREATE BRANCH dev")
        for version in [Version("t"), Version("t", "dev")]:
            name = version.object_name()
            unlock = self.lock(name)
            writer = self.ours.start_sql(f"INSERT INTO `{name}` VALUES (2)")
            wait_until(
                lambda: [name, "EXCLUSIVE", "WAITING"] in self.ask("locks"), "our writer to ask for the lock", 30
            )
            self.assert_reads({version: [(1,)]})
            unlock()
            succeeded(writer)
            self.assert_reads({version: [(1,), (2,)]})
            self.assertEqual(self.ask("locks"), [])

    def test_a_writer_that_gives_up_leaves_no_lock_and_no_row(self):
        self.ours.sql("CREATE TABLE t (id INT)")
        unlock = self.lock("t")
        self.assertIn("lock", self.having({"lock-acquire-timeout": "1 s"}).error("INSERT INTO t VALUES (1)"))
        unlock()
        self.assertEqual(self.ask("locks"), [])
        self.assert_reads({Version("t"): []})

    def test_we_and_a_java_writer_reach_for_one_snapshot_and_both_commit(self):
        self.ours.sql("CREATE TABLE t (id INT)")
        unlock = self.lock("t")
        with ThreadPoolExecutor() as background:
            theirs = background.submit(self.java.do, "append", Version("t"), value=1)
            ours = self.ours.start_sql("INSERT INTO t VALUES (2)")
            try:
                wait_until(lambda: self.ask("locks").count(["t", "EXCLUSIVE", "WAITING"]) == 2, "both writers")
            finally:
                unlock()
            theirs.result()
        succeeded(ours)
        self.assert_reads({Version("t"): [(1,), (2,)]})

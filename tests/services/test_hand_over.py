"""`sql --engine spark`, against a Spark Connect server."""

import signal
from urllib.parse import urlsplit

from support import engines
from support.case import SECRET, Case, failed
from support.engines import Version
from support.kinds import KEYED, create, insert, rows
from support.process import HOST, folder, wait_until
from support.tls import gateway

SPARK = ("--engine", "spark")
MAIN, DEV = Version("t"), Version("t", "dev")


class HandOver(Case):
    start_warehouse = staticmethod(engines.spark)

    def setUp(self):
        super().setUp()
        self.ours.sql(
            f"""{create("t", KEYED)}; {insert("t", {1: 1})}; ALTER TABLE t CREATE TAG first; {insert("t", {2: 2})};
            ALTER TABLE t CREATE BRANCH dev; {insert("t$branch_dev", {3: 3})}"""
        )

    def test_our_references_are_translated_and_nothing_else(self):
        sources = {
            "t": [1, 2],
            f"paimon.{self.database}.t": [1, 2],
            "t@branch(dev)": [1, 2, 3],
            "`t$branch_dev`": [1, 2, 3],
            "t@tag(first)": [1],
            "t FOR VERSION AS OF 1": [1],
            "t FOR VERSION AS OF 'first'": [1],
            "t@branch(dev) FOR VERSION AS OF 2": [1, 2],
            "t FOR TIME AS OF '2099-01-01 00:00:00'": [1, 2],
            "t@branch(dev) AS b WHERE b.id NOT IN (SELECT t.id FROM t@tag(first))": [2, 3],
            "t@branch(dev) WHERE t.id = 3": [3],
            "(WITH t AS (SELECT 7 AS id) SELECT * FROM t) AS q": [7],
            "(WITH t AS (SELECT id + 5 AS id FROM t) SELECT * FROM t) AS q": [6, 7],
            "(SELECT snapshot_id AS id FROM `t$branch_dev$snapshots`) AS q": [2, 3],
        }
        for source, ids in sources.items():
            with self.subTest(source):
                self.assertEqual(self.ours.sql(f"SELECT id FROM {source}", *SPARK), [(id,) for id in ids])
        # Only Spark has spark_partition_id.
        query = "SELECT 't@branch(dev)' AS text, spark_partition_id() AS part FROM t@tag(first)"
        self.assertEqual(self.ours.sql(query, *SPARK), [("t@branch(dev)", 0)])

    def test_results_are_printed_as_our_own_are(self):
        self.ours.sql(
            """CREATE TABLE kinds (d DECIMAL(20, 3), day DATE, at TIMESTAMP(6), instant TIMESTAMP_LTZ(6), b BYTES,
            l ARRAY<INT>,
            m MAP<STRING, INT>, r ROW<x INT, y STRING>, f DOUBLE, s STRING); INSERT INTO kinds (s) VALUES ('');
            INSERT INTO kinds VALUES (-1.5, '2024-02-29', '1969-12-31 23:59:59.999999', '2024-06-01 12:00:00+02:00',
            X'00ff', array(1, NULL), map('k', 2), row(3, 'é'), 0.1, 'it''s a \\ b')"""
        )
        for query in [
            "SELECT * FROM kinds",
            "SELECT d FROM kinds WHERE s = 'it''s a \\ b'",
            "SELECT * FROM kinds WHERE f > 1",
        ]:
            self.assertEqual(self.ours.sql(query, *SPARK), self.ours.sql(query))
        self.assertEqual(
            sorted(id for (id,) in self.ours.sql("SELECT id FROM range(100000)", *SPARK)), list(range(100000))
        )

    def test_a_write_on_a_branch_shows_in_the_history_and_merges(self):
        self.ours.sql(
            """INSERT INTO t@branch(dev) SELECT id + 10, day, v FROM t@tag(first);
            UPDATE t@branch(dev) SET v = 5 WHERE t.id = 2;
            DELETE FROM t@branch(dev) WHERE id = 3;
            MERGE INTO t@branch(dev) AS d USING t@tag(first) AS s ON d.id = s.id WHEN MATCHED THEN UPDATE SET v = 6""",
            *SPARK,
        )
        self.assert_reads({MAIN: rows({1: 1, 2: 2}), DEV: rows({1: 6, 2: 5, 11: 1})})
        self.assertGreaterEqual(sum(commit["branch"] == "dev" for commit in self.ours.log("t")), 5)
        self.ours.sql(f"{insert('t', {4: 4})}; CALL sys.merge_branch('t', 'dev')")
        self.assert_reads({MAIN: rows({1: 6, 2: 5, 4: 4, 11: 1})})

    def test_a_write_expires_no_snapshot(self):
        self.ours.sql(
            "ALTER TABLE t@branch(dev) SET ('snapshot.num-retained.min' = '1', 'snapshot.num-retained.max' = '1')"
        )
        self.ours.sql(insert("t$branch_dev", {4: 4}), *SPARK)
        self.assertEqual(self.ours.column("SELECT snapshot_id FROM `t$branch_dev$snapshots`"), [2, 3, 4])

    def test_a_write_that_could_not_be_reviewed_is_refused(self):
        before = self.files("t")
        on_main = [
            insert("t", {9: 9}),
            insert("t$branch_main", {9: 9}),
            "INSERT OVERWRITE t SELECT * FROM t@branch(dev)",
            "WITH s AS (SELECT * FROM t@branch(dev)) INSERT INTO t SELECT * FROM s",
            "UPDATE t@branch(main) SET v = 0",
            "DELETE FROM t",
            "CREATE TABLE u AS SELECT * FROM t",
            "MERGE INTO t USING t@branch(dev) AS s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
        ]
        for statement in on_main:
            with self.subTest(statement):
                self.assertRegex(self.ours.error(statement, *SPARK), "branch|must start with")
        self.assertIn("nope", self.ours.error(insert("t$branch_nope", {9: 9}), *SPARK))
        self.ours.error("DELETE FROM t@tag(first)", *SPARK)
        self.assertIn("not done", self.ours.notes("DELETE FROM t@branch(dev)", *SPARK, "--dry-run"))
        self.assertIn("read-only", self.having({}, "--read-only").error("DELETE FROM t@branch(dev)", *SPARK))
        self.assertEqual(self.files("t"), before)

    def test_branch_statements_run_in_our_engine(self):
        self.ours.sql(insert("t", {4: 4}))
        # Java's would drop the row that main has just gained.
        self.assertIn("erge", self.ours.error(f"CALL sys.fast_forward('{self.database}.t', 'dev')", *SPARK))
        self.ours.sql("ALTER TABLE t CREATE BRANCH other; CALL sys.merge_branch('t', 'dev')", *SPARK)
        self.assert_reads({MAIN: rows({id: id for id in range(1, 5)}), Version("t", "other"): rows({1: 1, 2: 2, 4: 4})})

    def test_an_interrupt_stops_sparks_job(self):
        log = folder("logs") / "spark.log"
        start = len(log.read_text())
        endless = "INSERT INTO t@branch(dev) SELECT 9, 1, max(hash(id)) FROM range(100000000000)"
        writer = self.ours.start_sql(endless, *SPARK)
        self.addCleanup(writer.kill)
        wait_until(
            lambda: "Running task" in log.read_text()[start:] or writer.poll() is not None, "Spark to start the job"
        )
        writer.send_signal(signal.SIGINT)
        self.assertRegex(failed(writer, 30), "(?i)cancel")
        wait_until(lambda: "killed task" in log.read_text()[start:], "Spark to stop the job", 30)
        self.assert_reads({DEV: rows({1: 1, 2: 2, 3: 3})})

    def test_tls_needs_a_certificate_that_the_system_trusts(self):
        port, certificate = self.enterContext(gateway(urlsplit(self.warehouse.options["spark.connect.uri"]).port))
        ours = self.having({"spark.connect.uri": f"sc://{HOST}:{port}/;use_ssl=true"})
        self.assertIn("certificate", ours.error("SELECT id FROM t@tag(first)", *SPARK))
        ours.environment["SSL_CERT_FILE"] = str(certificate)
        self.assertEqual(ours.sql("SELECT id FROM t@tag(first)", *SPARK), [(1,)])

    def test_errors_name_their_cause(self):
        self.assertIn("absent", self.ours.error("SELECT absent FROM t", *SPARK))
        self.assertRegex(self.having({"spark.connect.token": f"{SECRET}nobody"}).error("SELECT 1", *SPARK), "(?i)token")

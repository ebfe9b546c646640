"""Saved connections, their secrets, and `connection test`."""

from support import warehouses
from support.case import Anabranch, Case, failed, finished
from support.keychain import keychain
from support.warehouses import s3_key


class Connections(Case):
    start_warehouse = staticmethod(warehouses.s3)

    def manage(self, *arguments: str, environment: dict[str, str] | None = None) -> str:
        done = finished(Anabranch([], self.database, environment).start(*arguments))
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout + done.stderr

    def test_a_secret_goes_to_the_keychain_and_leaves_with_its_connection(self):
        self.ours.sql("CREATE TABLE t AS SELECT 1 AS id")
        add = [*self.warehouse.arguments(), "--read-only", "connection", "add", "prod"]
        self.manage(*add, environment=keychain())
        saved = Anabranch(["-c", "prod"], self.database, keychain())
        self.assertEqual(saved.sql(f"SELECT * FROM prod.{self.database}.t"), [(1,)])
        self.assertIn("read-only", saved.error("DELETE FROM t"))
        self.assertIn(self.warehouse.location, self.manage("connection", "list"))

        self.manage("connection", "remove", "prod", environment=keychain())
        self.assertIn("no saved connection", saved.error("SELECT * FROM t"))
        # Saved again where there is no keychain, it finds no secret left over in ours.
        self.manage(*add)
        self.assertIn("s3.secret-key", saved.error("SELECT * FROM t"))

    def test_with_no_keychain_the_secret_is_needed_each_time(self):
        self.assertIn("keychain", self.manage(*self.warehouse.arguments(), "connection", "add", "prod"))
        self.assertIn("s3.secret-key", Anabranch(["-c", "prod"], self.database).error("SHOW TABLES"))
        given = Anabranch(
            ["-c", "prod", "-o", f"s3.secret-key={self.warehouse.options['s3.secret-key']}"], self.database
        )
        self.assertEqual(given.sql("CREATE TABLE t AS SELECT 1 AS id; SELECT * FROM t"), [(1,)])

    def test_each_kind_passes_its_test(self):
        for start in [warehouses.s3, warehouses.hdfs, warehouses.rest, warehouses.rest_on_s3, warehouses.hive_on_s3]:
            with self.subTest(start.__name__):
                self.assertRegex(self.manage(*start().arguments(), "connection", "test"), "(?i)database")

    def test_a_key_that_cannot_write_passes_only_as_read_only(self):
        self.assertIn("permission", failed(self.having(s3_key("reader")).start("connection", "test")))
        self.manage(*self.warehouse.having(s3_key("reader")).arguments(), "--read-only", "connection", "test")

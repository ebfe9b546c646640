"""What is particular to a REST catalog. Java's own test server answers."""

import json
import time
from urllib.parse import parse_qsl, urlencode

from support import warehouses
from support.case import SECRET, Case
from support.engines import Version
from support.proxy import Proxy, Reply
from support.warehouses import s3_key

BRANCHED = """CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1); ALTER TABLE t CREATE TAG x;
    INSERT INTO t VALUES (2, 2); ALTER TABLE t CREATE BRANCH dev; INSERT INTO t@branch(dev) VALUES (3, 3)"""


class Bearer(Case):
    start_warehouse = staticmethod(warehouses.rest)

    def test_what_the_protocol_lacks_is_refused_before_anything_is_touched(self):
        self.ours.sql(BRANCHED)
        before, proxy = self.files("t"), self.enterContext(Proxy(self.warehouse.options["uri"]))
        lacking = [
            "ALTER TABLE t REPLACE TAG x",
            "ALTER TABLE t CREATE OR REPLACE TAG x",
            "ALTER TABLE t RENAME TAG x TO y",
            "ALTER TABLE t RENAME BRANCH dev TO other",
            "CALL sys.replace_tag('t', 'x', 2)",
        ]
        for statement in lacking:
            self.assertIn("REST", self.having({"uri": proxy.url}).error(statement), statement)
        self.assertEqual({request.method for request in proxy.requests}, {"GET"})
        self.assertEqual(self.files("t"), before)

    def test_a_fast_forward_is_refused_if_main_moves_as_it_starts(self):
        self.ours.sql(BRANCHED)
        rivals = ["INSERT INTO t VALUES (4, 4)"]

        def rule(request, forward):
            if request.path.endswith(("/commit", "/forward")) and rivals:
                self.ours.sql(rivals.pop())
            return forward(request)

        proxy = self.enterContext(Proxy(self.warehouse.options["uri"], rule))
        self.assertIn("erge", self.having({"uri": proxy.url}).error("CALL sys.fast_forward('t', 'dev')"))
        self.assert_reads({Version("t"): [(1, 1), (2, 2), (4, 4)]})

    def test_a_fast_forward_has_the_server_repeat_each_schema_change(self):
        self.ours.sql(
            f"""{BRANCHED}; ALTER TABLE t@branch(dev) ADD COLUMN c INT; UPDATE t@branch(dev) SET c = 7;
            ALTER TABLE t@branch(dev) DROP COLUMN c; ALTER TABLE t@branch(dev) ADD COLUMN c STRING FIRST;
            ALTER TABLE t@branch(dev) RENAME COLUMN v TO n; UPDATE t@branch(dev) SET c = 'x' WHERE id = 1;
            CALL sys.fast_forward('t', 'dev')"""
        )
        self.assert_reads({Version("t"): [("x", 1, 1), (None, 2, 2), (None, 3, 3)]})

    def test_lists_are_read_to_their_last_page(self):
        names = [f"n{number}" for number in range(5)]
        self.ours.sql(
            f"{BRANCHED};"
            + "".join(f"CREATE TABLE {name} (id INT); ALTER TABLE t CREATE TAG {name};" for name in names)
        )
        self.ours.sql(";".join(f"CREATE DATABASE {self.database}_{name}" for name in names))

        def two_a_page(request, forward):
            path, _, query = request.path.partition("?")
            if request.method == "GET" and path.endswith(("/databases", "/tables", "/tags")):
                request.path = f"{path}?{urlencode(dict(parse_qsl(query)) | {'maxResults': 2})}"
            return forward(request)

        ours = self.having({"uri": self.enterContext(Proxy(self.warehouse.options["uri"], two_a_page)).url})
        self.assertEqual(ours.column("SHOW TABLES"), [*names, "t"])
        self.assertLessEqual({*names, "x"}, set(ours.column("SHOW TAGS t")))
        self.assertLessEqual({f"{self.database}_{name}" for name in names}, set(ours.column("SHOW DATABASES")))

    def test_errors_name_their_cause(self):
        self.ours.sql(BRANCHED)
        self.assertRegex(self.having({"token": f"{SECRET}nobody"}).error("SELECT * FROM t"), "(?i)token")
        warehouses.rest_servers().ask("forbid", name=self.warehouse.location, table=f"{self.database}.t")
        self.assertRegex(self.ours.error("SELECT * FROM t"), "(?i)permission")


class Vending(Case):
    start_warehouse = staticmethod(warehouses.rest_on_s3)

    def vending(self, storage: Proxy, key_and_expiry):
        """The command line, given tokens that lead to `storage`."""

        def rule(request, forward):
            reply = forward(request)
            if request.path.endswith("/token") and reply.status == 200:
                key, expiry = key_and_expiry()
                token = json.loads(reply.body)["token"] | s3_key(key) | {"s3.endpoint": storage.url}
                reply.body = json.dumps({"token": token, "expiresAtMillis": int(expiry * 1000)}).encode()
            return reply

        return self.having({"uri": self.enterContext(Proxy(self.warehouse.options["uri"], rule)).url})

    def test_a_wrong_signature_names_the_key(self):
        self.assertRegex(self.having({"dlf.access-key-secret": f"{SECRET}nobody"}).error("SHOW TABLES"), "(?i)key")

    def test_we_write_only_data_and_manifests_and_the_server_writes_the_rest(self):
        storage = self.enterContext(Proxy(warehouses.s3().options["s3.endpoint"]))
        self.vending(storage, lambda: ("vended", time.time() + 86400)).sql(
            f"""{BRANCHED}; CALL sys.fast_forward('t', 'dev'); ALTER TABLE t ADD COLUMN c INT;
            ALTER TABLE t DROP BRANCH dev"""
        )
        written = {request.path.split("/")[-2] for request in storage.requests if request.method not in ("GET", "HEAD")}
        self.assertEqual(written, {"bucket-0", "manifest"})

    def test_a_token_is_renewed_before_it_expires_within_one_statement(self):
        self.ours.sql(BRANCHED)
        expiries, used = [], []

        def key_and_expiry():
            expiries.append(expiries[0] if expiries else time.time() + 3)
            return ("vended", expiries[0]) if time.time() < expiries[0] - 1.5 else ("renewed", time.time() + 86400)

        def slow_store(request, forward):
            key = request.headers["authorization"].split("Credential=")[1].split("/")[0]
            used.append(key if key == "renewed" or time.time() < expiries[0] else "expired")
            time.sleep(0.6)
            return Reply(403) if used[-1] == "expired" else forward(request)

        storage = self.enterContext(Proxy(warehouses.s3().options["s3.endpoint"], slow_store))
        self.vending(storage, key_and_expiry).sql("UPDATE t SET v = v + 1")
        self.assertEqual(set(used), {"vended", "renewed"})
        self.assert_reads({Version("t"): [(1, 2), (2, 3)]})

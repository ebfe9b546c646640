"""Lost replies, slow links, and services that cannot be reached or say no."""

import socket
import threading

from support import warehouses
from support.case import SECRET, Anabranch, Case, failed, new_database
from support.engines import Version
from support.process import HOST
from support.proxy import Proxy, Reply, delayed, round_trips
from support.warehouses import Warehouse, s3_key

T = Version("t")


class Link:
    """Tests of a service that is reached through the option `address`."""

    def through(self, rule) -> tuple[Anabranch, Proxy]:
        proxy = self.enterContext(Proxy(self.warehouse.options[self.address], rule))
        return self.having({self.address: proxy.url}), proxy

    def on_first_commit(self, fault) -> Anabranch:
        self.ours.sql("CREATE TABLE t (id INT, v INT); INSERT INTO t VALUES (1, 0)")
        unused = threading.Semaphore()

        def rule(request, forward):
            return (
                fault(request, forward)
                if self.is_commit(request) and unused.acquire(blocking=False)
                else forward(request)
            )

        self.addCleanup(lambda: self.assertFalse(unused.acquire(blocking=False), "No commit met the fault."))
        return self.through(rule)[0]

    def assert_commits_once(self, ours: Anabranch, snapshot_id: int, *others: tuple):
        reports = ours.run("sql", f"INSERT INTO {self.database}.t VALUES (2, 0)")
        self.assertEqual(reports, [{"inserted": 1, "updated": 0, "deleted": 0, "snapshot_id": snapshot_id}])
        self.assert_reads({T: [(1, 0), (2, 0), *others]})
        self.assertEqual(len(self.ours.log("t")), 2 + len(others))

    def test_a_commit_whose_reply_is_lost(self):
        self.assert_commits_once(self.on_first_commit(lambda request, forward: forward(request) and None), 2)

    def test_a_commit_that_lands_and_is_answered_with_an_error(self):
        self.assert_commits_once(self.on_first_commit(lambda request, forward: forward(request) and Reply(504)), 2)

    def test_a_commit_that_never_arrives(self):
        self.assert_commits_once(self.on_first_commit(lambda request, forward: None), 2)

    def test_a_lost_reply_and_then_a_rivals_commit(self):
        def fault(request, forward):
            forward(request)
            self.ours.sql("INSERT INTO t VALUES (3, 0)")

        self.assert_commits_once(self.on_first_commit(fault), 2, (3, 0))

    def test_a_lost_commit_whose_place_a_rival_takes(self):
        def fault(request, forward):
            self.ours.sql("INSERT INTO t VALUES (3, 0)")

        self.assert_commits_once(self.on_first_commit(fault), 3, (3, 0))

    def test_an_update_whose_reply_is_lost_is_not_run_again(self):
        self.on_first_commit(lambda request, forward: forward(request) and None).sql("UPDATE t SET v = v + 1")
        self.assert_reads({T: [(1, 1)]})

    def test_requests_that_fail_once_are_tried_again(self):
        self.ours.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
        seen = set()

        def rule(request, forward):
            is_new = str(request) not in seen
            seen.add(str(request))
            return Reply(503) if is_new else forward(request)

        self.assertEqual(self.through(rule)[0].sql("SELECT * FROM t"), [(1,)])

    def test_a_longer_history_costs_no_more_to_open(self):
        self.ours.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (0); ALTER TABLE t CREATE BRANCH dev")
        costs = []
        for commits in (25, 50):
            self.ours.sql("INSERT INTO t VALUES (1);" * commits)
            ours, proxy = self.through(delayed(0.15))
            ours.sql("DESCRIBE t")
            self.assertGreaterEqual(len(ours.log("t", "-n", "20")), 20)
            costs.append((len(proxy.requests), round_trips(proxy.requests)))
        (short_requests, _), (long_requests, long_trips) = costs
        self.assertLessEqual(long_requests, short_requests, "\n".join(map(str, proxy.requests)))
        self.assertLessEqual(long_trips, 20, "\n".join(map(str, proxy.requests)))


class S3(Link, Case):
    start_warehouse, address = staticmethod(warehouses.s3), "s3.endpoint"

    def is_commit(self, request) -> bool:
        return request.method == "PUT" and "/snapshot/snapshot-" in request.path

    def test_snapshots_schemas_and_tags_are_created_only_if_absent_and_hold_no_secret(self):
        ours, proxy = self.through(delayed(0))
        ours.sql(
            """CREATE TABLE t (id INT); INSERT INTO t VALUES (1); ALTER TABLE t ADD COLUMN v INT;
            ALTER TABLE t CREATE TAG x"""
        )
        for name in ["snapshot/snapshot-1", "schema/schema-0", "schema/schema-1", "tag/tag-x"]:
            puts = [request for request in proxy.requests if request.method == "PUT" and request.path.endswith(name)]
            self.assertEqual([request.headers.get("if-none-match") for request in puts], ["*"], name)
        self.assertFalse([request for request in proxy.requests if SECRET in repr(request)])

    def test_a_commit_whose_fate_cannot_be_learnt_keeps_its_files(self):
        self.ours.sql("CREATE TABLE t (id INT)")
        landed = threading.Event()

        def rule(request, forward):
            # Deletions still get through, so that a wrong clean-up would show.
            if landed.is_set() and request.method != "DELETE" and "?delete" not in request.path:
                return None
            reply = forward(request)
            return landed.set() if self.is_commit(request) else reply

        self.assertRegex(
            self.through(rule)[0].error("INSERT INTO t VALUES (1)"), "(?i)unknown|not known|may have|whether"
        )
        self.assert_reads({T: [(1,)]})

    def test_a_store_that_ignores_conditions_is_written_only_under_hives_lock(self):
        def careless(request, forward):
            # The header is signed and cannot be taken out, so this only says yes to the write that probes the store.
            if "if-none-match" in request.headers and "/.anabranch-" in request.path:
                return Reply(200, headers={"etag": '"0"'})
            return forward(request)

        self.ours.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
        ours, proxy = self.through(careless)
        self.assertIn("conditional writes", ours.error("INSERT INTO t VALUES (2)"))
        self.assert_reads({T: [(1,)]})

        locked = new_database(warehouses.hive_on_s3().having({"s3.endpoint": proxy.url}))
        self.assertEqual(locked.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (2); SELECT * FROM t"), [(2,)])

    def test_a_branch_that_goes_during_a_commit_does_not_come_back(self):
        removals = {"ALTER TABLE t DROP BRANCH dev": [], "ALTER TABLE t RENAME BRANCH dev TO other": ["other"]}
        for removal, left in removals.items():
            with self.subTest(removal):
                self.ours.sql(
                    "DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT 1 AS id; ALTER TABLE t CREATE BRANCH dev"
                )
                pending = [removal]

                def rule(request, forward):
                    if self.is_commit(request) and pending:
                        self.ours.sql(pending.pop())
                    return forward(request)

                self.assertIn("dev", self.through(rule)[0].error("INSERT INTO t@branch(dev) VALUES (2)"))
                self.assertFalse([path for path in self.files("t") if "branch-dev/" in path])
                self.assertEqual(self.ours.column("SELECT branch_name FROM `t$branches`"), left)
                self.assert_reads({Version("t", branch): [(1,)] for branch in ["main", *left]})

    def test_keys_in_the_environment_are_not_used_unasked(self):
        proxy = self.enterContext(Proxy(self.warehouse.options["s3.endpoint"]))
        key = s3_key("writer")
        options = {name: value for name, value in self.warehouse.options.items() if name not in key} | {
            "s3.endpoint": proxy.url
        }
        ambient = {"AWS_ACCESS_KEY_ID": key["s3.access-key"], "AWS_SECRET_ACCESS_KEY": key["s3.secret-key"]}
        ours = Anabranch(Warehouse(self.warehouse.location, options).arguments(), self.database, ambient)
        self.assertRegex(ours.error("SHOW TABLES"), "(?i)key|credentials")
        self.assertFalse([request for request in proxy.requests if "authorization" in request.headers])

    def test_errors_name_their_cause(self):
        self.ours.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
        for wrong in [{"s3.secret-key": f"{SECRET}nobody"}, s3_key("nobody")]:
            self.assertRegex(self.having(wrong).error("SELECT * FROM t"), "(?i)key")
        reader = self.having(s3_key("reader"))
        self.assertEqual(reader.sql("SELECT * FROM t"), [(1,)])
        self.assertRegex(reader.error("INSERT INTO t VALUES (2)"), "(?i)permission.*writ|writ.*permission")
        elsewhere = Anabranch(Warehouse("s3://absent/x", self.warehouse.options).arguments(), self.database)
        self.assertRegex(failed(elsewhere.start("sql", "SHOW DATABASES")), "(?i)bucket")


class Rest(Link, Case):
    start_warehouse, address = staticmethod(warehouses.rest), "uri"

    def is_commit(self, request) -> bool:
        return request.method == "POST" and request.path.endswith("/commit")


class Hdfs(Case):
    start_warehouse = staticmethod(warehouses.hdfs)

    def test_a_folder_that_we_may_not_write_in(self):
        warehouses.hdfs_cluster().ask("make_folder", path="/locked")
        ours = Anabranch(["-w", self.warehouse.location.replace("/lake", "/locked")], self.database)
        self.assertRegex(failed(ours.start("sql", "CREATE DATABASE other")), "(?i)permission")


class Unreachable(Case):
    def test_the_error_says_what_cannot_be_reached(self):
        # Bound and not listening, so the port is ours and refuses every connection.
        closed = self.enterContext(socket.socket())
        closed.bind((HOST, 0))
        address = f"{HOST}:{closed.getsockname()[1]}"
        places = {
            "s3": Warehouse(
                "s3://lake/x", {"s3.endpoint": f"http://{address}", "s3.region": "us-east-1", **s3_key("writer")}
            ),
            "hdfs": Warehouse(f"hdfs://{address}/lake"),
            "rest": Warehouse("lake", {"metastore": "rest", "uri": f"http://{address}", **warehouses.BEARER}),
            "hive": self.warehouse.having({"metastore": "hive", "uri": f"thrift://{address}"}),
        }
        attempts = {
            name: Anabranch(place.arguments(), self.database).start("sql", "SHOW DATABASES")
            for name, place in places.items()
        }
        for name, attempt in attempts.items():
            with self.subTest(name):
                self.assertRegex(failed(attempt, 60), f"(?is)(?=.*reach)(?=.*({address}|s3://lake/x))")

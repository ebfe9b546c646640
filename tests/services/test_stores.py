"""One suite for every store and catalog. Java Paimon reads the results through the same catalog."""

from support import warehouses
from support.case import Case, finished, succeeded
from support.engines import Version
from support.kinds import (
    EDITABLE,
    KEYED,
    MAIN_KINDS,
    create,
    each,
    insert,
    rows,
    without,
)

MAIN, DEV = Version("t"), Version("t", "dev")
PAIRS = "CREATE TABLE t (id INT PRIMARY KEY, v INT)"


class Suite:
    renames_refs = True

    def test_tables_are_created_altered_renamed_and_dropped(self):
        self.ours.sql(
            """CREATE TABLE t (id INT PRIMARY KEY, a INT, b STRING); INSERT INTO t VALUES (1, 2, 'x');
            ALTER TABLE t CREATE BRANCH dev; ALTER TABLE t ADD COLUMN c STRING AFTER a;
            ALTER TABLE t RENAME COLUMN a TO n;
            ALTER TABLE t MODIFY COLUMN n BIGINT; ALTER TABLE t DROP COLUMN b;
            ALTER TABLE t SET ('owner-team' = 'sales');
            ALTER TABLE t RENAME TO u; INSERT INTO u (id, c, n) VALUES (2, 'y', 5000000000);
            CREATE TABLE copy AS SELECT id FROM u"""
        )
        self.assertEqual(self.ours.column("SHOW TABLES"), ["copy", "u"])
        self.assertIn(("owner-team", "sales"), self.ours.sql("SHOW TBLPROPERTIES u"))
        renamed = {Version("u"): [(1, 2, None), (2, 5000000000, "y")], Version("u", "dev"): [(1, 2, "x")]}
        self.assert_reads(renamed | {Version("copy"): [(1,), (2,)]})
        self.assertIn("already", self.ours.error("CREATE TABLE u (id INT)"))
        self.assertIn("already", self.ours.error("ALTER TABLE copy RENAME TO u"))

        self.ours.sql("DROP TABLE u; CREATE TABLE u (id INT)")
        self.assertEqual(self.ours.versions("u"), [Version("u")])
        self.assert_reads({Version("u"): []})
        self.assertIn("CASCADE", self.ours.error(f"DROP DATABASE {self.database}"))
        self.ours.sql(f"DROP DATABASE {self.database} CASCADE")
        self.assertNotIn([self.database], [list(row.values()) for row in self.ours.run("sql", "SHOW DATABASES")])

    def test_rows_are_written(self):
        for kind in MAIN_KINDS:
            self.ours.sql(
                f"""{create(kind, EDITABLE[kind])}; {insert(kind, each(1, 8, 0))};
                INSERT OVERWRITE {kind} VALUES (2, 0, 1), (4, 0, 1);
                UPDATE {kind} SET v = 2 WHERE id < 3; DELETE FROM {kind} WHERE id = 7;
                MERGE INTO {kind} t USING (VALUES (3, 1, 3), (9, 1, 3)) s(id, day, v) ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT *;
                CALL sys.compact('{kind}')"""
            )
        self.assert_reads({Version(kind): rows({1: 2, 2: 2, 3: 3, 4: 1, 5: 0, 9: 3}) for kind in MAIN_KINDS})

    def test_partition_values_that_need_escaping_in_a_path(self):
        values = ["a b", "a+b", "a%2Fb", "a/b", "12:30", "é=ü", "a#b?c", "a&b;c", "..", None]
        literals = ", ".join(f"({n}, {'NULL' if value is None else repr(value)})" for n, value in enumerate(values))
        self.ours.sql(f"CREATE TABLE t (id INT, p STRING) PARTITIONED BY (p); INSERT INTO t VALUES {literals}")
        self.assert_reads({MAIN: list(enumerate(values))})

    def test_a_file_of_many_megabytes(self):
        self.ours.sql(
            """CREATE TABLE t AS SELECT value AS id, sha512(CAST(value AS STRING)) AS body
            FROM generate_series(1, 200000)"""
        )
        self.assertGreater(max(self.files("t").values()), 6_000_000)
        self.assertEqual(self.ours.sql("SELECT count(*) FROM t WHERE body = sha512(CAST(id AS STRING))"), [(200000,)])

    def test_branches_and_tags(self):
        self.ours.sql(
            f"""{PAIRS}; INSERT INTO t VALUES (1, 1); ALTER TABLE t CREATE TAG one RETAIN 7 DAYS;
            INSERT INTO t VALUES (2, 2);
            ALTER TABLE t CREATE BRANCH dev AS OF VERSION 'one'; ALTER TABLE t@branch(dev) ADD COLUMN note STRING;
            INSERT INTO t@branch(dev) VALUES (3, 3, 'new'); ALTER TABLE t@branch(dev) CREATE TAG noted;
            ALTER TABLE t@branch(dev) CREATE BRANCH child; DELETE FROM t@branch(child) WHERE id = 1;
            ALTER TABLE t CREATE BRANCH old AS OF VERSION 1"""
        )
        on_dev = [(1, 1, None), (3, 3, "new")]
        self.assert_reads(
            {
                MAIN: [(1, 1), (2, 2)],
                Version("t", tag="one"): [(1, 1)],
                Version("t", "old"): [(1, 1)],
                DEV: on_dev,
                Version("t", "dev", "noted"): on_dev,
                Version("t", "child"): [(3, 3, "new")],
            }
        )
        parents = {(commit["branch"], commit["snapshot_id"]): commit["parents"] for commit in self.ours.log("t")}
        self.assertEqual(
            parents, {("main", "1"): None, ("main", "2"): "main:1", ("dev", "2"): "main:1", ("child", "3"): "dev:2"}
        )
        self.assertRegex(self.ours.error("ALTER TABLE t DELETE TAG one"), "dev|old|child")
        self.assertIn("nope", self.ours.error("INSERT INTO t@branch(nope) VALUES (9, 9)"))

        self.ours.sql(
            ";".join(f"ALTER TABLE t DROP {ref}" for ref in ["BRANCH child", "BRANCH dev", "BRANCH old", "TAG one"])
        )
        self.assertEqual(self.ours.versions("t"), [MAIN])
        self.assert_reads({MAIN: [(1, 1), (2, 2)]})

    def test_promotions(self):
        for kind in ["appended", "fixed"]:
            self.ours.sql(
                f"""{create(kind, EDITABLE[kind])}; {insert(kind, each(1, 4, 0))}; ALTER TABLE {kind} CREATE BRANCH dev;
                UPDATE {kind}@branch(dev) SET v = 1 WHERE id = 1; DELETE FROM {kind}@branch(dev) WHERE id = 2;
                CALL sys.fast_forward('{kind}', 'dev'); ALTER TABLE {kind} CREATE TAG forwarded;
                {insert(kind, {5: 2})}; UPDATE {kind}@branch(dev) SET v = 3 WHERE id = 3"""
            )
            self.assertIn("erge", self.ours.error(f"CALL sys.fast_forward('{kind}', 'dev')"))
            self.ours.sql(
                f"""CALL sys.merge_branch('{kind}', 'dev'); ALTER TABLE {kind} CREATE TAG merged;
                CALL sys.revert('{kind}', 4); ALTER TABLE {kind} CREATE TAG reverted;
                CALL sys.rollback_to_as_latest('{kind}', snapshot_id => 1); ALTER TABLE {kind} CREATE TAG restored;
                CALL sys.replace_branch('{kind}', 'dev')"""
            )
            forwarded = without(each(1, 4, 0), 2) | {1: 1}
            expected = {
                "forwarded": forwarded,
                "merged": forwarded | {5: 2, 3: 3},
                "reverted": forwarded | {3: 3},
                "restored": each(1, 4, 0),
                None: forwarded | {3: 3},
            }
            self.assert_reads({Version(kind, tag=tag): rows(values) for tag, values in expected.items()})

    def test_an_empty_branch_of_an_empty_table_is_fast_forwarded(self):
        self.ours.sql(
            f"""{PAIRS}; CALL sys.create_branch('t', 'dev'); INSERT INTO t@branch(dev) VALUES (1, 1);
            CALL sys.fast_forward('t', 'dev')"""
        )
        self.assert_reads({MAIN: [(1, 1)], DEV: [(1, 1)]})

    def test_a_merge_brings_a_new_column(self):
        self.ours.sql(
            f"""{PAIRS}; INSERT INTO t VALUES (1, 1); ALTER TABLE t CREATE BRANCH dev; INSERT INTO t VALUES (2, 2);
            ALTER TABLE t@branch(dev) ADD COLUMN note STRING; UPDATE t@branch(dev) SET note = 'x';
            CALL sys.merge_branch('t', 'dev')"""
        )
        self.assert_reads({MAIN: [(1, 1, "x"), (2, 2, None)]})

    def test_racing_writers_lose_nothing(self):
        self.ours.sql(f"{PAIRS}; INSERT INTO t VALUES (1, 0); CREATE TABLE log (writer INT, turn INT)")
        turns = [[(writer, turn) for turn in range(3)] for writer in range(4)]
        scripts = [";".join(f"INSERT INTO log VALUES {row}; UPDATE t SET v = v + 1" for row in own) for own in turns]
        for writer in [self.ours.start_sql(script) for script in scripts]:
            succeeded(writer)
        self.assert_reads({MAIN: [(1, 12)], Version("log"): sum(turns, [])})

    def test_one_of_several_racers_makes_a_name(self):
        self.ours.sql(f"{PAIRS}; " + ";".join(f"INSERT INTO t VALUES (1, {n})" for n in range(1, 4)))
        races = {
            Version("t", tag="x"): "ALTER TABLE t CREATE TAG x AS OF VERSION {}",
            DEV: "ALTER TABLE t CREATE BRANCH dev AS OF VERSION {}",
            Version("u"): "CREATE TABLE u AS SELECT 1 AS id, {} AS v",
        }
        for version, statement in races.items():
            racers = {n: self.ours.start_sql(statement.format(n)) for n in range(1, 4)}
            winners = [n for n, racer in racers.items() if finished(racer).returncode == 0]
            self.assertEqual(len(winners), 1, statement)
            self.assert_reads({version: [(1, winners[0])]})

    def test_a_name_that_begins_another_leaves_it_alone(self):
        neighbour = f"{self.database}_2"
        self.ours.sql(f"CREATE DATABASE {neighbour}; CREATE TABLE {neighbour}.t AS SELECT 1 AS id")
        self.ours.sql(
            f"""{PAIRS}; CREATE TABLE t2 LIKE t; CREATE TABLE t22 LIKE t; INSERT INTO t VALUES (1, 1);
            INSERT INTO t22 VALUES (2, 2);
            ALTER TABLE t22 CREATE BRANCH dev; ALTER TABLE t22 CREATE BRANCH dev2; ALTER TABLE t22 CREATE BRANCH dev22;
            INSERT INTO t22@branch(dev22) VALUES (3, 3); ALTER TABLE t22 DROP BRANCH dev; ALTER TABLE t RENAME TO u;
            DROP TABLE t2"""
        )
        if self.renames_refs:
            self.ours.sql("ALTER TABLE t22 RENAME BRANCH dev2 TO other")
            self.assert_reads({Version("t22", "other"): [(2, 2)]})
        self.assertEqual(self.ours.column("SHOW TABLES"), ["t22", "u"])
        self.assert_reads({Version("u"): [(1, 1)], Version("t22"): [(2, 2)], Version("t22", "dev22"): [(2, 2), (3, 3)]})
        self.assertEqual(self.ours.sql(f"DROP DATABASE {self.database} CASCADE; SELECT * FROM {neighbour}.t"), [(1,)])

    def test_read_only_dry_and_failed_writes_leave_no_trace(self):
        self.ours.sql(
            f"""{create("t", KEYED)}; {insert("t", {1: 1})}; ALTER TABLE t CREATE BRANCH dev;
            {insert("t$branch_dev", {2: 2})}"""
        )
        before, reader = self.files("t"), self.having({}, "--read-only")
        writes = [
            insert("t", {3: 3}),
            "DELETE FROM t@branch(dev)",
            "ALTER TABLE t ADD COLUMN c INT",
            "ALTER TABLE t CREATE TAG x",
            "ALTER TABLE t DROP BRANCH dev",
            "CALL sys.fast_forward('t', 'dev')",
            "CREATE TABLE u (id INT)",
            "DROP TABLE t",
            f"DROP DATABASE {self.database} CASCADE",
        ]
        for statement in writes:
            self.assertIn("read-only", reader.error(statement), statement)
        self.assertEqual(reader.sql("SELECT _change, id FROM diff('t', 'main', 'dev')"), [("insert", 2)])
        self.ours.sql("UPDATE t SET v = 5; CALL sys.merge_branch('t', 'dev')", "--dry-run")
        self.assertIn("many", self.ours.error("INSERT INTO t VALUES (4, 0, 4), (5, 1, 'many')"))
        self.assertEqual(self.files("t"), before)
        self.assertEqual(self.ours.column("SHOW TABLES"), ["t"])


class Folder(Suite, Case):
    pass


class S3(Suite, Case):
    start_warehouse = staticmethod(warehouses.s3)


class Hdfs(Suite, Case):
    start_warehouse = staticmethod(warehouses.hdfs)


class Rest(Suite, Case):
    start_warehouse = staticmethod(warehouses.rest)
    renames_refs = False


class RestOnS3(Rest):
    start_warehouse = staticmethod(warehouses.rest_on_s3)


class Hive(Suite, Case):
    start_warehouse = staticmethod(warehouses.hive)


class HiveOnS3(Suite, Case):
    start_warehouse = staticmethod(warehouses.hive_on_s3)

"""Spark and Flink take turns with us on one table, and we work on the branches and tags that they make."""

from support import warehouses
from support.case import Case, new_database
from support.engines import Flink, Spark, Version
from support.kinds import EDITABLE, KEYED, MERGING, create, each, insert, rows, without

CHANGELOGS = {f"changelog_{name}": KEYED | {"changelog-producer": name} for name in ["input", "lookup"]}


class Turns:
    def setUp(self):
        super().setUp()
        self.theirs = self.engine(self.warehouse, self.database)

    def test_a_key_that_both_write_is_there_once_with_the_later_value(self):
        for t, options in (
            {kind: options for kind, options in EDITABLE.items() if "primary-key" in options} | CHANGELOGS
        ).items():
            with self.subTest(t):
                self.ours.sql(f"{create(t, options)}; {insert(t, each(1, 20, 1))}; {insert(t, each(1, 20, 2))}")
                self.theirs.sql(insert(t, each(6, 25, 3)))
                self.ours.sql(f"{insert(t, each(11, 30, 4))}; DELETE FROM {t} WHERE id IN (1, 6, 16)")
                self.theirs.sql(insert(t, each(16, 22, 5)))
                expected = without(each(1, 5, 2) | each(6, 10, 3) | each(11, 30, 4) | each(16, 22, 5), 1, 6)
                self.assert_reads({Version(t): rows(expected)})
                # Only the table's own job may compact where that must write a changelog.
                if t != "changelog_lookup":
                    self.ours.sql(f"CALL sys.compact('{t}')")
                    self.assert_reads({Version(t): rows(expected)})

    def test_a_key_moves_between_partitions(self):
        self.ours.sql(f"{create('t', EDITABLE['cross_partition'])}; {insert('t', each(1, 4, 0))}")
        self.theirs.sql("INSERT INTO t VALUES (1, 7, 1), (2, 7, 1)")
        self.ours.sql("INSERT INTO t VALUES (2, 8, 2), (3, 8, 2)")
        self.theirs.sql("INSERT INTO t VALUES (3, 9, 3)")
        self.assert_reads({Version("t"): [(1, 7, 1), (2, 8, 2), (3, 9, 3), (4, 0, 0)]})

    def test_merge_engines_fold_the_rows_of_both(self):
        for t, (options, fold) in MERGING.items():
            with self.subTest(t):
                self.theirs.sql(f"{create(t, options, self.keyword)}; {insert(t, each(1, 3, 5))}")
                self.ours.sql(insert(t, {1: 7, 2: None, 4: 1}))
                self.theirs.sql(insert(t, {1: 6, 4: 2}))
                self.assert_reads({Version(t): rows({1: fold(fold(5, 7), 6), 2: fold(5, None), 3: 5, 4: fold(1, 2)})})

    def test_their_branches_and_tags_through_each_catalog(self):
        for start in (warehouses.local, warehouses.hive, warehouses.rest):
            with self.subTest(start.__name__):
                self.ours = new_database(start())
                self.promote_their_branches(self.engine(start(), self.ours.database))

    def promote_their_branches(self, theirs):
        t = f"{theirs.database}.t"
        theirs.sql(
            f"""{create("t", KEYED, self.keyword)}; {insert("t", each(1, 4, 0))};
            CALL sys.create_tag('{t}', 'first', {self.one});
            CALL sys.create_branch('{t}', 'ahead', 'first'); CALL sys.create_branch('{t}', 'aside', 'first');
            {insert("t$branch_ahead", {1: 1})}; {insert("t$branch_aside", {2: 2, 5: 2})}"""
        )
        first, ahead, aside = each(1, 4, 0), Version("t", "ahead"), Version("t", "aside")
        self.assertEqual(self.ours.read([Version("t", tag="first")]), {Version("t", tag="first"): rows(first)})
        self.assertEqual(
            self.lineage(),
            {
                "main:1": (set(), {"main", "tag:first"}),
                "ahead:2": ({"main:1"}, {"ahead"}),
                "aside:2": ({"main:1"}, {"aside"}),
            },
        )
        self.assertRegex(self.ours.error("ALTER TABLE t DELETE TAG first"), "ahead|aside")

        self.ours.sql(
            """DELETE FROM t@branch(ahead) WHERE id = 3; CALL sys.fast_forward('t', 'ahead');
            CALL sys.merge_branch('t', 'aside')"""
        )
        self.assertEqual(self.lineage()["main:4"][0], {"main:3", "aside:2"})
        theirs.sql(f"{insert('t', {1: 6})}; {insert('t$branch_aside', {4: 7})}")
        self.ours.sql("CALL sys.merge_branch('t', 'aside')")
        expected = {
            Version("t"): {1: 6, 2: 2, 4: 7, 5: 2},
            ahead: without(first, 3) | {1: 1},
            aside: first | {2: 2, 4: 7, 5: 2},
        }
        self.assert_reads({version: rows(values) for version, values in expected.items()}, theirs)

    def lineage(self) -> dict[str, tuple[set, set]]:
        """Each commit's parents and refs."""
        return {
            f"{commit['branch']}:{commit['snapshot_id']}": tuple(
                set((commit[key] or "").split()) for key in ("parents", "refs")
            )
            for commit in self.ours.log("t")
        }


class WithFlink(Turns, Case):
    engine, keyword, one = Flink, "WITH", "CAST(1 AS BIGINT)"


class WithSpark(Turns, Case):
    engine, keyword, one = Spark, "TBLPROPERTIES", "1"

    def test_we_continue_from_its_updates_and_deletes(self):
        for t in ["appended", "appended_buckets", "appended_vectors", "appended_orc", "vectors"]:
            with self.subTest(t):
                self.theirs.sql(
                    f"""{create(t, EDITABLE[t], self.keyword)}; {insert(t, each(1, 20, 0))};
                    UPDATE {t} SET v = 1 WHERE id IN (1, 2); DELETE FROM {t} WHERE id IN (3, 4)"""
                )
                theirs = without(each(1, 20, 0), 3, 4) | each(1, 2, 1)
                self.assertEqual(any("/index/" in path for path in self.files(t)), "vectors" in t)
                self.ours.sql(
                    f"""ALTER TABLE {t} CREATE TAG theirs; UPDATE {t} SET v = 2 WHERE id IN (1, 5);
                    DELETE FROM {t} WHERE id = 7"""
                )
                self.theirs.sql(f"DELETE FROM {t} WHERE id IN (5, 6)")
                self.assert_reads({Version(t): rows(without(theirs, 5, 6, 7) | {1: 2})})

                # A restore gives the files new names, to which Spark's deletion vectors must follow them.
                self.ours.sql(f"CALL sys.rollback_to_as_latest('{t}', tag => 'theirs')")
                self.theirs.sql(f"DELETE FROM {t} WHERE id = 9")
                self.assert_reads({Version(t): rows(without(theirs, 9)), Version(t, tag="theirs"): rows(theirs)})

    def test_our_history_outlives_its_rollback(self):
        self.ours.sql(
            f"{create('t', KEYED)}; {insert('t', {1: 1})}; ALTER TABLE t CREATE BRANCH dev; {insert('t', {2: 2})}"
        )
        self.theirs.sql(f"CALL sys.rollback('{self.database}.t', '1'); {insert('t', {3: 3})}")
        self.ours.sql(f"{insert('t$branch_dev', {4: 4})}; CALL sys.merge_branch('t', 'dev')")
        self.assert_reads({Version("t"): rows({1: 1, 3: 3, 4: 4})})

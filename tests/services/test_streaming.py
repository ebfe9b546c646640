"""Our writes beside Flink jobs that keep running."""

from support.case import Case
from support.engines import FlinkJob, Version, in_order
from support.kinds import KEYED, VECTORS, create, each, insert, rows, without

T = Version("t")
FOLLOW = """/*+ OPTIONS('continuous.discovery-interval' = '200 ms',
    'consumer-id' = 'tests', 'consumer.expiration-time' = '1 d') */"""
# So that the job compacts often, which is when it would miss a file that we took.
BUSY = KEYED | {"sequence.field": "v", "num-sorted-run.compaction-trigger": "2"}


class BesideAWriter(Case):
    def start_job(self, options: dict[str, str]) -> None:
        """It copies into t whatever the test feeds it."""
        self.ours.sql(f"{create('t', options)}; {create('feed', {})}")
        self.job = self.enterContext(
            FlinkJob(self.warehouse, self.database, f"INSERT INTO t SELECT * FROM feed {FOLLOW}")
        )
        self.feed(each(1, 6, 10))

    def feed(self, values: dict[int, int]) -> None:
        self.ours.sql(insert("feed", values))
        self.job.wait_until(lambda: set(rows(values)) <= set(self.java.read([T])[T]), f"the job to write {values}")

    def test_with_a_sequence_field_both_write_and_the_job_keeps_running(self):
        self.start_job(BUSY)
        expected = each(1, 6, 10)
        for turn in range(1, 6):
            ours, theirs = {1: turn * 100, 2: turn * 100, 10 + turn: 1}, {2: turn * 100 + 1, 3: turn * 100}
            self.ours.sql(f"{insert('t', ours)}; {insert('t', {3: 0})}")
            self.feed(theirs)
            expected |= ours | theirs
        self.assertIn("streaming job", self.ours.error(f"{insert('t', {3: 0})}; CALL sys.compact('t')"))
        self.assert_reads({T: rows(expected)})
        self.assertIn("COMPACT", self.ours.column("SELECT commit_kind FROM `t$snapshots`"))

    def test_many_commits_of_ours_do_not_hide_a_quiet_job(self):
        self.start_job(BUSY)
        self.ours.sql(";".join(insert("t", {1: 20 + turn}) for turn in range(14)))
        self.assertIn("streaming job", self.ours.error("CALL sys.compact('t')"))
        for turn in range(3):
            self.feed(each(1, 6, 50 + turn))
        self.assert_reads({T: rows(each(1, 6, 52))})

    def test_a_write_that_could_beat_the_job_is_refused_but_on_a_branch(self):
        self.start_job(KEYED)
        for statement in [
            insert("t", {1: 0}),
            "UPDATE t SET v = 0",
            "DELETE FROM t",
            "INSERT OVERWRITE t VALUES (1, 1, 0)",
        ]:
            self.assertIn("streaming job", self.ours.error(statement), statement)
        self.ours.sql("ALTER TABLE t CREATE BRANCH dev; UPDATE t@branch(dev) SET v = 0 WHERE id = 1")
        # An idle job can still commit.
        self.assertRegex(self.ours.error("CALL sys.fast_forward('t', 'dev')"), "streaming job|has moved")
        for promotion in ["merge_branch", "replace_branch"]:
            self.assertIn("streaming job", self.ours.error(f"CALL sys.{promotion}('t', 'dev')"), promotion)
        self.feed({2: 11})

        self.job.stop()
        self.ours.sql("CALL sys.merge_branch('t', 'dev')", "--job-stopped")
        self.assert_reads({T: rows(each(1, 6, 10) | {1: 0, 2: 11})})

    def test_a_sequence_field_is_not_enough_with_dynamic_buckets(self):
        self.assert_refused(KEYED | {"sequence.field": "v", "bucket": "-1"})

    def test_a_sequence_field_is_not_enough_with_deletion_vectors(self):
        self.assert_refused(KEYED | VECTORS | {"sequence.field": "v"})

    def assert_refused(self, options: dict[str, str]):
        self.start_job(options)
        self.assertIn("streaming job", self.ours.error(insert("t", {7: 1})))
        self.feed({1: 11})


class BeforeAReader(Case):
    def start_job(self, options: dict[str, str]) -> None:
        self.ours.sql(f"{create('t', options)}; {insert('t', each(1, 3, 0))}")
        self.job = self.enterContext(FlinkJob(self.warehouse, self.database, f"SELECT * FROM t {FOLLOW}"))
        self.assert_comes_to(each(1, 3, 0))

    def seen(self) -> list[tuple]:
        """The rows that the reader's changes add up to."""
        found = []
        for kind, row in self.job.changes():
            (found.append if kind.startswith("+") else found.remove)(row)
        return in_order(found)

    def assert_comes_to(self, values: dict[int, int]):
        try:
            self.job.wait_until(lambda: self.seen() == in_order(rows(values)), "the reader")
        except AssertionError:
            self.assertEqual(self.seen(), in_order(rows(values)))

    def test_it_sees_inserts_updates_and_promotions(self):
        self.start_job(KEYED)
        self.ours.sql(
            f"{insert('t', {4: 1})}; UPDATE t SET v = 2 WHERE id = 1; DELETE FROM t WHERE id = 2; CALL sys.compact('t')"
        )
        self.assert_comes_to({1: 2, 3: 0, 4: 1})
        self.ours.sql(
            f"""ALTER TABLE t CREATE BRANCH dev; {insert("t$branch_dev", {5: 3})};
            UPDATE t@branch(dev) SET v = 3 WHERE id = 3;
            CALL sys.fast_forward('t', 'dev')"""
        )
        self.assert_comes_to({1: 2, 3: 3, 4: 1, 5: 3})
        self.ours.sql(f"{insert('t', {6: 4})}; DELETE FROM t@branch(dev) WHERE id = 4")
        self.assertNotRegex(self.ours.notes("CALL sys.merge_branch('t', 'dev')", "--dry-run"), "(?i)stream")
        self.ours.sql("CALL sys.merge_branch('t', 'dev')")
        self.assert_comes_to({1: 2, 3: 3, 5: 3, 6: 4})

    def test_it_sees_our_changelog(self):
        self.start_job(KEYED | {"changelog-producer": "input"})
        self.ours.sql(
            f"""{insert("t", {4: 1})}; DELETE FROM t WHERE id = 2;
            ALTER TABLE t CREATE BRANCH dev; {insert("t$branch_dev", {5: 3})}; CALL sys.fast_forward('t', 'dev')"""
        )
        self.assert_comes_to(without(each(1, 3, 0), 2) | {4: 1, 5: 3})

    def test_the_preview_says_which_promotions_it_would_skip(self):
        self.start_job({})
        self.job.wait_until(lambda: self.ours.sql("SELECT * FROM `t$consumers`"), "the reader to record its place")
        self.ours.sql(f"ALTER TABLE t CREATE BRANCH dev; {insert('t$branch_dev', {4: 1})}")
        self.assertNotRegex(self.ours.notes("CALL sys.fast_forward('t', 'dev')", "--dry-run"), "(?i)stream")
        self.ours.sql("CALL sys.fast_forward('t', 'dev'); UPDATE t@branch(dev) SET v = 9 WHERE id = 1")

        promotions = [f"{name}('t', 'dev')" for name in ["fast_forward", "merge_branch", "replace_branch"]]
        for promotion in [*promotions, "rollback_to('t', snapshot_id => 1)"]:
            with self.subTest(promotion):
                self.assertRegex(self.ours.notes(f"CALL sys.{promotion}", "--dry-run"), "(?i)stream")
        self.ours.sql(f"CALL sys.replace_branch('t', 'dev'); {insert('t', {5: 2})}")
        self.assert_comes_to(each(1, 3, 0) | {4: 1, 5: 2})

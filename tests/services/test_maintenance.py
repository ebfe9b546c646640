"""After each of our operations, Java's maintenance leaves every branch and tag with the same rows."""

import time

from support.case import Case
from support.engines import Flink, Spark, Version
from support.kinds import EDITABLE, MAIN_KINDS, create, each, insert, rows
from support.process import JavaError

EDIT_DEV = "UPDATE {t}@branch(dev) SET v = 1 WHERE id = 1; DELETE FROM {t}@branch(dev) WHERE id = 2"
EDIT_MAIN = "UPDATE {t} SET v = 2 WHERE id IN (3, 4)"
# Each starts from two commits on main, and the branch dev at the second.
OPERATIONS = {
    "branch": f"""{EDIT_DEV}; {EDIT_MAIN}; ALTER TABLE {{t}}@branch(dev) CREATE TAG kept;
    ALTER TABLE {{t}} CREATE TAG kept""",
    "compact": f"{EDIT_MAIN}; CALL sys.compact('{{t}}'); CALL sys.compact('{{t}}$branch_dev')",
    "forward": f"{EDIT_DEV}; CALL sys.fast_forward('{{t}}', 'dev')",
    "merge": f"{EDIT_DEV}; {EDIT_MAIN}; CALL sys.merge_branch('{{t}}', 'dev')",
    "replace": f"{EDIT_DEV}; {EDIT_MAIN}; CALL sys.replace_branch('{{t}}', 'dev')",
    "restore": f"""ALTER TABLE {{t}} DROP BRANCH dev; {EDIT_MAIN}; CALL sys.compact('{{t}}');
    CALL sys.rollback_to('{{t}}', snapshot_id => 1)""",
    "revert": "UPDATE {t} SET v = 2 WHERE id = 8; CALL sys.revert('{t}', 1)",
    "drop": f"{EDIT_DEV}; CALL sys.fast_forward('{{t}}', 'dev'); ALTER TABLE {{t}} DROP BRANCH dev",
}


class Maintenance(Case):
    def prepare(self, t: str, kind: str, operation: str) -> dict[Version, list[tuple]]:
        self.ours.sql(
            f"""{create(t, EDITABLE[kind])}; {insert(t, each(1, 6, 0))}; {insert(t, each(7, 12, 0))};
            ALTER TABLE {t} CREATE BRANCH dev; {OPERATIONS[operation].format(t=t)}"""
        )
        expected = self.ours.read(self.ours.versions(t))
        self.assertTrue(all(expected.values()))
        return expected

    def test_after_each_operation(self):
        for kind in MAIN_KINDS:
            for operation in OPERATIONS:
                with self.subTest(kind=kind, operation=operation):
                    t = f"{kind}_{operation}"
                    self.maintain(t, self.prepare(t, kind, operation))

    def maintain(self, t: str, expected: dict[Version, list[tuple]]):
        main, *branches = heads = [version for version in expected if not version.tag]
        for head in heads:
            self.java.do("compact", head)
        self.assertGreater(self.java.do("expire_snapshots", main), 0)
        self.java.do("expire_tags", main)
        self.java.do("remove_orphans", main)
        self.assertEqual(self.java.read(list(expected)), expected)

        # Expiry on a branch spares only the files of one of main's tags: see the tests of limits.
        for branch in branches:
            self.java.do("expire_snapshots", branch)
        self.java.do("remove_orphans", main)
        self.assert_reads({head: expected[head] for head in heads})

    def test_the_engines_procedures_and_a_merge_after_them(self):
        for engine, table in [(Spark, "table"), (Flink, "`table`")]:
            with self.subTest(engine.__name__):
                t = engine.__name__.lower()
                expected = self.prepare(t, "fixed", "merge")
                before, named = self.files(t), f"{table} => '{self.database}.{t}'"
                # Orphan clean-up takes only a whole second that has passed.
                time.sleep(1)
                engine(self.warehouse, self.database).sql(
                    f"""CALL sys.compact({named}); CALL sys.expire_snapshots({named}, retain_max => 1, retain_min => 1);
                    CALL sys.expire_tags({named});
                    CALL sys.remove_orphan_files({named}, older_than => '{time.strftime("%F %T")}', mode => 'local')"""
                )
                self.assertTrue(before.keys() - self.files(t).keys())
                self.assert_reads(expected)

                self.ours.sql(f"{insert(f'{t}$branch_dev', {20: 5})}; CALL sys.merge_branch('{t}', 'dev')")
                self.assert_reads({Version(t): expected[Version(t)] + rows({20: 5})})

    def test_java_expires_our_timed_tags_and_no_others(self):
        self.ours.sql(
            f"""{create("t", {})}; {insert("t", {1: 1})}; ALTER TABLE t CREATE TAG kept;
            ALTER TABLE t CREATE TAG weekly RETAIN 7 DAYS;
            CALL sys.create_tag('t', 'brief', time_retained => '1 ms')"""
        )
        self.assertEqual(self.java.do("expire_tags", Version("t")), ["brief"])

    def test_limit_expiry_on_a_branch_ignores_its_tags(self):
        self.prepare("t", "fixed", "branch")
        dev = Version("t", "dev")
        self.java.do("compact", dev)
        self.java.do("expire_snapshots", dev)
        with self.assertRaisesRegex(JavaError, "FileNotFound"):
            self.java.read([Version("t", "dev", "kept")])
        self.assertRegex(self.ours.error("SELECT * FROM `t$branch_dev` FOR VERSION AS OF 'kept'"), "(?i)expir")

    def test_limit_expiry_on_a_branch_spares_only_mains_nearest_earlier_tag(self):
        self.ours.sql(
            f"""{create("t", EDITABLE["fixed"])}; {insert("t", {1: 0})};
            ALTER TABLE t CREATE BRANCH dev; ALTER TABLE t CREATE BRANCH sibling;
            INSERT OVERWRITE t VALUES (1, 1, 1); ALTER TABLE t CREATE TAG later;
            {insert("t$branch_dev", {1: 2})}; {insert("t$branch_dev", {1: 3})}"""
        )
        dev = Version("t", "dev")
        self.java.do("compact", dev)
        self.java.do("expire_snapshots", dev)
        self.assert_reads({Version("t"): rows({1: 1}), Version("t", tag="later"): rows({1: 1}), dev: rows({1: 3})})
        self.assertIn("expiry", self.ours.error("SELECT * FROM t@branch(sibling)"))

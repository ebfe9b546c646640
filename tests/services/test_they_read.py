"""Spark, Flink and Java Paimon 1.3 read each kind of table that we write, after each of our operations."""

import pyarrow as pa
import pyarrow.parquet as pq

from support import warehouses
from support.case import Case, new_database
from support.engines import Flink, OldLibrary, Spark, Version
from support.kinds import (
    EDITABLE,
    MERGING,
    OPTIONS,
    create,
    each,
    insert,
    rows,
    without,
)
from support.process import JavaError, folder


def edited(ours, t: str) -> dict[Version, dict]:
    ours.sql(
        f"""{insert(t, each(1, 12, 0))}; ALTER TABLE {t} CREATE TAG first; ALTER TABLE {t} CREATE BRANCH dev;
        UPDATE {t}@branch(dev) SET v = 1 WHERE id > 9; DELETE FROM {t}@branch(dev) WHERE id = 2;
        ALTER TABLE {t}@branch(dev) CREATE TAG forwarded; CALL sys.fast_forward('{t}', 'dev');
        DELETE FROM {t}@branch(dev) WHERE id = 4; {insert(f"{t}$branch_dev", {13: 2})}"""
    )
    forwarded = without(each(1, 12, 0), 2) | each(10, 12, 1)
    return promoted(ours, t, forwarded, without(forwarded, 4) | {13: 2})


def folded(ours, t: str) -> dict[Version, dict]:
    fold = MERGING[t][1]
    ours.sql(
        f"""{insert(t, each(1, 12, 5))}; ALTER TABLE {t} CREATE TAG first; ALTER TABLE {t} CREATE BRANCH dev;
        {insert(f"{t}$branch_dev", {1: 7, 2: None, 3: 4})};
        ALTER TABLE {t}@branch(dev) CREATE TAG forwarded; CALL sys.fast_forward('{t}', 'dev');
        {insert(f"{t}$branch_dev", {4: 9, 13: 2})}"""
    )
    forwarded = each(1, 12, 5) | {1: fold(5, 7), 2: fold(5, None), 3: fold(5, 4)}
    return promoted(ours, t, forwarded, forwarded | {4: fold(5, 9), 13: 2}, first=5)


def promoted(ours, t: str, forwarded: dict, on_dev: dict, first: int = 0) -> dict[Version, dict]:
    (head,) = ours.column(f"SELECT max(snapshot_id) FROM `{t}$snapshots`")
    ours.sql(
        f"""{insert(t, {14: 3})}; {insert(t, {15: 3})}; CALL sys.merge_branch('{t}', 'dev');
        ALTER TABLE {t} CREATE TAG merged;
        CALL sys.revert('{t}', {head + 1}); ALTER TABLE {t} CREATE TAG reverted;
        CALL sys.compact('{t}'); ALTER TABLE {t} CREATE TAG compacted;
        CALL sys.rollback_to_as_latest('{t}', tag => 'first'); ALTER TABLE {t} CREATE TAG restored;
        CALL sys.replace_branch('{t}', 'dev')"""
    )
    return {
        Version(t, "dev"): on_dev,
        Version(t, tag="forwarded"): forwarded,
        Version(t, tag="merged"): on_dev | {14: 3, 15: 3},
        Version(t, tag="reverted"): on_dev | {15: 3},
        Version(t, tag="compacted"): on_dev | {15: 3},
        Version(t, tag="restored"): each(1, 12, first),
        Version(t): on_dev,
    }


class Kinds(Case):
    def test_each_kind_after_each_operation(self):
        readers = [reader(self.warehouse, self.database) for reader in (OldLibrary, Spark, Flink)]
        for kind, options in OPTIONS.items():
            with self.subTest(kind):
                self.ours.sql(create(kind, options))
                expected = (edited if kind in EDITABLE else folded)(self.ours, kind)
                self.assert_reads({version: rows(values) for version, values in expected.items()}, self.java, *readers)

    def test_evolved_schemas(self):
        readers = [reader(self.warehouse, self.database) for reader in (OldLibrary, Spark, Flink)]
        for t, key in {"appended": "", "keyed": "PRIMARY KEY"}.items():
            with self.subTest(t):
                self.ours.sql(
                    f"""CREATE TABLE {t} (id INT {key}, a INT, b STRING, f FLOAT);
                    INSERT INTO {t} VALUES (1, 1, 'gone', 0.5);
                    ALTER TABLE {t} CREATE TAG first; ALTER TABLE {t} RENAME COLUMN a TO n;
                    ALTER TABLE {t} MODIFY COLUMN n BIGINT;
                    ALTER TABLE {t} MODIFY COLUMN f DOUBLE FIRST; ALTER TABLE {t} DROP COLUMN b;
                    ALTER TABLE {t} ADD COLUMN b STRING;
                    INSERT INTO {t} VALUES (1.5, 2, 5000000000, 'new'); ALTER TABLE {t} CREATE BRANCH dev;
                    ALTER TABLE {t} ADD COLUMN ours INT; INSERT INTO {t} VALUES (2.5, 3, 3, NULL, 30);
                    ALTER TABLE {t}@branch(dev) ADD COLUMN theirs STRING;
                    INSERT INTO {t}@branch(dev) VALUES (3.5, 4, 4, NULL, 'forty');
                    CALL sys.merge_branch('{t}', 'dev')"""
                )
                shared = [(0.5, 1, 1, None), (1.5, 2, 5000000000, "new")]
                merged = [(*row, None, None) for row in shared] + [
                    (2.5, 3, 3, None, 30, None),
                    (3.5, 4, 4, None, None, "forty"),
                ]
                self.assert_reads({Version(t): merged}, *readers)
                self.assert_reads(
                    {Version(t, "dev"): [(*row, None) for row in shared] + [(3.5, 4, 4, None, "forty")]}, *readers
                )
                first, (old, spark, flink) = Version(t, tag="first"), readers
                self.assert_reads({first: [(1, 1, "gone", 0.5)]}, old, spark)
                # Flink shows every version under today's columns.
                self.assertEqual(flink.read([first]), {first: merged[:1]})

    def test_column_chunks_copied_from_a_parquet_file(self):
        ids, path = range(60_000), folder("inputs") / "copied.parquet"
        schema = pa.schema([pa.field("id", pa.int64()), pa.field("text", pa.string(), False), ("v", pa.int32())])
        columns = [ids, [f"{id:060}" for id in ids], [id % 7 or None for id in ids]]
        pq.write_table(pa.table(columns, schema=schema), path, row_group_size=20_000)
        spark, flink, old = (reader(self.warehouse, self.database) for reader in (Spark, Flink, OldLibrary))
        for t, key in {"appended": [], "keyed": ["--key", "id"]}.items():
            with self.subTest(t):
                self.ours.run("import", str(path), "--into", f"{self.database}.{t}", *key)
                self.ours.sql(f"UPDATE {t} SET text = NULL WHERE id = 30001")
                files = self.ours.column(f"SELECT file_path FROM `{t}$files`")
                codecs = {pq.read_metadata(file).row_group(0).column(0).compression for file in files}
                self.assertEqual(codecs, {"SNAPPY", "ZSTD"})
                expected = {
                    f"SELECT id FROM {t} WHERE text IS NULL": [(30001,)],
                    f"SELECT id FROM {t} WHERE text = '{59999:060}'": [(59999,)],
                    f"SELECT v FROM {t} WHERE id = 20000": [(1,)],
                    f"SELECT count(*) FROM {t} WHERE v IS NULL": [(8572,)],
                }
                for engine in (spark, flink):
                    self.assertEqual(engine.query_each(list(expected)), expected)
                self.assert_reads(self.ours.read([Version(t)]), old)

    def test_limit_a_tag_on_a_branch_needs_paimon_2_1(self):
        self.ours.sql(
            f"""{create("t", {})}; {insert("t", {1: 1})}; ALTER TABLE t CREATE BRANCH dev;
            {insert("t$branch_dev", {2: 2})};
            ALTER TABLE t@branch(dev) CREATE TAG x; {insert("t$branch_dev", {3: 3})}"""
        )
        tag, flink = Version("t", "dev", "x"), Flink(self.warehouse, self.database)
        self.assert_reads({tag: rows({1: 1, 2: 2})}, Spark(self.warehouse, self.database))
        with self.assertRaisesRegex(JavaError, "Tag 'x' doesn't exist"):
            flink.read([tag])

    def test_tables_on_s3_and_hdfs(self):
        for start in (warehouses.s3, warehouses.hdfs):
            with self.subTest(start.__name__):
                self.ours = new_database(start())
                self.ours.sql(create("fixed", OPTIONS["fixed"]))
                expected = {version: rows(values) for version, values in edited(self.ours, "fixed").items()}
                self.assert_reads(expected, *(reader(start(), self.ours.database) for reader in (Spark, Flink)))

"""Parquet files whose column chunks go into a table without being encoded again."""

import decimal
import math
import random
import struct

import pyarrow as pa
import pyarrow.parquet as pq

from support import WarehouseTest

GROUP = 20_000
COUNT = 3 * GROUP


def source(ids=range(COUNT)) -> pa.Table:
    columns = {
        "id": pa.array(ids, pa.int64()),
        "text": pa.array([f"é{id:060}" for id in ids]),
        "kind": pa.array([None if id % 3 else "abc"[id % 2] for id in ids]).dictionary_encode(),
        "share": pa.array([math.nan if id == 7 else id / 8 for id in ids]),
        "price": pa.array([decimal.Decimal(id) / 100 for id in ids], pa.decimal128(12, 2)),
        "at": pa.array(ids, pa.timestamp("us", "UTC")),
    }
    return pa.table(columns, pa.schema(pa.field(name, it.type, name != "text") for name, it in columns.items()))


class CopiedChunks(WarehouseTest):
    def saved(self, rows):
        path = self.folder / "rows.parquet"
        pq.write_table(rows, path, row_group_size=GROUP)
        return path

    def files(self, table):
        return list((self.warehouse / "db.db" / table).rglob("*.parquet"))

    def copied(self, table):
        """Ours are compressed with zstd."""
        groups = [pq.read_metadata(file).row_group(0) for file in self.files(table)]
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        return {chunk.path_in_schema for chunk in chunks if chunk.compression == "SNAPPY"}

    def assert_holds(self, table, expected):
        found = self.read(f"db.{table}").sort_by("id")
        for name in expected.column_names:
            self.assertTrue(repr(found[name].to_pylist()) == repr(expected[name].to_pylist()), name)

    def test_rows_are_the_same_and_can_be_edited(self):
        rows = source()
        for table, key in {"plain": [], "keyed": ["--key", "id"]}.items():
            with self.subTest(table):
                self.anabranch("import", str(self.saved(rows)), "--into", f"db.{table}", *key)
                self.assertEqual(self.copied(table) - {"_KEY_id"}, {"id", "text", "kind", "share", "at"})
                self.assert_holds(table, rows)
                self.assertEqual(self.sql(f"SELECT count(*) FROM db.{table} WHERE kind IS NULL"), [(COUNT * 2 // 3,)])
                self.assertEqual(self.sql(f"SELECT id FROM db.{table} WHERE share > 1e9"), [(7,)])
                self.sql(f"UPDATE db.{table} SET text = NULL WHERE id = {GROUP + 1}")
                texts = [None if id == GROUP + 1 else text for id, text in enumerate(rows["text"].to_pylist())]
                self.assert_holds(table, rows.set_column(1, "text", pa.array(texts)))

    def test_the_files_own_statistics_are_not_believed(self):
        path = self.saved(source())
        content = path.read_bytes()
        footer = len(content) - 8 - pq.read_metadata(path).serialized_size
        path.write_bytes(content[:footer] + content[footer:].replace(struct.pack("<q", COUNT - 1), struct.pack("<q", 2 * GROUP)))
        self.assertEqual(pq.read_metadata(path).row_group(2).column(0).statistics.max, 2 * GROUP)
        self.anabranch("import", str(path), "--into", "db.t")
        self.assertIn("id", self.copied("t"))
        self.assertEqual(self.sql(f"SELECT id FROM db.t WHERE id = {COUNT - 1}"), [(COUNT - 1,)])

    def test_the_bounds_of_texts_are_exact(self):
        pick = random.Random(5)
        starts = ["", "a", "abc", "abcd", "abcdé", "abce", "é", "ééé", "ééé" + "z" * 12]
        texts = [None if id % 7 == 0 else pick.choice(starts[id // GROUP :]) + str(pick.randrange(999)) for id in range(COUNT)]
        self.anabranch("import", str(self.saved(source().append_column("word", pa.array(texts)))), "--into", "db.t")
        self.assertIn("word", self.copied("t"))
        (footer,) = map(pq.read_metadata, self.files("t"))
        for group in range(3):
            present = [text for text in texts[group * GROUP : (group + 1) * GROUP] if text is not None]
            found = footer.row_group(group).column(6).statistics
            self.assertEqual((found.min, found.max, found.null_count), (min(present), max(present), GROUP - len(present)))

    def test_keys_out_of_order_are_sorted_and_leave_no_copy_behind(self):
        path = self.saved(source([*range(GROUP, COUNT), *range(GROUP)]))
        self.anabranch("import", str(path), "--into", "db.t", "--key", "id")
        self.assertEqual(self.copied("t"), set())
        self.assert_holds("t", source())

    def test_what_the_table_cannot_take_is_still_refused(self):
        columns = "id BIGINT, text {}, kind STRING {}, share DOUBLE, price DECIMAL(12, 2), at TIMESTAMP_LTZ(6)"
        self.sql(f"CREATE TABLE db.short ({columns.format('VARCHAR(5)', '')})")
        self.sql(f"CREATE TABLE db.required ({columns.format('STRING', 'NOT NULL')})")
        repeated = source([*range(GROUP), *range(GROUP - 1, COUNT)])
        cases = {"too long": ["db.short"], "cannot be NULL": ["db.required"], "duplicate key": ["db.t", "--key", "id"]}
        for message, into in cases.items():
            with self.assertRaisesRegex(AssertionError, message):
                self.anabranch("import", str(self.saved(repeated)), "--into", *into)
        self.assertEqual(self.files(""), [])

    def test_a_damaged_page_is_refused(self):
        path = self.saved(source())
        at, content = pq.read_metadata(path).row_group(2).column(1).data_page_offset, path.read_bytes()
        path.write_bytes(content[:at] + b"\xff" * 64 + content[at + 64 :])
        with self.assertRaisesRegex(AssertionError, "rows.parquet: It is not a readable Parquet file"):
            self.anabranch("import", str(path), "--into", "db.t")
        self.assertEqual(self.files(""), [])

"""Each kind of table, written by one of Anabranch and pypaimon and read or continued by the other."""

import datetime
import decimal

import pyarrow as pa
from pypaimon import CatalogFactory

from support import WarehouseTest, rows

KEYED = "'primary-key' = 'id,day'"
EDITABLE = [
    "",
    "'bucket' = '3', 'bucket-key' = 'id'",
    "'file.format' = 'orc'",
    "'file.format' = 'avro'",
    KEYED,
    f"{KEYED}, 'bucket' = '3'",
    f"{KEYED}, 'bucket' = '-1', 'dynamic-bucket.target-row-num' = '4'",
    f"{KEYED}, 'bucket' = '-2'",
    f"{KEYED}, 'deletion-vectors.enabled' = 'true'",
    "'primary-key' = 'id'",
]


class Tables(WarehouseTest):
    def create(self, name, options):
        self.sql(f"CREATE TABLE db.{name} (id INT, day INT, v BIGINT) PARTITIONED BY (day) WITH ({options})")

    def write(self, name, values):
        builder = CatalogFactory.create({"warehouse": str(self.warehouse)}).get_table(name).new_batch_write_builder()
        schema = pa.schema([pa.field("id", pa.int32(), False), pa.field("day", pa.int32(), False), ("v", pa.int64())])
        writer = builder.new_write()
        writer.write_arrow(pa.Table.from_pylist([dict(zip(schema.names, row)) for row in values], schema))
        builder.new_commit().commit(writer.prepare_commit())

    def test_edits_tags_and_branches(self):
        first = sorted(((id, id % 2, 0) for id in range(1, 21)), key=repr)
        edited = sorted(((id, day, 7 if id > 10 else 0) for id, day, _ in first if id % 5), key=repr)
        for number, options in enumerate(EDITABLE):
            with self.subTest(options):
                name = f"db.t{number}"
                self.create(f"t{number}", options)
                self.sql(
                    f"""INSERT INTO {name} SELECT value, value % 2, 0 FROM generate_series(1, 20);
                    ALTER TABLE {name} CREATE TAG first; ALTER TABLE {name} CREATE BRANCH b;
                    UPDATE {name}@branch(b) SET v = 7 WHERE id > 10; DELETE FROM {name}@branch(b) WHERE id % 5 = 0"""
                )
                self.assertEqual(rows(self.read(name)), first)
                self.assertEqual(rows(self.read(f"{name}$branch_b")), edited)
                self.sql(f"CALL sys.fast_forward('{name}', 'b'); CALL sys.compact('{name}')")
                self.assertEqual(rows(self.read(name)), edited)
                self.assertEqual(rows(self.read(name, {"scan.tag-name": "first"})), first)

    def test_merge_engines(self):
        engines = {
            "'merge-engine' = 'first-row'": [(1, 0, 1), (2, 0, 5)],
            "'merge-engine' = 'partial-update'": [(1, 0, 2), (2, 0, 5)],
            "'merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum'": [(1, 0, 3), (2, 0, 5)],
        }
        for number, (options, expected) in enumerate(engines.items()):
            with self.subTest(options):
                self.create(f"t{number}", f"{KEYED}, {options}")
                self.sql(f"INSERT INTO db.t{number} VALUES (1, 0, 1), (2, 0, 5); INSERT INTO db.t{number} VALUES (1, 0, 2), (2, 0, NULL)")
                self.assertEqual(rows(self.read(f"db.t{number}")), expected)

    def test_a_key_that_both_write_is_there_once_with_the_later_value(self):
        for number, bucket in enumerate(["5", "-2"]):
            with self.subTest(bucket):
                name = f"db.t{number}"
                self.create(f"t{number}", f"{KEYED}, 'bucket' = '{bucket}'")
                self.sql(f"INSERT INTO {name} SELECT value, 0, 1 FROM generate_series(1, 30)")
                self.write(name, [(id, 0, 2) for id in range(11, 31)])
                self.sql(f"UPDATE {name} SET v = v + 1 WHERE id > 20")
                expected = sorted(((id, 0, 1 + (id - 1) // 10) for id in range(1, 31)), key=repr)
                self.assertEqual(self.sql(f"SELECT * FROM {name}"), expected)
                self.assertEqual(rows(self.read(name)), expected)

    def test_types(self):
        self.sql(
            """CREATE TABLE db.t (p STRING, day DATE, d DECIMAL(20, 3), at TIMESTAMP(6), b BYTES, l ARRAY<INT>,
                m MAP<STRING, INT>, r ROW<x INT, y STRING>, f DOUBLE, ok BOOLEAN) PARTITIONED BY (p);
            INSERT INTO db.t VALUES ('eu', '2024-02-29', -12345678901234567.891, '1969-12-31 23:59:59.999999', X'00ff',
                array(1, NULL), map('k', 2), row(3, 'é'), 0.1, true);
            CREATE TABLE db.blobs (id INT, body BLOB); INSERT INTO db.blobs VALUES (1, X'cafe')"""
        )
        at = datetime.datetime(1969, 12, 31, 23, 59, 59, 999999)
        number = decimal.Decimal("-12345678901234567.891")
        row = ("eu", datetime.date(2024, 2, 29), number, at, b"\x00\xff", [1, None], [("k", 2)], {"x": 3, "y": "é"}, 0.1, True)
        self.assertEqual(rows(self.read("db.t")), [row])
        self.assertEqual(rows(self.read("db.blobs")), [(1, b"\xca\xfe")])

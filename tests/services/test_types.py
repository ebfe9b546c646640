"""Every type, as a value, a key, a partition and a statistic."""

import datetime
import decimal
from typing import NamedTuple

from pyspark.sql import Row
from pyspark.sql.types import VariantVal

from support.case import Case
from support.engines import Flink, OldLibrary, Spark, Version, in_order

LONG = "z" * 16


class Scalar(NamedTuple):
    """Three values in rising order, as Java prints them. Spark has no `spark` type if it is None."""

    type: str
    values: list
    spark: str | None = ""

    def literal(self, index: int, engine) -> str:
        value, is_spark = self.values[index], isinstance(engine, Spark)
        if "BINARY" in self.type:
            return f"X'{value}'"
        if "TIMESTAMP" in self.type:
            value = value.replace("T", " ").removesuffix("Z")
        return f"CAST('{value}' AS {self.spark if is_spark and self.spark else self.type})"


# Filters use the first and last values, so Flink's literals must hold them: seven digits of a FLOAT, whole seconds
# of a TIME. None is inside the last second of 1969, which ORC cannot store.
SCALARS = {
    "c_boolean": Scalar("BOOLEAN", [False, True, True]),
    "c_tinyint": Scalar("TINYINT", [-128, 0, 127]),
    "c_smallint": Scalar("SMALLINT", [-32768, 0, 32767]),
    "c_int": Scalar("INT", [-(2**31), 0, 2**31 - 1]),
    "c_bigint": Scalar("BIGINT", [-(2**63), 0, 2**63 - 1]),
    "c_float": Scalar("FLOAT", [-1.5, 0.0, 1024.5]),
    "c_double": Scalar("DOUBLE", [-1e100, 0.0001, 12345678.9]),
    "c_small_decimal": Scalar("DECIMAL(5, 2)", ["-999.99", "0.00", "1.50"]),
    "c_decimal": Scalar("DECIMAL(18, 4)", ["-99999999999999.9999", "0.0001", "1.5000"]),
    "c_wide_decimal": Scalar(
        "DECIMAL(38, 10)", ["-1234567890123456789012345678.0123456789", "-1.0000000000", "128.0000000000"]
    ),
    "c_char": Scalar("CHAR(2)", ["ab", "cd", "éü"], "STRING"),
    # Statistics keep 16 characters.
    "c_string": Scalar("STRING", ["a b/c:d=e%", f"{LONG}1", f"{LONG}2🙂"]),
    "c_binary": Scalar("VARBINARY(20)", ["0001", "7f" * 18, "ff00"]),
    "c_date": Scalar("DATE", ["1900-01-01", "1969-12-31", "2024-02-29"]),
    "c_time": Scalar("TIME(3)", ["00:00:01", "12:30:45.500", "23:59:59"], None),
    "c_seconds": Scalar(
        "TIMESTAMP(0)", ["1969-12-31T23:59:59", "1970-01-01T00:00:01", "2024-02-29T12:30:45"], "TIMESTAMP_NTZ"
    ),
    "c_millis": Scalar(
        "TIMESTAMP(3)", ["1969-12-31T23:59:58.999", "1970-01-01T00:00:01", "2024-02-29T12:30:45.120"], "TIMESTAMP_NTZ"
    ),
    "c_micros": Scalar(
        "TIMESTAMP(6)",
        ["1969-12-31T23:59:58.999999", "1970-01-01T00:00:01", "2024-02-29T12:30:45.123456"],
        "TIMESTAMP_NTZ",
    ),
    "c_nanos": Scalar(
        "TIMESTAMP(9)", ["1969-12-31T23:59:58.999999999", "1970-01-01T00:00:01", "2024-02-29T12:30:45.123456789"], None
    ),
    "c_instant": Scalar(
        "TIMESTAMP_LTZ(6)",
        ["1969-12-31T23:59:58.999999Z", "1970-01-01T00:00:01Z", "2024-02-29T12:30:45.123456Z"],
        "TIMESTAMP",
    ),
}
IN_SPARK = [name for name, scalar in SCALARS.items() if scalar.spark is not None]

# Each type's literal in our SQL, and its value.
NESTED = {
    "ARRAY<INT>": ("array(1, NULL)", [1, None]),
    "ARRAY<DECIMAL(20, 2)>": ("array(-1.25)", ["-1.25"]),
    "ARRAY<TIMESTAMP(6)>": ("array('2024-02-29 12:30:45.123456')", ["2024-02-29T12:30:45.123456"]),
    "MAP<STRING, ARRAY<STRING>>": ("map('k', array('é'))", {"k": ["é"]}),
    "ROW<x INT, y ROW<z DATE, b BYTES>>": ("row(1, row('2024-02-29', X'00ff'))", [1, ["2024-02-29", "00ff"]]),
    "ARRAY<ROW<x INT, y STRING>>": ("array(row(1, 'one'))", [[1, "one"]]),
}


def plain(value):
    """One of Spark's values, as Java prints it."""
    match value:
        case Row() | list():
            return [plain(element) for element in value]
        case dict():
            return {key: plain(element) for key, element in value.items()}
        case bytearray() | bytes():
            return value.hex()
        case datetime.datetime():
            return value.isoformat(
                timespec="milliseconds" if value.microsecond and not value.microsecond % 1000 else "auto"
            )
        case datetime.date() | decimal.Decimal():
            return str(value)
        case VariantVal():
            return value.toJson()
    return value


class Types(Case):
    def setUp(self):
        super().setUp()
        self.spark, self.flink, self.old = (
            engine(self.warehouse, self.database) for engine in (Spark, Flink, OldLibrary)
        )

    def write_scalars(self, table: str, names: list[str], clauses: str = "") -> list[tuple]:
        """Each row in a commit of its own, so that each file's statistics are of one value."""
        columns = ", ".join(f"{name} {SCALARS[name].type}" for name in names)
        values = [", ".join(SCALARS[name].literal(id, self.ours) for name in names) for id in range(3)]
        inserts = ";".join(f"INSERT INTO {table} VALUES ({id}, {row})" for id, row in enumerate(values))
        self.ours.sql(f"CREATE TABLE {table} (id INT, {columns}) {clauses}; {inserts}")
        return [(id, *(SCALARS[name].values[id] for name in names)) for id in range(3)]

    def assert_java_reads(self, table: str, expected: list[tuple], *readers):
        for reader in readers:
            found = reader.read([Version(table)])[Version(table)]
            if reader is self.spark:
                found = in_order(map(plain, map(list, found)))
            self.assertEqual(found, in_order(expected), type(reader).__name__)

    def test_scalars_keep_their_values(self):
        expected = self.write_scalars("t", list(SCALARS)) + [(3, *[None] * len(SCALARS))]
        self.ours.sql("INSERT INTO t (id) VALUES (3); CALL sys.compact('t')")
        self.assert_java_reads("t", expected, self.java, self.old, self.flink)
        for id, *found in self.spark.sql(f"SELECT id, {', '.join(IN_SPARK)} FROM t"):
            values = dict(zip(SCALARS, expected[id][1:]))
            # Spark's client gives an instant in the local zone, which is UTC.
            values["c_instant"] = values["c_instant"] and values["c_instant"].removesuffix("Z")
            self.assertEqual(plain(found), [values[name] for name in IN_SPARK])

    def test_nested_values(self):
        columns = ", ".join(f"c{number} {type}" for number, type in enumerate(NESTED))
        literals, values = zip(*NESTED.values())
        self.ours.sql(
            f"""CREATE TABLE t (id INT PRIMARY KEY, {columns});
            INSERT INTO t VALUES (1, {", ".join(literals)}); INSERT INTO t VALUES (2{", NULL" * len(NESTED)})"""
        )
        self.assert_java_reads(
            "t", [(1, *values), (2, *[None] * len(NESTED))], self.java, self.old, self.flink, self.spark
        )

    def test_multisets_which_spark_lacks(self):
        self.ours.sql("CREATE TABLE t (c MULTISET<STRING>); INSERT INTO t VALUES (map('a', 2))")
        self.assert_java_reads("t", [({"a": 2},)], self.java, self.old, self.flink)

    def test_nanoseconds_inside_an_array(self):
        self.ours.sql(
            "CREATE TABLE t (c ARRAY<TIMESTAMP(9)>); INSERT INTO t VALUES (array('2024-02-29 12:30:45.123456789'))"
        )
        self.assert_java_reads("t", [(["2024-02-29T12:30:45.123456789"],)], self.java, self.old, self.flink)

    def test_variants_blobs_and_vectors(self):
        self.ours.sql(
            """CREATE TABLE variants (id INT, c VARIANT);
            INSERT INTO variants VALUES (1, parse_json('{"a":[1,true]}')), (2, NULL);
            CREATE TABLE blobs (id INT, c BLOB); INSERT INTO blobs VALUES (1, X'cafe'), (2, NULL);
            CREATE TABLE vectors (id INT, c VECTOR<FLOAT, 2>); INSERT INTO vectors VALUES (1, [0.5, 1]), (2, NULL)"""
        )
        for table, value in {"variants": '{"a":[1,true]}', "blobs": "cafe", "vectors": [0.5, 1.0]}.items():
            with self.subTest(table):
                self.assert_java_reads(table, [(1, value), (2, None)], self.java, self.flink, self.spark)

    def test_we_read_and_rewrite_what_flink_wrote_in_each_format(self):
        expected = self.write_scalars("t", list(SCALARS))
        for format in ["parquet", "orc", "avro"]:
            with self.subTest(format):
                # Avro has no nanoseconds.
                names = ", ".join(["id", *(name for name in SCALARS if (format, name) != ("avro", "c_nanos"))])
                self.flink.sql(f"CREATE TABLE in_{format} WITH ('file.format' = '{format}') AS SELECT {names} FROM t")
                self.assertEqual(self.ours.sql(f"SELECT * FROM in_{format}"), self.ours.sql(f"SELECT {names} FROM t"))
                self.ours.sql(f"DELETE FROM in_{format} WHERE id = 1")
                self.assertEqual(
                    self.flink.sql(f"SELECT * FROM in_{format}"), self.flink.sql(f"SELECT {names} FROM t WHERE id <> 1")
                )
        self.assert_java_reads("t", expected, self.flink)

    def test_each_type_of_key_goes_to_the_bucket_that_java_picks(self):
        self.assert_flink_finds_our_rows(
            lambda name: f"WITH ('primary-key' = '{name}', 'bucket' = '61')", list(SCALARS)
        )

    def test_each_type_of_partition_has_the_folder_that_java_expects(self):
        refused = ["c_binary", "c_float", "c_double"]
        for name in refused:
            error = self.ours.error(f"CREATE TABLE t (id INT, p {SCALARS[name].type}) PARTITIONED BY (p)")
            self.assertIn("cannot name a partition", error)
        names = [name for name in SCALARS if name not in refused]
        self.assert_flink_finds_our_rows(
            lambda name: f"PARTITIONED BY ({name}) WITH ('primary-key' = 'k,{name}', 'bucket' = '1')", names
        )

    def assert_flink_finds_our_rows(self, clauses, names: list[str]):
        """Flink writes each of our keys again, which leaves two rows for a key that we misplaced."""
        written = {}
        for name in names:
            with self.subTest(name):
                scalar = SCALARS[name]
                indexes = [scalar.values.index(value) for value in dict.fromkeys(scalar.values)]
                values = ", ".join(f"({scalar.literal(index, self.ours)}, 0, 0)" for index in indexes)
                self.ours.sql(
                    f"""CREATE TABLE {name} ({name} {scalar.type}, k INT, v INT) {clauses(name)};
                    INSERT INTO {name} VALUES {values}"""
                )
                self.assert_java_reads(name, [(scalar.values[index], 0, 0) for index in indexes], self.java)
                written[name] = indexes
        self.flink.use()
        inserts = "".join(f"INSERT INTO {name} SELECT {name}, k, 1 FROM {name};" for name in written)
        self.flink.run(f"EXECUTE STATEMENT SET BEGIN {inserts} END")
        for name, indexes in written.items():
            with self.subTest(name):
                self.assert_java_reads(name, [(SCALARS[name].values[index], 0, 1) for index in indexes], self.java)
                self.assertEqual(self.ours.column(f"SELECT v FROM {name}"), [1] * len(indexes))

    def test_filters_on_our_statistics_lose_no_rows(self):
        self.write_scalars("t", list(SCALARS))
        self.ours.sql(
            "INSERT INTO t (id) VALUES (3); ALTER TABLE t CREATE BRANCH one_file; CALL sys.compact('t$branch_one_file')"
        )
        for engine, names in [(self.spark, IN_SPARK), (self.flink, list(SCALARS))]:
            for table in ["t", "`t$branch_one_file`"]:
                expected = {}
                for name in names:
                    scalar, select = SCALARS[name], f"SELECT id FROM {table} WHERE {name}"
                    expected[f"{select} IS NULL"] = [(3,)]
                    for index in (0, 2):
                        matches = [(id,) for id in range(3) if scalar.values[id] == scalar.values[index]]
                        expected[f"{select} = {scalar.literal(index, engine)}"] = matches
                with self.subTest(type(engine).__name__, table=table):
                    found = engine.query_each(list(expected))
                    self.assertEqual({query: rows for query, rows in found.items() if rows != expected[query]}, {})

    def test_a_nan_hides_no_row_from_a_filter(self):
        self.ours.sql("CREATE TABLE t (id INT, c DOUBLE); INSERT INTO t VALUES (1, 1), (2, 'NaN'), (3, 2)")
        expected = {"SELECT id FROM t WHERE c = 1": [(1,)], "SELECT id FROM t WHERE c < 3": [(1,), (3,)]}
        # Spark sorts NaN above every number.
        expected["SELECT id FROM t WHERE c > 5"] = [(2,)]
        self.assertEqual(self.spark.query_each(list(expected)), expected)

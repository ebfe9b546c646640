"""Imports and exports of other shapes than lineitem's, against DuckDB."""

import duckdb
from measure import COMPARISONS, FOLDER, KEY, anabranch, compare, duckdb_copy, empty, imported, lineitem
from pyarrow import parquet

LINEITEM = lineitem("parquet")
WIDE = ", ".join(f"hash(range + {column}) % 100000 AS c{column}" for column in range(500))
TEXTS = "string_agg(l_comment, ', \"') AS body"
INPUTS = {
    "tiny.csv": f"FROM '{LINEITEM}' LIMIT 1000",
    "wide.csv": f"SELECT {WIDE} FROM range(100000)",
    "texts.csv": f"SELECT l_orderkey // 64 AS id, {TEXTS} FROM '{LINEITEM}' GROUP BY 1",
    "shuffled.parquet": f"FROM '{LINEITEM}' ORDER BY hash({KEY})",
    "days.parquet": f"SELECT *, l_partkey % 1000 AS day FROM '{LINEITEM}'",
}

empty("warehouse")
for name, query in INPUTS.items():
    duckdb.execute(f"COPY ({query}) TO '{FOLDER / name}'")
parquet.write_table(parquet.read_table(LINEITEM), FOLDER / "arrow.parquet")

print(COMPARISONS)
for title, name in (
    ("A CSV of 1,000 rows", "tiny.csv"),
    ("A CSV of 500 columns and 100,000 rows", "wide.csv"),
    ("A CSV of long, quoted texts", "texts.csv"),
    ("Lineitem as pyarrow writes it", "arrow.parquet"),
    ("Lineitem as DuckDB writes it", "days.parquet"),
):
    path = FOLDER / name
    compare(title, imported(path, path.stem), {"DuckDB": duckdb_copy(f"FROM '{path}'")})

shuffled, days = FOLDER / "shuffled.parquet", FOLDER / "days.parquet"
compare("Shuffled keys", imported(shuffled, "keyed", "--key", KEY), {"DuckDB sorted": duckdb_copy(f"FROM '{shuffled}' ORDER BY {KEY}")})
by_day = duckdb_copy(f"FROM '{days}'", FOLDER / "by-day", "COMPRESSION zstd, PARTITION_BY day, OVERWRITE")
compare("1,000 partitions", imported(days, "parted", "--partition-by", "day"), {"DuckDB": by_day})
for kind, options in (("csv", "HEADER"), ("parquet", "COMPRESSION zstd")):
    to = FOLDER / f"exported.{kind}"
    compare(f"Export to .{kind}", lambda _: anabranch("export", "db.days0", "--to", to), {"DuckDB": duckdb_copy(f"FROM '{days}'", to, options)})

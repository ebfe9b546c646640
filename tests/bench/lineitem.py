"""Times whole `anabranch` commands against their peers on TPC-H lineitem at scale 1. The peers' start-up is not timed."""

from pathlib import Path

import deltalake
import duckdb
from measure import COMPARISONS, FOLDER, KEY, OUT, Q1, RUNS, Job, anabranch, compare, duckdb_copy, empty, growth, imported, lineitem, sql
from pyarrow import csv, parquet
from pypaimon_rust.datafusion import PaimonCatalog, SQLContext

CSV, PARQUET, CHANGES = lineitem("csv"), lineitem("parquet"), FOLDER / "changes.parquet"
DELTA, STOCK = FOLDER / "delta", FOLDER / "stock"

stock = SQLContext()


def prepare() -> None:
    empty("warehouse", DELTA.name, STOCK.name)
    deltalake.write_deltalake(DELTA, parquet.read_table(PARQUET))
    STOCK.mkdir()
    stock.register_catalog("paimon", {"warehouse": str(STOCK)})


def duckdb_query(query: str) -> Job:
    return lambda _: duckdb.execute(query).fetchall()


def stock_import(name: str, key: str = "") -> Job:
    """The stock crate reads no files, so it is given the rows of one of our tables."""
    columns = ", ".join(f"{row[0]} {row[1]}".replace("VARCHAR", "STRING") for row in duckdb.execute(f"DESCRIBE '{PARQUET}'").fetchall())
    ending = f", PRIMARY KEY ({key})) WITH ('bucket' = '1')" if key else ")"

    def job(run: int) -> None:
        stock.sql(f"CREATE TABLE paimon.default.{name}{run} ({columns}{ending}")
        stock.sql(f"INSERT INTO paimon.default.{name}{run} SELECT * FROM ours.db.plain0")

    return job


def stock_csv_import(run: int) -> None:
    """Here pyarrow reads the file for it."""
    rows = csv.read_csv(CSV)
    types = {"int64": "BIGINT", "double": "DOUBLE", "string": "STRING", "date32[day]": "DATE"}
    stock.sql(f"CREATE TABLE paimon.default.csv{run} ({', '.join(f'{field.name} {types[str(field.type)]}' for field in rows.schema)})")
    builder = PaimonCatalog({"warehouse": str(STOCK)}).get_table(f"default.csv{run}").new_batch_write_builder()
    writer = builder.new_write()
    for batch in rows.to_batches():
        writer.write_arrow(batch)
    builder.new_commit().commit(writer.prepare_commit())


def imports() -> None:
    compare("CSV to a new table", imported(CSV, "csv"), {"DuckDB": duckdb_copy(f"FROM '{CSV}'"), "stock": stock_csv_import})
    stock.register_catalog("ours", {"warehouse": str(FOLDER / "warehouse")}, "")
    compare("Parquet to a new table", imported(PARQUET, "plain"), {"DuckDB": duckdb_copy(f"FROM '{PARQUET}'"), "stock": stock_import("plain")})
    peers = {"DuckDB sorted": duckdb_copy(f"FROM '{PARQUET}' ORDER BY {KEY}"), "stock": stock_import("keyed", KEY)}
    compare("Parquet to a keyed table", imported(PARQUET, "keyed", "--key", KEY), peers)


def table_sizes() -> str:
    def size(table: Path) -> str:
        return f"{sum(file.stat().st_size for file in table.rglob('*.parquet')) / 1e6:.0f} MB"

    sources = {"csv0": CSV, "plain0": PARQUET, "keyed0": PARQUET}
    rows = (f"| {name[:-1]} | {size(FOLDER / 'warehouse/db.db' / name)} | {size(STOCK / 'default.db' / name)} | {source.stat().st_size / 1e6:.0f} MB |" for name, source in sources.items())
    return "\n".join(["\n| Table | Anabranch | Stock | Source file |\n|---|---|---|---|", *rows])


def changes() -> None:
    def delta_update(run: int) -> None:
        deltalake.DeltaTable(DELTA).update({"l_comment": f"'{run}'"}, predicate="l_orderkey = 3000001")

    def delta_merge(_: int) -> None:
        same_key = "t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber"
        merge = deltalake.DeltaTable(DELTA).merge(parquet.read_table(CHANGES), same_key, source_alias="s", target_alias="t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()

    for table, kind in (("keyed1", "keyed"), ("plain1", "append")):
        update = sql(f"UPDATE db.{table} SET l_comment = '{{run}}' WHERE l_orderkey = 3000001")
        compare(f"UPDATE one order, {kind} table", update, {"delta-rs": delta_update})

    scattered = "l_orderkey % 1499 = 1 AND l_linenumber = 1"
    for run in range(RUNS):
        anabranch("sql", f"ALTER TABLE db.keyed{run} CREATE BRANCH b; UPDATE db.keyed{run}@branch(b) SET l_comment = 'x' WHERE {scattered}")
    duckdb_copy(f"SELECT * REPLACE (IF({scattered}, 'x', l_comment) AS l_comment) FROM '{PARQUET}'")(0)
    join = duckdb_query(f"SELECT count(*) FROM '{PARQUET}' a FULL JOIN '{OUT}' b USING ({KEY}) WHERE a IS DISTINCT FROM b")
    compare("Diff, 1,000 scattered rows changed", lambda _: anabranch("diff", "db.keyed0", "main", "b", "--format", "csv"), {"DuckDB full join": join})
    for run in range(RUNS):
        anabranch("sql", f"UPDATE db.keyed{run} SET l_tax = 0 WHERE l_orderkey = 7")
    compare("Merge of that branch after main has moved", sql("CALL sys.merge_branch('db.keyed{run}', 'b')"), {})

    duckdb_copy(f"SELECT * REPLACE ('new' AS l_comment) FROM '{PARQUET}' WHERE l_orderkey % 17 = 1", CHANGES)(0)
    compare("Upsert 6% of the rows", lambda run: anabranch("import", CHANGES, "--into", f"db.keyed{run}", "--mode", "upsert"), {"delta-rs": delta_merge})


def queries() -> None:
    for title, query in (("200 rows at offset 5M", "SELECT * FROM {} LIMIT 200 OFFSET 5000000"), ("TPC-H Q1", Q1)):
        peers = {"DuckDB": duckdb_query(query.format(f"'{PARQUET}'")), "stock": lambda _: stock.sql(query.format("paimon.default.plain0"))}
        compare(title, sql(query.format("db.plain0")), peers)


def histories() -> None:
    for table, commits in (("young", 10), ("old", 5000), ("short", 100), ("long", 10000)):
        inserts = "".join(f"INSERT INTO db.{table} VALUES ({number});" for number in range(commits))
        anabranch("sql", script=f"CREATE TABLE db.{table} (id INT PRIMARY KEY); {inserts}")
    growth("A commit, after 10 and after 5,000", sql("INSERT INTO db.young VALUES (-1)"), sql("INSERT INTO db.old VALUES (-1)"))
    growth("The latest 50 commits, of 100 and of 10,000", *(lambda _, table=table: anabranch("log", f"db.{table}", "-n", 50) for table in ("short", "long")))

    for table in ("fresh", "edited"):
        anabranch("import", PARQUET, "--into", f"db.{table}", "--key", KEY)
    anabranch("sql", script="".join(f"UPDATE db.edited SET l_tax = 0 WHERE l_orderkey = {edit * 5984 + 1};" for edit in range(1000)))
    growth("Q1 on a keyed table, fresh and after 1,000 edits", sql(Q1.format("db.fresh")), sql(Q1.format("db.edited")))
    pages = (sql(f"SELECT * FROM db.edited LIMIT 200 OFFSET {offset}") for offset in (1, 6_000_000))
    growth("That table's first page and its last", *pages)


prepare()
print(COMPARISONS)
imports()
sizes = table_sizes()
changes()
queries()
print(sizes)
print("\n| Growth | Small | Large | Ratio |\n|---|---|---|---|")
histories()

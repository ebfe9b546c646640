"""Times whole `anabranch` commands against DuckDB and delta-rs on TPC-H lineitem at scale 1.

Usage: lineitem.py ANABRANCH FOLDER. The peers are timed in this process, without their start-up.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import deltalake
import duckdb
from pyarrow import parquet

RUNS = 3
PROGRAM, FOLDER = sys.argv[1], Path(sys.argv[2])
CSV, PARQUET, WAREHOUSE, DELTA, OUT = (FOLDER / name for name in ("lineitem.csv", "lineitem.parquet", "warehouse", "delta", "out.parquet"))
KEY = "l_orderkey,l_linenumber"
Q1 = """SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice * (1 - l_discount)), avg(l_discount), count(*)
    FROM {} WHERE l_shipdate <= DATE '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2"""


def anabranch(*arguments: object) -> None:
    command = [PROGRAM, "-w", str(WAREHOUSE), *map(str, arguments)]
    subprocess.run(command, env={**os.environ, "ANABRANCH_HOME": str(FOLDER / "home")}, check=True, capture_output=True)


def median(job: Callable[[int], object]) -> float:
    seconds = []
    for run in range(RUNS):
        start = time.perf_counter()
        job(run)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def compare(title: str, ours: Callable[[int], object], peer: str, theirs: Callable[[int], object]) -> None:
    our_time, their_time = median(ours), median(theirs)
    print(f"| {title} | {our_time:.2f} s | {peer} {their_time:.2f} s | {their_time / our_time:.1f}× |", flush=True)


def duckdb_copy(query: str) -> Callable[[int], object]:
    return lambda _: duckdb.execute(f"COPY ({query}) TO '{OUT}' (COMPRESSION zstd)")


def main() -> None:
    for path in (CSV, PARQUET):
        if not path.exists():
            generator = Path(sys.executable).with_name("tpchgen-cli")
            subprocess.run([generator, path.suffix[1:], "-s", "1", "--tables", "lineitem", "--output-dir", FOLDER], check=True)
    for folder in (WAREHOUSE, DELTA):
        shutil.rmtree(folder, ignore_errors=True)
    deltalake.write_deltalake(DELTA, parquet.read_table(PARQUET))

    print("| Job | Anabranch | Peer | Ratio |\n|---|---|---|---|")
    compare("CSV to a new table", lambda run: anabranch("import", CSV, "--into", f"db.csv{run}"), "DuckDB", duckdb_copy(f"FROM '{CSV}'"))
    compare("Parquet to a new table", lambda run: anabranch("import", PARQUET, "--into", f"db.plain{run}"), "DuckDB", duckdb_copy(f"FROM '{PARQUET}'"))
    keyed = lambda run: anabranch("import", PARQUET, "--into", f"db.keyed{run}", "--key", KEY)
    compare("Parquet to a keyed table", keyed, "DuckDB, sorted", duckdb_copy(f"FROM '{PARQUET}' ORDER BY {KEY}"))
    delta_update = lambda run: deltalake.DeltaTable(DELTA).update({"l_comment": f"'{run}'"}, predicate="l_orderkey = 3000001")
    for table in ("keyed", "plain"):
        update = lambda run: anabranch("sql", f"UPDATE db.{table}1 SET l_comment = '{run}' WHERE l_orderkey = 3000001")
        compare(f"UPDATE one order, {table} table", update, "delta-rs", delta_update)

    scattered = "l_orderkey % 1499 = 1 AND l_linenumber = 1"
    anabranch("sql", f"ALTER TABLE db.keyed0 CREATE BRANCH b; UPDATE db.keyed0@branch(b) SET l_comment = 'x' WHERE {scattered}")
    duckdb_copy(f"SELECT * REPLACE (IF({scattered}, 'x', l_comment) AS l_comment) FROM '{PARQUET}'")(0)
    join = lambda _: duckdb.execute(f"SELECT count(*) FROM '{PARQUET}' a FULL JOIN '{OUT}' b USING ({KEY}) WHERE a IS DISTINCT FROM b").fetchall()
    compare("Diff, 1,000 scattered rows changed", lambda _: anabranch("diff", "db.keyed0", "main", "b", "--format", "csv"), "DuckDB, full join", join)
    compare("Aggregate like TPC-H Q1", lambda _: anabranch("sql", Q1.format("db.plain0")), "DuckDB", lambda _: duckdb.execute(Q1.format(f"'{PARQUET}'")).fetchall())


main()

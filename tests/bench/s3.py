"""Lineitem on an S3 store that is started here, behind a proxy that delays every request."""

import multiprocessing
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "services"))

import deltalake
import measure
from measure import COMPARISONS, FOLDER, KEY, Q1, anabranch, compare, imported, lineitem, sql
from pyarrow import parquet
from pypaimon_rust.datafusion import SQLContext
from support import install, process, warehouses
from support.proxy import Proxy, delayed

DELAY_SECONDS = 0.03
SOURCE = lineitem("parquet")


def compare_on(store: warehouses.Warehouse) -> None:
    measure.warehouse[:] = store.arguments()
    delta_options = {
        "endpoint": store.options["s3.endpoint"],
        "region": store.options["s3.region"],
        "access_key_id": store.options["s3.access-key"],
        "secret_access_key": store.options["s3.secret-key"],
        "allow_http": "true",
    }

    def delta_import(run: int) -> None:
        deltalake.write_deltalake(f"s3://{warehouses.BUCKET}/delta{run}", parquet.read_table(SOURCE), storage_options=delta_options)

    def delta() -> deltalake.DeltaTable:
        return deltalake.DeltaTable(f"s3://{warehouses.BUCKET}/delta0", storage_options=delta_options)

    def delta_update(run: int) -> None:
        delta().update({"l_comment": f"'{run}'"}, predicate="l_orderkey = 3000001")

    def stock_query(query: str) -> None:
        stock = SQLContext()
        stock.register_catalog("paimon", {"warehouse": store.location, **store.options}, "")
        stock.sql(query.format("paimon.db.plain0"))

    compare("Parquet to a new table", imported(SOURCE, "plain"), {"delta-rs": delta_import})
    for title, query in (("The first 200 rows", "SELECT * FROM {} LIMIT 200"), ("TPC-H Q1", Q1)):
        peers = {"stock": lambda _: stock_query(query), "delta-rs": lambda _: deltalake.QueryBuilder().register("t", delta()).execute(query.format("t")).read_all()}
        compare(title, sql(query.format("db.plain0")), peers)
    anabranch("import", SOURCE, "--into", "db.keyed", "--key", KEY)
    compare("UPDATE one order, keyed table", sql("UPDATE db.keyed SET l_comment = '{run}' WHERE l_orderkey = 3000001"), {"delta-rs": delta_update})
    compare("The history", lambda _: anabranch("log", "db.keyed"), {"delta-rs": lambda _: delta().history()})


install.cache = FOLDER.parent / "services"
with tempfile.TemporaryDirectory(dir=FOLDER) as work, process.running:
    process.work = Path(work)
    direct = warehouses.s3()
    proxy = Proxy(direct.options["s3.endpoint"], delayed(DELAY_SECONDS), remembers=False)
    # In a process of its own, as a peer can hold the interpreter's lock while it waits for a reply.
    multiprocessing.get_context("fork").Process(target=proxy.serve_forever, daemon=True).start()
    print(COMPARISONS)
    compare_on(direct.having({"s3.endpoint": proxy.url}))

"""How time and memory grow from 1 GB of CSV to 10 GB. Each job runs once."""

import time

from measure import FOLDER, KEY, anabranch, empty, lineitem

SCALES = (1.3, 13)
CHANGE = "UPDATE db.keyed@branch(b) SET l_comment = 'x' WHERE l_orderkey % 100 = 1"


def measured(*arguments: object) -> str:
    start = time.perf_counter()
    peak = anabranch(*arguments)
    return f"{time.perf_counter() - start:.1f} s, {peak} MB"


def jobs(scale: float) -> dict[str, str]:
    csv = lineitem("csv", scale)
    empty("warehouse")
    results = {
        "CSV to a new table": measured("import", csv, "--into", "db.plain"),
        "CSV to a keyed table": measured("import", csv, "--into", "db.keyed", "--key", KEY),
        "UPDATE 1% of it on a branch": measured("sql", f"ALTER TABLE db.keyed CREATE BRANCH b; {CHANGE}"),
        "Diff": measured("sql", "SELECT count(*) FROM diff('db.keyed', 'main', 'b')"),
        "Merge": measured("sql", "DELETE FROM db.keyed WHERE l_orderkey = 7; CALL sys.merge_branch('db.keyed', 'b')"),
        "Export, sorted": measured("export", "SELECT * FROM db.plain ORDER BY l_partkey", "--to", FOLDER / "sorted.parquet"),
    }
    csv.unlink()
    return results


small, large = map(jobs, SCALES)
print("\n| Job | 1 GB | 10 GB |\n|---|---|---|")
for title in small:
    print(f"| {title} | {small[title]} | {large[title]} |")

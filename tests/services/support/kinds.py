"""The kinds of table. Each has the columns id, day and v, and is partitioned by day."""

from .engines import sql_options

KEYED = {"primary-key": "id,day", "bucket": "3"}
VECTORS = {"deletion-vectors.enabled": "true"}

# Those that take UPDATE and DELETE.
EDITABLE = {
    "appended": {},
    "appended_buckets": {"bucket": "3", "bucket-key": "id"},
    "appended_vectors": VECTORS,
    "appended_orc": {"file.format": "orc"},
    "fixed": KEYED,
    "fixed_avro": KEYED | {"file.format": "avro"},
    "dynamic": KEYED | {"bucket": "-1", "dynamic-bucket.target-row-num": "3"},
    "cross_partition": {"primary-key": "id", "bucket": "-1"},
    "postponed": KEYED | {"bucket": "-2"},
    "vectors": KEYED | VECTORS,
}
# Each with what it makes of two values for one key.
MERGING = {
    "first_row": (KEYED | {"merge-engine": "first-row"}, lambda old, new: old),
    "partial_update": (KEYED | {"merge-engine": "partial-update"}, lambda old, new: old if new is None else new),
    "aggregation": (
        KEYED | {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"},
        lambda old, new: old + (new or 0),
    ),
    "sequenced": (KEYED | {"sequence.field": "v"}, lambda old, new: max(old, new or 0)),
}
OPTIONS = EDITABLE | {kind: options for kind, (options, _) in MERGING.items()}
# One of each way to store rows, for the tests that repeat over something else too.
MAIN_KINDS = ["appended", "fixed", "dynamic", "vectors"]


def create(table: str, options: dict[str, str], keyword: str = "WITH") -> str:
    """Spark's keyword is TBLPROPERTIES."""
    properties = f" {keyword} ({sql_options(options)})" if options else ""
    return f"CREATE TABLE {table} (id INT, `day` INT, v INT) PARTITIONED BY (`day`){properties}"


def rows(values: dict[int, int | None]) -> list[tuple]:
    """From each id's v."""
    return [(id, id % 2, v) for id, v in values.items()]


def insert(table: str, values: dict[int, int | None]) -> str:
    literals = (f"({id}, {day}, {'CAST(NULL AS INT)' if v is None else v})" for id, day, v in rows(values))
    return f"INSERT INTO `{table}` VALUES {', '.join(literals)}"


def each(first: int, last: int, v: int | None) -> dict[int, int | None]:
    return dict.fromkeys(range(first, last + 1), v)


def without(values: dict[int, int | None], *ids: int) -> dict[int, int | None]:
    return {id: v for id, v in values.items() if id not in ids}

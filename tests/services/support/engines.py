"""Spark, Flink and Java Paimon itself. Each reads versions of tables into the same plain values."""

import itertools
import logging
from typing import NamedTuple

from pyspark.sql import SparkSession

from . import install, warehouses
from .process import (
    HOST,
    JVM_OPTIONS,
    JavaProgram,
    folder,
    free_ports,
    running,
    service,
    spawn,
    wait_for_port,
    wait_until,
)
from .warehouses import Warehouse, hadoop_jars, hive_jars

SPARK_TOKEN = "secret-of-spark"
# The local warehouse's name on the Spark Connect server. It is not ours, so that a hand-over has to translate it.
SPARK_CATALOG = "lake"


class Version(NamedTuple):
    table: str
    branch: str = "main"
    tag: str | None = None

    def object_name(self) -> str:
        return self.table if self.branch == "main" else f"{self.table}$branch_{self.branch}"

    def __str__(self) -> str:
        return self.object_name() + (f"@{self.tag}" if self.tag else "")


def in_order(rows) -> list[tuple]:
    return sorted(map(tuple, rows), key=repr)


def grouped(keys: list, numbered_rows) -> dict:
    """Splits rows that each begin with the index of their key."""
    found = {key: [] for key in keys}
    for number, *row in numbered_rows:
        found[keys[number]].append(row)
    return {key: in_order(rows) for key, rows in found.items()}


class Engine:
    """Runs SQL in one database of one warehouse."""

    catalog_numbers = itertools.count()

    def __init__(self, warehouse: Warehouse, database: str):
        self.warehouse, self.database = warehouse, database
        self.catalog = f"c{next(self.catalog_numbers)}"

    def sql(self, script: str) -> list[tuple]:
        """The last statement's rows. Statements end at each semicolon."""
        self.use()
        return in_order([self.run(statement) for statement in script.split(";") if statement.strip()][-1])

    def query_each(self, queries: list[str]) -> dict[str, list[tuple]]:
        """In one job, so all must have the same columns."""
        return grouped(
            queries,
            self.sql(" UNION ALL ".join(f"SELECT {n}, * FROM ({query}) AS q" for n, query in enumerate(queries))),
        )

    def read(self, versions: list[Version]) -> dict[Version, list[tuple]]:
        return dict(
            zip(versions, self.query_each([f"SELECT * FROM {self.name(version)}" for version in versions]).values())
        )


class Spark(Engine):
    def __init__(self, warehouse: Warehouse, database: str):
        super().__init__(warehouse, database)
        self.session = spark_session()
        for key, value in (spark_catalog(self.catalog, warehouse.for_java()) | warehouse.hadoop).items():
            self.session.conf.set(key, value)

    def use(self) -> None:
        self.run(f"USE {self.catalog}.{self.database}")

    def run(self, statement: str) -> list:
        return self.session.sql(statement).collect()

    def name(self, version: Version) -> str:
        return f"`{version.object_name()}`" + (f" VERSION AS OF '{version.tag}'" if version.tag else "")


class Flink(Engine):
    def __init__(self, warehouse: Warehouse, database: str, mode: str = "batch"):
        super().__init__(warehouse, database)
        self.mode = mode
        self.run(f"CREATE CATALOG {self.catalog} WITH ({sql_options({'type': 'paimon', **warehouse.for_java()})})")

    def use(self) -> None:
        self.run(f"USE CATALOG {self.catalog}")
        self.run(f"USE {self.database}")

    def run(self, statement: str) -> list:
        return flink().ask("run", mode=self.mode, sql=statement)

    def name(self, version: Version) -> str:
        return f"`{version.object_name()}`" + (
            f" /*+ OPTIONS('scan.tag-name' = '{version.tag}') */" if version.tag else ""
        )


class FlinkJob:
    """A streaming query or INSERT, which runs until its `with` block ends."""

    def __init__(self, warehouse: Warehouse, database: str, statement: str):
        Flink(warehouse, database, "streaming").use()
        self.number = flink().ask("start", mode="streaming", sql=statement)
        self.is_running = True

    def __enter__(self) -> "FlinkJob":
        return self

    def __exit__(self, *_) -> None:
        self.stop()

    def stop(self) -> None:
        if self.is_running:
            self.changes()
            self.is_running = False
            flink().ask("cancel", job=self.number)

    def changes(self) -> list[tuple[str, tuple]]:
        """Fails if the job has."""
        job = flink().ask("watch", job=self.number)
        if job["failures"]:
            raise AssertionError("The Flink job failed:\n" + "\n".join(job["failures"]))
        return [(kind, tuple(row)) for kind, row in job["rows"]]

    def wait_until(self, condition, what: str) -> None:
        wait_until(lambda: self.changes() is not None and condition(), what)


class Library:
    """Java Paimon 2.0."""

    def __init__(self, warehouse: Warehouse, database: str):
        self.warehouse, self.database = warehouse, database

    def program(self) -> JavaProgram:
        return paimon()

    def do(self, action: str, version: Version, **request):
        table = f"{self.database}.{version.object_name()}"
        return self.program().ask(
            action, catalog=self.warehouse.for_java(), table=table, tag=version.tag or "", **request
        )

    def read(self, versions: list[Version]) -> dict[Version, list[tuple]]:
        return {version: in_order(self.do("read", version)) for version in versions}


class OldLibrary(Library):
    """Java Paimon 1.3."""

    def program(self) -> JavaProgram:
        return old_paimon()


def sql_options(options: dict[str, str]) -> str:
    return ", ".join(f"'{key}' = '{value}'" for key, value in options.items())


def start_library(profile: str) -> JavaProgram:
    classes = install.compiled("PaimonLibrary", install.jars("paimon") + hadoop_jars())
    return JavaProgram(profile, classes, "PaimonLibrary", install.jars(profile) + hadoop_jars() + hive_jars())


@service
def paimon() -> JavaProgram:
    return start_library("paimon")


@service
def old_paimon() -> JavaProgram:
    return start_library("old-paimon")


@service
def flink() -> JavaProgram:
    libraries = install.jars("flink") + hadoop_jars() + hive_jars()
    opened = [
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.lang", "java.util", "java.nio", "java.time")
    ]
    return JavaProgram("flink", install.compiled("FlinkSql", libraries), "FlinkSql", libraries, options=opened)


def spark_catalog(name: str, options: dict[str, str]) -> dict[str, str]:
    prefix = f"spark.sql.catalog.{name}"
    return {prefix: "org.apache.paimon.spark.SparkCatalog"} | {
        f"{prefix}.{key}": value for key, value in options.items()
    }


@service
def spark() -> Warehouse:
    """Starts a Spark Connect server. Returns the local warehouse, with the options that hand a job over."""
    (port,) = free_ports(1)
    settings = {
        **spark_catalog(SPARK_CATALOG, {"warehouse": warehouses.local().location}),
        "spark.connect.grpc.binding.address": HOST,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.extraClassPath": install.classpath(install.jars("spark") + install.jars("s3")),
        "spark.driver.extraJavaOptions": " ".join(JVM_OPTIONS),
        "spark.driver.host": HOST,
        "spark.driver.memory": "2g",
        "spark.local.dir": folder("spark/scratch"),
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.extensions": "org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions",
        "spark.sql.shuffle.partitions": 1,
        "spark.ui.enabled": "false",
    }
    command = [install.spark_home() / "bin/spark-submit", "--master", "local[2]"]
    command += [argument for key, value in settings.items() for argument in ("--conf", f"{key}={value}")]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    environment = {
        "JAVA_HOME": str(install.java_home()),
        "SPARK_HOME": str(install.spark_home()),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_CONNECT_AUTHENTICATE_TOKEN": SPARK_TOKEN,
    }
    wait_for_port("spark", spawn("spark", command, environment), port)
    options = {"uri": f"sc://{HOST}:{port}", "catalog": SPARK_CATALOG, "token": SPARK_TOKEN}
    return warehouses.local().having({f"spark.connect.{key}": value for key, value in options.items()})


@service
def spark_session():
    # Or pyspark prints each error again, with a page of stack trace.
    logging.disable()
    # pyspark sends a token without TLS only to this name.
    uri = spark().options["spark.connect.uri"].replace(HOST, "localhost")
    session = SparkSession.builder.remote(f"{uri}/;token={SPARK_TOKEN}").create()
    running.callback(session.stop)
    return session

"""The stores and catalogs. Each kind is one warehouse for the whole run, in which each test makes a database."""

import dataclasses
import functools
import json
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from . import install
from .process import (
    HOST,
    JavaProgram,
    folder,
    free_ports,
    service,
    spawn,
    wait_for_port,
)

BUCKET = "lake"
# What each of the S3 store's access keys may do.
S3_KEYS = {
    "writer": ["Admin", "Read", "Write", "List"],
    "reader": ["Read", "List"],
    "vended": ["Read", "Write", "List"],
    "renewed": ["Read", "Write", "List"],
}
BEARER = {"token.provider": "bear", "token": "secret-of-the-bearer"}
DLF = {
    "token.provider": "dlf",
    "dlf.access-key-id": "analyst",
    "dlf.access-key-secret": "secret-of-the-analyst",
    "dlf.region": "cn-hangzhou",
}


@dataclasses.dataclass(frozen=True)
class Warehouse:
    location: str
    options: dict[str, str] = dataclasses.field(default_factory=dict)
    # What Java needs besides, to reach the same store through Hadoop's S3 client.
    hadoop: dict[str, str] = dataclasses.field(default_factory=dict)

    def arguments(self) -> list[str]:
        return ["-w", self.location, *(f"-o{key}={value}" for key, value in self.options.items())]

    def for_java(self) -> dict[str, str]:
        hadoop = {f"hadoop.{key}": value for key, value in self.hadoop.items()}
        return {"warehouse": self.location, "cache-enabled": "false", **self.options, **hadoop}

    def having(self, options: dict[str, str]) -> "Warehouse":
        return dataclasses.replace(self, options=self.options | options)


def hadoop_jars() -> list[Path]:
    logging = ["slf4j-api-*", "jcl-over-slf4j-*", "log4j-1.2-api-*", "log4j-api-*", "log4j-core-*", "log4j-slf4j2-*"]
    return install.spark_jars(
        "hadoop-client-*", "gson-*", "snappy-java-*", "commons-io-*", "commons-lang3-*", *logging
    ) + install.jars("s3")


def hive_jars() -> list[Path]:
    hive = ["hive-common-*", "hive-exec-*", "hive-metastore-*", "hive-serde-*", "hive-shims-*", "hive-storage-api-*"]
    return install.spark_jars(
        *hive, "libthrift-*", "libfb303-*", "guava-*", "failureaccess-*", "commons-lang-*", "*jdo*"
    )


def s3_key(name: str) -> dict[str, str]:
    return {"s3.access-key": name, "s3.secret-key": f"secret-of-the-{name}"}


@service
def local() -> Warehouse:
    return Warehouse(str(folder("local")))


@service
def s3() -> Warehouse:
    identities = [
        {
            "name": name,
            "actions": actions,
            "credentials": [{"accessKey": name, "secretKey": s3_key(name)["s3.secret-key"]}],
        }
        for name, actions in S3_KEYS.items()
    ]
    (folder("s3") / "keys.json").write_text(json.dumps({"identities": identities}))
    names = [f"{part}.port{suffix}" for part in ("master", "volume", "filer", "s3") for suffix in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names))))
    settings = {
        **ports,
        "dir": folder("s3/data"),
        "ip": HOST,
        "ip.bind": HOST,
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 32,
        "volume.minFreeSpace": "100MiB",
        "s3": "true",
        "s3.config": "keys.json",
        "s3.port.iceberg": 0,
    }
    process = spawn("s3", [install.weed(), "server", *(f"-{key}={value}" for key, value in settings.items())])
    wait_for_port("s3", process, ports["s3.port"])
    master = f"-master={HOST}:{ports['master.port']}.{ports['master.port.grpc']}"
    filer = f"-filer={HOST}:{ports['filer.port']}.{ports['filer.port.grpc']}"
    shell = spawn("s3-shell", [install.weed(), "shell", master, filer], stdin=subprocess.PIPE, text=True)
    shell.communicate(f"s3.bucket.create -name {BUCKET}\n", timeout=120)

    endpoint, key = f"http://{HOST}:{ports['s3.port']}", s3_key("writer")
    hadoop = {
        "fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
        "fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key": key["s3.access-key"],
        "fs.s3a.secret.key": key["s3.secret-key"],
        "fs.s3a.endpoint": endpoint,
        "fs.s3a.endpoint.region": "us-east-1",
        "fs.s3a.path.style.access": "true",
        "fs.s3a.fast.upload.buffer": "array",
        "fs.s3a.change.detection.mode": "none",
    }
    options = {"s3.endpoint": endpoint, "s3.region": "us-east-1", "s3.path.style.access": "true", **key}
    return Warehouse(f"s3://{BUCKET}/plain", options, hadoop)


@functools.cache
def hdfs_port() -> int:
    return free_ports(1)[0]


@service
def hdfs_cluster() -> JavaProgram:
    libraries = hadoop_jars() + install.jars("hdfs")
    classes = install.compiled("Hdfs", libraries)
    return JavaProgram(
        "hdfs", classes, "Hdfs", libraries, folder("hdfs/data"), hdfs_port(), options=["-DHADOOP_USER_NAME=hdfs"]
    )


@service
def hdfs() -> Warehouse:
    hdfs_cluster()
    return Warehouse(f"hdfs://{HOST}:{hdfs_port()}/lake")


@service
def rest_servers() -> JavaProgram:
    libraries = install.jars("paimon") + install.jars("rest") + hadoop_jars()
    return JavaProgram("rest", install.compiled("RestServer", libraries), "RestServer", libraries)


def start_rest(name: str, authentication: dict[str, str], storage: Warehouse, vended: dict[str, str]) -> Warehouse:
    port = rest_servers().ask(
        "start", name=name, authentication=authentication, storage=storage.for_java(), vended=vended
    )
    return Warehouse(name, {"metastore": "rest", "uri": f"http://{HOST}:{port}", **authentication}, storage.hadoop)


@service
def rest() -> Warehouse:
    """A bearer token, and tables in a local folder."""
    return start_rest("bearer", BEARER, Warehouse(folder("rest-tables").as_uri()), {})


@service
def rest_on_s3() -> Warehouse:
    """DLF signatures, and tables on S3, for which only the server gives out keys."""
    storage = dataclasses.replace(s3(), location=f"s3://{BUCKET}/rest")
    return start_rest("vending", DLF, storage, s3().options | s3_key("vended"))


@functools.cache
def metastore_port() -> int:
    return free_ports(1)[0]


@service
def metastore() -> JavaProgram:
    settings = {
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        "datanucleus.schema.autoCreateAll": "true",
        "datanucleus.connectionPoolingType": "HikariCP",
        "hive.metastore.schema.verification": "false",
        "hive.metastore.warehouse.dir": folder("hive-tables").as_uri(),
        **s3().hadoop,
    }
    properties = (
        f"<property><name>{key}</name><value>{escape(value)}</value></property>" for key, value in settings.items()
    )
    (folder("metastore") / "hive-site.xml").write_text(f"<configuration>{''.join(properties)}</configuration>")
    libraries = install.spark_jars("*") + install.jars("s3")
    return JavaProgram("metastore", install.compiled("Metastore", libraries), "Metastore", libraries, metastore_port())


def in_metastore(storage: Warehouse) -> Warehouse:
    metastore()
    return storage.having({"metastore": "hive", "uri": f"thrift://{HOST}:{metastore_port()}"})


@service
def hive() -> Warehouse:
    return in_metastore(Warehouse(folder("hive-tables").as_uri()))


@service
def hive_on_s3() -> Warehouse:
    """Where commits take the metastore's lock by default."""
    return in_metastore(dataclasses.replace(s3(), location=f"s3://{BUCKET}/hive"))

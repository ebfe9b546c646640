"""Puts into the cache folder what is missing from it: SeaweedFS, a JDK, jars, and our small Java programs."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

SEAWEEDFS = "seaweedfs=4.18"
# Spark 4.0 and Hadoop 3.4.1 do not run on Java 25.
JDK = "openjdk=17"
JAVA = Path(__file__).parent.parent / "java"

# Set by run.py.
cache = Path()


def weed() -> Path:
    return from_conda_forge(SEAWEEDFS) / "bin/weed"


def spark_home() -> Path:
    return Path(importlib.util.find_spec("pyspark").origin).parent


def java_home() -> Path:
    return from_conda_forge(JDK) / "lib/jvm"


def from_conda_forge(package: str) -> Path:
    def create(folder: Path) -> None:
        run("micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge", package)

    return once(package.partition("=")[0], package, create)


def jars(profile: str) -> list[Path]:
    """One set of java/pom.xml."""
    pom = JAVA / "pom.xml"

    def copy(folder: Path) -> None:
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        run("mvn", "--batch-mode", "--quiet", "--file", pom, "-P", profile, goal, f"-DoutputDirectory={folder}")

    found = sorted(once(f"jars/{profile}", pom.read_text(), copy).glob("*.jar"))
    # An older SLF4J ahead of Spark's would silence every log.
    return [jar for jar in found if not jar.name.startswith("slf4j")]


def spark_jars(*patterns: str) -> list[Path]:
    return [jar for pattern in patterns for jar in sorted((spark_home() / "jars").glob(f"{pattern}.jar"))]


def compiled(program: str, libraries: list[Path]) -> Path:
    sources = [JAVA / f"{program}.java", JAVA / "Requests.java"]

    def compile_into(folder: Path) -> None:
        javac = java_home() / "bin/javac"
        run(javac, "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", classpath(libraries), "-d", folder, *sources)

    return once(f"classes/{program}", "".join(source.read_text() for source in sources), compile_into)


def classpath(paths: list[Path]) -> str:
    return os.pathsep.join(map(str, paths))


def once(name: str, recipe: str, install: Callable[[Path], None]) -> Path:
    """Installs into a folder of the cache, unless that was last done from the same recipe."""
    folder, wanted = cache / name, hashlib.sha256(recipe.encode()).hexdigest()
    record = folder / ".installed-from"
    if not record.exists() or record.read_text() != wanted:
        shutil.rmtree(folder, ignore_errors=True)
        install(folder)
        record.write_text(wanted)
    return folder


def run(program: str | Path, *arguments: object) -> None:
    if not shutil.which(program):
        raise RuntimeError(f"These tests need {program} on the PATH.")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}")

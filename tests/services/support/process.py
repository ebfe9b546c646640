"""Starts each service once, when it is first asked for, and stops them all when `running` closes."""

import contextlib
import functools
import json
import os
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from . import install

T = TypeVar("T")

HOST = "127.0.0.1"
PATIENCE_SECONDS = 300
JVM_OPTIONS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:ReservedCodeCacheSize=200m",
    "-Duser.timezone=UTC",
    "-Dfile.encoding=UTF-8",
    "-Djava.net.preferIPv4Stack=true",
    f"-Dlog4j2.configurationFile={install.JAVA / 'log4j2.properties'}",
]

running = contextlib.ExitStack()
# Set by run.py: the services' data and logs.
work = Path()


class JavaError(Exception):
    pass


def service(start: Callable[[], T]) -> Callable[[], T]:
    """Remembers a failure too, so that each later test fails at once."""
    outcome = []

    @functools.wraps(start)
    def get() -> T:
        if not outcome:
            try:
                outcome.append(start())
            except Exception as failure:
                outcome.append(failure)
        if isinstance(outcome[0], Exception):
            raise RuntimeError(f"{start.__name__} did not start") from outcome[0]
        return outcome[0]

    return get


def folder(name: str) -> Path:
    (work / name).mkdir(parents=True, exist_ok=True)
    return work / name


def bare_environment(home: Path) -> dict[str, str]:
    """With none of the user's credentials, proxies or keychain, and no way to go looking for them."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "AWS_EC2_METADATA_DISABLED": "true",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
    }


def spawn(name: str, command: list, environment: dict[str, str] | None = None, **pipes: Any) -> subprocess.Popen:
    with open(folder("logs") / f"{name}.log", "w") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder(name),
            env=bare_environment(folder(name)) | (environment or {}),
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **pipes},
        )
    running.callback(stop, process)
    return process


def stop(process: subprocess.Popen) -> None:
    with process, contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def ended(name: str) -> RuntimeError:
    return RuntimeError(
        f"{name} ended or hung. Its log closes with:\n{(work / 'logs' / f'{name}.log').read_text()[-4000:]}"
    )


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def wait_until(condition: Callable[[], T], what: str, seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {seconds} s for {what}.")
        time.sleep(0.2)
    return found


def wait_for_port(name: str, process: subprocess.Popen, port: int) -> None:
    def is_open() -> bool:
        if process.poll() is not None:
            raise ended(name)
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    wait_until(is_open, name, PATIENCE_SECONDS)


class JavaProgram:
    """One of the programs in java/. Its folder is on the class path, for configuration files."""

    def __init__(self, name: str, classes: Path, main: str, libraries: list[Path], *arguments: object, options=()):
        self.name = name
        classpath = install.classpath([folder(name), classes, *libraries])
        java = install.java_home() / "bin/java"
        command = [java, *JVM_OPTIONS, "-Xmx2g", f"-Djava.io.tmpdir={folder(name)}", *options, "-cp", classpath, main]
        self.process = spawn(
            name, [*command, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        self.reply()

    def ask(self, action: str, **request: Any) -> Any:
        print(json.dumps({"action": action, **request}), file=self.process.stdin, flush=True)
        return self.reply()

    def reply(self) -> Any:
        if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
            self.process.kill()
        if not (line := self.process.stdout.readline()):
            raise ended(self.name)
        reply = json.loads(line)
        if "error" in reply:
            raise JavaError(reply["error"])
        return reply["result"]

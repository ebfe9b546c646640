"""Tests the command line, named by the variable ANABRANCH, against real stores, catalogs and engines."""

import argparse
import os
import shlex
import shutil
import signal
import sys
import tempfile
import time
import unittest
from pathlib import Path

from support import engines, install, process, warehouses

STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
SERVED = [
    warehouses.s3,
    warehouses.hdfs,
    warehouses.rest,
    warehouses.rest_on_s3,
    warehouses.hive,
    warehouses.hive_on_s3,
    engines.spark,
]


class PromptResult(unittest.TextTestResult):
    """The run is long, so each test's time and failures are printed as soon as it ends."""

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.began, self.known = time.monotonic(), (len(self.errors), len(self.failures))

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        self.printErrorList("ERROR", self.errors[self.known[0] :])
        self.printErrorList("FAIL", self.failures[self.known[1] :])
        self.stream.writeln(f"  {time.monotonic() - self.began:.1f} s")

    def printErrors(self) -> None:
        for test, _ in self.errors + self.failures:
            self.stream.writeln(f"Failed: {test}")


def main() -> int:
    services = {start.__name__: start for start in SERVED}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where programs are installed, and a failed run leaves its logs")
    parser.add_argument("tests", nargs="*", help="such as test_stores.S3; by default all")
    parser.add_argument("--serve", nargs="+", choices=services, help="start these, print their options, and wait")
    arguments = parser.parse_args()
    if not arguments.serve and "ANABRANCH" not in os.environ:
        parser.error("set ANABRANCH to the path of the command line")

    install.cache = arguments.cache.resolve()
    os.environ["TZ"] = "UTC"
    time.tzset()
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)
    with tempfile.TemporaryDirectory(prefix="anabranch-") as work, process.running:
        process.work = Path(work)
        return serve({name: services[name] for name in arguments.serve}) if arguments.serve else test(arguments.tests)


def interrupt(*_) -> None:
    """Only once, so that a second signal cannot cut short the stopping of the services."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def serve(services: dict) -> int:
    for name, start in services.items():
        print(f"{name}: anabranch {shlex.join(start().arguments())}", flush=True)
    print(f"Data and logs are in {process.work} until process {os.getpid()} is interrupted.", flush=True)
    try:
        signal.pause()
    except KeyboardInterrupt:
        pass
    return 0


def test(names: list[str]) -> int:
    loader = unittest.defaultTestLoader
    suite = loader.loadTestsFromNames(names) if names else loader.discover(str(Path(__file__).parent))
    result = unittest.TextTestRunner(verbosity=2, resultclass=PromptResult).run(suite)
    failed = len({getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors})
    if failed:
        logs = shutil.copytree(process.folder("logs"), install.cache / "logs", dirs_exist_ok=True)
        print(f"The services' logs are in {logs}")
    print(f"{max(result.testsRun - failed, 0)} passed, {failed} failed")
    return 0 if result.wasSuccessful() and result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main())

"""A keychain of the tests' own: GNOME's, on a private bus."""

import subprocess

from .process import folder, service, spawn, wait_until

# No service directories, so the bus starts nothing by itself.
BUS = """<busconfig><listen>{address}</listen>
<policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


@service
def keychain() -> dict[str, str]:
    """Returns the environment that leads to it."""
    socket = folder("bus") / "socket"
    environment = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={socket}"}
    (folder("bus") / "bus.conf").write_text(BUS.format(address=f"unix:path={socket}"))
    spawn("bus", ["dbus-daemon", "--nofork", "--config-file=bus.conf"])
    wait_until(socket.exists, "the bus")

    (folder("keychain") / "password").write_text("tests")
    with open(folder("keychain") / "password") as password:
        spawn(
            "keychain",
            ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"],
            environment,
            stdin=password,
        )
    ask = [
        "dbus-send",
        f"--bus=unix:path={socket}",
        "--print-reply",
        "--dest=org.freedesktop.DBus",
        "/",
        "org.freedesktop.DBus.ListNames",
    ]
    wait_until(
        lambda: b"org.freedesktop.secrets" in subprocess.run(ask, capture_output=True).stdout, "the keychain", 60
    )
    return environment

"""TLS in front of a plain port on loopback, as a gateway would put it before Spark."""

import contextlib
import select
import socket
import socketserver
import ssl
import threading
from collections.abc import Iterator
from pathlib import Path

from . import install
from .process import HOST, folder


@contextlib.contextmanager
def gateway(target: int) -> Iterator[tuple[int, Path]]:
    """Gives its port, and the certificate that a client must trust."""
    key, certificate = folder("tls") / "key.pem", folder("tls") / "certificate.pem"
    extensions = ["-addext", f"subjectAltName=IP:{HOST}", "-addext", "basicConstraints=critical,CA:FALSE"]
    install.run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=tests",
        *extensions,
        "-keyout",
        key,
        "-out",
        certificate,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols(["h2"])

    def relay(client: socket.socket, *_) -> None:
        with (
            contextlib.suppress(OSError),
            context.wrap_socket(client, server_side=True) as outer,
            socket.create_connection((HOST, target)) as inner,
        ):
            # Each read takes a whole TLS record, so nothing waits unseen by select.
            while data := (ready := select.select([outer, inner], [], [])[0][0]).recv(1 << 16):
                (inner if ready is outer else outer).sendall(data)

    with socketserver.ThreadingTCPServer((HOST, 0), relay) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server.server_address[1], certificate
        finally:
            server.shutdown()

"""An HTTP proxy before one of our services, which records requests and lets a test delay, change or lose them."""

import dataclasses
import http.client
import http.server
import threading
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from .process import HOST


@dataclasses.dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes
    began: float
    ended: float = float("inf")

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


@dataclasses.dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = dataclasses.field(default_factory=dict)


# Takes a request and the function that passes it on. With no reply, the connection is closed.
Rule = Callable[[Request, Callable[[Request], Reply]], Reply | None]


class Proxy(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, target: str, rule: Rule = lambda request, forward: forward(request), remembers: bool = True):
        super().__init__((HOST, 0), Handler)
        self.target, self.rule, self.remembers = urlsplit(target).netloc, rule, remembers
        self.url = f"http://{HOST}:{self.server_port}"
        self.requests: list[Request] = []

    def __enter__(self) -> "Proxy":
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_) -> None:
        self.shutdown()
        self.server_close()

    def forward(self, request: Request) -> Reply:
        # The Host header stays, because S3's signature covers it.
        connection = http.client.HTTPConnection(self.target)
        try:
            connection.request(request.method, request.path, request.body or None, request.headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.read(), {key.lower(): value for key, value in reply.getheaders()})
        finally:
            connection.close()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self) -> None:
        headers = {key.lower(): value for key, value in self.headers.items()}
        request = Request(
            self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))), time.monotonic()
        )
        if self.server.remembers:
            self.server.requests.append(request)
        reply = self.server.rule(request, self.server.forward)
        request.ended = time.monotonic()
        if reply is None:
            self.close_connection = True
            return
        if self.command != "HEAD":
            reply.headers["content-length"] = str(len(reply.body))
        reply.headers.pop("transfer-encoding", None)
        self.send_response_only(reply.status)
        for key, value in reply.headers.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass

    def log_message(self, *_) -> None:
        pass


def delayed(seconds: float) -> Rule:
    def rule(request, forward):
        time.sleep(seconds)
        return forward(request)

    return rule


def round_trips(requests: list[Request]) -> int:
    """The most requests that ran one after another. Those that overlap cost one wait between them."""
    count, free_from = 0, 0.0
    for request in sorted(requests, key=lambda request: request.ended):
        if request.began >= free_from:
            count, free_from = count + 1, request.ended
    return count

"""Servers that the tests start on loopback."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

OXIGRAPH = Path(sys.executable).with_name("oxigraph")
# The limits on rows are the ones that Virtuoso is shipped with.
VIRTUOSO_INI = """[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = 4000
[HTTPServer]
ServerPort = 127.0.0.1:{port}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = 10000
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(port):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError(f"nothing listens on port {port}")


@contextmanager
def http_server(respond):
    """Serve `respond(request)`, which returns a status, headers and a body or its pieces."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = respond(self)
            try:
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                for piece in [body] if isinstance(body, bytes) else body:
                    self.wfile.write(piece)
            except ConnectionError:
                server.hung_up.set()

        do_GET = do_POST  # noqa: N815

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 512

    with Server(("127.0.0.1", 0), Handler) as server:
        server.hung_up = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def _running(command, port, folder):
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as server:
        try:
            wait_for(port)
            yield
        finally:
            server.kill()


@contextmanager
def oxigraph(folder, graphs):
    """Serve Turtle texts, by the name of their graph. None names the default graph."""
    port = free_port()
    for name, turtle in graphs.items():
        load = [
            OXIGRAPH,
            "load",
            "-l",
            folder,
            "--format",
            "ttl",
            *(["--graph", name] * bool(name)),
        ]
        subprocess.run(load, input=turtle.encode(), check=True, capture_output=True)
    command = [OXIGRAPH, "serve-read-only", "-l", folder, "-b", f"127.0.0.1:{port}"]
    with _running(command, port, folder):
        yield f"http://127.0.0.1:{port}/query"


@contextmanager
def virtuoso(folder, graphs):
    """Serve Turtle texts, by the name of their graph, from a new database in `folder`."""
    if not shutil.which("virtuoso-t"):
        pytest.skip("Virtuoso is not installed")
    port, sql_port = free_port(), free_port()
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(port=port, sql_port=sql_port))
    with _running(["virtuoso-t", "-f"], sql_port, folder):
        for name, turtle in graphs.items():
            (folder / "graph.ttl").write_text(turtle, "utf-8")
            load = f"exec=DB.DBA.TTLP(file_to_string_output('graph.ttl'), '', '{name}');"
            # A new database has this one account.
            command = ["isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba", load]
            loaded = subprocess.run(command, check=True, capture_output=True, text=True)
            assert "Error" not in loaded.stdout + loaded.stderr, loaded
        wait_for(port)
        yield f"http://127.0.0.1:{port}/sparql"

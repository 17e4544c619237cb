"""Run by the bundle's Python inside the fresh root, to reach what an import and a search do not."""

import importlib
import pkgutil
import runpy
import ssl
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import mermaidx
from obstore.store import S3Store

import chatmem


class _Hello(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", "5")
        self.send_header("Last-Modified", self.date_time_string())
        self.send_header("ETag", "1")
        self.end_headers()
        self.wfile.write(b"hello")


def load_modules() -> None:
    for module in pkgutil.walk_packages(chatmem.__path__, "chatmem."):
        if not module.name.endswith((".windows", ".rattler_installer")):
            importlib.import_module(module.name)
    assert "<svg" in mermaidx.render("graph TD; a-->b").svg()


def fetch_over_tls() -> None:
    runpy.run_path("/usr/local/bin/chatmem")
    assert httpx.create_ssl_context().cert_store_stats()["x509_ca"] > 50
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("/srv/certificate.pem", "/srv/key.pem")
    server = HTTPServer(("127.0.0.1", 0), _Hello)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"https://127.0.0.1:{server.server_port}"
    bucket = S3Store(
        "bucket",
        endpoint=address,
        access_key_id="none",
        secret_access_key="none",
        retry_config={"max_retries": 0},
    )
    _show(lambda: httpx.get(address).content)
    _show(lambda: bytes(bucket.get("file").bytes()))


def _show(fetch: Callable[[], bytes]) -> None:
    try:
        print(fetch().decode())
    except Exception as error:
        print("refused" if "certificate" in str(error).lower() else error)


if __name__ == "__main__":
    {"modules": load_modules, "tls": fetch_over_tls}[sys.argv[1]]()

"""Downloading conda-forge's files, and refusing any that differs from its checksum."""

import hashlib
import os
import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from chatmem.host import network, patience
from chatmem.host.postgres.pins import Package
from chatmem.records.errors import Unavailable

# Holds conda-forge's address. Building or installing the package writes it.
CHANNEL_FILE = Path(__file__).with_name("channel.txt")
_AT_ONCE = 6
_ATTEMPTS = 3


def download(
    packages: list[Package], folder: Path, progress: Callable[[int, int], None]
) -> Iterator[Path]:
    """Each package's file, in order, while later ones still arrive. Intact files are kept."""
    if setting := network.unusable_setting():
        raise Unavailable(f"could not download Postgres: {setting}.")
    folder.mkdir(parents=True, exist_ok=True)
    received = dict.fromkeys(packages, 0)
    total = sum(package.size for package in packages)

    def fetch(package: Package) -> Path:
        def note(size: int) -> None:
            received[package] = size
            progress(sum(received.values()), total)

        file = folder / package.file_name
        if not _is_intact(file, package):
            _receive_with_retries(client, package, file, note)
        if not _is_intact(file, package):
            file.unlink()
            raise Unavailable(
                f"the download of {file.name} does not have the SHA-256 {package.sha256}, so "
                "Postgres was not installed. Try again. If it recurs, a proxy or a sign-in page "
                "alters downloads: use another network, or a package of chatmem."
            )
        note(package.size)
        return file

    timeout = patience.one_wait()
    with (
        httpx.Client(verify=_trust(), timeout=timeout, follow_redirects=True) as client,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        yield from pool.map(fetch, packages)


def _trust() -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        # A company's proxy has its root in the system's store.
        context.load_default_certs()
    return context


def _is_intact(file: Path, package: Package) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == package.sha256


def _receive_with_retries(
    client: httpx.Client, package: Package, file: Path, note: Callable[[int], None]
) -> None:
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            _receive(client, package, file, note)
            return
        except (httpx.ReadError, httpx.RemoteProtocolError, httpx.HTTPStatusError):
            if attempt == _ATTEMPTS:
                raise


def _receive(
    client: httpx.Client, package: Package, file: Path, note: Callable[[int], None]
) -> None:
    channel = CHANNEL_FILE.read_text(encoding="utf-8")
    with client.stream("GET", f"{channel}/{package.path}") as response:
        if not response.is_success:
            said = f"status {response.status_code} for {package.file_name}"
            raise httpx.HTTPStatusError(said, request=response.request, response=response)
        with file.open("wb") as stream:
            for chunk in response.iter_bytes():
                stream.write(chunk)
                if stream.tell() > package.size:
                    return  # It cannot be the right file, and may have no end.
                note(stream.tell())

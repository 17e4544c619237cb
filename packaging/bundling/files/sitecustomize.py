"""Lend the bundle's TLS roots on a system that has none, such as a bare container.

The S3 client reads the system's roots, or those that SSL_CERT_FILE names.
"""

import os
import sys

_SYSTEM_ROOTS = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)

if not any(map(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR"))) and not any(
    map(os.path.exists, _SYSTEM_ROOTS)
):
    _prefix = os.path.dirname(os.path.dirname(sys.executable))
    os.environ["SSL_CERT_FILE"] = os.path.join(_prefix, "ssl/cacert.pem")

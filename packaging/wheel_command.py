#!python
"""The `chainsift` command of the self-contained wheel. It starts the program beside the module."""

import importlib.util
import os
import signal
import sys

# The bundled libcurl does not know where this system keeps its certificate authorities.
for authorities in (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
):
    if os.path.exists(authorities):
        os.environ.setdefault("SSL_CERT_FILE", authorities)
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
package = importlib.util.find_spec("chainsift")
assert package and package.origin
os.execv(os.path.join(os.path.dirname(package.origin), "chainsift"), sys.argv)

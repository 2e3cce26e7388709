#!python
"""The `chainsift` command of the self-contained wheel. It starts the program beside the module."""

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
# Spares the program from starting itself again to set this (src/cli/main.cpp).
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
# PYTHONPATH may put first another copy of the package, such as a checkout's, which has no program.
for folder in sys.path:
    if os.path.isfile(program := os.path.join(folder, "chainsift", "chainsift")):
        os.execv(program, sys.argv)
sys.exit("chainsift: the program is missing from the package. Install the wheel again")

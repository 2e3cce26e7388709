# shellcheck shell=bash
# Sourced by the scripts that build and check the packages, which set $root to the checkout.
# shellcheck source=scripts/environment.sh
source "${root:?}/scripts/environment.sh"

# shellcheck disable=SC2034 # For those scripts.
tools=$root/.build/packaging
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  "$@" >"$scratch/log" 2>&1 || { tail -n 100 "$scratch/log" >&2; return 1; }
}

# Builds the checkout, and lets builds elsewhere reuse its objects.
reuse_objects() {
  build release chainsift python_module
  export CMAKE_CXX_COMPILER_LAUNCHER="$root/.build/env/bin/python;-IS;$root/packaging/checks/reuse.py"
}

# main_job PREFIX [PYTHON PYTHONPATH]: uses what is installed in PREFIX as a user would, from another
# folder and with nothing of the checkout in the environment.
main_job() (
  cp "$root/python/examples/tour.py" "$root/packaging/checks/main_job.py" "$scratch"
  cd "$(mktemp -d -p "$scratch")" || exit
  quietly "$root/.build/env/bin/openssl" req -x509 -newkey ed25519 -nodes -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem
  env -i HOME="$PWD" PATH="$1/bin:/usr/bin:/bin" ${3:+PYTHONPATH="$3"} \
    "${2:-$1/bin/python}" "$scratch/main_job.py" "$1"
)

# shellcheck shell=bash
# Sourced by the launcher, run-tests and CI, which set $root to the checkout.

# ensure_environment PREFIX FILE: creates the conda environment, or renews it when FILE changed.
ensure_environment() {
  local prefix=$1 file=$2 tool
  cmp -s "$file" "$prefix/.created-from" && return
  tool=$(type -P micromamba mamba conda | head -n 1) || true
  if [[ -z $tool ]]; then
    echo "chainsift: building needs micromamba, mamba or conda on PATH. To get one, see" >&2
    echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  fi
  echo "chainsift: installing the packages of ${file##*/} (first use only)" >&2
  rm -rf "$prefix"
  "$tool" env create --yes --quiet --prefix "$prefix" --file "$file" >&2 </dev/null
  cp "$file" "$prefix/.created-from"
}

# build PROFILE [TARGET...]: builds into .build/PROFILE, which is release or sanitize.
build() (
  profile=$1
  shift
  : "${root:?}"
  prefix=$root/.build/env
  folder=$root/.build/$profile
  mkdir -p "$root/.build"
  # Two first uses at once must not build over each other.
  exec 9>"$root/.build/lock"
  flock 9
  ensure_environment "$prefix" "$root/environment.yml"
  export PATH=$prefix/bin:$PATH CCACHE_BASEDIR=$root
  if [[ ! $folder/build.ninja -nt $prefix/.created-from ]]; then
    options=(-DCMAKE_BUILD_TYPE=Release)
    [[ $profile == sanitize ]] && options=(-DCMAKE_BUILD_TYPE=None -DCHAINSIFT_SANITIZE=ON)
    cmake --fresh -S "$root" -B "$folder" -G Ninja "${options[@]}" \
      -DCMAKE_PREFIX_PATH="$(realpath "$prefix")" \
      -DCMAKE_CXX_COMPILER="$(realpath "$prefix")/bin/g++" \
      -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_LINKER_TYPE=MOLD >/dev/null
  fi
  quiet=(--quiet)
  [[ -t 2 ]] && quiet=()
  ninja -C "$folder" -j "$(nproc)" "${quiet[@]}" "$@" >&2 </dev/null
)

# The linters, apart from environment.yml because users never need them.
name: chainsift-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang=22.1
  - ruff
  - mypy
  - shellcheck

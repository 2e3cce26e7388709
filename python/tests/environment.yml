# What the Python tests use beside the package. The libraries that the module links come from
# environment.yml, so PyArrow here must be of the same release.
name: chainsift-python-tests
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pyarrow=25.0
  - libarrow=25.0=*cpu
  - libabseil=20260526
  - pandas
  - polars
  - python-duckdb
  - pytest
  - zsh
  - fish

# Spark, for the tests in this folder and bench/spark.py. The libraries that the module links come
# from environment.yml, so PyArrow here must be of the same release.
name: chainsift-spark-tests
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pyarrow=25.0
  - libarrow=25.0=*cpu
  - libabseil=20260526
  - pyspark=4.1
  - openjdk=21
  - psutil
  - pytest

# The compiler and every library that chainsift builds with.
name: chainsift
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=15
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  - libarrow=25.0=*cpu
  - libparquet=25.0
  - liblightgbm=4.7=cpu*
  - libxgboost=3.4=cpu*
  - libsvm=337
  - eigen=5.0
  - libhwy=1.4
  - tbb-devel=2023.1
  - libabseil=20260526
  - libboost-headers=1.91
  - cli11=2.7
  - fmt=12.2
  - simdjson=4.6
  - nlohmann_json=3.12
  - yaml-cpp=0.8
  - cpp-httplib=0.43
  - nodejs=26
  - gtest=1.18
  - libcurl=8
  - libcrc32c=1.1
  # For the Python package.
  - python=3.12
  - pip
  - nanobind=2.12
  - scikit-build-core=1.1
  - pyarrow-core=25.0=*cpu

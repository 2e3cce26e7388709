# Built by packaging/build-conda, which takes every version from environment.yml.
package:
  name: chainsift
  version: ${{ env.get("CHAINSIFT_VERSION") }}

source:
  path: ../..

build:
  # The same environment as the checkout builds in.
  merge_build_and_host_envs: true
  script:
    # The page and the model are inside the program.
    - unset CFLAGS CXXFLAGS CPPFLAGS
    - CXX=$PREFIX/bin/g++ python -m pip install . --no-deps --no-build-isolation -v

requirements:
  host:
    - gxx
    - cmake
    - ninja
    - nodejs
    - python
    - pip
    - nanobind
    - scikit-build-core
    - libarrow
    - libparquet
    - liblightgbm
    - libxgboost
    - libsvm
    - eigen
    - libhwy
    - tbb-devel
    - libabseil
    - libboost-headers
    - cli11
    - fmt
    - simdjson
    - nlohmann_json
    - yaml-cpp
    - cpp-httplib
    - libcurl
    - libcrc32c
    - libiconv
    - openssl
  run:
    - python
    - pyarrow-core
    - liblightgbm ${{ liblightgbm }}
    - libxgboost ${{ libxgboost }}
    - libsvm ${{ libsvm }}
    - libstdcxx >=15
    - libgcc >=15
    - __glibc >=2.34
  ignore_run_exports:
    from_package:
      - nodejs
      - eigen
      - nanobind
      - cpp-httplib

tests:
  - python:
      imports:
        - chainsift
      pip_check: false
  - script:
      - chainsift --version

about:
  summary: Finds abnormal blockchain accounts in raw transfers
  license: MIT
  license_file: LICENSE

# libFuzzer comes with Clang, which the product does not need.
name: chainsift-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=21
  - compiler-rt=21

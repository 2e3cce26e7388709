# The tools that make the packages. The compiler and the libraries come from ../environment.yml.
name: chainsift-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - rattler-build
  - patchelf
  - pyelftools
  - wheel

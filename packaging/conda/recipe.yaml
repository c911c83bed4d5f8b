# Builds the checkout that holds this file:
#   rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build/package
package:
  name: rowmap
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  # The compiler is the Clang that rowmap links with, as on Debian.
  script: |
    export PATH=$PREFIX/bin:$PATH CMAKE_PREFIX_PATH=$PREFIX
    cmake -S . -B build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" \
      -DBUILD_TESTING=OFF -DROWMAP_CLANGD=ON -DROWMAP_FORTRAN=ON
    cmake --build build --parallel "$CPU_COUNT"
    cmake --install build --strip

requirements:
  build:
    - cmake
    - ninja
    - python
  host:
    - clangdev 22.1.*
    - flang 22.1.*
    - gxx 16.*
    - lld 22.1.*
    - llvm-openmp 22.1.*
    - llvmdev 22.1.*
    - sysroot_linux-64 2.28.*
  run:
    - __glibc >=2.28
    # rowmap links with libraries of these that promise no stable interface.
    - ${{ pin_compatible("clangxx", lower_bound="x.x.x", upper_bound="x.x.x") }}
    - ${{ pin_compatible("clang-tools", lower_bound="x.x.x", upper_bound="x.x.x") }}
    - ${{ pin_compatible("flang", lower_bound="x.x.x", upper_bound="x.x.x") }}
    - llvm-openmp 22.1.*
    # For 'rowmap verify'. The guard knows the inside of this version of libgomp.
    - gcc 16.*
    - gfortran 16.*
    - gxx 16.*
    - libgomp 16.*
    - _openmp_mutex * *_gnu
  # That package asks to take libgomp's place, and only its headers are needed.
  ignore_run_exports:
    from_package: [llvm-openmp]

tests:
  - files:
      source: [docs/examples/add.c]
    script: |
      rowmap --version | grep -F "rowmap $PKG_VERSION "
      rowmap verify --device=cpu docs/examples/add.c
      rowmap --fix docs/examples/add.c
      rowmap docs/examples/add.c
  - package_contents:
      bin: [rowmap, rowmap-clangd]
      files:
        - lib/cmake/rowmap/rowmapConfig.cmake
        - lib/rowmap/fortran/rowmap-fortran
        - share/man/man1/rowmap.1

about:
  summary: Finds and fixes GPU offload code whose data doesn't reach the device
  license: Apache-2.0 WITH LLVM-exception
  license_file: LICENSE

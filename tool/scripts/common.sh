# Shared by the scripts of this folder, which then run in the repository's root.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
build_dir=${ROWMAP_BUILD_DIR:-build}
conda_prefix=$(realpath --canonicalize-missing "${ROWMAP_CONDA_PREFIX:-$build_dir/conda}")

# Whether an earlier run has taken the packages from conda-forge.
uses_conda() {
  [[ ${ROWMAP_PACKAGES:-conda} == conda && -x $conda_prefix/bin/llvm-config ]]
}

# Prints the path of micromamba, mamba or conda. In a user's shell they are often
# functions, which leave only a variable to scripts.
find_conda() {
  local name
  for name in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    type -P "$name" && return
  done
  return 1
}

# usage: provide GROUPS. Installs what is missing, and lets later commands find it.
provide() {
  tool/scripts/install-deps.sh "$@"
  uses_conda || return 0
  export PATH=$conda_prefix/bin:$PATH CMAKE_PREFIX_PATH=$conda_prefix
  # A cluster's modules set these, for other compilers and libraries.
  unset CC CXX FC CFLAGS CXXFLAGS CPPFLAGS LDFLAGS
  unset CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH
}

# usage: configure [CMAKE FLAGS]. A build directory that exists keeps its generator.
configure() {
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$build_dir" "$@"
}

# usage: build TARGETS
build() {
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

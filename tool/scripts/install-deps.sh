#!/usr/bin/env bash
# Installs the packages that are missing: Debian's where it can become root and
# apt has LLVM 22, and else conda-forge's, into an environment of rowmap's own.
# ROWMAP_PACKAGES=apt, conda or none makes that choice by hand.
# usage: install-deps.sh [build] [test] [lint]    (default: build)
set -euo pipefail
# shellcheck source=tool/scripts/common.sh
source "$(dirname "$0")/common.sh"

declare -A from_apt=(
  [build]="ccache cmake g++ ninja-build python3
    clang-22 clang-tidy-22 clang-tools-22 lld-22
    libclang-22-dev libclang-cpp22-dev llvm-22-dev liboffload-22-dev libomp-22-dev
    libgrpc++-dev libprotobuf-dev libflang-22-dev"
  [test]="clang-format-22 dpkg-dev file fish gfortran git make mandoc pre-commit xz-utils zsh
    libamdhip64-dev libc++-22-dev libc++abi-22-dev libclang-rt-22-dev libgmock-dev libgtest-dev"
  [lint]="clang-format-22 git mypy shellcheck"
)
# The guard knows the inside of this version of libgomp; see GccDeviceList.cpp.
declare -A from_conda=(
  [build]="ccache cmake ninja python
    clangdev=22.1 flang=22.1 lld=22.1 llvm-openmp=22.1 llvmdev=22.1
    gcc=16 gfortran=16 gxx=16 libgomp=16 _openmp_mutex=*=*_gnu sysroot_linux-64=2.28"
  [test]="fish git gmock gtest make pre-commit xz zsh"
  [lint]="git mypy shellcheck"
)

say() { echo "install-deps.sh: $*" >&2; }

apt_packages=() conda_packages=()
for group in "${@:-build}"; do
  if [[ -z ${from_apt[$group]:-} ]]; then
    say "'$group' is not build, test or lint"
    exit 2
  fi
  read -r -d '' -a apt_packages <<<"${apt_packages[*]} ${from_apt[$group]}" || true
  read -r -d '' -a conda_packages <<<"${conda_packages[*]} ${from_conda[$group]}" || true
done

# usage: become_root. Sets as_root. It asks for a password only if there is no conda.
become_root() {
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) && return
  as_root=(sudo "${as_root[@]}")
  command -v sudo >/dev/null || return
  sudo --non-interactive true 2>/dev/null && return
  [[ ${ROWMAP_PACKAGES:-} == apt || -z $(find_conda) ]] && sudo true
}

# Fails, without having installed anything, if apt can't supply LLVM 22.
install_with_apt() {
  local package state missing=() available=()
  command -v apt-get >/dev/null || return
  for package in "${apt_packages[@]}"; do
    state=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)
    [[ $state == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  become_root || return
  # An unreachable source of other packages is no reason to stop.
  "${as_root[@]}" apt-get -qq update
  apt-cache show llvm-22-dev &>/dev/null || return
  for package in "${missing[@]}"; do
    if apt-cache show "$package" &>/dev/null; then
      available+=("$package")
    else
      say "left out: $package, which this system doesn't have"
    fi
  done
  ((${#available[@]})) || return 0
  echo "Installing ${available[*]}"
  "${as_root[@]}" apt-get -qq install --yes --no-install-recommends "${available[@]}" || exit
}

# Fails, without having installed anything, if there is no conda.
install_with_conda() {
  local package conda action=create missing=()
  for package in "${conda_packages[@]}"; do
    compgen -G "$conda_prefix/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  conda=$(find_conda) || return
  [[ -d $conda_prefix/conda-meta ]] && action=install
  # CMake would keep to the compiler and the LLVM that it found before.
  uses_conda || rm -f "$build_dir/CMakeCache.txt"
  echo "Installing ${missing[*]} from conda-forge into $conda_prefix"
  mkdir -p "$(dirname "$conda_prefix")"
  "$conda" "$action" --quiet --yes --prefix "$conda_prefix" \
    --override-channels --channel conda-forge "${conda_packages[@]}" || exit
}

case ${ROWMAP_PACKAGES:-any} in
none) exit 0 ;;
apt) install_with_apt ;;
conda) install_with_conda ;;
any) { ! uses_conda && install_with_apt; } || install_with_conda ;;
*)
  say "ROWMAP_PACKAGES is '$ROWMAP_PACKAGES', and not apt, conda or none"
  exit 2
  ;;
esac && exit

say "can't install packages: that takes root on Debian 12 or 13, or else conda, mamba or micromamba"
[[ -z ${ROWMAP_PACKAGES:-} ]] || exit 1
say "going on with what is here, which must have the likes of: ${apt_packages[*]}"

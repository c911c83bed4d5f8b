#!/usr/bin/env bash
# Installs the Debian packages that are missing, through sudo unless run as root.
# usage: install-deps.sh [build] [test] [lint]    (default: build)
set -euo pipefail

build=(
  ccache cmake g++ ninja-build python3
  clang-22 clang-tidy-22 clang-tools-22 lld-22
  libclang-22-dev libclang-cpp22-dev llvm-22-dev
  liboffload-22-dev libomp-22-dev
  libgrpc++-dev libprotobuf-dev
  libflang-22-dev
)
test=(
  clang-format-22 dpkg-dev file gfortran git libamdhip64-dev pre-commit
  libc++-22-dev libc++abi-22-dev libclang-rt-22-dev libgmock-dev libgtest-dev
)
lint=(clang-format-22 git mypy shellcheck)

wanted=()
for group in "${@:-build}"; do
  case $group in
  build) wanted+=("${build[@]}") ;;
  test) wanted+=("${test[@]}") ;;
  lint) wanted+=("${lint[@]}") ;;
  *)
    echo "install-deps.sh: '$group' is not build, test or lint" >&2
    exit 2
    ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "install-deps.sh: no apt-get here; make sure that you have the likes of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  state=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $state == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get -qq update
"${as_root[@]}" apt-get -qq install --yes --no-install-recommends "${missing[@]}"

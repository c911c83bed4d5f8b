#!/usr/bin/env bash
# Runs the linters, and fails if any has a complaint.
# usage: lint.sh [PATH...]    (default: the whole project)
set -euo pipefail
# shellcheck source=tool/scripts/common.sh
source "$(dirname "$0")/common.sh"

provide build test lint
# clang-tidy reads the precompiled and the generated headers of the build.
configure -DBUILD_TESTING=ON >/dev/null
build all rowmap-lint

# Debian 12 has no ruff. Its rules change from one version to the next.
ruff_home=$(realpath "$build_dir")/ruff
PATH=$ruff_home/bin:$PATH
if ! command -v ruff >/dev/null; then
  if ! conda=$(find_conda); then
    echo "lint.sh: put ruff on PATH, or conda, mamba or micromamba, which then installs it" >&2
    exit 2
  fi
  "$conda" create --quiet --yes --prefix "$ruff_home" --override-channels --channel conda-forge ruff=0.16
fi

# The cases, the examples, the tutorial, released output and faulty code are input, in any style.
mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "$@" |
  grep -vE '^(test/cases/|docs/(examples|tutorial)/|test/frontends/released/|test/bench/gpu/sections\.c$)')

failed=()
# usage: lint REGEX COMMAND... Runs COMMAND on the files that match, on all cores.
lint() {
  local pattern=$1 chosen
  shift
  mapfile -t chosen < <(printf '%s\n' "${files[@]}" | grep -E "$pattern")
  echo "== $1: ${#chosen[@]} files"
  ((${#chosen[@]})) || return 0
  printf '%s\0' "${chosen[@]}" |
    xargs --null --max-args="${batch:-1000}" --max-procs="$(nproc)" "$@" || failed+=("$1")
}

tidy=(clang-tidy-22 --quiet --load "$build_dir/lib/librowmap-lint.so")
lint '\.(c|cpp|cu|h)$' clang-format-22 --dry-run -Werror
lint '\.sh$|^\.ci/run$' shellcheck --external-sources
lint '\.py$' ruff check --quiet
lint '^(tool|test/bench)/.*\.py$' mypy --strict
batch=1 lint '^(rules|tool|test/unit)/.*\.cpp$' "${tidy[@]}" -p "$build_dir"
# The programs that the tests build themselves are written as users write C.
printf '%s\n' -fopenmp -DROWMAP_SHOW_WARNINGS "-I$PWD" "-I$PWD/rules/runtime" \
  "-idirafter$PWD/tool/project/fallback" >"$build_dir/test/compile_flags.txt"
batch=1 lint '^test/.*\.c$|^test/(bench|case_runner|runtime|verify)/.*\.cpp$' "${tidy[@]}" \
  --checks=-readability-identifier-naming -p "$build_dir/test"

if ((${#failed[@]})); then
  echo "lint.sh: failed: ${failed[*]}" >&2
  exit 1
fi

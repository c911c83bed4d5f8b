#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs all tests.
# usage: test.sh [CMAKE FLAGS]
set -euo pipefail
# shellcheck source=tool/scripts/common.sh
source "$(dirname "$0")/common.sh"

provide build test
configure -DBUILD_TESTING=ON "$@"
build all
ctest --test-dir "$build_dir" --parallel "$(nproc)" --output-on-failure --no-tests=error

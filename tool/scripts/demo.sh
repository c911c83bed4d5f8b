#!/usr/bin/env bash
# Installs what is missing, builds rowmap, and shows it on an example: the
# report, the fix, and the program's runs before and after.
set -euo pipefail
# shellcheck source=tool/scripts/common.sh
source "$(dirname "$0")/common.sh"

provide build
configure --log-level=NOTICE
build rowmap

# usage: show STATUS ARGS. Runs rowmap, which must exit with STATUS.
show() {
  local expected=$1 status=0
  shift
  printf '\n$ rowmap %s\n' "$*"
  "$build_dir/bin/rowmap" "$@" || status=$?
  ((status == expected))
}

# The patch ends with the whole of rowmap.h, which is too long to show.
show 1 --diff docs/examples/add.c | sed '/^@@ -0,0 /,$c [the new header]'
show 0 verify docs/examples/add.c

#!/usr/bin/env python3
"""Lists what breaks the layers that docs/architecture.md describes.

usage: layers.py [ROOT]
"""

import re
import sys
from pathlib import Path

# A folder may include only itself and those before it.
ORDER = [
    "rules/runtime",
    "rules/core",
    "rules/model",
    "rules/analysis/scope",
    "rules/analysis/tables",
    "rules/analysis/flow",
    "rules/analysis/objects",
    "rules/analysis/cuda",
    "rules/edit",
    "rules/fix",
    "rules/checks",
    "rules/fortran",
    "tool/support",
    "tool/project",
    "tool/driver",
    "tool/output",
    "tool/verify/guard",
    "tool/verify/run",
    "tool/verify/build",
    "tool/verify",
]
ENTRY_POINTS = ["tool/cli", "tool/tidy", "tool/clangd", "tool/fortran", "tool/lint"]
WITHOUT_CLANG = ["rules/core", "rules/fortran", "tool/support", "tool/fortran", "tool/verify/run"]
# These folders may include only themselves and the one named.
ONLY = {"rules/fortran": "rules/core"}
# Flang's headers are slow to compile, so only these files include them.
WITH_FLANG = ["rules/fortran/flang/CopyTree.cpp", "rules/fortran/flang/Flang.cpp"]
# Of these folders, others may include only the one header.
PUBLIC_HEADERS = {"rules/analysis/flow": "rules/analysis/flow/DataFlow.h"}

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
CMAKE_SOURCE = re.compile(r"[\w./${}-]+\.(?:cpp|c)\b")


def layer_of(path):
    """The innermost of the known folders that holds `path`, or None."""
    holders = [folder for folder in ORDER + ENTRY_POINTS if path.startswith(folder + "/")]
    return max(holders, key=len, default=None)


def read_includes(root):
    """Maps each C or C++ file of the product to the files that it names, from the root."""

    def from_root(header, file):
        beside = file.parent / header
        return beside.relative_to(root).as_posix() if beside.is_file() else header

    files = [file for top in ("rules", "tool") for file in sorted((root / top).rglob("*"))]
    return {
        file.relative_to(root).as_posix(): [
            from_root(header, file) for header in INCLUDE.findall(file.read_text())
        ]
        for file in files
        if file.suffix in (".h", ".cpp") and file != root / "rules/Precompiled.h"
    }


def reached_from(path, includes):
    """All that `path` includes, directly or not."""
    seen, waiting = set(), [path]
    while waiting:
        new = set(includes.get(waiting.pop(), [])) - seen
        seen |= new
        waiting += new
    return sorted(seen)


def direct_fault(layer, header):
    """Why a file of `layer` may not name `header`, or None."""
    if ".." in header.split("/"):
        return "by a relative path"
    if header.startswith("test/"):
        return "which is part of the tests"
    target = layer_of(header)
    if target in (None, layer):
        return None
    if target in ENTRY_POINTS:
        return "which is part of an entry point"
    if layer in ORDER and ORDER.index(target) > ORDER.index(layer):
        return "which is in a later layer"
    if target != ONLY.get(layer, target):
        return f"but may use only {ONLY[layer]}"
    if header != PUBLIC_HEADERS.get(target, header):
        return f"which is private to {target}"
    return None


def include_faults(root):
    includes = read_includes(root)
    for path, headers in includes.items():
        layer = layer_of(path)
        if layer is None:
            yield f"{path} is in no layer"
            continue
        for header in headers:
            if fault := direct_fault(layer, header):
                yield f"{path} includes {header}, {fault}"
        barred = ("clang/", "clang-tidy/") if layer in WITHOUT_CLANG else ()
        if path not in WITH_FLANG:
            barred += ("flang/",)
        if "/emit/" in path:
            barred += ("rules/analysis/",)
        reached = [header for header in reached_from(path, includes) if header.startswith(barred)]
        if reached:
            yield f"{path} must not depend on {reached[0]}"


def cmake_faults(root):
    """A CMakeLists.txt may list only the sources for which it is the nearest."""
    for top in ("", "rules/**/", "tool/**/", "test/**/"):
        for listing in sorted(root.glob(top + "CMakeLists.txt")):
            for source in CMAKE_SOURCE.findall(re.sub(r"#.*", "", listing.read_text())):
                folders = (listing.parent / source).resolve().parents
                owner = next((f for f in folders if (f / "CMakeLists.txt").exists()), None)
                if "$" in source or owner != listing.parent.resolve():
                    yield f"{listing.relative_to(root)} lists {source}, of another folder"


def faults(root):
    return [*include_faults(root), *cmake_faults(root)]


if __name__ == "__main__":
    found = faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2])
    print(*found, sep="\n", end="\n" if found else "")
    sys.exit(bool(found))

#!/usr/bin/env python3
"""Measures the command against Clang and run-clang-tidy, and prints Markdown tables.

Times are CPU times of whole process trees, the least of several runs.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from connected import FILES_PER_KERNEL, write_connected

Command = list[str | Path]

PREAMBLES = {
    "c": "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n",
    "cpp": "#include <algorithm>\n#include <iostream>\n#include <vector>\n",
}
SECTIONS = ("single-files", "projects", "memory", "whole-program")
LANGUAGES = {"c": "C", "cpp": "C++"}
OFFLOAD = "target teams distribute parallel for map(to: b[0:n][0:m]) map(tofrom: a[0:n][0:m])"


def source(suffix: str, directive: str, functions: int) -> str:
    return PREAMBLES[suffix] + "".join(
        f"""
void scale{index}(double **a, double **b, int n, int m) {{
#pragma omp {directive}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += {index} * b[i][j];
}}
"""
        for index in range(functions)
    )


def write_project(folder: Path, suffix: str, files: int) -> Path:
    """One file in twenty has findings; the others use OpenMP on the host."""
    folder.mkdir()
    entries = []
    for index in range(files):
        name = f"file{index}.{suffix}"
        directive = "parallel for" if index % 20 else OFFLOAD
        (folder / name).write_text(source(suffix, directive, 5))
        entries.append({"directory": str(folder), "file": name, "command": f"cc -fopenmp -c {name}"})
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return folder


class Run(NamedTuple):
    seconds: float
    # Of the largest process.
    peak_mib: float
    output: str


def run(command: Command, *statuses: int) -> Run:
    """Measures a command, which must exit with one of `statuses`."""
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, stdout=output, stderr=output)
        _, ending, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(ending)
        if child.returncode not in statuses:
            sys.exit(f"status {child.returncode} from {' '.join(map(str, command))}")
        output.seek(0)
        return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def least_ms(runs: int, *commands: tuple[Command, int]) -> list[float]:
    """The least time of each (command, status). They take turns, to share any noise."""
    rounds = [[run(*command).seconds for command in commands] for _ in range(runs)]
    return [1000 * min(times) for times in zip(*rounds)]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def single_files(scratch: Path, rowmap: Path, llvm: Path) -> None:
    table("One file", "`clang -fsyntax-only`", "`rowmap`", "Ratio", "`rowmap --diff`")
    for suffix, directives, runs in (("c", 5, 60), ("cpp", 5, 10), ("c", 500, 5), ("c", 5000, 1)):
        path = scratch / f"single.{suffix}"
        path.write_text(source(suffix, OFFLOAD, directives))
        clang, report, diff = least_ms(
            runs,
            ([llvm / "clang", "-fsyntax-only", "-fopenmp", path], 0),
            ([rowmap, path], 1),
            ([rowmap, "--diff", path], 1),
        )
        name = f"{LANGUAGES[suffix]}, {directives:,} directives"
        row(name, f"{clang:,.0f} ms", f"{report:,.0f} ms", f"{report / clang:.2f}", f"{diff:,.0f} ms")


def projects(scratch: Path, rowmap: Path, llvm: Path) -> None:
    plugin = rowmap.parent.parent / "lib/librowmap-tidy.so"
    tidy: Command = [llvm / "run-clang-tidy", "-clang-tidy-binary", llvm / "clang-tidy", "-load", plugin]
    table("40 files, 2 with offload", "`run-clang-tidy`", "`rowmap -p`", "Ratio")
    for suffix, language in LANGUAGES.items():
        folder = write_project(scratch / suffix, suffix, 40)
        theirs, ours = least_ms(
            2, ([*tidy, "-checks=-*,rowmap-*", "-p", folder], 0), ([rowmap, "-p", folder], 1)
        )
        row(language, f"{theirs:,.0f} ms", f"{ours:,.0f} ms", f"{ours / theirs:.2f}")


def memory(scratch: Path, rowmap: Path) -> None:
    table("C files, all parsed", "Peak memory with `-j2`")
    for files in (100, 1000):
        folder = write_project(scratch / str(files), "c", files)
        row(f"{files:,}", f"{run([rowmap, '-j2', '--parse-all', '-p', folder], 1).peak_mib:.0f} MiB")


def whole_program(scratch: Path, builds: dict[str, Path], files: int, runs: int) -> None:
    """Each file with offload has one fault. A ratio is to the first build's time."""
    table("Connected files", "With offload", "Build", "Time", "Ratio", "Peak memory", "Findings", "Not parsed")
    for suffix, count in (("c", files), ("c", 10 * files), ("cpp", files // 10), ("cpp", files)):
        if count < FILES_PER_KERNEL:
            continue
        folder = write_connected(scratch / f"connected-{suffix}-{count}", suffix, PREAMBLES[suffix], count)
        rounds = [[run([build, "-j2", "-p", folder], 0, 1) for build in builds.values()] for _ in range(runs)]
        fastest = [min(each) for each in zip(*rounds)]
        for name, result in zip(builds, fastest):
            unparsed = re.search(r"(\d+) files? .*not parsed", result.output)
            row(
                f"{count:,} in {LANGUAGES[suffix]}",
                f"{count // FILES_PER_KERNEL:,}",
                name,
                f"{1000 * result.seconds:,.0f} ms",
                f"{result.seconds / fastest[0].seconds:.2f}",
                f"{result.peak_mib:.0f} MiB",
                f"{result.output.count(': warning: '):,}",
                f"{int(unparsed[1]) if unparsed else 0:,}",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rowmap", type=Path, default="build/bin/rowmap", help="a release build")
    parser.add_argument("--llvm", type=Path, default="/usr/lib/llvm-22/bin")
    parser.add_argument("--only", choices=SECTIONS, nargs="+", default=SECTIONS, help="the tables to make")
    whole = parser.add_argument_group("whole-program")
    whole.add_argument("--baseline", type=Path, metavar="OLD_ROWMAP", help="another build to compare with")
    whole.add_argument("--files", type=int, default=1000, help="the size of the smaller C project")
    whole.add_argument("--runs", type=int, default=1, help="how often to run each build")
    args = parser.parse_args()
    if args.files < FILES_PER_KERNEL or args.runs < 1:
        parser.error(f"--files must be at least {FILES_PER_KERNEL}, and --runs at least 1")
    rowmap = args.rowmap.resolve()
    with tempfile.TemporaryDirectory(prefix="rowmap-bench-") as folder:
        scratch = Path(folder)
        if "single-files" in args.only:
            single_files(scratch, rowmap, args.llvm)
        if "projects" in args.only:
            projects(scratch, rowmap, args.llvm)
        if "memory" in args.only:
            memory(scratch, rowmap)
        if "whole-program" in args.only:
            baseline = {"baseline": args.baseline.resolve()} if args.baseline else {}
            whole_program(scratch, baseline | {"rowmap": rowmap}, args.files, args.runs)


if __name__ == "__main__":
    main()

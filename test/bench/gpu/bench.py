#!/usr/bin/env python3
"""Times rowmap's output on a GPU, beside the alternatives.

'build' needs no GPU, and 'run' needs only the folder that 'build' filled.
docs/performance.md describes the work and the figures.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
# For each build: its compiler, its flags, and the build of its flat program.
BUILDS = {
    "clang": ("gpu-clang", ["-fopenmp"], "clang"),
    "clang-portable": ("gpu-clang", ["-fopenmp", "-DROWMAP_PORTABLE"], "clang"),
    "gcc": ("gpu-gcc", ["-fopenmp"], "gcc"),
    "gcc-portable": ("gpu-gcc", ["-fopenmp", "-DROWMAP_PORTABLE"], "gcc"),
    "openacc": ("gpu-gcc", ["-fopenacc"], "openacc"),
}
# How the sources' directives read in OpenACC.
OPENACC = (
    (r"omp target teams distribute parallel for simd", "acc parallel loop"),
    (r"omp target teams distribute", "acc parallel loop gang"),
    (r"omp parallel for simd", "acc loop vector"),
    (r"omp target data use_device_ptr", "acc host_data use_device"),
    (r"omp target update from", "acc update self"),
    (r"omp target update to", "acc update device"),
    (r"omp target (?=map)", "acc serial "),
    (r"omp target", "acc"),
    (r"map\(to : ", "copyin("),
    (r"map\(from : ", "copyout("),
    (r"map\(tofrom : ", "copy("),
    (r"map\(alloc : ", "create("),
    (r"map\(release : ", "delete("),
)


class Form(NamedTuple):
    """A row of the table: the commands of the fix, the flat program and the link."""

    title: str
    fixed: str
    flat: str
    link: str


def table_form(title: str, work: str, layout: str, link: str, fixed: str = "table") -> Form:
    return Form(title, f"{fixed} {work} {layout}", f"flat {work} slab", link)


SUM = f"{1 << 27} 2 1"
STRUCTS = "2358784 1 1"
FORMS = (
    table_form("One construct, 4096×4096", "construct 1 4096 4096", "scattered", SUM),
    table_form("One construct, 256×256×256", "construct 256 256 256", "scattered", SUM),
    table_form("One construct, 256×256", "construct 1 256 256", "scattered", f"{1 << 19} 2 1"),
    table_form("A million shuffled rows of 16", "construct 1 1048576 16", "shuffled", SUM),
    table_form("100 stencil steps, 4096×4096", "stencil 1 4096 4096", "scattered", SUM),
    table_form("`enter data`, 65536×256", "entered 1 65536 256", "scattered", SUM),
    table_form("The same, rows named", "entered 1 65536 256", "scattered", SUM, "edited"),
    table_form("The same, named, from a slab", "entered 1 65536 256", "slab", SUM, "edited"),
    table_form("Ten halo exchanges, 4096×4096", "halos 1 4096 4096", "scattered", "32768 20 20"),
    table_form("The same, `ROWMAP_KERNELS`", "halos 1 4096 4096", "scattered", "32768 20 20", "edited"),
    table_form("4096 jagged rows, 128 MiB", "jagged 1 4096 4096", "scattered", f"{1 << 27} 1 1"),
    Form("16,384 structs", "structs 16384 deep", "structs 16384 packed", STRUCTS),
    Form("The same, targets named", "structs 16384 deep-named", "structs 16384 packed", STRUCTS),
)
# What users would write without rowmap.h, and the builds that can run it.
OTHERS = (
    ("rows construct 1 4096 4096 scattered", ("clang", "gcc")),
    ("textbook construct 1 4096 4096 scattered", ("clang",)),
    ("structs 16384 members", ("clang", "gcc")),
    ("structs 16384 mapper", ("clang",)),
)


def processes() -> list[tuple[str, str]]:
    """The build and the command of each process, once."""
    found = []
    for form in FORMS:
        found.append(("cuda", f"link {form.link}"))
        for name, (_, _, flat) in BUILDS.items():
            found += [(flat, form.flat), (name, form.fixed)]
    found += [(name, command) for command, names in OTHERS for name in names]
    return list(dict.fromkeys(found))


def call(*command: object) -> None:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}failed: {' '.join(words)}")


def write_sources(folder: Path, rowmap: Path, openacc: bool) -> None:
    """Fills `folder` with a source for each program, in OpenMP or in OpenACC."""
    folder.mkdir(parents=True, exist_ok=True)
    for source in HERE.glob("*.[ch]"):
        text = source.read_text()
        for old, new in OPENACC if openacc else ():
            text = re.sub(old, new, text)
        (folder / source.name).write_text(text)
    for strategy in ("table", "rows"):
        output = folder / f"{strategy}.c"
        call(rowmap, f"--strategy={strategy}", "-o", output, folder / "sections.c")
    text = (folder / "table.c").read_text()
    text = re.sub(r"(_ENTER_DATA\(\w+) \| ROWMAP_UNNAMED", r"\1", text)
    (folder / "edited.c").write_text(f"#define ROWMAP_KERNELS\n{text}")


def build(args: argparse.Namespace) -> None:
    folder = args.folder
    for model in ("openmp", "openacc"):
        write_sources(folder / model, args.rowmap, model == "openacc")
    programs = dict.fromkeys((name, command.split()[0]) for name, command in processes())
    for name, program in programs:
        output = folder / f"{program}-{name}"
        if name == "cuda":
            call(args.nvcc, "-O2", HERE / "link.cu", "-o", output)
            continue
        compiler, flags, _ = BUILDS[name]
        sources = folder / ("openacc" if "-fopenacc" in flags else "openmp")
        main = [] if program == "structs" else [sources / "main.c"]
        cc = [args.gpu_compilers / "bin" / compiler, "-O2", *flags]
        call(*cc, *main, sources / f"{program}.c", "-lm", "-o", output)
    libraries = folder / "lib"
    shutil.rmtree(libraries, ignore_errors=True)
    shutil.copytree(args.gpu_compilers / "lib", libraries, symlinks=True)
    shutil.copy(__file__, folder)


def measure(command: list[str], folder: Path, limit: float) -> tuple[str, str]:
    """Returns how the program ended, and what it had printed by then."""
    path = [str(folder / "lib"), *os.getenv("LD_LIBRARY_PATH", "").split(":")]
    environment = {**os.environ, "LD_LIBRARY_PATH": ":".join(filter(None, path))}
    try:
        result = subprocess.run(
            command, env=environment, capture_output=True, timeout=limit, check=False
        )
    except subprocess.TimeoutExpired as stopped:
        return "timeout", (stopped.stdout or b"").decode()
    errors = result.stderr.decode(errors="replace").strip().splitlines()
    failure = f"failed: {errors[0] if errors else result.returncode}"
    return failure if result.returncode else "ok", result.stdout.decode()


def hardware() -> dict[str, object]:
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    return {
        "gpu": subprocess.check_output(query, text=True).strip(),
        "cpu": names[0] if names else platform.machine(),
        "cores": os.cpu_count(),
    }


def run(args: argparse.Namespace) -> None:
    """Prints a line of JSON for the machine, and one for each process."""
    folder = args.folder.resolve()
    print(json.dumps({**hardware(), "limit": args.limit}), flush=True)
    broken = False
    for name, line in processes():
        if not re.search(args.only, f"{name} {line}"):
            continue
        program, *words = line.split()
        command = [str(folder / f"{program}-{name}"), *words]
        status, output = measure(command, folder, args.limit)
        times = {k: float(v) for k, v in map(str.split, output.splitlines())}
        result = {"build": name, "command": line, "status": status, "ms": times}
        print(json.dumps(result), flush=True)
        broken |= status.startswith("failed")
    if broken:
        sys.exit("a program failed: see its 'status'")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    builder = commands.add_parser("build", help="rewrite and compile all programs")
    builder.add_argument("folder", type=Path)
    builder.add_argument("--rowmap", type=Path, required=True)
    builder.add_argument(
        "--gpu-compilers", type=Path, required=True, help="from setup-gpu-compilers.sh"
    )
    builder.add_argument("--nvcc", default="nvcc")
    builder.set_defaults(action=build)
    runner = commands.add_parser("run", help="run them, and print the results")
    runner.add_argument("folder", type=Path)
    runner.add_argument("--only", default="", help="a pattern for 'BUILD COMMAND'")
    runner.add_argument("--limit", type=float, default=20, help="seconds a process")
    runner.set_defaults(action=run)
    args = parser.parse_args()
    try:
        args.action(args)
    except OSError as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Checks rowmap against random programs and their twins; see docs/testing.md."""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from batch import (
    PROGRAMS_PER_FILE,
    SPLIT_VARIANTS,
    STRATEGIES,
    Bench,
    Sample,
    groups,
    in_general,
)
from generate import generate
from model import simulate
from nested import generate as nested_generate
from nested import model as nested_model
from nested import render as nested_render
from plant import plant
from program import Dialect
from render import TablePrinter, TwinPrinter
from shrink import shrink
from sources import Sources
from split import split
from stale import plant_stale
from toolchain import toolchain

VARIANTS = ("twin", "original", *SPLIT_VARIANTS, *STRATEGIES)
DIALECTS = {
    "sections": Dialect.CLANG_OPENMP,
    "sections-gcc": Dialect.GCC_OPENMP,
    "openacc": Dialect.GCC_OPENACC,
    "nested": Dialect.CLANG_OPENMP,
    "nested-gcc": Dialect.GCC_OPENMP,
    "nested-openacc": Dialect.GCC_OPENACC,
    "dataflow": Dialect.CLANG_OPENMP,
    "dataflow-split": Dialect.CLANG_OPENMP,
    "stale": Dialect.CLANG_OPENMP,
}
PLANTED = {"dataflow": plant, "dataflow-split": split, "stale": plant_stale}
# The section and nested programs may drop what a kernel wrote, and their twins do the same.
SECTION_CHECKS = "-*,rowmap-*,-rowmap-lost-copy-back,-rowmap-stale-data"
# 'rows' declines most nested programs, so it gets only the first few of a run.
NESTED_ROWS = 20
# Many more would mostly use up the budget that the analysis has for one file.
NESTED_PER_FILE = 32


def sample_of(program):
    is_openacc = program.dialect == Dialect.GCC_OPENACC
    return Sample(
        program.seed,
        program.language,
        TablePrinter(program).texts(),
        TwinPrinter(program).texts() if program.has_twin else None,
        "".join(simulate(program).output),
        "rowmap-acc-pointer-section" if is_openacc else "rowmap-pointer-section",
    )


def nested_sample_of(program):
    machine = nested_model.simulate(program)
    return Sample(
        program.seed,
        program.language,
        nested_render.PointerPrinter(program).texts(),
        nested_render.TwinPrinter(program).texts(),
        "".join(machine.output),
        "rowmap-shallow-map" if machine.is_suspect else None,
        machine.is_faulty,
    )


def seed_range(text):
    first, _, last = text.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise ValueError(text)
    return seeds


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=DIALECTS, help="the kind of program")
    parser.add_argument("seeds", type=seed_range, nargs="+", help="seeds, or ranges such as 1-2000")
    parser.add_argument("--rowmap", type=Path, default="build/bin/rowmap")
    parser.add_argument("--guard", type=Path, help="another guard than that of rowmap's build")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--gcc", default="gcc")
    parser.add_argument("--checks", metavar="GLOBS", help="the checks that rowmap runs")
    parser.add_argument("--only", choices=VARIANTS, nargs="+", help="what to run")
    parser.add_argument("--once", action="store_true", help="don't run rowmap on its output")
    parser.add_argument("--shrink", action="store_true", help="make each failing program minimal")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each failing program here")
    arguments = parser.parse_args()
    build = arguments.rowmap.resolve().parent.parent
    guard = (arguments.guard or build / "lib" / "librowmap-guard.so").resolve()
    if not guard.exists():
        parser.error(f"{guard} is missing: build rowmap, or name it with --rowmap")
    arguments.dialect = DIALECTS[arguments.family]
    arguments.toolchain = toolchain(arguments.dialect, arguments.clang, arguments.gcc, guard)
    arguments.twin_toolchain = arguments.toolchain
    arguments.generate, arguments.sample_of = generate, sample_of
    arguments.is_nested = arguments.family.startswith("nested")
    if arguments.is_nested:
        arguments.generate, arguments.sample_of = nested_generate.generate, nested_sample_of
        # An original whose followed members are all null or empty runs well despite its fault.
        arguments.only = arguments.only or ("twin", *STRATEGIES)
    if arguments.family == "nested":
        # GCC compiles a kernel once, for the host, and still runs it in the device's memory.
        arguments.twin_toolchain = toolchain(Dialect.GCC_OPENMP, arguments.clang, arguments.gcc, guard)
    for compiler in (arguments.toolchain.compiler[0], arguments.twin_toolchain.compiler[0]):
        if not shutil.which(compiler):
            parser.error(f"cannot find {compiler}")
    if arguments.shrink and (not arguments.keep or arguments.family in PLANTED):
        parser.error("--shrink needs --keep, and a family of section or nested programs")
    return arguments


def shrunk(bench, failure, arguments):
    def kind(verdict):
        return verdict.outcome, in_general(verdict.detail) if verdict.outcome == "not fixed" else ""

    def still_failing(programs):
        verdicts = [
            verdict
            for group in groups(map(arguments.sample_of, programs), failure.variant)
            for verdict in bench.judge(group, failure.variant)
        ]
        return [programs[v.seed] for v in verdicts if kind(v) == kind(failure)]

    program = arguments.generate(failure.seed, arguments.dialect)
    return arguments.sample_of(shrink(program, still_failing))


def keep(sample, folder):
    Sources.write(folder, sample.language, {sample.seed: sample.source})
    if sample.twin:
        Sources.write(folder / "twin", "c", {sample.seed: sample.twin})
    if sample.one_file:
        Sources.write(folder / "one-file", sample.language, {sample.seed: sample.one_file})
    (folder / "expected.txt").write_text(sample.expected)


def check(bench_for, samples, arguments):
    """Prints each failure, and returns all verdicts."""
    verdicts = []
    for variant in arguments.only or VARIANTS:
        bench, chosen, size = bench_for(variant), list(samples.values()), PROGRAMS_PER_FILE
        judge = bench.judge
        if arguments.is_nested and variant != "twin":
            judge = bench.judge_apart
            chosen, size = chosen[: NESTED_ROWS if variant == "rows" else None], NESTED_PER_FILE
        for group in groups(chosen, variant, size):
            for verdict in judge(group, variant):
                verdicts.append(verdict)
                if verdict.is_good:
                    continue
                seed, sample = verdict.seed, samples[verdict.seed]
                print(f"seed {seed}, {variant}: {verdict.outcome}: {verdict.detail}", flush=True)
                if arguments.shrink:
                    sample = shrunk(bench, verdict, arguments)
                if arguments.keep:
                    keep(sample, arguments.keep / f"{arguments.family}-{seed}-{variant}")
    return verdicts


def main():
    arguments = parse_arguments()
    seeds = [seed for span in arguments.seeds for seed in span]
    if planter := PLANTED.get(arguments.family):
        samples, checks = {seed: planter(seed) for seed in seeds}, "-*,rowmap-*"
    else:
        programs = (arguments.generate(seed, arguments.dialect) for seed in seeds)
        samples = {program.seed: arguments.sample_of(program) for program in programs}
        checks = SECTION_CHECKS
    checks = arguments.checks or checks
    with tempfile.TemporaryDirectory() as folder:

        @cache
        def bench_of(is_twin):
            tools = arguments.twin_toolchain if is_twin else arguments.toolchain
            return Bench(arguments.rowmap, tools, checks, not arguments.once, folder)

        verdicts = check(lambda variant: bench_of(variant == "twin"), samples, arguments)
    outcomes = [(v.variant, v.outcome, v.detail if v.is_good else "") for v in verdicts]
    for outcome, count in sorted(Counter(outcomes).items()):
        print(f"{count:5}", ": ".join(filter(None, outcome)))
    return 0 if all(verdict.is_good for verdict in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

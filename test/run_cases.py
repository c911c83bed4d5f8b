#!/usr/bin/env python3
"""Checks and executes the cases in test/cases; see test/cases/README.md."""

import argparse
import collections
import concurrent.futures
import os
import shlex
import sys
import tempfile
from pathlib import Path

from case_runner import bundle, compilers, devices, judge, rewriting, twins
from case_runner.cases import CaseFailure, CaseSkipped, find_cases
from case_runner.standin import StandIn

SKIPPED = 77


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="FILTER",
                        help="a topic, or a part of TOPIC/NAME")
    parser.add_argument("--rowmap", required=True, type=Path)
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent / "cases")
    parser.add_argument("--update", action="store_true", help="write the expected files")
    parser.add_argument("--text-only", action="store_true",
                        help="compare the texts, but compile and execute nothing")
    parser.add_argument("--all-twins", action="store_true",
                        help="check and execute the HIP twin of every CUDA case")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--compile-with", type=shlex.split, metavar="COMMAND",
                        help="only compile the fixed OpenMP cases, with a compiler that takes "
                             "Clang's flags; COMMAND includes those that make it offload")
    gpu = parser.add_argument_group("for a GPU")
    gpu.add_argument("--bundle", type=Path, metavar="DIR",
                     help="build the executed cases, and pack them into archives in DIR")
    gpu.add_argument("--gpu-compilers", type=Path, metavar="DIR",
                     help="what tool/scripts/setup-gpu-compilers.sh made")
    gpu.add_argument("--only", action="append", metavar="COMPILER",
                     help="use only the compilers with this in their name, such as gcc-16")
    gpu.add_argument("-O", dest="optimize", default="0", metavar="LEVEL",
                     help="the level of optimisation (default: 0)")
    gpu.add_argument("--no-originals", action="store_true",
                     help="don't check that the faulty programs fail")
    gpu.add_argument("--no-skips", action="store_true", help="ignore the 'skip:' lines")
    options = parser.parse_args()
    if bool(options.bundle) != bool(options.gpu_compilers):
        parser.error("--bundle and --gpu-compilers go together")
    options.rowmap = options.rowmap.resolve()
    return options


def run_on(compiler, case, result, guard):
    """Runs the original, and the outputs that check_output() has built. Returns the problems."""
    build = compilers.build_original(compilers.device_command(case, compiler), result.original)
    programs = {"original": {"failure": f"not built\n{build.stderr}"} if build.returncode
                else devices.execute(case, compiler, result.original, guard)}
    for strategy, output in result.complete.items():
        programs[strategy] = devices.execute(case, compiler, output.folder, guard)
    expectation = case.expectation(result.complete, f"cpu-{compiler}")
    return [f"cpu-{compiler}: {problem}" for problem in judge.problems(programs, expectation)]


def execute(case, result, guard):
    """Runs the case on each CPU device. Returns what couldn't be done."""
    if case.is_cuda:
        if case.kind == "clean":
            compilers.check_output(case, result.original, "original", result.original)
        return ["built, but not executed: needs a GPU"]
    problems, omissions = [], []
    for compiler in ("gcc",) if case.is_fortran or case.is_openacc else ("clang", "gcc"):
        if reason := case.reason_to_skip(f"cpu-{compiler}"):
            omissions.append(f"not executed on cpu-{compiler}: {reason}")
        else:
            problems += run_on(compiler, case, result, guard)
    if problems:
        raise CaseFailure("\n".join(problems))
    return omissions


def check_kernel_files(case, result, stand_in):
    """Compiles a case with .cu or .hip files, and runs it on the stand-in, as far as each can be."""
    if not result.outputs and case.kind != "clean":
        return []
    omissions = []
    try:
        for strategy, output in result.outputs.items():
            compilers.check_output(case, result.original, strategy, output.folder)
    except CaseSkipped as reason:
        omissions.append(f"not compiled for a GPU: {reason}")
    if "cpu" in case.skips:
        return [*omissions, f"not executed: {case.skips['cpu']}"]
    if result.complete or case.kind == "clean":
        stand_in.check(case, result)
    return [*omissions, "executed on a stand-in for the runtime, not on a GPU"]


def check_twin(case, result, options, scratch, stand_in):
    """Does for the case's HIP twin as much as twins.py asks. Returns what was left out."""
    is_executed = options.all_twins or case.name in twins.EXECUTED
    if not is_executed and case.name not in twins.COMPARED:
        return []
    strategies = list(dict.fromkeys([next(iter(case.strategies)), *result.outputs]))
    twin, made = twins.rewrite(case, result, options.rowmap, scratch,
                               strategies if is_executed else strategies[:1])
    if is_executed and case.has_kernel_files and not options.text_only:
        return check_kernel_files(twin, made, stand_in)
    return []


def check(case, options, stand_ins):
    """Raises CaseFailure or CaseSkipped, or returns what was left out."""
    case.validate()
    with tempfile.TemporaryDirectory(prefix="rowmap-case-") as scratch:
        result = rewriting.rewrite(case, options.rowmap, Path(scratch))
        if options.update:
            rewriting.write_expected(case, result)
        rewriting.compare_with_expected(case, result)
        omissions = []
        if case.is_cuda and not case.is_hip:
            omissions = check_twin(case, result, options, Path(scratch), stand_ins["hip"])
        if options.text_only:
            return ["not compiled or executed: --text-only"]
        if case.has_kernel_files:
            stand_in = stand_ins["hip" if case.is_hip else "cuda"]
            return list(dict.fromkeys(check_kernel_files(case, result, stand_in) + omissions))
        for strategy, output in result.outputs.items():
            compilers.check_output(case, result.original, strategy, output.folder, not output.left)
        if result.complete or case.kind == "clean":
            return execute(case, result, options.rowmap.parent.parent / "lib/librowmap-guard.so")
    return []


def compile_only(case, options):
    """Holds another compiler's view of each complete fix to that of the original."""
    case.validate()
    if not case.is_openmp or case.is_fortran or case.is_openacc or case.kind in ("clean", "warn"):
        raise CaseSkipped
    with tempfile.TemporaryDirectory(prefix="rowmap-case-") as scratch:
        copies = rewriting.copies_to_execute(case, options.rowmap, Path(scratch))
        if not copies:
            raise CaseSkipped
        original = copies.pop("original")
        for strategy, folder in copies.items():
            comparison = compilers.Comparison(case, original, strategy, folder)
            comparison.with_other_clang(options.compile_with)
    return []


def attempt(action, case):
    """The state that action(case) ends in, and its explanation."""
    try:
        omissions = action(case)
    except CaseFailure as failure:
        return "FAILED", str(failure)
    except CaseSkipped as reason:
        return "skipped", str(reason)
    return ("partly skipped", "; ".join(omissions)) if omissions else ("passed", "")


def run_all(action, cases, jobs):
    tally = collections.Counter()
    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        results = pool.map(lambda case: attempt(action, case), cases)
        for case, (state, detail) in zip(cases, results):
            tally[state] += 1
            if detail:
                detail = detail.replace("\n", "\n    ")
                print(f"{state}: {case.name}: {detail}", flush=True)
    print(", ".join(f"{count} {state}" for state, count in sorted(tally.items())))
    if tally["FAILED"]:
        return 1
    return SKIPPED if tally["skipped"] == len(cases) else 0


def main():
    options = parse_arguments()
    # Idle OpenMP threads would spin on the cores that other cases need.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    cases = find_cases(options.cases.resolve(), options.filters)
    if not cases:
        sys.exit(f"no case in {options.cases} matches {options.filters}")
    if options.compile_with:
        return run_all(lambda case: compile_only(case, options), cases, options.jobs)
    if not options.bundle:
        with tempfile.TemporaryDirectory(prefix="rowmap-standin-") as scratch:
            headers = options.rowmap.parent.parent / "lib/rowmap/fallback"
            stand_ins = {"cuda": StandIn(scratch, headers), "hip": StandIn(scratch, headers, True)}
            return run_all(lambda case: check(case, options, stand_ins), cases, options.jobs)
    packer = bundle.Packer(options)
    status = run_all(packer.add, cases, options.jobs)
    packer.pack()
    return status


if __name__ == "__main__":
    sys.exit(main())

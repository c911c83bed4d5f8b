"""Builds a case for the guarded CPU device of each compiler, and runs it there."""

import functools
import shutil

from . import judge, toolkit
from .cases import run


@functools.cache
def clang_flags():
    triple = run(["clang-22", "-dumpmachine"], ".").stdout.strip()
    return [f"-fopenmp-targets={triple}", "-gline-tables-only",
            *["-fuse-ld=lld"] * bool(shutil.which("ld.lld-22"))]


def directive_flags(case):
    return ["-fopenmp"] * case.is_openmp + ["-fopenacc"] * case.is_openacc


def flags_for(case, compiler):
    """What makes a compiler's command build the case for its device."""
    flags = directive_flags(case)
    flags += clang_flags() if compiler == "clang" else ["-foffload=disable"]
    if case.is_cuda:
        flags += toolkit.link_flags()
    return [*flags, "-o", f"on-{compiler}", "-lm"]


def execute(case, compiler, folder, guard):
    """Runs what was built in folder."""
    environment = {"ROWMAP_GUARD_NO_FENCE": "1"} if case.shares_memory else {}
    return judge.observe([folder / f"on-{compiler}"], guard, environment)

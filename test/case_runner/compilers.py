"""Builds a fix with and without directives, and checks that it brings no new warning."""

import collections
import functools
import re
import shutil

from . import devices, toolkit
from .cases import CaseFailure, CaseSkipped, run

WARNING = re.compile(r"(?:: warning(?: #\S+)?|^Warning): (.*)", re.MULTILINE)
DRIVERS = {
    "clang": {"c": "clang", "c++": "clang++"},
    "gcc": {"c": "gcc", "c++": "g++", "fortran": "gfortran"},
}


def require_toolkit():
    if not toolkit.NVCC:
        raise CaseSkipped("the CUDA toolkit is not installed")


def with_languages(sources):
    """The sources as a driver's arguments. That of C++ would take a .c file for C++."""
    in_c = [source for source in sources if source.endswith(".c")]
    others = [source for source in sources if source not in in_c]
    return ["-xc", *in_c, "-xc++", *others] if in_c and others else sources


def arguments_for(case, compiler):
    """The compiler's warnings and the case's files and flags, but none for directives."""
    warnings = ["-Wall", "-Wextra"]
    if not case.is_fortran:
        warnings += ["-Wshadow", "-Wconversion", "-Wcast-qual", "-Wno-unknown-pragmas"]
    if compiler == "clang":
        warnings.append("-Qunused-arguments")
    flags = [flag for flag in case.flags_for(compiler) if flag not in ("-fopenmp", "-fopenacc")]
    if case.is_cuda:
        require_toolkit()
        flags += toolkit.include_flags()
    return [*warnings, *with_languages(case.sources), *flags]


def command_for(case, compiler):
    driver = DRIVERS[compiler][case.language] + "-22" * (compiler == "clang")
    if not shutil.which(driver):
        raise CaseSkipped(f"{driver} is not installed")
    return [driver, *arguments_for(case, compiler)]


def device_command(case, compiler):
    return [*command_for(case, compiler), *devices.flags_for(case, compiler)]


@functools.cache
def _build_once(command, folder):
    return run(command, folder)


def build_original(command, folder):
    """Each strategy is compared with the same builds of the original."""
    return _build_once(tuple(command), folder)


def warnings_of(done):
    return collections.Counter(WARNING.findall(done.stderr))


class Comparison:
    """A rewritten case and its original, which is built only to excuse a fault."""

    def __init__(self, case, original, strategy, rewritten):
        self.case, self.original = case, original
        self.strategy, self.rewritten = strategy, rewritten

    def fail(self, command, what, text):
        raise CaseFailure(f"{self.strategy}: '{' '.join(command)}' {what}\n{text}".strip())

    def check_warnings(self, command, done, serial):
        new = warnings_of(done)
        # A compiler that refuses the original's directives may not get to its warnings.
        for baseline in (command, serial):
            if new:
                new -= warnings_of(build_original(baseline, self.original))
        if new:
            self.fail(command, "has new warnings", done.stderr)

    def must_build(self, command, serial=None):
        done = run(command, self.rewritten)
        if done.returncode:
            self.fail(command, "fails", done.stderr)
        self.check_warnings(command, done, serial or command)

    def with_directives(self, compiler):
        """Leaves the program for the compiler's CPU device."""
        self.must_build(device_command(self.case, compiler),
                        [*command_for(self.case, compiler), "-c"])

    def with_other_clang(self, words):
        """words are a compiler that takes Clang's flags, and those that make it offload."""
        arguments = ["-c", *arguments_for(self.case, "clang")]
        self.must_build([*words, *arguments], [words[0], *arguments])

    def without_directives(self, compiler, mode):
        """Returns whether it builds. It must, if the original does."""
        command = [*command_for(self.case, compiler), *mode]
        done = run(command, self.rewritten)
        if done.returncode and build_original(command, self.original).returncode == 0:
            self.fail(command, "fails", done.stderr)
        if not done.returncode:
            self.check_warnings(command, done, command)
        return not done.returncode

    def with_nvcc(self):
        require_toolkit()
        self.must_build([toolkit.NVCC, "-c", "-Xcompiler=-Wall,-Wextra,-Wshadow",
                         *self.case.sources, *self.case.flags])

    def with_hip_headers(self):
        """Clang goes through both sides, but has no libraries to make the device's code with."""
        if not toolkit.HAS_HIP:
            raise CaseSkipped("HIP's headers are not installed")
        flags = [flag for flag in self.case.flags if flag != "--extended-lambda"]
        self.must_build(["clang-22", "-fsyntax-only", "-Wall", "-Wextra", "-Wshadow",
                         "-Qunused-arguments", *toolkit.HIP_FLAGS, *self.case.sources, *flags])

    def run_without_directives(self, compiler):
        mode = ["-o", "serial", "-lm"]
        if not self.without_directives(compiler, mode):
            return
        done = run(["./serial"], self.rewritten)
        if not done.returncode:
            return
        command = [*command_for(self.case, compiler), *mode]
        # A case that counts on a second copy of its data fails here anyway.
        if (build_original(command, self.original).returncode == 0
                and run(["./serial"], self.original).returncode != done.returncode):
            self.fail(command, f"gives a program that exits with {done.returncode}", done.stderr)


def check_output(case, original, strategy, rewritten, is_complete=True):
    comparison = Comparison(case, original, strategy, rewritten)
    if case.is_hip:
        comparison.with_hip_headers()
        return
    if case.has_kernel_files:
        comparison.with_nvcc()
        return
    for compiler in case.compilers:
        # A compiler may refuse the sections that are left.
        if is_complete or not build_original(device_command(case, compiler), original).returncode:
            comparison.with_directives(compiler)
        if compiler == case.compilers[0]:
            comparison.run_without_directives(compiler)
        else:
            comparison.without_directives(compiler, ["-fsyntax-only"])

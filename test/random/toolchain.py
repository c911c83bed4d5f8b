"""How the programs of each dialect are built, and run on a guarded device."""

import re
import subprocess
from dataclasses import dataclass

from program import Dialect

WARNINGS = ("-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wcast-qual")
STANDARDS = {"c": "-std=c11", "c++": "-std=c++17"}
LIBRARIES = {"c": [], "c++": ["-lstdc++"]}
STRUCT_AND_MEMBER = re.compile(r"#pragma acc data \w+\((\w+), \1\.")


@dataclass(frozen=True)
class Toolchain:
    compiler: list[str]
    # The flags that rowmap needs to read the directives.
    directive_flags: list[str]
    environment: dict[str, str]

    def excuse(self, source):
        """Why the compiler is to blame if the program with these files crashes, if it is."""
        if not any(STRUCT_AND_MEMBER.search(text) for text in source.values()):
            return None
        version = subprocess.check_output([self.compiler[0], "-dumpversion"], text=True)
        if version.strip().split(".")[0] != "14":
            return None
        return "GCC 14 can't run the program's own 'acc data copy(s, s.v[0:n])'"


def toolchain(dialect, clang, gcc, guard):
    environment = {
        "LD_PRELOAD": str(guard),
        "OMP_TARGET_OFFLOAD": "MANDATORY",
        "OMP_NUM_THREADS": "2",
    }
    if dialect == Dialect.CLANG_OPENMP:
        # A map with an iterator needs OpenMP 5.2.
        directive_flags = ["-fopenmp", "-fopenmp-version=52"]
        command = [clang, "-fopenmp-targets=x86_64-pc-linux-gnu", "-fuse-ld=lld", "-ferror-limit=0"]
        # Clang warns of every directive that names a container.
        command.append("-Wno-openmp-mapping")
        environment |= {"KMP_BLOCKTIME": "0", "LIBOMP_NUM_HIDDEN_HELPER_THREADS": "2"}
    else:
        directive_flags = ["-fopenacc" if dialect == Dialect.GCC_OPENACC else "-fopenmp"]
        # A warning in one of rowmap.h's macros is to have the line of the program that uses it.
        command = [gcc, "-foffload=disable", "-ftrack-macro-expansion=0"]
    return Toolchain([*command, *directive_flags, *WARNINGS], directive_flags, environment)

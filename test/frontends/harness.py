"""What the front ends' tests share: a scratch folder, sample code, and the guarded device."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from toolchains import FOR_GCC_DEVICE, HAS_LLVM_DEVICE, LLVM, NO_LLVM_DEVICE

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ROWMAP_BUILD", SOURCE / "build"))
ROWMAP = BUILD / "bin/rowmap"
PLUGIN = BUILD / "lib/librowmap-tidy.so"

CHECK = "rowmap-pointer-section"
STRATEGIES = ("rows", "table")
EXAMPLE = (SOURCE / "docs/examples/add.c").read_text()
HEADER = (BUILD / "include/rowmap.h").read_text()


def kernel(name, table="double **a"):
    """A function with one finding, which adds 1 to each element."""
    return f"""void {name}({table}, int n) {{
#pragma omp target map(tofrom: a[0:n][0:n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += 1;
}}
"""


def main_calling(*names):
    """A program that calls each kernel once, and checks the result."""
    return f"""#include <stdlib.h>
{"".join(f"void {name}(double **, int);" for name in names)}
int main(void) {{
  double **matrix = (double **)malloc(3 * sizeof *matrix);
  for (int i = 0; i < 3; i++)
    matrix[i] = (double *)calloc(3, sizeof **matrix);
  {"".join(f"{name}(matrix, 3);" for name in names)}
  return matrix[0][0] != {len(names)} || matrix[2][2] != {len(names)};
}}
"""


class Case(unittest.TestCase):
    """Each test has an empty folder, where its files and commands are."""

    maxDiff = None

    def setUp(self):
        self.fresh_folder()

    def fresh_folder(self):
        scratch = tempfile.TemporaryDirectory(prefix="rowmap-test-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name).resolve()

    def each_strategy(self):
        for strategy in STRATEGIES:
            self.fresh_folder()
            yield strategy

    def write(self, name, text):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def read(self, name):
        return (self.dir / name).read_bytes().decode(errors="surrogateescape")

    def snapshot(self):
        return {
            str(path.relative_to(self.dir)): path.read_bytes()
            for path in self.dir.rglob("*")
            if path.is_file()
        }

    def run_program(self, *command, status=0, cwd=".", env=None, **options):
        """Runs a command, which must exit with `status` unless that is None."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.dir / cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            check=False,
            timeout=600,
            **options,
        )
        done.stdout = done.stdout.decode(errors="surrogateescape")
        done.stderr = done.stderr.decode(errors="surrogateescape")
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def rowmap(self, *args, **options):
        return self.run_program(ROWMAP, *args, **options)

    def database(self, commands):
        """Writes build/compile_commands.json from {source: compiler and flags}."""
        entries = [
            {
                "directory": str(self.dir / "build"),
                "file": f"../{source}",
                "command": f"{command} -c ../{source} -o out.o",
            }
            for source, command in (commands.items() if isinstance(commands, dict) else commands)
        ]
        self.write("build/compile_commands.json", json.dumps(entries))

    def run_on_device(self, *args):
        """Builds a program and runs it on the guarded device. Gives its status and counts."""
        if not HAS_LLVM_DEVICE:
            self.skipTest(NO_LLVM_DEVICE)
        with tempfile.TemporaryDirectory(prefix="rowmap-test-") as scratch:
            program = Path(scratch, "program")
            self.run_program(
                LLVM / "clang", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu",
                f"-Wl,-rpath,{LLVM.parent / 'lib'}", *args, "-o", program,
            )
            return self.run_guarded(program)

    def run_guarded(self, program):
        """Gives the program's status, and the device's counts with what it printed as errors."""
        with tempfile.TemporaryDirectory(prefix="rowmap-test-") as scratch:
            report = Path(scratch, "report")
            env = {
                "OMP_TARGET_OFFLOAD": "MANDATORY",
                "LD_PRELOAD": str(BUILD / "lib/librowmap-guard.so"),
                "ROWMAP_REPORT": str(report),
            }
            done = self.run_program(program, status=None, env=env)
            return done.returncode, json.loads(report.read_text()) | {"errors": done.stderr}

    def assert_works(self, *args):
        status, counts = self.run_on_device(*args)
        self.assertEqual((status, counts["leaked_blocks"]), (0, 0), counts)
        self.assertGreater(counts["kernels"], 0)

    def assert_works_with_gcc(self, flag, *args):
        """The same under GCC's runtime, for `-fopenmp` or `-fopenacc`."""
        self.run_program("gcc", flag, *FOR_GCC_DEVICE, *args, "-o", "program")
        status, counts = self.run_guarded(self.dir / "program")
        self.assertEqual((status, counts["leaked_blocks"]), (0, 0), counts)
        self.assertGreater(counts["kernels"], 0)

    def assert_faults(self, *args):
        self.assertIn("fault", self.run_on_device(*args)[1])


def main():
    """Runs the file's tests. CTest takes status 77 to mean that all were skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)

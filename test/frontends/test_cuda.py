"""CUDA input: with a toolkit or without one, in each front end, and the examples."""

import json
import os
import shlex
import unittest

from case_runner import standin, toolkit
from harness import LLVM, PLUGIN, ROWMAP, SOURCE, Case, main

CASES = SOURCE / "test/cases/cuda"
TABLE = (CASES / "table_of_host_rows.cu").read_text()
TABLE_CHECK = "[rowmap-cuda-host-table]"

# Without a warning of its own. Whether rows are shared or null shows only when it runs.
IRREGULAR = """#include <cuda_runtime.h>
#include <stdlib.h>
%s
int main(int argc, char **argv) {
  const int n = 4 + (argv != NULL), m = n + 1;
  const size_t slots = (size_t)n * sizeof(float *), width = (size_t)m * sizeof(float);
  float **a = (float **)malloc(slots), **d, *flat;
  for (int i = 0; i < n; i++)
    a[i] = i == 2 ? NULL : (float *)calloc((size_t)m, sizeof(float));
  if (argc == 2)
    a[0] = a[1];
  cudaMalloc((void **)&d, slots);
  cudaMalloc((void **)&flat, (size_t)n * width);
  %s
  cudaFree(d);
  cudaFree(flat);
  return a[1][0] != 1;
}
"""
KERNELS = """__global__ void bump(float **a) { a[1][0] += 1; }
__global__ void look(const float **a, float *to) { *to = a[1][0]; }
__global__ void set(float *flat) { flat[6] = 1; }"""
UP = "cudaMemcpy(d, a, slots, cudaMemcpyHostToDevice);"
DOWN = "cudaMemcpy(a, d, slots, cudaMemcpyDeviceToHost);"
PITCHED = "cudaMemcpy2D(a, width, flat, width, width, (size_t)n, cudaMemcpyDeviceToHost);"
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wsign-conversion", "-Wcast-qual", "-Werror"]


class IrregularRows(Case):
    """Each fix is run on the stand-in twice: with distinct rows, and with a shared one."""

    def fix(self, name, text, strategy="staged"):
        self.write(name, text)
        self.rowmap("--fix", f"--cuda-strategy={strategy}", name, "--", "-nocudainc")
        self.write("strict.cpp", standin.as_cpp(self.read(name)))
        self.run_program("g++", "-fsyntax-only", *STRICT, "-isystem", standin.HERE, "-isystem",
                         SOURCE / "tool/project/fallback", "-include", "standin.h", "strict.cpp")

    def assert_runs(self, name, stops):
        if not hasattr(self, "runtime"):
            self.runtime = standin.StandIn(self.dir, SOURCE / "tool/project/fallback")
        self.assertEqual(self.runtime.execute(self.dir, [name]).returncode, 0)
        done = self.run_program("./standin", "shared", status=None)
        self.assertEqual(done.returncode != 0, stops, done.stderr)
        if stops:
            self.assertRegex(done.stderr, r":\d+: rowmap: error: two slots of 'a' hold one row")

    def test_kernels(self):
        bodies = [
            (f"{UP} bump<<<1, 1>>>(d); {DOWN}", "managed", False),
            ("look<<<1, 1>>>((const float **)(void *)a, flat); bump<<<1, 1>>>(a);", "managed", False),
            (f"{UP} bump<<<1, 1>>>(d); if (argc == 2) a[3] = a[1]; {DOWN}", "staged", True),
            (f"set<<<1, 1>>>(flat); {PITCHED}", "staged", True),
        ]
        for body, strategy, stops in bodies:
            with self.subTest(body):
                self.fix("k.cu", IRREGULAR % (KERNELS, body), strategy)
                self.assert_runs("k.cu", stops)

    def test_c_needs_no_library(self):
        for change, stops in (("", False), ("if (argc == 2) a[3] = a[1];", True)):
            with self.subTest(change):
                self.fix("k.c", IRREGULAR % ("", f"a[1][0] = 1; {UP} a[1][0] = 0; {change} {DOWN}"))
                self.run_program(LLVM / "clang", "-fsyntax-only", *STRICT, "-isystem",
                                 SOURCE / "tool/project/fallback", "k.c")
                self.assert_runs("k.c", stops)


class WithoutToolkit(Case):
    def test_blanks_in_chevrons_are_read_and_kept(self):
        launch = "rowTotals << <1, shops>> >(devSales"
        self.write("k.cu", TABLE.replace("rowTotals<<<1, shops>>>(devSales", launch))
        self.assertIn(TABLE_CHECK, self.rowmap("--fix", "k.cu", "--", "-nocudainc").stdout)
        self.assertIn(launch, self.read("k.cu"))
        self.assertIn("devSales_slab", self.read("k.cu"))

    def test_missing_declaration_names_the_toolkit(self):
        self.write("k.cu", "void f() { cudaGraphNodeGetDependentNodes(0, 0, 0); }\n")
        self.assertIn("--cuda-path", self.rowmap("k.cu", "--", "-nocudainc", status=2).stderr)


@unittest.skipUnless(toolkit.NVCC, "the CUDA toolkit is not installed")
class WithToolkit(Case):
    def setUp(self):
        super().setUp()
        self.toolkit = toolkit.root()

    def test_findings_are_the_same_either_way(self):
        for name in ("wrong_sides.cu", "refused_tables.cu", "cublas_arguments.c"):
            with self.subTest(name):
                own, real = (self.rowmap(CASES / name, "--", flag, status=1).stdout
                             for flag in ("-nocudainc", f"--cuda-path={self.toolkit}"))
                self.assertEqual(own, real)

    def test_right_code_is_quiet(self):
        self.assertEqual(self.rowmap(CASES / "quiet_memory.cu").stdout, "")

    def test_verify_finds_the_toolkit_behind_a_script(self):
        self.write("bin/nvcc", f'#!/bin/sh\nexec {shlex.quote(toolkit.NVCC)} "$@"\n').chmod(0o755)
        self.write("p.c", "#include <cuda_runtime.h>\nint main(void) {\n"
                          "#pragma omp target\n  ;\n  return cudaFree(0);\n}\n")
        done = self.rowmap("verify", "--device=cpu", "--format=json", "p.c", status=2,
                           env={"PATH": f"{self.dir / 'bin'}:{os.environ['PATH']}"})
        self.assertTrue(json.loads(done.stdout)["programs"][-1]["built"], done.stdout)

    def test_plugin_makes_the_same_fix(self):
        for name in ("command.cu", "plugin.cu"):
            self.write(name, TABLE)
        self.rowmap("--fix", "--cuda-strategy=managed", "command.cu")
        self.run_program(
            LLVM / "clang-tidy", "-load", PLUGIN, "--fix", "plugin.cu",
            "--config={Checks: '-*,rowmap-*', CheckOptions: {rowmap.CudaStrategy: managed}}",
            "--", "--cuda-host-only", "-nocudalib", f"--cuda-path={self.toolkit}",
        )
        self.assertIn("cudaMallocManaged", self.read("plugin.cu"))
        self.assertEqual(self.read("plugin.cu"), self.read("command.cu"))

    def test_examples_build_and_have_no_finding(self):
        if not (self.toolkit / "lib64/libcublas.so").exists():
            self.skipTest("cuBLAS is not installed")
        examples = SOURCE / "docs/examples"
        self.run_program(
            "make", "-C", examples, f"BUILD_DIR={self.dir}", f"ROWMAP={ROWMAP}",
            f"NVCC={toolkit.NVCC}", f"CUDA_HOME={self.toolkit}", "ACC_CC=gcc", "OMP_CC=gcc",
            "CFLAGS=-Wall -Wextra -Werror -foffload=disable",
        )
        sources = [examples / name for name in ("acc_data_in_cuda.c", "cuda_memory_in_acc.c")]
        self.rowmap(*sources, examples / "square.cu", "batched_gemm_table.c", "--", f"-I{examples}")


if __name__ == "__main__":
    main()

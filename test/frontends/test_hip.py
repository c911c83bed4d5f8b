"""HIP input: each way to build it, with ROCm's headers or without, in each front end."""

import json
import os
import unittest

from case_runner import standin, toolkit
from harness import BUILD, LLVM, PLUGIN, SOURCE, Case, kernel, main

FALLBACK = BUILD / "lib/rowmap/fallback"
CASE = (SOURCE / "test/cases/hip/own_spellings.hip").read_text()
LAUNCH = """#include <hip/hip_runtime.h>
__global__ void k(int *p) { p[threadIdx.x] = 1; }
void f() { int x[1]; hipLaunchKernelGGL(k, 1, 1, 0, 0, x); }
"""
IN_C = """#include <hip/hip_runtime_api.h>
#include <stdlib.h>
int main(void) {
  int n = 3, m = 4;
  float **a = malloc(n * sizeof *a), **d;
  for (int i = 0; i < n; i++)
    a[i] = calloc(m, sizeof(float));
  a[2][3] = 5;
  hipMalloc((void **)&d, n * sizeof(float *));
  hipMemcpy(d, a, n * m * sizeof(float), hipMemcpyHostToDevice);
  a[2][3] = 0;
  hipMemcpy(a, d, n * m * sizeof(float), hipMemcpyDeviceToHost);
  hipFree(d);
  return a[2][3] != 5;
}
"""
needs_headers = unittest.skipUnless(toolkit.HAS_HIP, "HIP's headers are not installed")


class Commands(Case):
    def test_each_way_to_name_hip(self):
        commands = {"suffix.hip": "clang++ -nogpuinc", "driver.cpp": "hipcc --offload-arch=gfx90a",
                    "flag.cu": "amdclang++ -x hip --offload-arch=gfx942 -nogpuinc",
                    "include.cc": "c++"}
        for name in commands:
            self.write(name, LAUNCH)
        self.database(commands)
        found = self.rowmap("-p", "build", status=1).stdout
        for name in commands:
            self.assertRegex(found, rf"{name}:3:\d+: warning: 'x' is a host address")
        self.assertNotIn("cuda", found.lower())

    def test_openmp_that_hipcc_builds_is_fixed(self):
        self.write("k.cpp", "struct dim3 {};\n" + kernel("k"))
        self.database({"k.cpp": "hipcc -fopenmp"})
        self.assertIn("1 fixed", self.rowmap("-p", "build", "--fix").stderr)

    def test_host_code_in_c(self):
        self.write("k.c", IN_C)
        self.rowmap("--fix", "k.c")
        runtime = standin.StandIn(self.dir, FALLBACK, is_hip=True)
        self.assertEqual(runtime.execute(self.dir, ["k.c"]).returncode, 0)
        if toolkit.HAS_HIP:
            self.run_program("gcc", "-fsyntax-only", "-Wall", "-Werror", "-D__HIP_PLATFORM_AMD__", "k.c")

    def test_cuda_under_macros_keeps_its_names(self):
        macros = "".join(f"#define cuda{name} hip{name}\n" for name in ("Malloc", "Memcpy", "Free"))
        text = IN_C.replace("  hip", "  cuda").replace("int main", macros + "int main")
        self.write("k.c", text)
        self.assertIn("macros rename", self.rowmap("--fix", "k.c", status=1).stdout)
        self.assertEqual(self.read("k.c"), text)

    def test_missing_declaration_names_rocm(self):
        self.write("k.hip", "void f() { hipGraphNodeGetDependentNodes(0, 0, 0); }\n")
        self.assertIn("--rocm-path", self.rowmap("k.hip", "--", "-nogpuinc", status=2).stderr)
        self.write("rocm/include/hip/hip_runtime.h", "void hipGraphNodeGetDependentNodes(...);\n")
        self.rowmap("k.hip", "--", "--rocm-path=rocm", "-include", "hip/hip_runtime.h")

    def test_what_only_looks_like_hip(self):
        self.write("k.cpp", "double hipAngle(double *); // hipMalloc\n")
        self.assertEqual(self.rowmap("k.cpp").stderr, "")

    @needs_headers
    def test_plugin_with_rocm_makes_the_fix_of_the_command_without(self):
        for name in ("command.hip", "plugin.hip"):
            self.write(name, CASE)
        self.rowmap("--fix", "command.hip", "--", "-nogpuinc")
        self.run_program(LLVM / "clang-tidy", "-load", PLUGIN, "--fix", "--checks=-*,rowmap-*",
                         "plugin.hip", "--", "--cuda-host-only", *toolkit.HIP_FLAGS)
        self.assertIn("ROWMAP_HIP_PASS", self.read("plugin.hip"))
        self.assertEqual(self.read("plugin.hip"), self.read("command.hip"))


# Stands for AMD's library. The mock of NVIDIA's driver only makes rowmap find a GPU.
RUNTIME = """#include <stdlib.h>
#include <string.h>
struct dim3 { unsigned x, y, z; };
int hipMalloc(void **place, size_t bytes) { return !(*place = malloc(bytes)); }
int hipFree(void *block) { return free(block), 0; }
int hipMemcpy(void *to, const void *from, size_t bytes, int kind) { return !memcpy(to, from, bytes); }
int hipLaunchKernel(void *k, struct dim3 grid, struct dim3 block, void **a, size_t s, void *q) {
  return grid.z != 3 || block.x != 4;
}
"""
CLIENT = """#include <hip/hip_runtime_api.h>
int main(void) {
  char text[8] = "", *d, *kept;
  dim3 grid = {1, 2, 3}, block = {4, 5, 6};
  return hipMalloc((void **)&d, 8) || hipMalloc((void **)&kept, 5) ||
         hipMemcpy(d, text, 8, hipMemcpyHostToDevice) || hipLaunchKernel(0, grid, block, 0, 0, 0) ||
         hipMemcpy(text, d, 4, hipMemcpyDeviceToHost) || hipFree(d);
}
"""


class Verify(Case):
    def test_hipcc_builds_and_the_calls_are_counted(self):
        self.write("runtime.c", RUNTIME)
        self.run_program("gcc", "-shared", "-fPIC", "runtime.c", "-o", "libamdhip64.so")
        self.run_program("gcc", "-shared", "-fPIC", SOURCE / "test/verify/programs/mock_driver.c",
                         "-o", "libcuda.so.1")
        self.write("bin/hipcc", f"""#!/bin/sh
[ "$1" = --version ] && exec echo HIP version: 6.0.1
exec gcc -I{FALLBACK} "$@" -L{self.dir} -lamdhip64
""").chmod(0o755)
        self.write("p.c", CLIENT)
        env = {"PATH": f"{self.dir / 'bin'}:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(self.dir)}
        done = self.rowmap("verify", "--format=json", "p.c", env=env, status=None)
        report = json.loads(done.stdout)
        self.assertEqual(report["compiler"], "hipcc 6.0.1")
        counts = {"exit_status": 0, "kernels": 1, "bytes_to": 8, "bytes_from": 4, "leaked_bytes": 5}
        self.assertEqual({key: report["programs"][0][key] for key in counts}, counts)


if __name__ == "__main__":
    main()

"""'rowmap verify' on the models that need a GPU: with none, and with a mock driver."""

import unittest
from pathlib import Path

import harness
import support
from case_runner import toolkit
from support import COULD_NOT_TELL, NOT_VERIFIED, PROGRAMS, VERIFIED

HAS_GCC_OFFLOAD = any(Path("/usr/lib/gcc").glob("*/*/accel/nvptx-none"))


class MockDriver(support.Case):
    def on_mock(self, kernels, grid, status):
        self.run_program("gcc", "-shared", "-fPIC", PROGRAMS / "mock_driver.c", "-o", "libcuda.so.1")
        # A compiler of no known family gets no offload flags.
        self.write("cc", '#!/bin/sh\n[ "$1" = "-###" ] || exec gcc -std=gnu17 "$@" -ldl\n').chmod(0o755)
        done = self.rowmap("verify", "--format=json", "--cc=./cc", f"--arg={kernels}",
                           f"--arg={grid}", PROGRAMS / "driver_client.c", status=status,
                           env={"LD_LIBRARY_PATH": str(self.dir)})
        return self.parse(done.stdout)

    def test_finds_the_gpu_and_counts_the_calls(self):
        report = self.on_mock(kernels=3, grid=1, status=VERIFIED)
        self.assertEqual(report["device"], "Mock GPU")
        counts = {"kernels": 3, "copies_to": 2, "bytes_to": 72, "copies_from": 1, "bytes_from": 32,
                  "leaked_blocks": 1, "leaked_bytes": 100}
        self.assertEqual({key: report["original"][key] for key in counts}, counts)

    def test_rejects_a_run_without_a_kernel(self):
        self.assertIn("ran no kernel", self.on_mock(kernels=0, grid=1, status=NOT_VERIFIED)["reason"])

    def test_rejects_a_fault_that_the_program_ignores(self):
        original = self.on_mock(kernels=1, grid=0, status=NOT_VERIFIED)["original"]
        self.assertEqual(original["exit_status"], 0)
        self.assertIn("illegal address", original["failure"])


class NoGpu(support.Case):
    @unittest.skipUnless(HAS_GCC_OFFLOAD, "gcc-offload-nvptx is not installed")
    def test_gcc_packs_for_a_gpu_and_a_run_on_the_host_is_not_verified(self):
        self.write("p.c", support.flat_program(""))
        self.assertIn("for a GPU by gcc", self.rowmap("verify", "--cc=gcc", "--bundle=b/", "p.c").stderr)
        self.assertTrue(any(self.dir.glob("b/lib/*/libgomp-plugin-nvptx.so.1")))
        self.assertIn("ran on the host", self.run_program(
            "b/run", status=COULD_NOT_TELL, env={"CUDA_VISIBLE_DEVICES": ""}).stdout)

    def test_a_compiler_that_ignores_the_gpu_flags_packs_no_bundle(self):
        self.write("p.c", support.flat_program(""))
        self.write("clang", "#!/bin/sh\necho clang version 14.0.6\n").chmod(0o755)
        self.assertIn("found no compiler that builds for a GPU",
                      self.refusal("--device=gpu", "--cc=./clang", "--bundle=p.tar", "p.c"))

    @unittest.skipUnless(toolkit.NVCC, "nvcc is not installed")
    def test_cuda_is_built_and_not_run(self):
        self.write("p.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n")
        report = self.verify("p.cu", status=COULD_NOT_TELL)
        self.assertEqual((report["original"]["built"], report["original"]["exit_status"]),
                         (True, None))


if __name__ == "__main__":
    harness.main()

"""The guarded CPU device, with and without memory protection keys."""

import json

import harness
import support
from toolchains import (
    FOR_GCC_DEVICE,
    GCC_HAS_OFFLOAD,
    NO_GCC_OFFLOAD,
    needs_llvm_device,
)

FENCES = {"keys, if the processor has them": {}, "no keys": {"ROWMAP_GUARD_NO_KEYS": "1"}}
PRELOAD = {"LD_PRELOAD": str(harness.BUILD / "lib/librowmap-guard.so"),
           "OMP_TARGET_OFFLOAD": "MANDATORY", "OMP_DEFAULT_DEVICE": "0"}
FAULT = 86


class EitherDevice:
    """What holds under both runtimes."""

    def guarded(self, *args, status=0):
        """Yields the standard error and the report of a run behind each kind of fence."""
        for name, fence in FENCES.items():
            report = self.write("report", "")
            env = {**PRELOAD, "KMP_TEAMS_THREAD_LIMIT": "4", "OMP_WAIT_POLICY": "passive",
                   "ROWMAP_REPORT": str(report), **fence}
            with self.subTest(name, args=args):
                done = self.run_program("./program", *args, status=status, env=env)
            yield done.stderr, json.loads(report.read_text())

    def kernel_of(self, report):
        """The FILE:LINE of the kernel that faulted."""
        fault = report["fault"]
        if fault["line"]:
            return f"{fault['file']}:{fault['line']}"
        return self.run_program(harness.LLVM / "llvm-addr2line", "-e", "program",
                                hex(fault["kernel"]["offset"])).stdout.strip()

    def test_catches_a_shallow_copy_that_passes_without_it(self):
        self.build(self.write("shallow.c", support.program(clauses="map(a[0:n])")))
        self.run_program("./program", env={**PRELOAD, "ROWMAP_GUARD_NO_FENCE": "1"})
        for errors, report in self.guarded(status=FAULT):
            self.assertIn(" touched host memory: a block of 24 bytes", errors)
            self.assertRegex(self.kernel_of(report), r"shallow\.c:9$")
            self.assertEqual(report["kernels"], 1)

    def test_covers_each_allocator_and_each_thread_of_a_kernel(self):
        source = support.PROGRAMS / "allocators.cpp"
        self.build(source)
        lines = source.read_text().splitlines()
        for how in ("malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "new",
                    "nothrow", "aligned_new", "vector"):
            for _, report in self.guarded(how, status=FAULT):
                self.assertEqual(report["fault"]["block_bytes"], 128)
            offsets = [hex(call["offset"]) for call in report["fault"]["allocated_by"]]
            places = self.run_program(harness.LLVM / "llvm-addr2line", "-e", "program", *offsets)
            line = next(n for n, text in enumerate(lines, 1) if text.endswith(f"// {how}"))
            self.assertRegex(places.stdout, rf"allocators\.cpp:{line}\b")

    def test_an_unfilled_table_is_an_invalid_address(self):
        self.build(self.write("unfilled.c", support.program(clauses="map(alloc: a[0:n])")))
        for errors, _ in self.guarded(status=FAULT):
            self.assertIn(" touched an invalid address", errors)

    def test_a_crash_on_the_host_is_not_blamed_on_a_kernel(self):
        self.build(self.write("crash.c", support.flat_program("*(volatile int *)8 = 0;")))
        for _, report in self.guarded(status=-11):
            self.assertEqual(report["kernels"], 1)
            self.assertNotIn("fault", report)

    def test_a_kernel_must_keep_to_its_block(self):
        self.build(support.PROGRAMS / "overrun.c")
        for errors, _ in self.guarded("3", "2"):
            self.assertEqual(errors, "")
        for args, what in (
            (["4", "4"], "ran past the end of a device block of 32 bytes"),
            (["3", "3"], "ran past the end of a device block of 24 bytes"),
            (["4", "3000"], "ran past the end of a device block of 32 bytes"),
            (["4", "-1"], "reached before the start of a device block of 32 bytes"),
            (["4", "0", "released"], "touched device memory that is not allocated"),
        ):
            for _, report in self.guarded(*args, status=FAULT):
                self.assertEqual(report["fault"]["what"], what)
                self.assertRegex(self.kernel_of(report), r"overrun\.c:12$")

    def test_the_device_has_its_own_copy_of_a_declared_variable(self):
        if isinstance(self, GccDevice) and not GCC_HAS_OFFLOAD:
            self.skipTest(NO_GCC_OFFLOAD)
        self.build(support.PROGRAMS / "globals.c")
        for _, report in self.guarded():
            self.assertNotIn("blind_spot", report)

    def test_host_threads_may_use_the_heap_during_a_kernel(self):
        self.build(support.PROGRAMS / "busy_host.c")
        for _, report in self.guarded():
            self.assertEqual((report["kernels"], report["leaked_blocks"]), (200, 0))

    def test_a_kernel_that_waits_for_a_host_thread_does_not_deadlock(self):
        self.build(support.PROGRAMS / "waiting_kernel.c")
        *_, (_, without_keys) = self.guarded()
        self.assertEqual(without_keys["guard_gaps"], 1)

    def test_its_heap_keeps_the_promises_of_malloc(self):
        self.build(support.PROGRAMS / "heap.c")
        for errors, _ in self.guarded():
            self.assertEqual(errors, "")


@needs_llvm_device
class LlvmDevice(EitherDevice, harness.Case):
    def build(self, source):
        driver = "clang++" if source.suffix == ".cpp" else "clang"
        self.run_program(harness.LLVM / driver, "-g", "-fopenmp", source, "-o", "program",
                         "-fopenmp-targets=x86_64-pc-linux-gnu")

    def test_counts(self):
        self.build(support.PROGRAMS / "counted.c")
        for _, report in self.guarded():
            del report["device"]
            self.assertEqual(report, {
                "kernels": 3, "data_directives": 2, "copies_to": 2, "bytes_to": 4400,
                "copies_from": 1, "bytes_from": 4000, "allocations": 2, "leaked_blocks": 1,
                "leaked_bytes": 400, "guard_gaps": 0})


class GccDevice(EitherDevice, harness.Case):
    def build(self, source):
        driver = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}[source.suffix]
        self.run_program(driver, "-g", "-fopenmp", "-fopenacc", *FOR_GCC_DEVICE, source,
                         "-o", "program")

    def test_counts_openacc_and_its_routines(self):
        self.build(support.PROGRAMS / "counted_acc.c")
        for _, report in self.guarded():
            self.assertEqual(
                [report[key] for key in ("kernels", "bytes_from", "leaked_blocks", "leaked_bytes")],
                [3, 4000 + 4, 1, 400])

    def test_says_when_libgomp_can_load_no_device(self):
        library = self.write("library.c", "void GOMP_offload_register_ver(void) {}\n")
        self.run_program("gcc", "-shared", "-fPIC", library, "-o", "libgomp.so.1")
        self.run_program("gcc", self.write("empty.c", "int main(void) {}\n"), "-o", "program",
                         "-Wl,--no-as-needed", "./libgomp.so.1")
        for _, report in self.guarded():
            self.assertIn("built without support for devices", report["blind_spot"])

    def test_guards_what_fortran_allocates(self):
        self.build(self.write("shallow.f90", """program shallow
  type box
    real, pointer :: cells(:)
  end type
  type(box) :: b
  allocate(b%cells(5))
  !$omp target map(b)
  b%cells(1) = 1
  !$omp end target
end
"""))
        for errors, _ in self.guarded(status=FAULT):
            self.assertIn("touched host memory: a block of 20 bytes", errors)


if __name__ == "__main__":
    harness.main()

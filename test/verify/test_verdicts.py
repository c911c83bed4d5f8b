"""What 'rowmap verify' accepts and rejects, on the guarded device."""

import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

import harness
import support
from support import COULD_NOT_TELL, DEFAULT, NOT_VERIFIED, flat_program, program
from toolchains import (
    GCC_HAS_OFFLOAD,
    HAS_LLVM_DEVICE,
    NO_GCC_OFFLOAD,
    needs_llvm_device,
)

HANG = 'if (device) { if (!fork()) fprintf(fopen(argv[1], "w"), "%d\\n", getpid()), fflush(0); ' \
       "for (;;) pause(); }"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


class Verdicts(support.Case):
    @needs_llvm_device
    def test_verifies_the_example_with_both_strategies_and_edits_nothing(self):
        self.write("add.c", harness.EXAMPLE)
        before = self.snapshot()
        report = self.verify("--strategy=both", "add.c")
        self.assertEqual(self.snapshot(), before)
        self.assertEqual((report["verdict"], report["device"]), ("verified", "guarded CPU device"))
        self.assertIn("touched host memory", report["original"]["failure"])
        for name in harness.STRATEGIES:
            fixed = report[name]
            self.assertEqual((fixed["exit_status"], fixed["same_output"], fixed["leaked_blocks"]),
                             (0, True, 0))
            self.assertGreater(min(fixed["kernels"], fixed["bytes_to"], fixed["bytes_from"]), 0)

    @needs_llvm_device
    def test_prints_a_table_and_names_the_lines_of_a_fault(self):
        self.write("p.c", program())
        text = self.rowmap("verify", "--device=cpu", "p.c").stdout
        self.assertRegex(text, r"program +built +exit +output +kernels +copies in +copies out +left")
        self.assertRegex(text, rf"\n{DEFAULT} +yes +0 +same +\d+ .* 0 +[\d.]+ s\n")
        self.assertIn("original: the kernel at p.c:9 touched host memory: a block of 24 bytes "
                      "allocated at p.c:6\n", text)
        self.assertIn("can't see a kernel's use of the host's stack", text)
        self.assertIn("the program prints nothing", text)
        self.assertRegex(text, r"\nverified .*\n$")

    def test_an_original_that_does_not_compile_is_no_obstacle(self):
        self.write("p.c", program("omp_target_free(omp_target_alloc(8, 0), 0);",
                                  clauses="map(a[0:3][0:3])"))
        report = self.verify("p.c")
        self.assertFalse(report["original"]["built"])
        self.assertTrue(report[DEFAULT]["same_output"])

    def test_rejects_a_program_that_is_still_wrong(self):
        self.write("p.c", program('printf("%g\\n", a[1][1]); return 0;',
                                  clauses="map(to: a[0:n][0:n])"))
        report = self.verify("--checks=-rowmap-stale-data", "p.c", status=NOT_VERIFIED)
        self.assertEqual(report[DEFAULT]["failure"], "line 1 has '0' where the reference has '1'")

    def test_rejects_a_program_that_fails_its_own_check(self):
        self.write("p.c", program('fputs("wrong sum", stderr); return 3;'))
        report = self.verify("p.c", status=NOT_VERIFIED)
        self.assertEqual(report[DEFAULT]["failure"], "exited with status 3: wrong sum")

    @needs_llvm_device
    def test_explains_a_fault_that_rowmap_cannot_fix(self):
        self.write("p.c", program(before='#define RUN _Pragma("omp target map(a[0:n][0:n])")')
                   .replace("#pragma omp target map(tofrom: a[0:n][0:n])", "RUN"))
        report = self.verify("p.c", status=NOT_VERIFIED)
        self.assertNotIn(DEFAULT, report)
        self.assertRegex(report["original"]["findings_left"][0], r"^p\.c:.*rowmap-pointer-section")
        self.assertIn("p.c:9 touched host memory", report["original"]["failure"])

    def test_rejects_a_program_that_ran_on_the_host(self):
        self.write("p.c", program(clauses="if(argc > 5) map(a[0:n][0:n])"))
        report = self.verify("p.c", status=NOT_VERIFIED)
        self.assertEqual((report[DEFAULT]["exit_status"], report[DEFAULT]["kernels"]), (0, 0))
        self.assertIn("ran no kernel", report["reason"])

    def test_rejects_a_program_that_hangs_and_ends_its_children(self):
        self.write("p.c", flat_program(HANG))
        report = self.verify("--timeout=3", "--keep=kept", "--arg=kept/pid", "p.c", status=NOT_VERIFIED)
        self.assertTrue(report["original"]["timed_out"])
        self.assertTrue(wait_until(lambda: has_ended(int(self.read("kept/pid")))))

    def test_an_interrupt_ends_the_program_and_leaves_no_files(self):
        self.write("p.c", flat_program(HANG))
        pid = self.write("pid", "")
        (self.dir / "tmp").mkdir()
        with subprocess.Popen([harness.ROWMAP, "verify", "--device=cpu", "--arg=pid", "p.c"],
                              cwd=self.dir, env={**os.environ, "TMPDIR": str(self.dir / "tmp")},
                              stderr=subprocess.DEVNULL) as process:
            started = wait_until(pid.read_text)
            process.send_signal(signal.SIGTERM)
        self.assertEqual(process.returncode, COULD_NOT_TELL)
        self.assertTrue(wait_until(lambda: has_ended(int(started))))
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])

    def test_the_program_dies_with_a_verify_that_is_killed_and_progress_is_shown(self):
        self.write("p.c", flat_program(HANG))
        pid = self.write("pid", "")
        with subprocess.Popen([harness.ROWMAP, "verify", "--device=cpu", "--arg=pid", "p.c"],
                              cwd=self.dir, env={**os.environ, "TMPDIR": str(self.dir)},
                              stderr=subprocess.PIPE, text=True) as process:
            started = wait_until(pid.read_text)
            shown = any("rowmap verify: running 'original' (" in line for line in process.stderr)
            process.kill()
        self.assertTrue(shown)
        self.assertTrue(wait_until(lambda: has_ended(int(started))))

    def test_cannot_tell_without_a_working_reference(self):
        self.write("p.c", flat_program('puts("42"); return !device;'))
        self.assertIn("reference", self.verify("p.c", status=COULD_NOT_TELL)["reason"])
        self.write("right.txt", "42\n")
        self.assertNotIn("reference", self.verify("--expect-output=right.txt", "p.c"))

    def test_cannot_tell_with_a_compiler_that_has_no_device(self):
        self.write("p.c", program())
        self.write("cc", '#!/bin/sh\n[ "$1" = "-###" ] || exec gcc "$@" -lgomp\n').chmod(0o755)
        report = self.verify("--cc=./cc", "p.c", status=COULD_NOT_TELL)
        self.assertEqual((report["device"], report["programs"][-1]["same_output"]), ("none", True))

    def test_gcc_has_a_device_for_openmp_openacc_and_fortran(self):
        self.write("omp.c", program())
        self.write("acc.c", program().replace("omp target map(tofrom:", "acc serial copy("))
        self.write("p.f90", "integer :: x = 1\n!$omp target map(x)\nx = 2\n!$omp end target\n"
                            "print *, x\nend\n")
        self.write("acc.f90", self.read("p.f90").replace("omp target map", "acc serial copy")
                   .replace("omp end target", "acc end serial"))
        for args in (["--cc=gcc", "omp.c"], ["acc.c"], ["p.f90"], ["acc.f90"]):
            report = self.verify(*args)
            self.assertEqual(report["device"], "guarded CPU device")
            self.assertRegex(report["compiler"], r"^(gcc|gfortran) \d+")

    def test_names_the_lines_of_a_fault_on_gccs_device(self):
        self.write("p.c", program().replace("omp target map(tofrom: a[0:n][0:n])",
                                            "acc serial copy(a[0:n])"))
        report = self.verify("--checks=rowmap-cuda-*", "p.c", status=NOT_VERIFIED)
        self.assertRegex(report["original"]["failure"], "^the kernel at p.c:9 touched host "
                         "memory: a block of 24 bytes allocated at p.c:[67]$")

    def test_cannot_tell_with_a_gcc_that_lists_no_variables_for_the_device(self):
        self.write("gcc", '#!/bin/sh\n[ "$1" = "-###" ] && exec echo gcc version 16.2.0\n'
                          'exec gcc "$@"\n').chmod(0o755)
        self.verify("--cc=./gcc", self.write("p.c", program()))
        self.write("p.c", "int g;\n#pragma omp declare target(g)\n" + program())
        report = self.verify("--cc=./gcc", "p.c", status=COULD_NOT_TELL)
        self.assertIn("was built without offload", " ".join(report["notes"]))

    def test_gcc_stands_in_only_where_llvm_has_no_device(self):
        report = self.verify(self.write("p.c", program()))
        self.assertRegex(report["compiler"], "^clang" if HAS_LLVM_DEVICE else "^gcc")
        self.assertEqual("has no CPU device" in " ".join(report["notes"]), not HAS_LLVM_DEVICE)

    def test_fortran_asks_the_device_where_it_runs(self):
        self.write("p.f90", "use omp_lib\nlogical :: on_host\n!$omp target map(from: on_host)\n"
                            "on_host = omp_is_initial_device()\n!$omp end target\n"
                            "print *, on_host, omp_get_num_devices()\nend\n")
        self.verify("--expect-output", self.write("right.txt", "F 1\n"), "p.f90")

    @unittest.skipUnless(GCC_HAS_OFFLOAD, NO_GCC_OFFLOAD)
    def test_cannot_tell_where_gccs_device_is_unlike_a_gpu(self):
        kernel = "#pragma omp target\n  g++;\n}\n"
        self.write("link.c", "int g;\n#pragma omp declare target link(g)\nint main() {\n" + kernel)
        self.write("busy.c", "int g;\n#pragma omp declare target(g)\nint main() {\n"
                             "#pragma omp parallel num_threads(2)\n" + kernel)
        for source, cause in (("link.c", "'link'"), ("busy.c", "other host threads")):
            self.assertIn(cause, self.verify("--cc=gcc", source, status=COULD_NOT_TELL)["reason"])

    def test_cannot_tell_with_a_compiler_that_lacks_its_offload_runtime(self):
        self.write("p.c", program())
        self.write("clang", f'#!/bin/sh\ncase $* in *-targets=*) set -- "$@" -lmissing ;; esac\n'
                            f'exec {harness.LLVM}/clang "$@"\n').chmod(0o755)
        self.assertIn("can't build any program for the CPU device",
                      self.refusal("--device=cpu", "--cc=./clang", "p.c"))

    def test_the_flags_choose_between_two_models_in_one_source(self):
        self.write("p.c", flat_program("\n#pragma acc serial\n;"))
        self.assertEqual(self.verify("p.c", "--", "-fopenmp")["device"], "guarded CPU device")

    def test_a_fixed_program_keeps_its_model_though_the_header_has_both(self):
        self.write("p.c", program())
        self.rowmap("--fix", "p.c")
        self.assertIn("rowmap.h", self.read("p.c"))
        self.assertEqual(self.verify("p.c")["device"], "guarded CPU device")

    def test_shows_memory_left_on_the_device(self):
        self.write("p.c", flat_program("omp_target_alloc(100, omp_get_default_device());"))
        report = self.verify("p.c")
        self.assertEqual(report["original"]["leaked_bytes"], 100)
        self.assertIn("original: ends with memory still on the device", report["notes"])

    @needs_llvm_device
    def test_lets_a_program_with_unified_memory_use_the_heap(self):
        self.write("p.c", "#pragma omp requires unified_shared_memory\n" + program(clauses=""))
        self.assertEqual(self.verify("p.c")["original"]["kernels"], 1)


if __name__ == "__main__":
    harness.main()

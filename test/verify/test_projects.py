"""'rowmap verify' with --build and --run."""

import shutil
import unittest

import harness
import support
from support import COULD_NOT_TELL, NOT_VERIFIED, program
from toolchains import needs_llvm_device

MAKEFILE = """CFLAGS = -Iinc -Igen -DWITH_KERNEL -Werror -fopenmp --offload-arch=sm_90
solve: main.o
\t$(CC) $(CFLAGS) $^ -o $@
main.o: gen/config.h
gen/config.h:
\tmkdir -p gen && echo '#define SCALE 1' >$@
"""


class Projects(support.Case):
    @unittest.skipUnless(shutil.which("make"), "make is not installed")
    @needs_llvm_device
    def test_is_built_afresh_and_read_with_the_flags_of_its_build(self):
        self.write("a project/inc/kernel.h", f"#ifdef WITH_KERNEL\n{harness.kernel('f')}#endif\n")
        self.write("a project/main.c",
                   '#include "config.h"\n#include "kernel.h"\n' + harness.main_calling("f"))
        self.write("a project/unused.c", "#include <not_installed.h>\n")
        self.write("a project/main.o", "stale")
        self.write("a project/Makefile", MAKEFILE)
        before = self.snapshot()
        report = self.verify("--build=make", "--run=./solve && ./solve | cat", "--strategy=table",
                             "a project")
        self.assertEqual(report["table"]["kernels"], 2)
        self.assertIn("inc/kernel.h:3 touched host memory", report["original"]["failure"])
        self.assertEqual(self.snapshot(), before)

    @needs_llvm_device
    def test_only_what_the_build_compiles_chooses_the_device(self):
        self.write("p.c", "#ifdef WITH_CUDA\n#include <cuda_runtime.h>\n#endif\n" + program())
        self.assertRegex(self.verify("p.c")["compiler"], "^clang")
        self.write("other/k.cu", "__global__ void k() {}\n")
        self.write("other/k.f90", "end\n")
        self.write("other/k.h", "#pragma acc routine seq\n")
        report = self.verify("--build=$CC -fast -Minfo -mp=gpu -Kieee -c p.c && $CC -mp p.o -o p",
                             "--run=./p")
        self.assertRegex(report["compiler"], "^clang")
        self.assertIn("touched host memory", report["original"]["failure"])

    def test_says_when_the_build_ignores_the_compiler(self):
        self.write("p.c", program())
        report = self.verify("--build=gcc p.c", "--run=./a.out", status=NOT_VERIFIED)
        self.assertIn("ran no kernel", report["reason"])
        self.assertIn("called none of $CC", "\n".join(report["notes"]))

    def test_a_mistyped_command_says_nothing_about_the_fix(self):
        self.write("p.c", program())
        report = self.verify("--build=true", "--run=./missing", status=COULD_NOT_TELL)
        self.assertIn("--run was not found", report["reason"])


if __name__ == "__main__":
    harness.main()

"""The options of 'rowmap verify', and the kinds of input that it takes."""

import harness
import support
from support import DEFAULT, NOT_VERIFIED, flat_program, program
from toolchains import needs_llvm_device


class Options(support.Case):
    def test_arguments_input_and_names_reach_the_program_untouched(self):
        name, word = "a b;$(touch x)'é.c", "$(touch y) 'z' *"
        self.write(name, program('printf("%s|%s|%s|%c|%s\\n", *argv, argv[1], argv[2], getchar(),'
                                 '__FILE__);'))
        self.verify(f"--arg={word}", "--arg=-v", "--stdin=-", "--keep=kept here", name, input=b"Q")
        for built in ("reference", DEFAULT):
            self.assertEqual(self.read(f"kept here/{built}/stdout.txt"),
                             f"program|{word}|-v|Q|{self.dir / name}\n")
        self.assertNotIn("a[0:n][0:n])", self.read(f"kept here/{DEFAULT}/copy{self.dir / name}"))
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), [name, "kept here"])

    def test_tolerance_and_ignored_lines(self):
        self.write("p.c", flat_program('printf("took %d s\\nsum=%.4f\\n", device, 5 + device / 1e3);'))
        for options, line in (["--tolerance=1e-3"], "took"), (["--ignore-lines=^took"], "sum"):
            report = self.verify(*options, "p.c", status=NOT_VERIFIED)
            self.assertIn(f"has '{line}", report["original"]["failure"])
        self.verify("--tolerance=1e-3", "--ignore-lines=^took", "p.c")

    @needs_llvm_device
    def test_fixes_a_header_and_builds_c_with_cxx_and_a_library(self):
        self.write("include/kernel.h", "static " + harness.kernel("inner"))
        self.write("src/outer.cpp", '#include <kernel.h>\nextern "C" int zero(void);\n'
                   'extern "C" void outer(double **a, int n) { inner(a, n + zero() + ZERO); }\n')
        self.write("src/main.c", harness.main_calling("outer"))
        self.write("zero.c", "int zero(void) { return 0; }\n")
        self.run_program(harness.LLVM / "clang", "-c", "zero.c")
        before = self.snapshot()
        report = self.verify("--strategy=table", "--link-flag=zero.o", "src/main.c", "src/outer.cpp",
                             "--", "-Iinclude", "-DZERO=0", "-fopenmp", "--offload-arch=sm_90",
                             "-Xopenmp-target", "-march=sm_90")
        self.assertIn("include/kernel.h:2 touched", report["original"]["failure"])
        self.assertEqual(self.snapshot(), before)

    def test_never_edits_a_header_outside_the_copy(self):
        header = self.write("elsewhere/kernel.h", harness.kernel("f"))
        self.write("src/p.c", f'#include "{header}"\n' + harness.main_calling("f"))
        before = self.snapshot()
        self.assertIn(f"the fix edits '{header}'", self.refusal("src/p.c"))
        self.assertEqual(self.snapshot(), before)

    def test_follows_the_checks_that_are_chosen(self):
        self.write("src/p.c", program())
        report = self.verify("--checks=rowmap-acc-*", "src/p.c", status=NOT_VERIFIED)
        self.assertNotIn(DEFAULT, report)

    def test_tries_the_fix_that_the_command_would_make(self):
        sources = {"omp": program(),
                   "acc": program().replace("omp target map(tofrom:", "acc serial copy(")}
        for model, configured in (("omp", None), ("acc", None), ("omp", "rows"), ("acc", "table")):
            self.fresh_folder()
            if configured:
                self.write(".clang-tidy", f"CheckOptions: {{rowmap.Strategy: {configured}}}\n")
            source = self.write("p.c", sources[model])
            name = self.verify("--keep=kept", "p.c")["programs"][-1]["name"]
            self.assertEqual(name, configured or DEFAULT)
            self.rowmap("--fix", "p.c")
            self.assertEqual(self.read(f"kept/{name}/copy{source}"), self.read("p.c"))

    def test_fixes_text_that_is_not_utf8(self):
        self.write("p.c", program(clauses="map(a[0:n][0:n + 0 * '\xe9'])").encode("latin-1"))
        self.assertIn(DEFAULT, self.verify("p.c"))

    @needs_llvm_device
    def test_takes_the_flags_of_nvc(self):
        self.write("p.c", program(before="int typeof = OWN;\n#pragma acc serial\n;"))
        flags = ["-fast", "-Minfo=all", "-gpu=cc80", "-tp", "zen3", "-Kieee", "--c11", "-DOWN=1", "-lm"]
        self.assertRegex(self.verify("p.c", "--", "-mp=gpu", *flags)["compiler"], "^clang")
        # The only fix is in the OpenMP code, which this build leaves out.
        report = self.verify("p.c", "--", "-acc", *flags, status=support.COULD_NOT_TELL)
        self.assertRegex(report["compiler"], "^gcc")
        self.assertIn("may never have run", report["reason"])

    @needs_llvm_device
    def test_managed_memory_is_open_to_kernels(self):
        self.write("p.c", program(clauses="map(a[0:n])"))
        self.verify("--checks=rowmap-cuda-*", "p.c", "--", "-mp=gpu", "-gpu=cc80,managed")

    def test_no_output_replaces_a_file_of_the_user(self):
        for name in ("a.c", "b.c", "tool/run", "tool/lib/x.c", "tool/programs/b/x.c"):
            self.write(name, program())
        self.write("input.tar", "data")
        self.run_program("tar", "-czf", "backup.tar.gz", "a.c")
        (self.dir / "link.tar").symlink_to("b.c")
        before = self.snapshot()
        for args, cause in (
            (["--bundle", "a.c", "b.c"], "would overwrite 'a.c'"),
            (["--bundle=link.tar", "b.c"], "is an input"),
            (["--bundle=input.tar", "--stdin=input.tar", "b.c"], "is an input"),
            (["--bundle=backup.tar.gz", "b.c"], "is not an earlier bundle"),
            (["--bundle=tool/", "b.c"], "new or empty folder"),
            (["--keep", "a.c", "b.c"], "'a.c'"),
        ):
            with self.subTest(args):
                self.assertIn(cause, self.refusal("--device=cpu", *args))
        self.assertEqual(self.snapshot(), before)

    def test_a_bundle_replaces_only_what_it_packed(self):
        self.write("p.c", flat_program(""))
        pack = ["verify", "--device=cpu", f"--expect-output={self.write('empty', '')}", "p.c"]
        for destination in ("b.tar", "b.tar", "b/", "b/"):
            self.rowmap(*pack, f"--bundle={destination}")
        self.write("b/programs/p/results", "mine")
        self.assertIn("p/results', which is new or edited", self.refusal(*pack[1:], "--bundle=b/"))
        self.assertEqual(self.read("b/programs/p/results"), "mine")

    def test_flags_write_none_of_the_users_files(self):
        self.write("p.c", flat_program(""))
        self.write("mine", "precious")
        self.write("flags", "-omine -save-temps")
        before = self.snapshot()
        self.verify("--link-flag=-Wl,-Map,mine,--as-needed", "p.c", "--", "-o", "mine", "-MD", "-MF",
                    "mine", "-Wp,-MMD,mine", "-Xlinker", "-o", "-Xlinker", "mine", "@flags")
        self.assertEqual(self.snapshot(), before)

    @needs_llvm_device
    def test_a_bundle_runs_elsewhere_and_takes_more_programs(self):
        self.write("good.c", program("return argc != 2 || getchar() != 'Q';"))
        self.write("bad.c", flat_program("return device;"))
        self.write("input", "Q")
        pack = ["verify", "--device=cpu", "--arg=1", "--stdin=input"]
        self.assertIn("tar -xf job.tar && job/run",
                      self.rowmap(*pack, "--bundle=job.tar", "good.c").stderr)
        self.run_program("tar", "-xf", "job.tar")
        self.rowmap(*pack, "--bundle=job", "--name=second", "bad.c")
        for name in ("good.c", "bad.c", "input", "job.tar"):
            (self.dir / name).unlink()
        run = (self.dir / "job").rename(self.dir / "far away") / "run"

        report = self.parse(self.run_program(run, "--format=json", "good").stdout)
        self.assertIn("good.c:9 touched host memory", report["original"]["failure"])
        self.assertRegex(self.run_program(run, status=NOT_VERIFIED).stdout,
                         r"(?s)== good\n.*\nverified .*== second\n.*\nnot verified ")
        self.assertNotRegex(self.run_program("ldd", run).stdout, r"LLVM|stdc\+\+")
        self.run_program(run, "good", env={
            "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(self.dir / "loaded")})
        loaded = [line for log in self.dir.glob("loaded.*") for line in log.read_text().splitlines()
                  if "calling init" in line and "libomp" in line]
        self.assertEqual({"far away/lib" in line for line in loaded}, {True})

    def test_wrong_calls_name_their_cause(self):
        self.write("p.c", program())
        self.write("broken.c", "int main( {\n")
        self.write("notes.txt", "")
        for args, cause in (
            ([], "no input files"),
            (["missing.c"], "'missing.c': No such file"),
            (["broken.c"], "broken.c:1:11: error"),
            (["notes.txt"], "not a C, C++, CUDA, HIP or Fortran source"),
            (["."], "is a folder"),
            (["--timeout=0", "p.c"], "--timeout"),
            (["--tolerance=-1", "p.c"], "--tolerance"),
            (["--ignore-lines=(", "p.c"], "parentheses"),
            (["--device=tpu", "p.c"], "tpu"),
            (["--build=make", "p.c"], "--build and --run go together"),
            (["--cc=no-such-cc", "p.c"], "can't find the compiler 'no-such-cc'"),
            (["--stdin=missing", "p.c"], "'missing': No such file"),
            (["--keep=.", "p.c"], "new or empty folder"),
            (["--bundle=b/", "--name=..", "p.c"], "--name"),
        ):
            with self.subTest(args):
                self.assertIn(cause, self.refusal(*args))


if __name__ == "__main__":
    harness.main()

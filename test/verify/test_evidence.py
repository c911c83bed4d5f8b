"""What 'rowmap verify' makes of leaks, written files, a doubtful reference and a stop."""

import harness
import support
from support import COULD_NOT_TELL, NOT_VERIFIED, flat_program, program
from toolchains import needs_llvm_device

# The fix takes a directive's place, so only the rewritten program has more lines.
ONLY_FIXED = "if (__LINE__ > 14) "
ENTER = "\n#pragma omp target enter data map(to: a[0:n][0:n])"


def writing(body, mode="w", name='"result"'):
    return flat_program(f'FILE *f = fopen({name}, "{mode}"); {body}; fclose(f);')


class Leaks(support.Case):
    @needs_llvm_device
    def test_rejects_a_leak_that_the_original_lacks(self):
        self.write("p.c", program(ONLY_FIXED + "omp_target_alloc(8, 0);"))
        self.assertIn("and the original doesn't", self.verify("p.c", status=NOT_VERIFIED)["reason"])

    @needs_llvm_device
    def test_accepts_what_the_original_leaves_too(self):
        self.write("flat.c", program("omp_target_alloc(8, 0);"))
        self.write("table.c", program(before=ENTER, after="return 0;", clauses=""))
        for source in ("flat.c", "table.c"):
            self.assertGreater(self.verify(source)["programs"][-1]["leaked_blocks"], 0)

    @needs_llvm_device
    def test_cannot_tell_whose_leak_it_is(self):
        self.write("more.c", program(f"omp_target_alloc(8, 0); {ONLY_FIXED} omp_target_alloc(8, 0);"))
        self.write("unbuilt.c", program("omp_target_alloc(8, 0);", clauses="map(a[0:3][0:3])"))
        for source, cause in (("more.c", "leaves more"), ("unbuilt.c", "far enough")):
            self.assertIn(cause, self.verify(source, status=COULD_NOT_TELL)["reason"])

    def test_rejects_a_kernel_that_writes_past_its_block(self):
        self.write("p.c", flat_program("double *v = calloc(9, 8);\n#pragma omp target map(v[0:8])\n"
                                       "for (int i = 0; i <= 8; i++) v[i] += 1;"))
        for compiler in ([], ["--cc=gcc"]):
            self.assertIn("the kernel at p.c:10 ran past the end of a device block",
                          self.verify(*compiler, "--checks=-rowmap-section-bounds", "p.c",
                                      status=NOT_VERIFIED)["original"]["failure"])


class WrittenFiles(support.Case):
    def failure(self, *args, status=NOT_VERIFIED):
        return self.verify(*args, status=status)["original"]["failure"]

    def test_a_text_file_is_compared_like_the_output(self):
        self.write("p.c", writing(r'fprintf(f, "sum\n%f\n", 1 + device / 1e3)'))
        self.assertEqual(self.failure("p.c"), "line 2 of 'result' has '1.001000' where the "
                                              "reference has '1.000000'")
        self.assertNotIn("prints nothing", str(self.verify("--tolerance=1e-2", "p.c")["notes"]))

    def test_a_binary_file_must_be_the_same(self):
        self.write("p.c", writing("fwrite(&device, sizeof device, 1, f)"))
        self.assertIn("byte 1 of the binary file 'result'", self.failure("p.c"))
        self.failure("--tolerance=1e-9", "p.c", status=COULD_NOT_TELL)

    def test_each_run_finds_and_leaves_the_users_files_as_they_were(self):
        for name in ("result", "gone", "moved", "edited", "old/a", "tree/b/c"):
            self.write(name, name + "\n")
        (self.dir / "link").symlink_to("gone")
        self.write("p.c", writing(
            'fputs("done\\n", f); if (remove("gone") || rename("moved", "new") || system("'
            "set -e; mkdir out; echo 1 >out/x; sed -i s/e/x/ edited; rm link; rm -r tree; "
            'echo 2 >old/a; mv old older; mkdir old; echo 3 >old/a")) return 1', mode="a"))
        before = self.snapshot(), sorted(self.dir.rglob("*"))
        self.verify("p.c")
        self.assertEqual((self.snapshot(), sorted(self.dir.rglob("*"))), before)

    def test_files_are_put_back_after_a_crash(self):
        self.write("result", "mine")
        self.write("p.c", writing("if (device) abort()"))
        self.verify("p.c", status=NOT_VERIFIED)
        self.assertEqual(self.read("result"), "mine")

    def test_the_drivers_cache_is_left_alone(self):
        self.write(".nv/index", "old")
        self.write("p.c", writing('fprintf(f, "%d", device); puts("done")', name='".nv/index"'))
        self.verify("p.c")
        self.assertEqual(self.read(".nv/index"), "1")

    def test_cannot_tell_if_the_names_differ(self):
        self.write("p.c", writing('fputs("1", f)', name='device ? "b" : "a"'))
        self.assertIn("writes no 'a'", self.failure("p.c", status=COULD_NOT_TELL))

    def test_covers_cxx_fortran_and_the_commands_of_a_project(self):
        self.write("p.cpp", "#include <fstream>\n" + flat_program(
            'std::ofstream("part") << device; rename("part", "result");'))
        self.write("p.f90", "use omp_lib\nlogical :: host\n!$omp target map(from: host)\n"
                            "host = omp_is_initial_device()\n!$omp end target\n"
                            "open(7, file='result')\nwrite(7, *) host\nend\n")
        self.write("project/p.c", flat_program('printf("%d", device);'))
        for args in (["p.cpp"], ["p.f90"], ["--build=$CC p.c", "--run=./a.out >result", "project"]):
            self.assertRegex(self.failure(*args), "line 1 of '(project/)?result'")


class Doubts(support.Case):
    def doubt(self, text):
        self.write("p.c", text)
        return self.verify("p.c", status=COULD_NOT_TELL)["reason"]

    def test_standard_error_differs(self):
        self.assertIn("standard error", self.doubt(flat_program('fprintf(stderr, "%d", device);')))
        self.verify("--ignore-lines=^[01]$", "p.c")

    def test_the_fix_moves_a_printed_line_number(self):
        self.assertIn("line numbers", self.doubt(program('printf("at %d\\n", __LINE__);')))
        self.write("p.c", program('printf("at %d\\n%d\\n", __LINE__, __LINE__ > 14);'))
        self.assertIn("line 2", self.verify("p.c", status=NOT_VERIFIED)["programs"][-1]["failure"])

    @needs_llvm_device
    def test_only_another_kernel_runs_on_the_device(self):
        self.assertIn("may never have run", self.doubt(program(
            before="\n#pragma omp target map(n)\nn = 3;", clauses="map(to: a[0:n][0:n]) if(argc > 5)")))


class Reference(support.Case):
    def test_one_that_times_out_blames_nothing(self):
        self.write("p.c", program("pause();"))
        self.assertIn("the reference was stopped at the time limit",
                      self.verify("--timeout=1", "p.c", status=COULD_NOT_TELL)["reason"])

    def test_one_that_disagrees_with_a_serial_build_blames_nothing(self):
        threads = "int t = 0;\n#pragma omp parallel num_threads(2) if(!device) reduction(+: t)\nt++;"
        self.write("prints.c", flat_program(threads + 'printf("%d\\n", t);'))
        self.write("fails.c", flat_program(threads + "return t > 1 || device;"))
        for source in ("prints.c", "fails.c"):
            self.assertIn("the reference disagrees with a serial build",
                          self.verify(source, status=COULD_NOT_TELL)["reason"])
        self.rowmap("verify", "--device=cpu", "--bundle=b/", "prints.c")
        self.assertIn("serial: line 1 has '1' where the reference has '2'",
                      self.run_program("b/run", status=COULD_NOT_TELL).stdout)
        self.write("also.c", flat_program(threads + 'printf("%d\\n%d\\n", t, device);'))
        self.assertIn("line 2", self.verify("also.c", status=NOT_VERIFIED)["original"]["failure"])


class Messages(support.Case):
    def test_shows_the_line_with_which_rewritten_code_stops(self):
        self.write("p.c", program(
            r'fputs("error: harmless\n", stderr);' + ONLY_FIXED +
            r'fprintf(stderr, "%s:%d: rowmap: error: why\nbye\n", __FILE__, __LINE__), exit(argc - 1);'))
        for args in (["--arg=status 1"], []):
            report = self.verify(*args, "p.c", status=NOT_VERIFIED)
            self.assertEqual(report["programs"][-1]["failure"],
                             f"stopped: {self.dir}/p.c:13: rowmap: error: why")

    @needs_llvm_device
    def test_lines_are_those_of_the_users_file(self):
        self.write("p.c", program('double **b = malloc(8); *b = malloc(8);\n'
                                  '#define RUN _Pragma("omp target map(b[0:n/3][0:n/3])")\n'
                                  '#pragma omp target map(b[0:1])\n  **b = 1;\nRUN\n  **b = 1;'))
        fixed = self.verify("--checks=rowmap-pointer-section", "p.c", status=NOT_VERIFIED)["programs"][-1]
        self.assertRegex(fixed["failure"], r"^the kernel at p\.c:15 .* allocated at p\.c:13$")
        self.assertRegex(fixed["findings_left"][0], r"^p\.c:17:")


if __name__ == "__main__":
    harness.main()

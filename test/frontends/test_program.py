"""The data-flow checks across the files of a program."""

from harness import Case, main

MAKE = """#include <stdlib.h>
double **make(int n, int m) {
  double **a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    a[i] = calloc(m, sizeof **a);
  return a;
}
"""
DEVICE_MAKE = "#include <omp.h>\n" + MAKE.replace(
    "calloc(m, sizeof **a)", "omp_target_alloc(m * sizeof **a, 0)"
)
KERNEL = """void bump(double **a, int n, int m) {
#pragma omp target map(tofrom: a[0:n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += 1;
}
"""
MAIN = """double **make(int, int);
void bump(double **, int, int);
int main(void) {
  double **a = make(3, 4);
  bump(a, 3, 4);
  return a[2][3] != 1;
}
"""
PLAIN = {"make.c": MAKE, "bump.c": KERNEL, "main.c": MAIN}
ENDS = {
    "make.c": MAKE,
    "up.c": "void up(double **a, int n, int m) {\n#pragma omp target enter data map(to: a[0:n])\n}\n",
    "down.c": "void down(double **a, int n, int m) {\n"
    "#pragma omp target exit data map(from: a[0:n])\n}\n",
    "main.c": MAIN.replace("void bump(", "void up(double **, int, int), down(").replace(
        "  bump(a, 3, 4);", "  up(a, 3, 4);\n#pragma omp target\n  a[2][3] = 1;\n  down(a, 3, 4);"
    ),
}


class Program(Case):
    def project(self, files, flags="", more=()):
        self.fresh_folder()
        for name, text in files.items():
            self.write(name, text)
        sources = [name for name in files if name.endswith(".c")]
        self.database([(name, f"clang -fopenmp {flags}") for name in sources] + list(more))

    def run_all(self, *args, status):
        done = self.rowmap("-p", "build", *args, status=status)
        return done.stdout + done.stderr

    def test_parses_only_what_offload_code_reaches(self):
        self.project(PLAIN | {"other.c": "double **make(int, int);\nvoid f(void) { make(x, 1); }\n"})
        shown = self.run_all("--fix", status=0)
        self.assertIn("1 file without offload code not parsed", shown)
        self.assertRegex(shown, r"make.c:5:.*allocated here.*\n.*\n.*\nmain.c:4:.*through this call")
        self.assert_works(*PLAIN)

    def test_a_path_limits_the_edits_but_not_the_analysis(self):
        self.project(PLAIN)
        self.run_all("--fix", "main.c", status=0)
        self.assertEqual(self.read("bump.c"), KERNEL)
        self.run_all("--fix", "bump.c", status=0)
        self.assert_works(*PLAIN)

    def test_a_fix_that_spans_files_is_whole_or_not_made(self):
        self.project(ENDS)
        before = self.snapshot()
        self.assertIn("'down.c', which was not asked for", self.run_all("--fix", "up.c", status=1))
        self.assertIn("'table'", self.run_all("--fix", "--strategy=rows", status=1))
        self.assertEqual(self.snapshot(), before)
        self.run_all("--fix", status=0)
        self.assert_works(*ENDS)

    def test_an_ambiguous_definition_is_unknown(self):
        self.project(PLAIN | {"device.c": DEVICE_MAKE})
        self.assertNotIn("warning", self.run_all(status=0))

    def test_each_main_has_its_own_definitions(self):
        prototype, rest = MAIN.split("\n", 1)
        device = DEVICE_MAKE + rest.replace("a[2][3] != 1", "0")
        self.project({"bump.c": KERNEL, "host.c": MAKE + rest, "device.c": device})
        shown = self.run_all("--fix", status=1)
        self.assertIn("host.c:5:", shown)
        self.assertIn("whose rows are not like these", shown)
        # A definition beside another main is no part of this program.
        self.project({"bump.c": KERNEL, "main.c": prototype + "\n" + rest, "tool.c": MAKE + "int main() {}"})
        self.run_all(status=0)

    def test_a_file_that_two_targets_compile_alike_is_one(self):
        self.project(PLAIN, more=[("make.c", "gcc -fopenmp -g -fPIC -Dlib_EXPORTS"), ("bump.c", "clang -fopenmp -g")])
        self.run_all("--fix", status=0)
        self.assertIn("ROWMAP_ENTER", self.read("bump.c"))

    def test_a_caller_that_does_not_parse_keeps_the_fix_away(self):
        broken = "void bump(double **, int, int);\nvoid f(double **b) { bump(b, 1, oops); }\n"
        self.project(PLAIN | {"other.c": broken})
        shown = self.run_all("--fix", status=1)
        self.assertIn("calls into and from 'other.c' are not followed", shown)
        self.assertEqual(self.read("bump.c"), KERNEL)

    def test_a_crash_costs_only_its_file(self):
        crash = "#pragma clang __debug crash\n" + KERNEL.replace("bump", "other")
        self.project(PLAIN | {"crash.c": crash, "main.c": MAIN + "void other(double **, int, int);\n"
                              "void f(void) { other(make(1, 1), 1, 1); }\n"})
        shown = self.run_all(status=2)
        self.assertIn("the analysis of 'crash.c' crashed", shown)
        self.assertIn("bump.c:2:", shown)

    def test_extents_are_named_as_each_file_can(self):
        for size in ("#define M 4", "enum { M = 4 };", "extern int M;", "static const int M = 4;"):
            with self.subTest(size):
                self.project({
                    "include/size.h": size + "\n",
                    "make.c": '#include "size.h"\n' + MAKE.replace("calloc(m", "calloc(M"),
                    "bump.c": '#include "size.h"\n' + KERNEL.replace("j < m", "j < M"),
                    "main.c": ("int M = 4;\n" if "extern" in size else "") + MAIN,
                }, "-I../include")
                self.run_all("--fix", status=0)
                self.assertIn("a, 0, n, 0, M);", self.read("bump.c"))

    def test_a_number_of_another_file_is_not_copied(self):
        for size, length in (("#define M 4", "M"), ("enum { M = 4 };", "M"), ("", "8")):
            with self.subTest(size):
                self.project(PLAIN | {"make.c": size + "\n" + MAKE.replace("calloc(m", f"calloc({length}"),
                                      "bump.c": "#define M 2\n" + KERNEL.replace("j < m", "j < M"),
                                      "main.c": MAIN.replace("bump(a, 3, 4)", "bump(a, 3, 2)")})
                self.assert_refused("not fixed")

    def assert_refused(self, reason):
        before = self.snapshot()
        self.assertIn(reason, self.run_all("--fix", status=1))
        self.assertEqual(self.snapshot(), before)

    def test_rows_that_another_file_changes_are_not_mapped(self):
        swap = "double *t = a[0]; a[0] = a[1]; a[1] = t;"
        changes = {"reordered": swap, "freed": "free(a[0]); a[0] = 0;",
                   "a kernel changes": "\n#pragma omp target\n{" + swap + "}\n"}
        use = "  change(a);\n#pragma omp target\n  a[2][3] = 1;\n"
        for reason, body in changes.items():
            change = {"change.c": "#include <stdlib.h>\nvoid change(double **a) {" + body + "}\n"}
            # After a kernel has stored rows, nothing proves that 'a[0:3]' is too little.
            for section in ("a[0:3][0:4]", "a[0:3]")[:1 if "kernel" in reason else 2]:
                with self.subTest(reason=reason, section=section):
                    region = f"#pragma omp target data map(tofrom: {section})\n{{\n{use}}}"
                    text = MAIN.replace("  bump(a, 3, 4);", region).replace(
                        "bump(double **, int, int)", "change(double **)")
                    self.project(change | {"make.c": MAKE, "main.c": text})
                    self.assert_refused(reason)
        with self.subTest("between an entry and its exit"):
            text = ENDS["main.c"].replace("  up(a, 3, 4);", "  up(a, 3, 4);\n  change(a);")
            self.project(ENDS | {"change.c": "void change(double **a) {" + swap + "}\n",
                                 "main.c": "void change(double **);\n" + text})
            self.assert_refused("reordered")

    def test_a_caller_that_is_hard_to_see_keeps_the_fix_away(self):
        other = DEVICE_MAKE.replace("make", "other") + "void f(void) { %s(other(1, 1), 1, 1); }\n"
        signature = "(double **, int, int)"
        hidden = {
            "hook": {"bump.c": KERNEL + f"void (*hook){signature} = bump;\n",
                     "other.c": f"extern void (*hook){signature};\n" + other % "hook"},
            "alias": {"bump.c": KERNEL + f'void bump_{signature} __attribute__((alias("bump")));\n',
                      "other.c": f"void bump_{signature};\n" + other % "bump_"},
            "included": {"other.inc": f"void bump{signature};\n" + other % "bump",
                         "other.c": '#include "other.inc"\n'},
        }
        for kind, files in hidden.items():
            with self.subTest(kind):
                self.project(PLAIN | files)
                self.assert_refused("not fixed")
        with self.subTest("Fortran"):
            self.project(PLAIN | {"f.f90": "subroutine f\nend subroutine\n"}, more=[("f.f90", "gfortran")])
            self.assert_refused("not fixed")

    def test_a_weak_definition_gives_way(self):
        weak = DEVICE_MAKE.replace("double **make", "__attribute__((weak)) double **make")
        self.project(PLAIN | {"main.c": weak + MAIN})
        self.assertIn("make.c:5:", self.run_all("--fix", status=0))
        self.assert_works(*PLAIN)

    def test_a_declaration_without_a_prototype_is_followed(self):
        self.project(PLAIN | {"main.c": MAIN.replace("make(int, int)", "make()")})
        self.run_all("--fix", status=0)
        self.assert_works(*PLAIN)

    def test_a_header_kernel_is_fixed_although_a_file_never_calls_it(self):
        self.project({"bump.h": "static inline " + KERNEL, "make.c": '#include "bump.h"\n' + MAKE,
                      "main.c": '#include "bump.h"\n' + MAIN})
        self.run_all("--fix", status=0)
        self.assert_works("make.c", "main.c")

    def test_operators_outside_classes_are_followed(self):
        self.project({"size.h": "struct Size { int n, m; };\ndouble **operator+(Size);\n"})
        self.write("make.cpp", '#include "size.h"\ndouble **operator+(Size s) {\n'
                   "  auto a = new double *[s.n];\n"
                   "  for (int i = 0; i < s.n; i++)\n    a[i] = new double[s.m];\n  return a;\n}\n")
        self.write("main.cpp", '#include "size.h"\n' + KERNEL + "int main() { bump(+Size{3, 4}, 3, 4); }\n")
        self.write("new.cpp", "void *pool(unsigned long);\n"
                   "void *operator new[](unsigned long size) { return pool(size); }\n")
        self.rowmap("main.cpp", "make.cpp", "--", "-fopenmp", status=1)
        self.rowmap("main.cpp", "make.cpp", "new.cpp", "--", "-fopenmp", status=0)

    def test_a_large_program_gives_the_same_for_any_number_of_jobs(self):
        count = 60
        files = {"make.c": MAKE}
        for k in range(count):
            files[f"bump{k}.c"] = KERNEL.replace("bump", f"bump{k}")
            files[f"drive{k}.c"] = MAIN.replace("bump", f"bump{k}").replace("main", f"drive{k}")
        calls = "".join(f"  int drive{k}(void); drive{k}();\n" for k in range(count))
        self.project(files | {"main.c": "int main(void) {\n" + calls + "}\n"})
        shown = self.run_all("-j1", status=1)
        self.assertIn(f"{count} found in {count} files, {count} fixable", shown)
        self.assertEqual(self.run_all("-j3", status=1), shown)


if __name__ == "__main__":
    main()

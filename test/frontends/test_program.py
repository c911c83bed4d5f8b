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
        self.project(PLAIN, more=[("make.c", "gcc -fopenmp -g"), ("bump.c", "clang -fopenmp -g")])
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
        for size in ("#define M 4", "enum { M = 4 };", "extern int M;"):
            with self.subTest(size):
                self.project({
                    "include/size.h": size + "\n",
                    "make.c": '#include "size.h"\n' + MAKE.replace("calloc(m", "calloc(M"),
                    "bump.c": '#include "size.h"\n' + KERNEL.replace("j < m", "j < M"),
                    "main.c": ("int M = 4;\n" if "extern" in size else "") + MAIN,
                }, "-I../include")
                self.run_all("--fix", status=0)
                self.assertIn("a, 0, n, 0, M);", self.read("bump.c"))

    def test_a_macro_that_differs_between_files_is_not_written(self):
        self.project(PLAIN | {"make.c": "#define M 4\n" + MAKE.replace("calloc(m", "calloc(M"),
                              "bump.c": "#define M 2\n" + KERNEL})
        self.run_all("--fix", status=0)
        self.assert_works(*PLAIN)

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

"""Sources that the first release rewrote stay right, and take further fixes."""

from harness import HEADER, SOURCE, Case, main
from toolchains import GCC_VERSION

RELEASED = SOURCE / "test/frontends/released"
FURTHER = """static void twice(double **a, int n, int m) {
#pragma %s
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] *= 2;
}
"""
SAMPLES = {
    "rows.c": ("-fopenmp", "omp target map(tofrom: a[0:n][0:m])"),
    "table.c": ("-fopenmp", "omp target map(tofrom: a[0:n][0:m])"),
    "openacc.c": ("-fopenacc", "acc parallel loop copy(a[0:n][0:m])"),
}

# For each model: its flag, an exit, an update and a kernel.
APART = {
    "apart_omp": ("-fopenmp", "omp target exit data map(from: %s)", "omp target update from(%s)",
                  "omp target map(alloc: b[0:3], c[1:1])"),
    "apart_acc": ("-fopenacc", "acc exit data copyout(%s)", "acc update self(%s)",
                  "acc serial present(b[0:3], c[1:1])"),
}
SHORT = """extern double ***cube;
void %s(double **a, double **b, int n, int m, int gpu) {
#pragma %s
}
"""
APART_MAIN = """#include <stdlib.h>
typedef void step(double **, double **, int, int, int);
step up, peek, down;
double ***cube;
static double **make(void) {
  double **a = malloc(3 * sizeof *a);
  for (int i = 0; i < 3; i++)
    a[i] = calloc(4, sizeof **a);
  return a;
}
int main(void) {
  double **a = make(), **b = make(), **planes[] = {make(), make()}, ***c = cube = planes;
  up(a, b, 3, 4, 1);
#pragma %s
  b[2][3] = c[1][2][3] = 5;
  %s
  down(a, b, 3, 4, 1);
  return b[2][3] != 5 || c[1][2][3] != 5;
}
"""
PEEK = "peek(a, b, 3, 4, 1); if (b[2][3] != 5 || c[1][2][3] != 5) return 1;"


class Released(Case):
    def assert_runs(self, name, flag):
        if flag == "-fopenmp":
            self.assert_works(name)
            if GCC_VERSION >= 14:
                self.skipTest("this GCC can't exit 'g->v[0:n]' without 'g', even for a flat array")
        self.assert_works_with_gcc(flag, name)

    def test_output_is_clean_and_runs_with_todays_header(self):
        self.write("rowmap.h", HEADER)
        for name, (flag, _) in SAMPLES.items():
            with self.subTest(name):
                self.write(name, (RELEASED / name).read_text())
                self.assertEqual(self.rowmap(name).stdout, "")
                self.assert_runs(name, flag)

    def test_further_fix_works_inside_an_old_entry(self):
        for name, (flag, directive) in SAMPLES.items():
            for strategy in self.each_strategy():
                with self.subTest(name, strategy=strategy):
                    self.write("rowmap.h", (RELEASED / "rowmap.h").read_text())
                    text = (RELEASED / name).read_text()
                    text = text.replace("/* further code */", FURTHER % directive)
                    text = text.replace("/* further call */", "twice(g.cells, 4, 5), steps *= 2;")
                    self.write(name, text)
                    self.rowmap("--fix", f"--strategy={strategy}", name)
                    self.rowmap(name)
                    self.assert_runs(name, flag)

    def assert_one_fix_completes(self, flag, sources):
        for name, text in sources.items():
            self.write(name, text)
        self.database(dict.fromkeys(sources, f"clang {flag}"))
        self.rowmap("-p", "build", status=1)
        self.rowmap("-p", "build", "--fix")
        self.rowmap("-p", "build")
        self.assert_works_with_gcc(flag, *sources)
        if flag == "-fopenmp":
            self.assert_works(*sources)

    def test_old_loops_become_macros_for_an_end_that_names_no_rows(self):
        items = "a[0:n], b[0:n], cube[1:1]"
        for folder, (flag, leave, update, kernel) in APART.items():
            up, down = ((RELEASED / folder / name).read_text() for name in ("up.c", "down.c"))
            for call, others in (
                ("", {"down.c": SHORT % ("down", leave % items)}),
                (PEEK, {"down.c": down, "peek.c": SHORT % ("peek", update % items)}),
            ):
                with self.subTest(folder, files=list(others)):
                    self.fresh_folder()
                    main_c = APART_MAIN % (kernel, call)
                    self.assert_one_fix_completes(flag, {"up.c": up, "main.c": main_c, **others})

    def test_old_loops_become_macros_for_an_end_that_has_them(self):
        macros = {"upload": "ROWMAP_ENTER_DATA(to, g->cells, 0, g->rows, 0, g->cols);",
                  "download": "ROWMAP_EXIT_DATA(from, g->cells);"}
        for function, macro in macros.items():
            with self.subTest(function):
                self.write("rowmap.h", HEADER)
                head, start, rest = (RELEASED / "rows.c").read_text().partition(
                    f"void {function}(struct mesh *g) {{\n")
                text = '#include "rowmap.h"\n' + head + start + macro + rest.split("#endif", 1)[1]
                self.assert_one_fix_completes("-fopenmp", {"rows.c": text})


if __name__ == "__main__":
    main()

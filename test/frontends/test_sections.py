"""What rowmap-pointer-section does that no self-checking case can show."""

from harness import EXAMPLE, LLVM, Case, kernel, main, main_calling

PAIR = """void f(double **a, int n) {
#pragma omp target enter data map(to: a[0:n][0:n])
#pragma omp target exit data map(from: a[0:n][0:n])%s
}
"""


class Sections(Case):
    def test_clangs_own_errors_come_back(self):
        for item, message in [
            ("block[0:4][0:2]", "does not specify contiguous storage"),
            ("table[0:-1][0:2]", "negative value"),
            ("rows[:][0:8]", "length is unspecified"),
            ("n[0:2][0:2]", "not an array or pointer"),
        ]:
            with self.subTest(item):
                self.write("a.c", "void f(double **table, double (*rows)[8], int n) {\n"
                           f"double block[4][8];\n#pragma omp target map({item})\n;\n}}\n")
                self.assertIn(message, self.rowmap("a.c", status=2).stderr)

    def test_inactive_function_is_judged_by_its_own_declarations(self):
        self.write("a.c", f"#if 0\n{kernel('f')}#endif\n")
        self.assertIn("inactive '#if' branch", self.rowmap("a.c", status=1).stdout)
        self.write("a.c", f"#if 0\n{kernel('f', 'double a[4][4]')}#endif\n")
        self.rowmap("a.c")

    def test_removed_clause_leaves_its_neighbours_apart(self):
        self.write("a.c", kernel("f").replace(" map(", " device(0) nowait map("))
        self.assertIn(" device(0) map(alloc: ", self.rowmap("--strategy=rows", "a.c", "-o", "-").stdout)

    def test_inline_definition_gets_no_static_calls(self):
        self.write("a.c", "inline " + kernel("f"))
        self.assertIn("'static inline'", self.rowmap("--fix", "--strategy=table", "a.c", status=1).stdout)
        self.write("a.c", "static inline " + kernel("f"))
        self.rowmap("--fix", "--strategy=table", "a.c")

    def test_entry_stays_if_its_exit_does(self):
        text = PAIR % " // NOLINT"
        self.write("a.c", text)
        self.assertIn("under NOLINT", self.rowmap("--fix", "a.c", status=1).stdout)
        self.assertEqual(self.read("a.c"), text)

    def test_unnamed_flag_goes_when_an_edit_names_a_row(self):
        self.write("k.c", kernel("k"))
        self.write("main.c", main_calling("k"))
        self.rowmap("--fix", "k.c")
        edited = self.read("k.c").replace("{", "{\n  double *last = a[n - 1];", 1)
        self.write("k.c", edited.replace("a[i][j] +=", "(i == n - 1 ? last : a[i])[j] +="))
        self.assert_faults("k.c", "main.c")
        self.assertIn("'ROWMAP_UNNAMED' hides", self.rowmap("--fix", "k.c").stdout)
        self.assertIn("ROWMAP_ENTER(a_rows, to, a,", self.read("k.c"))
        self.assert_works("k.c", "main.c")

    def test_fix_links_and_runs_where_clang_does_not_offload(self):
        for strategy in self.each_strategy():
            self.write("a.c", EXAMPLE)
            self.rowmap("--fix", f"--strategy={strategy}", "a.c")
            self.run_program(
                LLVM / "clang", "-fopenmp", f"-Wl,-rpath,{LLVM.parent / 'lib'}", "a.c", "-o", "a"
            )
            self.run_program(self.dir / "a")

    def test_inner_map_walks_no_rows(self):
        def directives(rows, repeats):
            self.write("a.c", f"""#include <stdlib.h>
{kernel("f")}
int main(void) {{
  int n = {rows};
  double **a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    a[i] = calloc(n, sizeof **a);
#pragma omp target data map(a[0:n][0:n])
  for (int k = 0; k < {repeats}; k++)
    f(a, n);
  return a[n - 1][n - 1] != {repeats};
}}
""")
            self.rowmap("--fix", "a.c")
            status, counts = self.run_on_device("a.c")
            self.assertEqual(status, 0)
            return counts["data_directives"]

        self.assertEqual(directives(4, 3) - directives(4, 1), directives(40, 3) - directives(40, 1))


if __name__ == "__main__":
    main()

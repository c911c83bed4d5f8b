"""A table that enters the device in one file and leaves it in another."""

import os
import re
import unittest

from harness import LLVM, STRATEGIES, Case, main

ENTRY = """extern double **grid;
void up(int n, int m) {
#pragma omp target enter data map(to: grid[0:n][0:m])
}
"""
EXIT = """extern double **grid;
void down(int n, int m) {
#pragma omp target exit data map(from: %s)%s
}
"""
MAIN = """#include <stdlib.h>
double **grid;
void up(int, int), down(int, int);
int main(void) {
  double **a = grid = malloc(3 * sizeof *grid);
  for (int i = 0; i < 3; i++)
    grid[i] = calloc(4, sizeof **grid);
  up(3, 4);
#pragma omp target
  a[2][3] = 5;
  down(3, 4);
  return grid[2][3] != 5;
}
"""
FILES = ("a/up.c", "b/down.c", "main.c")
WHOLE, SHORT, BARE = "grid[0:n][0:m]", "grid[0:n]", "grid"


class Partners(Case):
    def project(self, item=WHOLE, comment=""):
        self.fresh_folder()
        for name, text in zip(FILES, (ENTRY, EXIT % (item, comment), MAIN)):
            self.write(name, text)
        self.database(dict.fromkeys(FILES, "clang -fopenmp"))

    def run_all(self, *args, status=0):
        done = self.rowmap("-p", "build", *args, status=status)
        return done.stdout + done.stderr

    def assert_one_fix_completes(self, *args):
        self.run_all(status=1)
        self.run_all("--fix", *args)
        self.run_all()
        self.assert_works(*FILES)

    def test_fix_of_one_end_names_the_other(self):
        for strategy in STRATEGIES:
            for fixed, other in (("a/up.c", "down.c"), ("b", "up.c")):
                with self.subTest(strategy=strategy, fixed=fixed):
                    self.project()
                    self.assertIn(other, self.run_all("--fix", f"--strategy={strategy}", fixed, status=1))
                    self.assert_one_fix_completes()

    def test_short_exit_of_a_rewritten_entry_is_reported(self):
        for item in (SHORT, BARE):
            with self.subTest(item):
                self.project(item)
                self.rowmap("--fix", "--header-dir=.", "a/up.c")
                self.assertIn("up.c:", self.run_all(status=1))
                self.assert_one_fix_completes()

    def test_missed_exit_stops_the_program(self):
        self.project(SHORT)
        self.write("b/down.c", self.read("b/down.c").replace("from", "release"))
        self.rowmap("--fix", "a/up.c")
        status, counts = self.run_on_device(*FILES)
        self.assertIn("rowmap has not rewritten", counts["errors"])
        self.assertNotEqual(status, 0)

    def test_rows_leaves_the_entry_of_a_short_exit(self):
        self.project(SHORT)
        before = self.snapshot()
        self.assertIn("'table'", self.run_all("--fix", "--strategy=rows", status=1))
        self.assertEqual(self.snapshot(), before)

    def test_exit_under_nolint_keeps_or_reports_the_entry(self):
        self.project(comment=" // NOLINT")
        self.assertIn("NOLINT", self.run_all("--fix", status=1))
        self.assertEqual(self.read("a/up.c"), ENTRY)
        self.rowmap("--fix", "a/up.c")
        self.assertIn("results would be lost", self.run_all(status=1))

    def loops_in(self, name):
        """Rewrites one file with `rows`, as if there were no others."""
        self.rowmap("--fix", "--strategy=rows", name, "--", "-fopenmp")
        self.assertIn("the rows of", self.read(name))

    def test_update_of_the_bare_pointer_in_another_file_is_fixed(self):
        self.project()
        self.write("b/down.c", self.read("b/down.c").replace("from", "release") +
                   "void fetch(void) {\n#pragma omp target update from(grid)\n}\n")
        self.write("main.c", MAIN.replace("  down(3, 4);", "  void fetch(void);\n  fetch();\n  down(3, 4);"))
        self.assert_one_fix_completes()

    def test_rows_that_leave_through_a_local_keep_the_entry(self):
        for naming in ("double *row = grid[i];", "double *row = 0;\n    row = grid[i];"):
            with self.subTest(naming):
                self.project()
                self.write("b/down.c", "extern double **grid;\nvoid down(int n, int m) {\n"
                           f"  for (int i = 0; i < n; i++) {{\n    {naming}\n"
                           "#pragma omp target exit data map(from: row[0:m])\n  }\n"
                           "#pragma omp target exit data map(release: grid[0:n])\n}\n")
                self.assertIn("without their table", self.run_all("--fix", status=1))
                self.assertEqual(self.read("a/up.c"), ENTRY)

    def test_loops_are_known_without_their_comment(self):
        def strip(name):
            self.loops_in(name)
            self.write(name, re.sub(r".*the rows of.*\n", "", self.read(name)))

        self.project(SHORT)
        strip("a/up.c")
        self.run_all(status=1)
        self.project()
        strip("a/up.c")
        strip("b/down.c")
        before = self.snapshot()
        self.run_all("--fix")
        self.assertEqual(self.snapshot(), before)
        self.assert_works(*FILES)

    def test_mix_of_strategies_is_completed(self):
        for loops, macro in (FILES[:2], FILES[1::-1]):
            with self.subTest(loops):
                self.project()
                self.loops_in(loops)
                self.rowmap("--fix", "--header-dir=.", macro)
                self.assertIn("the 'table' strategy is used at", self.run_all(status=1))
                self.assert_one_fix_completes("--strategy=rows")

    def test_loops_become_macros_for_a_short_exit(self):
        for item, strategy in zip((SHORT, BARE), STRATEGIES):
            with self.subTest(item):
                self.project(item)
                self.loops_in("a/up.c")
                self.assert_one_fix_completes(f"--strategy={strategy}")
                self.assertTrue(self.read("a/up.c").endswith(
                    "{\n  ROWMAP_ENTER_DATA(to, grid, 0, n, 0, m);\n}\n"))

    def test_conversion_of_one_end_names_the_other(self):
        for fixed, other in (("a", "down.c"), ("b", "up.c")):
            with self.subTest(fixed):
                self.project(SHORT)
                self.loops_in("a/up.c")
                self.assertIn(other, self.run_all("--fix", fixed, status=1))
                self.assert_one_fix_completes()

    def test_other_end_is_followed_whatever_is_configured(self):
        for first, second in (STRATEGIES, STRATEGIES[::-1]):
            self.project()
            self.rowmap("--fix", "--header-dir=.", f"--strategy={first}", "a/up.c")
            self.assert_one_fix_completes(f"--strategy={second}")

    def test_reformatted_loops_are_converted(self):
        self.project(BARE)
        self.loops_in("a/up.c")
        self.run_program(LLVM / "clang-format", "-i", "a/up.c", "--style={BasedOnStyle: GNU, "
                         "ColumnLimit: 50, UseTab: Always, LineEnding: CRLF}")
        self.assert_one_fix_completes()
        self.assertNotRegex(self.read("a/up.c"), "[^\r]\n")

    def test_edited_loops_are_reported_and_nothing_changes(self):
        self.project(SHORT)
        self.loops_in("a/up.c")
        loops = self.read("a/up.c")
        for old, new in (("i < n;", "i < n - 1;"), ("i++) {", "i++) { n += 0;"),
                         ("i++) {", "i++) { // mine"), ("[i] = row;", "[i] = 0;"),
                         ("= grid;", "= grid; const long t = m++;")):
            with self.subTest(new):
                self.assertIn(old, loops)
                self.write("a/up.c", loops.replace(old, new))
                before = self.snapshot()
                self.assertIn("put the original directive back", self.run_all("--fix", status=1))
                self.assertEqual(self.snapshot(), before)

    def test_short_update_converts_a_region(self):
        self.project()
        self.write("a/up.c", """extern double **grid;
void down(int, int);
void up(int n, int m) {
  double **a = grid;
#pragma omp target data map(to: grid[0:n][0:m]) if(n > 0)
  {
#pragma omp target
    a[2][3] = 5;
    down(n, m);
  }
}
""")
        self.write("b/down.c", (EXIT % (SHORT, "")).replace("exit data map(from: ", "update from("))
        self.write("main.c", MAIN[:MAIN.index("#pragma")] + "  return a[2][3] != 5;\n}\n")
        self.assertIn("'table'", self.run_all("--fix", "--strategy=rows", status=1))
        self.loops_in("a/up.c")
        self.assert_one_fix_completes()

    def test_tables_of_one_block_are_converted_together(self):
        def both(text):
            return text.replace("**grid;", "**grid;\nextern int **ids;", 1)
        self.project(SHORT)
        self.write("a/up.c", both(ENTRY).replace(WHOLE, WHOLE + ", ids[0:1][0:1]"))
        self.write("ids.c", both(EXIT % ("ids[0:1][0:1]", "")).replace("down", "drop"))
        self.write("main.c", MAIN.replace("void up", "int one, *slot = &one, **ids = &slot;\n"
                   "void drop(int, int), up").replace("  return", "  drop(0, 0);\n  return"))
        self.database(dict.fromkeys((*FILES, "ids.c"), "clang -fopenmp"))
        self.loops_in("a/up.c")
        self.loops_in("ids.c")
        self.run_all("--fix")
        self.assertIn("ROWMAP_EXIT_DATA(from, ids, 0, 1, 0, 1);", self.read("ids.c"))
        self.assert_works(*FILES, "ids.c")

    def test_update_that_repoints_slots_is_converted_too(self):
        self.project(BARE)
        self.write("send.c", ENTRY.replace("up(", "send(").replace("enter data map(to: ", "update to("))
        self.write("main.c", MAIN.replace("void up", "void send(int, int), up").replace(
            "#pragma", "  double *row = a[0];\n  a[0] = a[2], a[2] = row;\n  send(3, 4);\n#pragma"))
        self.database(dict.fromkeys((*FILES, "send.c"), "clang -fopenmp"))
        self.loops_in("a/up.c")
        self.loops_in("send.c")
        self.run_all("--fix")
        self.assertIn("ROWMAP_UPDATE(to, grid, 0, n, 0, m);", self.read("send.c"))
        self.assert_works(*FILES, "send.c")

    def test_jagged_loops_are_converted(self):
        self.project(BARE)
        self.write("a/up.c", """extern double **grid;
static const int len[] = {2, 3, 4};
void up(int n, int m) {
#pragma omp target enter data map(iterator(k = 0:n), to: grid[k][0:len[k]])
}
""")
        self.loops_in("a/up.c")
        self.assert_one_fix_completes()
        self.assertIn("ROWMAP_JAGGED(", self.read("a/up.c"))

    def test_ends_that_are_configured_apart_stay(self):
        for folder in "ab":
            self.project()
            self.write(f"{folder}/.clang-tidy", "CheckOptions:\n  rowmap.Strategy: rows\n")
            before = self.snapshot()
            self.assertIn("a mix of strategies", self.run_all("--fix", status=1))
            self.assertEqual(self.snapshot(), before)

    @unittest.skipIf(os.geteuid() == 0, "root can write to any folder")
    def test_unwritable_exit_fails_the_run(self):
        self.project()
        (self.dir / "b").chmod(0o555)
        self.assertIn("down.c", self.run_all("--fix", status=2))
        (self.dir / "b").chmod(0o755)
        self.assert_one_fix_completes()

    def test_tables_match_by_declaration_and_type(self):
        self.write("a.c", ENTRY.replace("extern double **grid;", "").replace("(int", "(double **grid, int"))
        other = ("struct s { %s **grid; };\nvoid f(struct s *p, int n) {\n"
                 "#pragma omp target exit data map(from: p->grid[0:n])\n}\n")
        for element, is_reported in (("char", False), ("double", True)):
            self.write("b.c", other % element)
            self.assertEqual("b.c" in self.rowmap("a.c", "b.c", status=1).stdout, is_reported)
        self.write("a.c", ENTRY)
        self.write("c.c", (other % "double").replace("exit data map(from", "enter data map(to"))
        self.assertNotIn("b.c", self.rowmap("a.c", "b.c", "c.c", status=1).stdout)

    def test_holder_that_nothing_enters_may_have_any_table(self):
        for item in ("view.cells[0:n]", "view.cells[0:n][0:m]"):
            self.project(item)
            self.write("b/down.c", self.read("b/down.c").replace(
                "{", "{\n  struct { double **cells; } view = {grid};", 1))
            self.assertIn("down.c", self.run_all("--fix", "a/up.c", status=1))
            self.assert_one_fix_completes()

    def test_routine_on_the_table_keeps_or_reports_the_entry(self):
        entry = ENTRY.replace("omp target enter data map(to: ", "acc enter data copyin(")
        self.write("up.c", entry)
        self.write("down.c", "#include <openacc.h>\nextern double **grid;\n"
                   "void down(int n) { acc_copyout(grid, n * sizeof *grid); }\n")
        self.database(dict.fromkeys(("up.c", "down.c"), "gcc -fopenacc"))
        self.assertIn("a routine moves the row pointers", self.run_all("--fix", status=1))
        self.assertEqual(self.read("up.c"), entry)
        self.rowmap("--fix", "up.c")
        self.assertIn("results would be lost", self.run_all(status=1))

    def test_exit_in_a_header_goes_with_its_entry(self):
        self.write("down.h", (EXIT % (WHOLE, "")).replace("void", "static inline void"))
        self.write("up.c", '#include "down.h"\n' + ENTRY)
        self.write("main.c", '#include "down.h"\n' + MAIN.replace(", down(int, int)", ""))
        self.database(dict.fromkeys(("up.c", "main.c"), "clang -fopenmp"))
        before = self.snapshot()
        self.run_all("--fix", "main.c", status=1)
        self.assertEqual(self.snapshot(), before)
        self.run_all("--fix")
        self.assert_works("up.c", "main.c")


if __name__ == "__main__":
    main()

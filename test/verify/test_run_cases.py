"""The case runner fails when it should."""

import re
import sys

import harness
from support import flat_program, program
from toolchains import needs_llvm_device

FIX = "// expect: fix rowmap-pointer-section\n"
ONLY_CLANG = "\n#ifndef __clang__\nreturn device;\n#endif"
STOP = 'if (device) return fputs("p.c:1: rowmap: error: no\\n", stderr), 1;'

# Stands in for rowmap, with a fix that holds a mark. 'rows' gives the note in the file 'decline'.
MOCK = """#!/bin/sh
grep -q 'fixed by' p.c && exit 0
case $* in
*--fix*=rows*) [ -f {0}/decline ] || {{ sed -i 's/return 9;/\\/* fixed by rows *\\//' p.c; exit 0; }}
  echo "p.c:1:1: note: $(cat {0}/decline)" ;;
*--fix*) sed -i 's/return 9;/\\/* fixed by table *\\//' p.c; exit 0 ;;
esac
echo 'p.c:1:1: warning: wrong [rowmap-any]'
exit 1
"""

# Stands in for a compiler for a GPU, and counts its calls.
COMPILER = """#!/bin/sh
echo >>"${0%/*}/calls"
while [ "$1" != -o ]; do shift; done
touch "$2"
"""


class Runner(harness.Case):
    def run_cases(self, *args, status, rowmap=harness.ROWMAP):
        return self.run_program(sys.executable, "-B", harness.SOURCE / "test/run_cases.py",
                                "--rowmap", rowmap, "--cases=.", *args, status=status).stdout

    def test_expected_files_are_written_and_compared(self):
        self.write("topic/p.c", FIX + program())
        self.assertIn("p.c.diag is missing", self.run_cases("--text-only", status=1))
        self.run_cases("--update", "--text-only", status=0)
        self.assertRegex(self.run_cases("--text-only", status=0), r"\n1 partly skipped\n$")
        self.write("topic/p.c.table.diff", self.read("topic/p.c.rows.diff"))
        self.assertIn("not the expected one", self.run_cases("--text-only", status=1))

    @needs_llvm_device
    def test_each_broken_promise_is_a_failure(self):
        cases = {
            "a clean case is reported|exited with 1, not 0": "// expect: clean\n" + program(),
            "--fix .* exited with 0, not 1": FIX.replace("fix", "warn") + program(),
            "rowmap-other reports nothing": "// expect: fix rowmap-other\n" + program(),
            "cpu-clang: table: exited with status 1": FIX + program("a[2][2] = 0;"),
            "cpu-clang: table: leaves 1 blocks": FIX + program("omp_target_alloc(8, 0);"),
            "cpu-gcc: original: exited with status 1": "// expect: clean\n" + flat_program(ONLY_CLANG),
            "the only line about rows": FIX + "// rows: stops\n" + program(),
            "original: passes": FIX + program(before="double s[3][3] = {{0}}, *t[] = {s[0], s[1], s[2]};"
                                              "a = t;"),
        }
        for number, text in enumerate(cases.values()):
            self.write(f"topic/{number}.c", "// flags: -w\n" + text)
        printed = self.run_cases("--update", status=1)
        for number, complaint in enumerate(cases):
            self.assertRegex(printed, rf"FAILED: topic/{number}\.c: .*({complaint})")

    def with_mock(self, head, body, status):
        self.write("topic/p.c", f"{head}// skip: gpu-gcc -- one is enough\n" + flat_program(body))
        mock = self.write("bin/rowmap", MOCK.format(self.dir))
        mock.chmod(0o755)
        if not (self.dir / "lib").exists():
            (self.dir / "lib").symlink_to(harness.BUILD / "lib")
        return self.run_cases("--update", status=status, rowmap=mock)

    @needs_llvm_device
    def test_rows_may_decline_if_it_names_table(self):
        self.write("decline", "no")
        self.assertIn("no note names 'table'", self.with_mock("// expect: fix\n", "return 9;", 1))
        self.write("decline", "use 'table'")
        self.with_mock("// expect: fix\n", "return 9;", 0)
        self.assertEqual(sorted(file.name for file in self.dir.glob("topic/p.c.*")),
                         ["p.c.diag", "p.c.rows.diag", "p.c.table.diff"])

    @needs_llvm_device
    def test_a_fix_may_not_bring_a_warning(self):
        # Only with the mark that the mock leaves is the rest of the line code.
        for code, warning in (("device = 1U * argc;", "-conversion"),
                              ("puts((char *)(const char *)argv);", "cast-qual")):
            printed = self.with_mock("// expect: fix\n// flags: -Wno-comment\n",
                                     f"/* return 9; {code} // */", 1)
            self.assertRegex(printed, f"(?s)has new warnings.*{warning}]")

    @needs_llvm_device
    def test_a_program_may_stop_only_if_the_case_says_so(self):
        body = "return 9;" + STOP
        self.with_mock("// expect: fix-or-stop\n", body, 0)
        self.with_mock("// expect: fix-or-stop\n", body.replace("rowmap: error", "error"), 1)
        printed = self.with_mock("// expect: fix\n// rows: stops -- it must\n", body, 1)
        self.assertIn("table: exited with status 1: p.c:1: rowmap: error: no", printed)
        self.assertNotIn("rows: exited", printed)

    def test_another_compiler_must_take_the_fix_without_a_new_warning(self):
        self.write("topic/p.c", FIX + program())
        self.write("topic/clean.c", "// expect: clean\n" + flat_program(""))
        clang = f"--compile-with={harness.LLVM / 'clang'} -fopenmp -fsyntax-only"
        self.assertEqual(self.run_cases(clang, status=0), "1 passed, 1 skipped\n")
        self.assertRegex(self.run_cases(f"{clang} -Wdeclaration-after-statement", status=1),
                         "(?s)topic/p.c: .* has new warnings.*declaration-after-statement")

    def test_a_bundle_keeps_to_the_skips_and_builds_nothing_twice(self):
        for version in (12, 16):
            self.write(f"gpu/bin/gpu-gcc-{version}", COMPILER).chmod(0o755)
        for folder in ("lib", "lib-recent"):
            self.write(f"gpu/{folder}/libgomp.so.1", "")
        self.write("topic/p.c", FIX + "// skip: gpu-gcc-12 -- too old\n" + program())
        self.write("topic/q.c", "// expect: clean\n" + flat_program(""))
        pack = ("--gpu-compilers=gpu", "--bundle=gpu/out", "--only=gcc")
        for more, builds in ((["--no-originals"], 4), ([], 5), ([], 5)):
            self.assertIn("p.c: gpu-gcc-12: too old", self.run_cases(*pack, *more, status=0))
            self.assertEqual(len(self.read("gpu/bin/calls").splitlines()), builds)
        for version, expected in ((12, ["q.c/original"]),
                                  (16, ["p.c/original", "p.c/rows", "p.c/table", "q.c/original"])):
            listing = self.run_program("tar", "-tf", f"gpu/out/gpu-gcc-{version}.tar.xz").stdout
            self.assertEqual(re.findall(r"topic\+(.*/\w+)$", listing, re.MULTILINE), expected)


if __name__ == "__main__":
    harness.main()

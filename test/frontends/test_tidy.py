"""The plugin in the stock clang-tidy."""

import re
import shlex
import shutil

from harness import (
    BUILD,
    CHECK,
    EXAMPLE,
    LLVM,
    PLUGIN,
    SOURCE,
    Case,
    kernel,
    main,
    main_calling,
)

TIDY = (LLVM / "clang-tidy", "-load", PLUGIN, "-checks=-*,rowmap-*", "-header-filter=.*")


class Plugin(Case):
    def test_fixed_example_runs(self):
        for strategy in self.each_strategy():
            self.write("add.c", EXAMPLE)
            self.write(".clang-tidy", f"CheckOptions: {{rowmap.Strategy: {strategy}}}\n")
            self.run_program(*TIDY, "--fix", "add.c", "--", "-fopenmp")
            self.assertEqual("rowmap.h" in self.read("add.c"), strategy == "table")
            self.rowmap("--write-header")
            self.assert_works("add.c")

    def test_export_fixes(self):
        self.write("add.c", EXAMPLE)
        self.rowmap("--write-header")
        expected = self.rowmap("add.c", "-o", "-").stdout
        self.run_program(*TIDY, "--export-fixes=fixes.yaml", "add.c", "--", "-fopenmp")
        self.run_program(LLVM / "clang-apply-replacements", ".")
        self.assertEqual(self.read("add.c"), expected)

    def test_without_the_header_the_fix_is_rows_or_names_the_command(self):
        self.write("add.c", EXAMPLE)
        expected = self.rowmap("--strategy=rows", "add.c", "-o", "-").stdout
        self.run_program(*TIDY, "--fix", "add.c", "--", "-fopenmp")
        self.assertEqual(self.read("add.c"), expected)
        self.write("k.c", "void f(double **a, int n) {\n#pragma omp target enter data map(to: a[0:n][0:n])\n"
                   "#pragma omp target exit data map(from: a[0:n])\n}\n")
        self.assertIn("rowmap --write-header", self.run_program(*TIDY, "k.c", "--", "-fopenmp").stdout)

    def test_nolint(self):
        silenced = kernel("b").replace("#pragma", "// NOLINTNEXTLINE(rowmap-*)\n#pragma")
        self.write("k.c", kernel("a") + silenced)
        done = self.run_program(*TIDY, "k.c", "--", "-fopenmp")
        self.assertEqual(re.findall(rf"k\.c:(\d+):.*\[{CHECK}\]", done.stdout), ["2"])

    def test_run_clang_tidy(self):
        self.write("shared.h", "static " + kernel("shared"))
        for name in "ab":
            caller = f"void {name}(double **m, int n) {{ shared(m, n); }}\n"
            self.write(f"{name}.c", '#include "shared.h"\n' + caller)
        self.write("main.c", main_calling("a", "b"))
        self.database(dict.fromkeys(("a.c", "b.c", "main.c"), f"{LLVM}/clang -fopenmp"))
        self.run_program(
            LLVM / "run-clang-tidy", *TIDY[1:], "-p", "build", "-fix",
            "-clang-tidy-binary", TIDY[0],
            "-clang-apply-replacements-binary", LLVM / "clang-apply-replacements",
        )
        self.assert_works("a.c", "b.c", "main.c")

    def test_cmake_recipe(self):
        self.write("add.c", EXAMPLE)
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(add C)\nadd_executable(add add.c)\n"
            "target_compile_options(add PRIVATE -fopenmp)\n"
            "target_link_options(add PRIVATE -fopenmp)\n",
        )
        recipe = f"{TIDY[0]};-load={PLUGIN};-checks=-*,rowmap-*;-warnings-as-errors=rowmap-*"
        self.run_program(
            "cmake", "-B", "build", "-G", "Ninja",
            f"-DCMAKE_C_COMPILER={LLVM / 'clang'}", f"-DCMAKE_C_CLANG_TIDY={recipe}",
        )
        self.assertIn(CHECK, self.run_program("cmake", "--build", "build", status=1).stdout)
        self.rowmap("--fix", "add.c")
        self.run_program("cmake", "--build", "build")


class SameEdits(Case):
    """The single-file C and C++ cases that have a fix, through both front ends."""

    def cases(self):
        """The cases, by the flags that they need."""
        groups = {}
        for path in sorted((SOURCE / "test/cases").glob("*/*")):
            if path.suffix not in (".c", ".cpp"):
                continue
            head = path.read_text(errors="replace")[:1000]
            if "expect: fix" in head:
                flags = re.search(r"flags: (.*?)(\*/)?$", head, re.MULTILINE)
                words = tuple(shlex.split(flags[1])) if flags else ()
                groups.setdefault(words, []).append(path.relative_to(SOURCE / "test"))
        return groups

    def test_edits_equal_the_commands(self):
        groups = self.cases()
        self.assertTrue(groups)
        common = ("-fopenmp", "-fopenacc", "-w", f"-idirafter{BUILD}/lib/rowmap/fallback")
        for strategy in self.each_strategy():
            for side in ("command", "plugin"):
                shutil.copytree(SOURCE / "test/cases", self.dir / side / "cases")
            options = f"rowmap.Strategy: {strategy}"
            self.write("command/.clang-tidy", f"CheckOptions: {{{options}}}\n")
            options += f", rowmap.HeaderPath: '{self.dir}/plugin/rowmap.h'"
            self.write("plugin/.clang-tidy", f"CheckOptions: {{{options}}}\n")
            for flags, files in groups.items():
                args = ("--", *common, *flags)
                self.run_program(*TIDY, "--fix", *files, *args, cwd="plugin")
                for file in files:
                    # One at a time, or the command would take them for one program.
                    self.rowmap("--header-dir=.", "--fix", file, *args, cwd="command", status=None)
                    with self.subTest(strategy=strategy, file=str(file)):
                        self.assertEqual(self.read(f"plugin/{file}"), self.read(f"command/{file}"))


if __name__ == "__main__":
    main()

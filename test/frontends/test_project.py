"""The command on compilation databases."""

import json
import os
import pty
import shutil
import subprocess
import unittest

from harness import ROWMAP, SOURCE, Case, kernel, main, main_calling

GCC = "gcc -fopenmp -I../include"


class Project(Case):
    """Two folders of kernels, and a header with a third that both include."""

    SOURCES = ("src/main.c", "src/one/one.c", "src/two/two.c")

    def lay_out(self):
        self.write("include/shared.h", "static inline " + kernel("shared"))
        for name in ("one", "two"):
            caller = f"void {name}_shared(double **a, int n) {{ shared(a, n); }}\n"
            self.write(f"src/{name}/{name}.c", '#include "shared.h"\n' + kernel(name) + caller)
        self.write("src/main.c", main_calling("one", "two", "one_shared", "two_shared"))
        self.database(dict.fromkeys(self.SOURCES, GCC))

    def test_fixed_project_runs_with_its_own_commands(self):
        for strategy in self.each_strategy():
            self.lay_out()
            self.assert_faults("-Iinclude", *self.SOURCES)
            done = self.rowmap("-p", "build", "--fix", f"--strategy={strategy}")
            self.assertEqual(done.stdout.count("warning:"), 3)
            self.assertIn("3 found in 3 files, 3 fixed, 0 left", done.stderr)
            self.assertEqual(len(list(self.dir.rglob("rowmap.h"))), strategy == "table")
            self.assert_works("-Iinclude", *self.SOURCES)
            self.rowmap("-p", "build")

    def test_output_is_the_same_for_any_thread_count(self):
        self.lay_out()
        for mode in ("--diff", "--format=sarif"):
            runs = [self.rowmap("-p", "build", mode, j, status=1) for j in ("-j1", "-j2", "-j8")]
            self.assertEqual(len({(run.stdout, run.stderr) for run in runs}), 1)

    def test_patch_from_the_build_folder_applies(self):
        self.lay_out()
        done = self.rowmap("-p", ".", "--diff", "--strategy=table", cwd="build", status=1)
        self.assertIn(f"apply the patch in '{self.dir}'", done.stderr)
        self.run_program("git", "apply", input=done.stdout.encode())
        self.rowmap("-p", "build")

    def test_paths_filter(self):
        self.lay_out()
        self.write("src/new.c", '#include "shared.h"\n' + kernel("fresh"))
        for path, files in {
            "src/one": {"src/one/one.c", "include/shared.h"},
            "include": {"include/shared.h"},
            "include/shared.h": {"include/shared.h"},
            "src/new.c": {"src/new.c", "include/shared.h"},
        }.items():
            lines = self.rowmap("-p", "build", path, status=1).stdout.splitlines()
            self.assertEqual({s.split(":")[0] for s in lines if "warning:" in s}, files)
        self.assertIn("matches no file", self.rowmap("-p", "build", "lib", status=2).stderr)

    def test_filtered_runs_share_one_header(self):
        self.lay_out()
        for path in ("src/one", "src/two"):
            self.rowmap("-p", "build", "--fix", "--strategy=table", path)
        self.assertEqual(len(list(self.dir.rglob("rowmap.h"))), 1)

    def test_constructs_of_both_strategies_work_together(self):
        self.write("a.c", kernel("a"))
        self.write("b.c", kernel("b"))
        self.write("main.c", main_calling("a", "b"))
        self.database({"a.c": GCC, "b.c": GCC})
        self.rowmap("-p", "build", "--fix", "--strategy=rows", "a.c")
        self.rowmap("-p", "build", "--fix")
        self.assert_works("a.c", "b.c", "main.c")

    def test_broken_files_are_named_and_the_rest_go_on(self):
        self.write("good.c", kernel("good"))
        self.write("kernel.c", kernel("k") + "int x = ;\n")
        self.write("unclosed.c", "int main(void) {\n")
        self.write("lost.c", '#include "generated.h"\n')
        broken = ("gone.c", "kernel.c", "lost.c", "unclosed.c")
        self.database(dict.fromkeys(("good.c", *broken), GCC))
        done = self.rowmap("-p", "build", "--fix", status=2)
        self.assertTrue(done.stderr.endswith("".join(f"  {name}\n" for name in broken)))
        self.rowmap("good.c")
        log = json.loads(self.rowmap("-p", "build", "--format=sarif", status=2).stdout)
        (invocation,) = log["runs"][0]["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertEqual(len(invocation["toolExecutionNotifications"]), len(broken))

    def test_an_includer_that_instantiates_nothing_has_no_say(self):
        self.write("k.h", "template <class T>\n" + kernel("k", "T **a"))
        self.write("idle.cpp", '#include "k.h"\n')
        self.write("user.cpp", '#include "k.h"\nvoid a(double **m, int n) { k(m, n); }\n')
        self.write("main.cpp", main_calling("a"))
        self.rowmap("--fix", "--strategy=table", "idle.cpp", "user.cpp")
        self.assert_works("--driver-mode=g++", "user.cpp", "main.cpp")

    def test_a_crash_or_a_hang_costs_one_file(self):
        doubling = "".join(f"#define M{i + 1} M{i} + M{i}\n" for i in range(40))
        self.write("crash.c", "#pragma clang __debug crash\n")
        self.write("hang.c", f"#define M0 0\n{doubling}#if M40\n#endif\n")
        self.write("sound.c", kernel("k"))
        done = self.rowmap("--fix", "--timeout=2", "crash.c", "hang.c", "sound.c", status=2)
        self.assertIn("the analysis of 'crash.c' crashed", done.stderr)
        self.assertIn("the analysis of 'hang.c' ran out of time", done.stderr)
        self.assertIn("1 fixed", done.stderr)

    def test_progress_shows_on_a_terminal_only(self):
        self.lay_out()
        self.assertNotIn("[3/3]", self.rowmap("-p", "build", status=1).stderr)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = [ROWMAP, "-p", self.dir / "build"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=False)
        self.assertIn(b"[3/3] analysing", os.read(screen, 4096))


class Databases(Case):
    """No entry of a database is lost in silence."""

    def setUp(self):
        super().setUp()
        self.write("clean.c", "")
        self.write("k.c", kernel("k").replace("[0:n][0:n]", "[0:n][0:M]"))
        self.clean, self.faulty = self.entry("clean.c"), self.entry("k.c")

    def entry(self, file, **more):
        fields = {"directory": str(self.dir), "file": file, "command": f"cc -DM=4 -c {file}"}
        return json.dumps({**fields, **more})

    def test_malformed_database_is_an_error(self):
        a, b = self.clean, self.faulty
        for text in (f"[{a} {b}]", f"[{a}]\n[{b}]", f"[{a}, {b}", f"[{a}], {b}]", f"{a}, {b}]",
                     f"[{b[:-1]}, {a[1:]}]", f"[{a}, [{b}]]", f"[{a}, {{}}]", a, "",
                     f"[{self.entry('k.c', command=None)}]"):
            self.write("compile_commands.json", text)
            for args in (["-p", "."], ["k.c"]):
                with self.subTest(text=text, args=args):
                    done = self.rowmap(*args, status=2)
                    self.assertIn("can't read 'compile_commands.json'", done.stderr)
        self.rowmap("k.c", "--", "-DM=4", status=1)

    def test_harmless_oddities_keep_the_flags(self):
        extra = self.entry("k.c", index={"file": [1, None]}, output=None)
        latin = self.faulty.replace("-c", "-DNAME=\xf6 -c").encode("latin-1")
        for text in (f"[{extra}]", f"[{self.faulty},\n]\n", f"\ufeff[\r\n\t{extra}]", b"[%s]" % latin):
            self.write("compile_commands.json", text)
            for args in (["-p", "."], ["k.c"]):
                self.assertIn("1 fixable", self.rowmap(*args, status=1).stderr)

    def test_other_languages_are_counted(self):
        self.write("start.S", "nop\n")
        self.write("compile_commands.json", f"[{self.clean}, {self.entry('start.S')}]")
        self.assertIn("1 file in another language not checked", self.rowmap("-p", ".").stderr)
        self.write("k.src", kernel("k"))
        self.write("compile_commands.json", f"[{self.clean}, {self.entry('k.src')}]")
        self.assertIn("language of 'k.src'", self.rowmap("-p", ".", status=2).stderr)


class Headers(Case):
    def test_system_header_is_neither_reported_nor_edited(self):
        self.write("vendor/lib.h", kernel("lib"))
        self.write("a.c", "#include <lib.h>\n")
        self.database({"a.c": "gcc -fopenmp -isystem ../vendor"})
        self.rowmap("-p", "build", "--fix", "--parse-all")
        self.assertEqual(self.read("vendor/lib.h"), kernel("lib"))

    def test_includers_that_disagree_leave_the_header_alone(self):
        header = "static " + kernel("k", "MATRIX").replace("[0:n][0:n]", "[0:n][0:4]")
        self.write("k.h", header)
        self.write("table.c", '#define MATRIX double **a\n#include "k.h"\n')
        self.write("array.c", '#define MATRIX double (*a)[4]\n#include "k.h"\n')
        self.database({"table.c": GCC, "array.c": GCC})
        for paths in ([], ["table.c"], ["k.h"]):
            done = self.rowmap("-p", "build", "--fix", *paths, status=1)
            self.assertRegex(done.stderr, r"'\w+\.c' and '\w+\.c' need different edits in 'k\.h'")
            self.assertEqual(self.read("k.h"), header)

    def test_includer_that_never_uses_a_template_has_no_say(self):
        self.write("k.h", "template <class M> " + kernel("k", "M a"))
        self.write("user.cpp", '#include "k.h"\nvoid f(double **a) { k(a, 4); }\n')
        self.write("other.cpp", '#include "k.h"\n')
        self.database({"user.cpp": GCC, "other.cpp": GCC})
        self.assertIn("1 fixed", self.rowmap("-p", "build", "--fix").stderr)

    def test_each_command_of_a_file_counts(self):
        self.write("k.c", f"#ifdef A\n{kernel('a')}#else\n{kernel('b')}#endif\n")
        self.database([("k.c", GCC + " -DA"), ("k.c", GCC)])
        self.assertIn("2 found in 1 file, 2 fixed", self.rowmap("-p", "build", "--fix").stderr)

    def test_branch_that_no_command_takes_is_reported(self):
        self.write("k.c", f"#ifdef A\n{kernel('a')}#else\n{kernel('b')}#endif\n")
        self.database([("k.c", GCC + " -DB"), ("k.c", GCC)])
        done = self.rowmap("-p", "build", "--fix")
        self.assertIn("1 fixed, 0 left\nrowmap: 1 note on code that the build", done.stderr)

    def test_cxx_header_alone(self):
        self.write("k.h", "namespace n {\n" + kernel("k") + "}\n")
        self.rowmap("--fix", "k.h")


class Skipping(Case):
    """Files without offload code are not parsed, and no directive is missed for that."""

    def test_directives_from_anywhere_are_found(self):
        def using(text):
            return kernel("k").replace("#pragma omp target map(tofrom: a[0:n][0:n])", text)

        self.write("include/outer.h", "#if 1\n#include <inner.h>\n#endif\n")
        self.write("include/inner.h", kernel("inner"))
        self.write("include/macros.h", "#define DO(x) _Pragma(#x)\n#define GPU(x) DO(omp target x)\n")
        for name, (text, flags) in {
            "nested.c": ('#include "outer.h"\n', ""),
            "computed.c": ("#include NAME\n", "'-DNAME=<inner.h>'"),
            "forced.c": ("", "-include inner.h"),
            "macro.c": ('#include "macros.h"\n' + using("GPU(map(a[0:n][0:n]))"), ""),
            "defined.c": (using("#pragma omp ON map(a[0:n][0:n])"), "-DON=target"),
            "spliced.c": (using("#pragma omp tar\\\nget map(a[0:n][0:n])"), ""),
        }.items():
            with self.subTest(name):
                self.write(name, text)
                self.database({name: f"{GCC} {flags}"})
                self.assertIn("1 found", self.rowmap("-p", "build", status=1).stderr)

    def test_host_code_is_parsed_only_on_request(self):
        host = "#include <stdio.h>\n/* omp target */\nvoid f(void) {\n#pragma omp parallel\nnone++;\n}\n"
        self.write("host.c", host)
        self.database({"host.c": GCC})
        self.assertIn("1 file without offload code not parsed", self.rowmap("-p", "build").stderr)
        self.rowmap("-p", "build", "--parse-all", status=2)
        self.rowmap("-p", "build", "host.c", status=2)

    def test_only_host_code_that_fails_is_passed_over(self):
        lost = '#include "generated.h"\n'
        self.write("kernel.h", kernel("k"))
        for name, (text, status) in {
            "host.c": (lost, 0),
            "host.hpp": ("Unknown thing;\n", 0),
            "host.f90": ("program p\nuse missing\nend\n", 0),
            "device.c": (lost + kernel("k"), 2),
            "includer.c": (lost + '#include "kernel.h"\n', 2),
            "device.f90": ("program p\n= =\n!$OMP TARGET\n!$OMP END TARGET\nend\n", 2),
        }.items():
            with self.subTest(name):
                done = self.rowmap("--skip-host-only", self.write(name, text), status=status)
                self.assertEqual(f"passed over '{name}'" in done.stderr, status == 0)
        self.rowmap("--skip-host-only", "gone.c", status=2)


@unittest.skipUnless(shutil.which("pre-commit"), "pre-commit is not installed")
class PreCommit(Case):
    def commit_all(self, folder):
        self.run_program("git", "init", "--quiet", cwd=folder)
        self.run_program("git", "add", ".", cwd=folder)
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        self.run_program("git", *identity, "commit", "--quiet", "--message=Start", cwd=folder)
        return self.run_program("git", "rev-parse", "HEAD", cwd=folder).stdout.strip()

    def test_hook_fixes_and_then_passes(self):
        self.write("hooks/.pre-commit-hooks.yaml", (SOURCE / ".pre-commit-hooks.yaml").read_text())
        hook = {"id": "rowmap", "args": ["--fix"]}
        repo = {"repo": str(self.dir / "hooks"), "rev": self.commit_all("hooks"), "hooks": [hook]}
        self.write("user/.pre-commit-config.yaml", json.dumps({"repos": [repo]}))
        self.write("user/k.c", kernel("k"))
        self.write("user/host.c", '#include "generated.h"\n')
        self.write("user/host.F90", "= =\n")
        self.commit_all("user")
        env = {
            "PATH": f"{ROWMAP.parent}:{os.environ['PATH']}",
            "PRE_COMMIT_HOME": str(self.dir / "cache"),
        }
        done = self.run_program("pre-commit", "run", "--all-files", cwd="user", env=env, status=1)
        self.assertIn("files were modified by this hook", done.stdout)
        self.assertIn("passed over 'host.F90'", done.stdout)
        self.run_program("pre-commit", "run", "--all-files", cwd="user", env=env)


if __name__ == "__main__":
    main()

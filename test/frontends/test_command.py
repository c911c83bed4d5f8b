"""The command on single files: its modes, its statuses, and files as users save them."""

import base64
import json
import os
import pty
import resource
import stat
import subprocess
from urllib.parse import unquote

from harness import (
    CHECK,
    EXAMPLE,
    LLVM,
    ROWMAP,
    Case,
    kernel,
    main,
    main_calling,
)


class Reporting(Case):
    def test_finding_has_clangs_form(self):
        self.write("k.c", kernel("k"))
        before = self.snapshot()
        done = self.rowmap("k.c", status=1)
        warning, source, caret = done.stdout.splitlines()[:3]
        self.assertRegex(warning, rf"^k\.c:2:32: warning: 'a\[0:n\]\[0:n\]' .* \[{CHECK}\]$")
        self.assertEqual(source.index("a[0:n]"), caret.index("^~~~~~~~~~~"))
        self.assertIn("1 found in 1 file, 1 fixable, 0 left", done.stderr)
        self.assertEqual(self.snapshot(), before)

    def test_clean_file_is_silent(self):
        self.write("k.c", kernel("k", "double a[8][8]").replace("[0:n][0:n]", "[0:n][0:8]"))
        done = self.rowmap("k.c")
        self.assertEqual(done.stdout + done.stderr, "")

    def test_wrong_calls(self):
        self.write("k.c", kernel("k"))
        self.write("notes.txt", "")
        before = self.snapshot()
        for args, cause in {
            (): "no input files",
            ("--fix", "gone.c"): "'gone.c': No such file",
            (".",): "is a directory",
            ("notes.txt",): "can't tell the language",
            ("--bogus", "k.c"): "--bogus",
            ("--fix", "--diff", "k.c"): "can't be combined",
            ("--strategy=flat", "k.c"): "--strategy option: Cannot find option named 'flat'",
            ("-o", "out.c", "k.c", "k.c"): "exactly one input",
            ("-o", "none/out.c", "k.c"): "can't write 'none/out.c'",
            ("--checks=rowmap-typo", "k.c"): "no check matches 'rowmap-typo'",
            ("--checks=-*", "k.c"): "leaves no check on",
            ("--explain=typo",): "no check 'typo'",
            ("-p", "."): "CMAKE_EXPORT_COMPILE_COMMANDS",
            ("k.c", "--", "-std=c5"): "-std=c5",
        }.items():
            with self.subTest(args):
                self.assertIn(cause, self.rowmap(*args, status=2).stderr)
        self.assertEqual(self.snapshot(), before)

    def test_file_with_its_own_error_is_not_edited(self):
        self.write("k.c", kernel("k") + "int broken = ;\n")
        before = self.snapshot()
        for mode in (["--fix"], ["-o", "out.c"], ["--diff"]):
            done = self.rowmap(*mode, "--strategy=table", "k.c", status=2)
            self.assertIn("k.c:7:14: error: expected expression", done.stderr)
            self.assertEqual(done.stdout, "")
        self.assertEqual(self.snapshot(), before)

    def test_refusal_is_counted_with_its_reason(self):
        made = kernel("m").replace("#pragma omp target map(tofrom: a[0:n][0:n])", "MAP")
        self.write("k.c", '#define MAP _Pragma("omp target map(a[0:n][0:n])")\n' + made)
        done = self.rowmap("--fix", "k.c", status=1)
        reason = done.stdout.split("note: not fixed: ")[1].splitlines()[0]
        self.assertIn(f"0 fixed, 1 left\n  1 left: {reason}\n", done.stderr)

    def test_every_check_has_help(self):
        lines = self.rowmap("--list-checks").stdout.splitlines()
        self.assertIn(CHECK, lines)
        for check, summary in zip(lines[::2], lines[1::2]):
            self.assertTrue(summary.strip(), check)
            page = self.rowmap(f"--explain={check}").stdout
            self.assertIn(summary.strip(), " ".join(page.split()))

    def test_colour_on_a_terminal_unless_no_color_is_set(self):
        source = self.write("k.c", kernel("k"))
        for value, has_colour in (("", True), ("1", False)):
            screen, terminal = pty.openpty()
            subprocess.run([ROWMAP, source], stdout=terminal, stderr=terminal, check=False,
                           env=os.environ | {"TERM": "xterm", "NO_COLOR": value}, timeout=60)
            shown = os.read(screen, 1 << 16).decode()
            os.close(screen)
            os.close(terminal)
            self.assertIn("warning: ", shown)
            self.assertEqual("\x1b[0;1;35m" in shown or "\x1b[0m" in shown, has_colour, shown)

    def test_help_and_version(self):
        self.assertIn("--strategy", self.rowmap("--help").stdout)
        self.assertRegex(self.rowmap("--version").stdout, r"^rowmap \d+\.\d+")


class Configuration(Case):
    def setUp(self):
        super().setUp()
        self.write("k.c", kernel("k"))

    def test_checks_stay_on_until_they_are_named(self):
        self.write(".clang-tidy", "Checks: '-*,bugprone-*'\nWarningsAsErrors: '*'\n")
        self.assertIn("warning:", self.rowmap("k.c", status=1).stdout)
        self.write(".clang-tidy", f"Checks: '-{CHECK}'\n")
        self.assertNotIn(CHECK, self.rowmap("k.c", status=None).stdout)
        self.assertIn(CHECK, self.rowmap(f"--checks={CHECK}", "k.c", status=1).stdout)

    def test_flag_overrides_configured_strategy(self):
        self.write(".clang-tidy", "CheckOptions: {rowmap.Strategy: table}\n")
        self.assertIn("rowmap.h", self.rowmap("--diff", "k.c", status=1).stdout)
        patch = self.rowmap("--diff", "--strategy=rows", "k.c", status=1).stdout
        self.assertNotIn("rowmap.h", patch)

    def test_bad_configuration_is_an_error(self):
        for text, cause in {
            "Checks: [unclosed\n": ".clang-tidy",
            "CheckOptions: {rowmap.Strategy: flat}\n": "'flat'",
        }.items():
            self.write(".clang-tidy", text)
            self.assertIn(cause, self.rowmap("k.c", status=2).stderr)

    def test_misspelled_names_are_errors(self):
        checks = (f"{CHECK}s", "Rowmap-*", "ROWMAP-POINTER-SECTION", "rowmap", "romap-*",
                  "rowmap_pointer_section", "pointer-section", "-rowmap-pointer")
        options = ("rowmap.strategy", "Rowmap.Strategy", "rowmap.Stratgy", "rowmpa.Strategy",
                   f"{CHECK}.Strategy", "Strategy")
        for name in checks:
            self.write(".clang-tidy", f"Checks: '-*,rowmap-shallow-map,{name}'\n")
            self.assertIn(f"in '.clang-tidy', no check matches '{name.lstrip('-')}'",
                          self.rowmap("k.c", status=2).stderr)
        for name in options:
            self.write(".clang-tidy", f"CheckOptions: {{{name}: table}}\n")
            self.assertIn(f"no option '{name}'; did you mean 'rowmap.Strategy'?",
                          self.rowmap("k.c", status=2).stderr)
        self.write(".clang-tidy", "CheckOption: {rowmap.Strategy: table}\n")
        self.assertIn("CheckOption", self.rowmap("k.c", status=2).stderr)

    def test_some_file_must_have_a_check_on(self):
        self.write("off/k.c", kernel("k"))
        self.write("on/k.c", kernel("other"))
        for checks in ("rowmap-*,-*", "-rowmap-*"):
            self.write("off/.clang-tidy", f"Checks: '{checks}'\n")
            self.assertIn("leaves no check on", self.rowmap("off/k.c", status=2).stderr)
        self.rowmap("off/k.c", "on/k.c", status=1)

    def test_inherited_misspelling_is_reported_once(self):
        self.write(".clang-tidy", f"Checks: [{CHECK}s]\n")
        self.write("sub/.clang-tidy", "InheritParentConfig: true\n")
        files = [self.write(f"sub/{name}.c", kernel(name)) for name in "ab"]
        self.assertEqual(self.rowmap(*files, status=2).stderr.count("no check matches"), 1)

    def test_names_of_other_checks_are_not_judged(self):
        self.write(".clang-tidy", "Checks: 'mine-*,*-section'\nCheckOptions: {mine.Strategy: x}\n")
        self.rowmap("k.c", status=1)

    def test_nolint(self):
        self.write("k.c", kernel("k").replace("#pragma", f"// NOLINTNEXTLINE({CHECK})\n#pragma"))
        self.rowmap("k.c")


class Fixing(Case):
    def test_fixed_example_runs_and_is_clean(self):
        for strategy in self.each_strategy():
            self.write("add.c", EXAMPLE)
            self.assert_faults("add.c")
            self.rowmap("--fix", f"--strategy={strategy}", "add.c")
            self.assert_works("add.c")
            self.rowmap("add.c")
            self.assertEqual((self.dir / "rowmap.h").exists(), strategy == "table")

    def test_copy_gets_the_header_beside_it(self):
        self.write("src/add.c", EXAMPLE)
        (self.dir / "out").mkdir()
        self.rowmap("--strategy=table", "src/add.c", "-o", "out/fixed.c")
        self.assertEqual(set(self.snapshot()), {"src/add.c", "out/fixed.c", "out/rowmap.h"})
        self.assertEqual(self.read("src/add.c"), EXAMPLE)
        self.assert_works("out/fixed.c")

    def test_copy_to_standard_output(self):
        self.write("k.c", kernel("k"))
        self.rowmap("k.c", "-o", "out.c")
        self.assertEqual(self.rowmap("k.c", "-o", "-").stdout, self.read("out.c"))
        self.assertEqual(self.rowmap("out.c", "-o", "-").stdout, self.read("out.c"))

    def test_copy_leaves_a_headers_finding(self):
        self.write("k.h", kernel("in_header"))
        self.write("k.c", '#include "k.h"\n' + kernel("k"))
        done = self.rowmap("k.c", "-o", "out.c", status=1)
        self.assertIn("1 left: -o writes one file", done.stderr)
        self.assertEqual(self.read("k.h"), kernel("in_header"))

    def test_fix_that_would_not_compile_is_withheld(self):
        source = kernel("k") + '_Static_assert(__LINE__ == 7, "moved");\n'
        self.write("k.c", source)
        done = self.rowmap("--fix", "k.c", status=1)
        self.assertIn("not fixed: the fixed code would not compile", done.stdout)
        self.assertEqual(self.read("k.c"), source)


# Each is the file's name and its bytes.
SAVED_FORMS = {
    "crlf.c": kernel("k").replace("\n", "\r\n").encode(),
    "bom.c": b"\xef\xbb\xbf" + kernel("k").encode(),
    "tabs.c": kernel("k").replace("  ", "\t").encode(),
    "latin1.c": kernel("k").encode().replace(b"+= 1;", b"+= 1; /* gr\xf6\xdfer */"),
    "gbk.c": b"/* \xbe\xd8\xd5\xf3 */\n" + kernel("k").encode(),
    "unended.c": kernel("k").rstrip().encode(),
    "größe 100%/a b.c": kernel("k").encode(),
    'quo"te\\.c': kernel("k").encode(),
}


class Outputs(Case):
    """Every form of output gives the same files as --fix."""

    def lay_out(self):
        self.fresh_folder()
        for name, text in SAVED_FORMS.items():
            self.write(name, text)

    def same_as_fix(self, apply):
        for strategy in self.each_strategy():
            args = [f"--strategy={strategy}", *SAVED_FORMS]
            self.lay_out()
            self.rowmap("--fix", *args)
            expected = self.snapshot()
            self.lay_out()
            apply(args)
            self.assertEqual(self.snapshot(), expected)

    def test_diff(self):
        def apply(args):
            patch = self.rowmap("--diff", *args, status=1).stdout
            self.assertEqual(self.snapshot(), SAVED_FORMS)
            self.run_program("git", "apply", input=patch.encode(errors="surrogateescape"))

        self.same_as_fix(apply)

    def test_export_fixes(self):
        def apply(args):
            self.rowmap("--export-fixes=fixes.yaml", *args, status=1)
            self.run_program(LLVM / "clang-apply-replacements", "--remove-change-desc-files", ".")

        self.same_as_fix(apply)

    def test_export_withholds_what_yaml_would_garble(self):
        name = os.fsdecode(b"gr\xf6\xdfe.c")
        self.write(name, kernel("k"))
        done = self.rowmap("--export-fixes=fixes.yaml", name, status=1)
        self.assertIn("1 left: YAML holds only UTF-8", done.stderr)
        self.assertNotIn("ReplacementText", self.read("fixes.yaml"))

    def test_sarif(self):
        def apply(args):
            header = ["--write-header"] if "--strategy=table" in args else []
            log = json.loads(self.rowmap("--format=sarif", *header, *args, status=1).stdout)
            self.assertEqual(log["version"], "2.1.0")
            (run,) = log["runs"]
            for result in run["results"]:
                rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
                self.assertEqual(rule["id"], CHECK)
                self.assertTrue(rule["help"]["text"])
                self.apply_sarif_change(*result["fixes"][0]["artifactChanges"])

        self.same_as_fix(apply)

    def apply_sarif_change(self, change):
        path = self.dir / unquote(change["artifactLocation"]["uri"])
        text = path.read_bytes()
        for replacement in reversed(change["replacements"]):
            region, new = replacement["deletedRegion"], replacement["insertedContent"]
            start = region["byteOffset"]
            self.assertEqual(region["startLine"], text[:start].count(b"\n") + 1)
            new = new["text"].encode() if "text" in new else base64.b64decode(new["binary"])
            text = text[:start] + new + text[start + region["byteLength"] :]
        path.write_bytes(text)

    def test_sarif_suits_github(self):
        self.write(".git/HEAD", "")
        self.write("src/k.c", kernel("k"))
        (run,) = json.loads(self.rowmap("--format=sarif", "k.c", cwd="src", status=1).stdout)["runs"]
        place = run["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "src/k.c")
        rules = run["tool"]["driver"]["rules"]
        for rule in rules:
            for key in ("shortDescription", "fullDescription"):
                self.assertIn(len(rule[key]["text"]), range(20, 1025), rule["id"])
            self.assertNotRegex(json.dumps(rule), r"\]\((?!https://)[^()]*(\.md|#)")
        self.assertIn(f"`rowmap --explain={CHECK}`", json.dumps(rules))

    def test_other_bytes_stay(self):
        self.lay_out()
        self.rowmap("--fix", *SAVED_FORMS)
        fixed = self.snapshot()
        self.assertEqual(fixed["crlf.c"].count(b"\n"), fixed["crlf.c"].count(b"\r\n"))
        self.assertTrue(fixed["bom.c"].startswith(b"\xef\xbb\xbf"))
        self.assertIn(b"/* gr\xf6\xdfer */", fixed["latin1.c"])
        self.assertIn(b"/* \xbe\xd8\xd5\xf3 */", fixed["gbk.c"])
        self.assertFalse(fixed["unended.c"].endswith(b"\n"))
        self.rowmap(*SAVED_FORMS)


class Overwriting(Case):
    """An output replaces an earlier output, and nothing else."""

    def test_inputs_and_sources_are_never_replaced(self):
        self.write("k.c", '#include "empty.h"\n#include "data.yaml"\n' + kernel("k"))
        self.write("twin.c", self.read("k.c").replace("void k", "void twin"))
        self.write("main.c", main_calling("k"))
        self.write("empty.h", "")
        self.write("data.yaml", "int data;\n")
        self.write("solver.f90", "end\n")
        self.write("Makefile", "all:\n")
        self.write("ci.yml", "on: push\n")
        self.database({"k.c": "gcc -fopenmp"})
        (self.dir / "link.yaml").symlink_to("main.c")
        (self.dir / "hard.yaml").hardlink_to(self.dir / "k.c")
        before = self.snapshot()
        for option, names in (("--export-fixes", before.keys() - {"k.c"}),
                              ("-o", ("empty.h", "data.yaml", "hard.yaml"))):
            for name in (*names, "rowmap.h"):
                with self.subTest(option=option, name=name):
                    done = self.rowmap("--strategy=table", option, name, "k.c", status=2)
                    self.assertIn(f"{option} would overwrite", done.stderr)
        self.rowmap("--export-fixes", "./k.c", "k.c", status=2)
        self.assertEqual(self.snapshot(), before)

    def test_earlier_outputs_are_replaced(self):
        self.write("add.c", EXAMPLE)
        self.write("fixes", "")
        for strategy in ("rows", "table", "rows"):
            self.write("add.c", self.read("add.c") + f"void added_{strategy}(void);\n")
            self.rowmap(f"--strategy={strategy}", "add.c", "-o", "out.c")
            self.assertTrue(self.read("out.c").endswith(f"added_{strategy}(void);\n"))
            self.rowmap(f"--strategy={strategy}", "add.c", "--export-fixes=fixes", status=1)
            self.assertEqual("rowmap.h" in self.read("fixes"), strategy == "table")

    def test_copy_refuses_another_source(self):
        self.write("k.c", kernel("k"))
        for text in (kernel("twin"), "int mine;\n"):
            self.write("other.c", text)
            self.assertIn("not an earlier copy", self.rowmap("k.c", "-o", "other.c", status=2).stderr)
            self.assertEqual(self.read("other.c"), text)

    def test_copy_keeps_a_backup_of_any_other_text(self):
        self.write("k.c", kernel("k"))
        self.write("twin.c", kernel("twin"))
        self.rowmap("twin.c", "-o", "out.c")
        for number in (1, 2):  # the copy of another file, then an edited one
            old = self.read("out.c")
            self.assertIn(f"kept in 'out.c.~{number}~'", self.rowmap("k.c", "-o", "out.c").stderr)
            self.assertEqual(self.read(f"out.c.~{number}~"), old)
            self.write("out.c", self.read("out.c") + "int mine;\n")

    def test_unedited_copy_needs_no_backup(self):
        try:
            os.setxattr(self.write("k.c", kernel("k")), "user.test", b"1")
        except OSError:
            self.skipTest("the file system has no extended attributes")
        self.rowmap("k.c", "-o", "out.c")
        self.write("k.c", "int all_new;\n")
        self.rowmap("k.c", "-o", "out.c")
        self.assertEqual(self.read("out.c"), "int all_new;\n")
        self.assertEqual(list(self.dir.glob("*~")), [])

    def test_copy_onto_its_own_input_edits_it(self):
        self.write("k.c", kernel("k"))
        self.rowmap("k.c", "-o", "./k.c")
        self.rowmap("k.c")


class Writing(Case):
    def test_mode_stays(self):
        for mode in (0o751, 0o444):
            path = self.write(f"{mode}.c", kernel("k"))
            path.chmod(mode)
            done = self.rowmap("--fix", path)
            self.assertNotEqual(path.read_text(), kernel("k"))
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), mode)
            self.assertEqual("read-only" in done.stderr, mode == 0o444)

    def test_link_stays_and_its_target_is_edited_once(self):
        self.write("real.c", kernel("k"))
        (self.dir / "link.c").symlink_to("real.c")
        done = self.rowmap("--fix", "link.c", "real.c")
        self.assertIn("1 found", done.stderr)
        self.assertTrue((self.dir / "link.c").is_symlink())
        self.rowmap("real.c")

    def test_headers_are_found_beside_a_link(self):
        for strategy in self.each_strategy():
            self.write("store/k.c", '#include "local.h"\n' + kernel("k"))
            self.write("farm/local.h", "")
            (self.dir / "farm/k.c").symlink_to("../store/k.c")
            self.write("main.c", main_calling("k"))
            self.rowmap("--fix", f"--strategy={strategy}", "farm/k.c")
            self.assert_works("farm/k.c", "main.c")

    def test_pipe_is_not_replaced(self):
        self.write("k.c", kernel("k"))
        os.mkfifo(self.dir / "pipe")
        reader = os.open(self.dir / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.rowmap("k.c", "-o", "pipe")
        self.assertIn(b"ROWMAP_ENTER", os.read(reader, 1 << 16))

    def test_no_room_leaves_each_file_old_or_new(self):
        self.write("small.c", kernel("k"))
        large = "/* padding */\n" * 2000 + kernel("k")
        self.write("large.c", large)

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (16384, 16384))

        done = self.rowmap("--fix", "--strategy=rows", "large.c", "small.c", status=2, preexec_fn=limit)
        self.assertIn("can't write 'large.c'", done.stderr)
        self.assertIn("1 fixed, 1 left", done.stderr)
        self.assertEqual(set(self.snapshot()), {"large.c", "small.c"})
        self.assertEqual(self.read("large.c"), large)
        self.rowmap("small.c")

    def test_lost_output_is_an_error(self):
        self.write("k.c", kernel("k"))
        done = self.run_program("sh", "-c", '"$0" --diff k.c >/dev/full', ROWMAP, status=2)
        self.assertIn("can't write the output", done.stderr)


if __name__ == "__main__":
    main()

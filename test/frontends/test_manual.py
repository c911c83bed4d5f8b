"""The man page, and the completions in real shells."""

import os
import pty
import re
import shutil
import unittest

from harness import BUILD, CHECK, Case, main

SHARE = BUILD / "share"
# What is typed before the tab key, and what it becomes.
LINES = {
    "ver": "verify",
    "--list-ch": "--list-checks",
    "--strategy=t": "--strategy=table",
    "--strategy r": "--strategy rows",
    "--strategy=b": "--strategy=b",
    "verify --strategy=b": "verify --strategy=both",
    "verify --list-ch": "verify --list-ch",
    "--explain=rowmap-po": f"--explain={CHECK}",
    "--fix sol": "--fix solver.c",
    "--fix verify --list-ch": "--fix verify --list-checks",
    "-p so": "-p sources",
    "--header-dir=so": "--header-dir=sources",
    "--timeout=so": "--timeout=so",
    "verify --stdin=sol": "verify --stdin=solver.c",
    "solver.c -- --list-ch": "solver.c -- --list-ch",
}


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


class ManPage(Case):
    PAGE = SHARE / "man/man1/rowmap.1"

    def test_has_each_option_and_check(self):
        own, of_verify = re.sub(r"\\(f.|&)?", "", self.PAGE.read_text()).split("OF ROWMAP VERIFY")
        for part, command in ((own, []), (of_verify, ["verify"])):
            listed = re.findall(r"^  (-[\w-]+)", self.rowmap(*command, "--help").stdout, re.MULTILINE)
            described = re.findall(r"^\.TP\n(-[\w-]+)", part, re.MULTILINE)
            self.assertCountEqual([*described, "--help-list"], listed)
        self.assertIn("--strategy=table|rows\n", own)
        self.assertIn(CHECK, of_verify)

    @needs("mandoc")
    def test_is_well_formed(self):
        self.run_program("mandoc", "-Tlint", "-Werror", self.PAGE)


class Completions(Case):
    def setUp(self):
        super().setUp()
        self.write("solver.c", "")
        self.write("sources/a.c", "")

    def check_typed(self, shell, *setup):
        """Types each line into a shell, whose 'rowmap' writes down its arguments."""
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        lines = [*setup, 'rowmap() { echo "$*" >>.typed; }']
        lines += [f"rowmap {line}\t" for line in LINES]
        os.write(keyboard, "\n".join([*lines, "exit 0\n"]).encode())
        # The shell's prompts go to the terminal, which has room for all of them.
        self.run_program("sh", "-c", f"exec {shell} >&0 2>&0", stdin=terminal,
                         start_new_session=True, env={"HOME": str(self.dir), "TERM": "dumb"})
        typed = [line.rstrip("/") for line in self.read(".typed").splitlines()]
        self.assertEqual(dict(zip(LINES, typed)), LINES)

    def test_bash(self):
        self.check_typed("bash --norc -i", f"source '{SHARE}/bash-completion/completions/rowmap'")

    @needs("zsh")
    def test_zsh(self):
        self.check_typed("zsh -f -i", f"fpath+='{SHARE}/zsh/site-functions'",
                         "autoload compinit; compinit -u -D")

    @needs("fish")
    def test_fish(self):
        script = SHARE / "fish/vendor_completions.d/rowmap.fish"
        for line, expected in LINES.items():
            offers = self.run_program(
                "fish", "--no-config", "-c",
                f"function rowmap; end; source '{script}'; complete -C 'rowmap {line}'",
                env={"HOME": str(self.dir / ".home")},
            ).stdout
            word = line.split()[-1]
            # fish also offers what merely holds the letters.
            offered = [offer.rstrip("/") for offer in re.findall(r"^\S+", offers, re.MULTILINE)]
            with self.subTest(line):
                self.assertEqual([offer for offer in offered if offer.startswith(word)],
                                 [] if line == expected else expected.split()[-1:])


if __name__ == "__main__":
    main()

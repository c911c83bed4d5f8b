"""Runs the commands of docs/tutorial.md, and compares their output with the page's."""

import os
import re
import shutil

from harness import LLVM, ROWMAP, SOURCE, Case, main

PAGE = (SOURCE / "docs/tutorial.md").read_text()


def steps():
    """Each command in the page's console blocks, with the output shown below it."""
    for block in re.findall(r"^```console\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            yield command, shown


def without_times(text):
    return re.sub(r"\d+\.\d+ s$", "TIME", text, flags=re.MULTILINE)


def pattern(shown):
    """Matches the whole of an output. A line `...` stands for any lines."""
    lines = without_times(shown).splitlines(keepends=True)
    return r"\A" + "".join(r"(.*\n)*" if line == "...\n" else re.escape(line) for line in lines) + r"\Z"


class Tutorial(Case):
    def test_commands_print_what_the_page_shows(self):
        shutil.copytree(SOURCE / "docs/tutorial", self.dir, dirs_exist_ok=True)
        sources = sorted(self.dir.glob("*.c"))
        self.assert_faults(*sources)

        path = os.pathsep.join([str(ROWMAP.parent), str(LLVM), os.environ["PATH"]])
        for command, shown in steps():
            # One pipe for both streams keeps the order that a terminal shows.
            done = self.run_program("sh", "-c", f"exec 2>&1; {command}", status=None,
                                    env={"PATH": path})
            self.assertRegex(without_times(done.stdout), pattern(shown), command)

        self.assertIn("\nverified ", shown)
        self.assertEqual(done.returncode, 0)


if __name__ == "__main__":
    main()

"""Puts many programs in one set of files, and tells which of them a diagnostic is about."""

import bisect
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

MARK = re.compile(r"/\* program (\d+) \*/\n?")
END = "/* no more programs */\n"
DIAGNOSTIC = re.compile(r"(\S+?):(\d+):\d+: (?:fatal )?((warning|error|note|sorry).*)")
# The macros have no parentheses, so that a fix which forgets its own goes wrong.
PREAMBLE = """\
#include "support.h"
#ifndef _OPENACC
#include <omp.h>
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

""" + "".join(f"#define N{n} {n + 1} - 1\n" for n in range(1, 7))
# These take longer to compile than most programs, so only a file that needs them has them.
CONTAINERS = "#include <memory>\n#include <string>\n#include <vector>\n"


def main_function(seeds):
    """Runs the programs whose seeds are its arguments."""
    return f"""
int main(int argc, char **argv) {{
  static void (*const programs[])(void) = {{{", ".join(f"p{seed}" for seed in seeds)}}};
  static const int seeds[] = {{{", ".join(map(str, seeds))}}};
  for (int k = 1; k < argc; k++)
    for (int p = 0; p < {len(seeds)}; p++)
      if (atoi(argv[k]) == seeds[p])
        programs[p]();
  return 0;
}}
"""


def write_file(path, preamble, texts):
    programs = "".join(f"/* program {seed} */\n{text}" for seed, text in texts.items())
    path.write_text(preamble + programs + END + (main_function(texts) if path.stem == "main" else ""))


@dataclass(frozen=True)
class Sources:
    language: str
    paths: list[Path]

    @staticmethod
    def write(folder, language, programs):
        """`programs` is {seed: {file: text}}. They have the same files; `shared` is a header."""
        folder.mkdir(parents=True, exist_ok=True)
        files, paths = next(iter(programs.values())), []
        for file in files:
            suffix = ".h" if file == "shared" else ".c" if language == "c" else ".cpp"
            paths.append(folder / (file + suffix))
            has_header = "shared" in files and file != "shared"
            preamble = '#include "shared.h"\n\n' if has_header else PREAMBLE
            texts = {seed: program[file] for seed, program in programs.items()}
            if any("std::" in text for text in texts.values()):
                preamble = CONTAINERS + preamble
            write_file(paths[-1], preamble, texts)
        return Sources(language, paths)

    @property
    def units(self):
        return [path for path in self.paths if path.suffix != ".h"]

    def retain(self, seeds):
        """Takes all other programs out of the files, which rowmap may have edited."""
        for path in self.paths:
            preamble, *parts = MARK.split(path.read_text().partition(END)[0])
            texts = dict(zip(map(int, parts[::2]), parts[1::2]))
            write_file(path, preamble, {seed: texts[seed] for seed in seeds})

    def owners(self):
        """For each file's name, the first line and the seed of each of its programs."""
        owners = {}
        for path in self.paths:
            lines = enumerate(path.read_text().splitlines(), 1)
            owners[path.name] = [(n, int(mark[1])) for n, line in lines if (mark := MARK.match(line))]
        return owners

    def warnings(self, output):
        """By seed, how often `output` has each warning with the text of the line that it is about."""
        owners, found = self.owners(), defaultdict(Counter)
        lines = {path.name: path.read_text().splitlines() for path in self.paths}
        for match in filter(None, map(DIAGNOSTIC.match, output.splitlines())):
            if match[4] == "warning":
                line = lines[Path(match[1]).name][int(match[2]) - 1]
                found[owner_of(owners, match)][f"{match[3]} at `{line.strip()}`"] += 1
        return found


def owner_of(owners, diagnostic):
    """The seed of the program that a match of DIAGNOSTIC is about; None for other places."""
    starts = owners.get(Path(diagnostic[1]).name, [])
    earlier = starts[: bisect.bisect(starts, (int(diagnostic[2]),))]
    return earlier[-1][1] if earlier else None


def diagnostics(owners, output):
    """The warnings and errors in `output` with their notes, by seed; None is for other places."""
    found, current = {}, []
    for match in filter(None, map(DIAGNOSTIC.match, output.splitlines())):
        if match[4] != "note":
            current = found.setdefault(owner_of(owners, match), [])
        current.append(match[3])
    return found

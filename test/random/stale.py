"""Makes the stale-data program of a seed: a fault or its look-alike, in a random layout.

Each step also runs on a pair of plain arrays, and the program prints how many elements differ.
"""

import random
import re
from dataclasses import dataclass
from string import Template

from batch import Sample
from plant import CONSTRUCTS, DISTRACTIONS, ELEMENTS, indented

STALE, BOUNDS = "rowmap-stale-data", "rowmap-section-bounds"
LOOPS = {
    "all": "for (int i = 0; i < n; i++)\nfor (int j = 0; j < m; j++)\n",
    "inner": "for (int i = 1; i < n - 1; i++)\nfor (int j = 1; j <= m - 2; j++)\n",
    "first": "for (int i = 0; i < 1; i++)\nfor (int j = 0; j < m; j++)\n",
    "rest": "for (int i = n - 1; i >= 1; i--)\nfor (int j = 0; j < m; j++)\n",
    "padded": "for (int i = 0; i < n + 3; i++)\nfor (int j = 0; j < m; j++)\nif (i < n)\n",
}
# The type of a matrix, its element, the section of some rows, and its allocation.
LAYOUTS = {
    "flat": ("$T *", "{0}[i * m + j]", "{0}[{1} * m:{2} * m]",
             "{0} = ($T *)malloc((size_t)(n * m) * sizeof($T));\n"),
    "table": ("$T **", "{0}[i][j]", "{0}[{1}:{2}][0:m]",
              ("{0} = ($T **)malloc((size_t)n * sizeof($T *));\nfor (int i = 0; i < n; i++)\n"
               "{0}[i] = ($T *)malloc((size_t)m * sizeof($T));\n")),
    "slab": ("$T **", "{0}[i][j]", "{0}[{1}:{2}][0:m]",
             ("{0} = ($T **)malloc((size_t)n * sizeof($T *));\n"
              "$T *{0}_all = ($T *)malloc((size_t)(n * m) * sizeof($T));\n"
              "for (int i = 0; i < n; i++)\n{0}[i] = {0}_all + i * m;\n")),
}  # fmt: skip


@dataclass(frozen=True)
class Scenario:
    """A line is C, or a directive after `@`, or `WHO LOOPS [CLAUSES] | STATEMENT`. WHO is `kernel`,
    `host`, or `scratch` for a kernel whose work the plain arrays don't get. `a<0,n>` is a section."""

    check: str | None
    text: str
    layouts: tuple[str, ...] = tuple(LAYOUTS)
    # The matrices that are compared at the end.
    results: str = "ab"
    # Whether rowmap may leave it, or the original may run well by luck.
    may_stay: bool = False


def swapping(types, rounds):
    return (
        f"{{\nint trips = {rounds};\n@target data {types}\nfor (int t = 0; t < trips; t++) {{\n"
        "kernel all | b = a + 1\nswap\n}\n}"
    )


def in_region(*lines):
    return "\n".join(("@target data map(tofrom: a<0,n>, b<0,n>)", "{", *lines, "}"))


ENTER = "@target enter data map(to: a<0,n>)\nkernel all | a = a + 2\n"
RELEASE = "@target exit data map(release: a<0,n>)"
FLAT, TABLES = ("flat",), ("table", "slab")
SCENARIOS = (
    # Each fault is followed by right code that looks like it.
    Scenario(STALE, "kernel all map(to: a<0,n>) | a = a + 2"),
    Scenario(None, "@target data map(to: a<0,n>) map(from: b<0,n>)\n{\n"
                   "scratch all | a = a + 0 * a\nkernel all | b = a\n}"),
    Scenario(STALE, "kernel inner map(to: a<0,n>) map(from: b<0,n>) | b = a"),
    Scenario(None, "@target data map(to: a<0,n>) map(from: b<0,n>)\n{\n"
                   "kernel rest | b = a\nkernel first | b = 7\n}"),
    Scenario(STALE, "kernel all map(to: a<0,n>) map(from: b<0,n>) | b += a"),
    Scenario(None, "@target data map(to: a<0,n>) map(from: b<0,n>)\n{\n"
                   "kernel all | b = 1\nkernel all | b += a\n}"),
    Scenario(STALE, ENTER + RELEASE),
    Scenario(None, ENTER + "@target update from(a<0,n>)\n" + RELEASE),
    Scenario(STALE, ENTER + "@target exit data map(from: a<0,1>)", FLAT),
    Scenario(None, "@target enter data map(to: a<0,n>)\nkernel first | a = a + 2\n"
                   "@target exit data map(from: a<0,1>)"),
    Scenario(STALE, ENTER + "host all | b = a\n@target exit data map(from: a<0,n>)", FLAT),
    Scenario(None, ENTER + "@target update from(a<0,1>)\nhost first | b = a\n"
                           "@target exit data map(from: a<0,n>)"),
    Scenario(STALE, in_region("for (int t = 0; t < 3; t++) {", "kernel all | b += a",
                              "host first | a = 5", "}"), results="b", may_stay=True),
    Scenario(None, in_region("for (int t = 0; t < 3; t++) {", "kernel all | b += a",
                             "host first | a = 5", "@target update to(a<0,1>)", "}")),
    Scenario(STALE, swapping("map(tofrom: a<0,n>) map(to: b<0,n>)", 5), results="a"),
    Scenario(None, swapping("map(tofrom: a<0,n>) map(to: b<0,n>)", 10), results="a"),
    Scenario(STALE, swapping("map(to: a<0,n>) map(from: b<0,n>)", "(int)hidden(4)"), results="a"),
    Scenario(None, swapping("map(tofrom: a<0,n>, b<0,n>)", "(int)hidden(3)")),
    Scenario(STALE, "kernel all map(to: a<0,n>) map(from: a<0,n>) | a = a + 2", FLAT),
    Scenario(STALE, "kernel all map(present, alloc: a<0,n>) map(to: b<0,n>) | b = b", FLAT,
             results="a", may_stay=True),
    Scenario(BOUNDS, "kernel all map(tofrom: a<0,(n - 1)>) | a = a + 2", may_stay=True),
    Scenario(None, "kernel padded map(tofrom: a<0,n>) | a = a + 2"),
    Scenario(BOUNDS, "kernel all map(tofrom: a<0,(n + 1)>) | a = a + 2", may_stay=True),
    Scenario(None, "kernel rest map(tofrom: a<1,(n - 1)>) | a = a + 2"),
    Scenario(BOUNDS, "kernel all map(tofrom: a[0:m][0:n]) | a = a + 2", TABLES),
    Scenario(BOUNDS, "@target data map(tofrom: a<0,1>)\n@target data map(tofrom: a<1,(n - 1)>)\n"
                     "kernel all | a = a + 2", FLAT, may_stay=True),
    Scenario(None, "@target data map(tofrom: a<0,1>)\n@target data map(tofrom: a<1,(n - 1)>)\n"
                   "kernel first | a = a + 2", FLAT),
    Scenario(None, "kernel rest map(to: a<0,n>) | a = 0\nhost rest | a = 3"),
)  # fmt: skip


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.scenario = SCENARIOS[seed % len(SCENARIOS)]
        self.layout = self.random.choice(self.scenario.layouts)
        self.type, self.element, self.section, self.allocation = LAYOUTS[self.layout]

    def sections(self, text):
        return re.sub(r"(\w)<(\w+),(.*?)>", lambda found: self.section.format(*found.groups()), text)

    def step(self, line):
        """The line for the matrices, and for the plain arrays."""
        if line.startswith("@"):
            return f"#pragma omp {self.sections(line[1:])}\n", ""
        if line == "swap":
            return (
                f"{self.type}spare = a;\na = b;\nb = spare;\n",
                "$T *spare = ra;\nra = rb;\nrb = spare;\n",
            )
        head, _, statement = line.partition(" | ")
        if not statement:
            return (line + "\n",) * 2
        who, loops, *clauses = head.split(" ", 2)

        def over(element):
            return LOOPS[loops] + re.sub(r"\b[ab]\b", lambda x: element.format(x[0]), statement) + ";\n"

        pragma = " ".join(("#pragma omp", self.random.choice(CONSTRUCTS), *clauses)) + "\n"
        return (
            ("" if who == "host" else self.sections(pragma)) + over(self.element),
            "" if who == "scratch" else over("r{0}[i * m + j]"),
        )

    def function(self, seed):
        rows = self.random.randint(3, 6)
        sizes = (rows, rows + self.random.randint(1, 4))
        spelled = "(int)hidden({})" if self.random.random() < 0.5 else "{}"
        text = f"static void p{seed}(void) {{\n"
        text += "int n = {}, m = {}, wrong = 0;\n".format(*map(spelled.format, sizes))
        for salt, name in enumerate("ab"):
            text += self.type + self.allocation.format(name)
            text += "$T *" + LAYOUTS["flat"][3].format("r" + name)
            text += f"{LOOPS['all']}{self.element.format(name)} = r{name}[i * m + j] = "
            text += f"($T)(10 * i + j + {salt + 1});\n"
        offloaded, plain = zip(*map(self.step, self.scenario.text.splitlines()), strict=True)
        text += self.random.choice(DISTRACTIONS) + "".join(offloaded + plain)
        for name in self.scenario.results:
            text += f"{LOOPS['all']}wrong += {self.element.format(name)} != r{name}[i * m + j];\n"
        text += 'printf("%d\\n", wrong);\n}\n'
        return indented(Template(text).substitute(T=self.random.choice(ELEMENTS)))


def plant_stale(seed):
    writer = Writer(seed)
    return Sample(
        seed,
        writer.random.choice(("c", "c++")),
        {"main": writer.function(seed)},
        None,
        "0\n",
        writer.scenario.check,
        must_be_found=writer.scenario.check is not None,
        may_stay=writer.scenario.may_stay,
        other_check=None if writer.layout == "flat" else "rowmap-pointer-section",
    )

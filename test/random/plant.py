"""Makes the data-flow program of a seed: a scenario in random surroundings.

Its twin does what the author meant, with one map of a true array.
"""

import random
import re
from string import Template

from batch import Sample
from model import MODULUS
from scenarios import FAULTS, RIGHT, each_row

CONSTRUCTS = ("target", "target", "target teams distribute parallel for", "target parallel for")
ELEMENTS = ("int", "long", "float", "double")
LOOPS = "for (int i = 0; i < $N; i++)\nfor (int j = 0; j < $W; j++)\n"
TABLE = "$T **a = ($T **)malloc((size_t)$N * sizeof($T *));\n"
SCATTERED = {
    "malloc": TABLE + each_row("a[i] = ($T *)malloc((size_t)$W * sizeof **a);"),
    "calloc": "$T **a = ($T **)calloc((size_t)$N, sizeof *a);\n"
    + each_row("a[i] = ($T *)calloc((size_t)$W, sizeof($T));"),
    "new": "$T **a = new $T *[(size_t)$N];\n" + each_row("a[i] = new $T[(size_t)$W];"),
}
SLAB = TABLE + "$T *x = ($T *)malloc((size_t)($N * $M) * sizeof($T));\n" + each_row("a[i] = x + i * $M;")
# Code that has nothing to do with the matrix, and must not change what is found.
DISTRACTIONS = (
    "",
    "",
    "int steps = 0;\nwhile (steps < 3)\nsteps++;\n",
    "fflush(stdout);\n",
    (
        "double *other = (double *)calloc(4, sizeof(double));\n"
        "#pragma omp target map(tofrom: other[0:4])\nother[3] = 1;\nfree(other);\n"
    ),
)


def indented(text):
    """Indents C text that has one statement, loop head or brace on each line."""
    lines, depth, heads = [], 0, 0
    for line in filter(None, text.splitlines()):
        depth -= line.startswith("}")
        lines.append(line if line.startswith("#") else "  " * (depth + heads) + line)
        depth += line.endswith("{")
        if not line.startswith("#"):
            heads = heads + 1 if line.endswith(")") else 0
    return "\n".join(lines) + "\n"


class Planter:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seed = seed
        # Seeds take the scenarios in turn, so that a short range meets each of them.
        self.scenario = (FAULTS + RIGHT)[seed % len(FAULTS + RIGHT)]
        self.language = self.random.choice(("c", "c", "c++"))
        self.element = self.random.choice(ELEMENTS)
        self.rows, self.columns = self.random.randint(2, 7), self.random.randint(2, 9)
        self.salt = self.random.randrange(1, 90)
        self.has_slab = self.scenario.needs_slab or self.random.random() < 0.2
        self.is_jagged = not self.has_slab and self.random.random() < 0.25
        self.has_variables = self.random.random() < 0.7
        # Set by sample(): the key in SCATTERED if there is one, the helpers, and their caller.
        self.style, self.functions, self.entry_point = None, [], ""

    def width(self, row):
        return self.columns + row if self.is_jagged else self.columns

    def expected(self):
        checksum = 0
        for i in range(self.rows):
            for j in range(self.width(i)):
                value = (3 * (10 * i + j) + self.salt) % MODULUS
                checksum = (checksum * 31 + value) % 1000003
        return f"{checksum}\n"

    def fill_in(self, text):
        n, m = ("n", "m") if self.has_variables else (self.rows, self.columns)
        width = "len[i]" if self.is_jagged else m
        return Template(text).substitute(T=self.element, N=n, M=m, W=width)

    def outline(self, text, result="void"):
        """Makes a function of the text, with a parameter for each variable it uses but doesn't own."""
        text = self.fill_in(text)
        types = {"a": "$T **", "n": "int ", "m": "int ", "len": "const int *"}
        types |= dict.fromkeys(("x", "view", "d", "row"), "$T *")
        types |= {"b": "$T **", "kept": "$T **", "bytes": "size_t ", "gpu": "int ", "host": "int "}
        names = [
            name
            for name in types
            if re.search(rf"\b{name}\b", text) and not re.search(rf"\*{name} = ", text)
        ]
        function = f"p{self.seed}_part{len(self.functions)}"
        parameters = ", ".join(types[name] + name for name in names) or "void"
        self.functions.append(self.fill_in(f"static {result} {function}({parameters}) {{\n{text}}}\n"))
        return f"{function}({', '.join(names)});\n"

    def is_outlined(self, chance):
        return self.random.random() < chance

    def loop(self, block):
        head = "for (int k = 0; k < $N * $M; k++)\n" if block else LOOPS
        element = f"{block}[k]" if block else "a[i][j]"
        return f"{head}{element} = ($T)((3 * (int){element} + {self.salt}) % {MODULUS});\n"

    def kernel(self, match):
        block, clauses = match.groups()
        if self.is_jagged:
            clauses += " map(to: len[0:$N])"
        text = f"#pragma omp {self.random.choice(CONSTRUCTS)}{clauses}\n{self.loop(block)}"
        call = self.outline(text) if self.is_outlined(0.3) else text
        return self.random.choice(DISTRACTIONS) + call

    def allocation(self):
        if self.scenario.needs_slab:
            return SLAB
        styles = [style for style in SCATTERED if style != "new" or self.language == "c++"]
        self.style = None if self.has_slab else self.random.choice(styles)
        text = SCATTERED.get(self.style, SLAB)
        if self.is_outlined(0.4):
            return "$T **a = " + self.outline(text + "return a;\n", result="$T **")
        return text

    def steps(self):
        return re.sub(r"<\n(.*?)>\n", lambda m: self.outline(m[1]), self.scenario.text, flags=re.DOTALL)

    def cleanup(self):
        return ""

    def function(self, allocation, work, cleanup=""):
        text = f"static void p{self.seed}(void) {{\n"
        if self.has_variables:
            text += f"int n = {self.rows}, m = {self.columns};\n"
        if self.is_jagged:
            text += "int *len = (int *)malloc((size_t)$N * sizeof(int));\n" + each_row("len[i] = $M + i;")
        text += allocation + LOOPS + "a[i][j] = ($T)(10 * i + j);\n" + work + "long checksum = 0;\n"
        text += LOOPS + "checksum = (checksum * 31 + (long)a[i][j]) % 1000003;\n"
        return indented(self.fill_in(text + 'printf("%ld\\n", checksum);\n' + cleanup + "}\n"))

    def sample(self):
        allocation = self.allocation()
        work = re.sub(r"@(\w*)(.*)\n", self.kernel, self.steps())
        self.entry_point = self.function(allocation, work, self.cleanup())
        source = "".join([*map(indented, self.functions), self.entry_point])
        lengths = " map(to: len[0:$N])" if self.is_jagged else ""
        twin = self.function(
            "$T (*a)[16] = malloc((size_t)$N * sizeof *a);\n",
            f"#pragma omp target map(tofrom: a[0:$N]){lengths}\n{self.loop('')}",
        )
        return Sample(
            self.seed,
            self.language,
            {"main": f"/* {self.scenario.name} */\n" + source},
            {"main": twin},
            self.expected(),
            self.scenario.check,
            must_be_found=self.scenario.check is not None,
            may_stay=self.scenario.may_stay,
        )


def plant(seed):
    return Planter(seed).sample()

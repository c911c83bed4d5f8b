"""Makes the data-flow program of a seed with each step in a helper, and the helpers in several files."""

import random
import re
from dataclasses import replace

from plant import SLAB, Planter, indented
from scenarios import each_row

FILES = ("main", "first", "second", "third", "fourth")
# The words that give a helper its role; the first match counts. No two roles share a file.
ROLES = {
    "entry": r"enter data",
    "exit": r"exit data",
    "kernel": r"#pragma omp target(?! update| data)",
    "allocation": r"alloc\(|\bnew\b",
    "free": r"free\(|\bdelete\b",
}
STANDALONE = re.compile(r"@|#pragma omp target (enter data|exit data|update)")
DECLARATION = re.compile(r"(\$T|int|size_t) ")
# A helper gets copies of the variables, so it can't assign them, nor return for its caller.
NEEDS_CALLER = re.compile(r"^(d = |return;)|\bmissing\b", re.MULTILINE)
DEVICE_BUFFER = re.compile(r"\$T \*d = (.*omp_target_alloc.*\n)")


def statements(text):
    """The outermost statements of C text that has one statement, loop head or brace on each line."""
    statement, depth = "", 0
    for line in text.splitlines():
        statement += line + "\n"
        depth += line.endswith("{") - line.startswith("}")
        if depth == 0 and (line.endswith((";", "}")) or STANDALONE.match(line)):
            yield statement
            statement = ""
    assert not statement


def role_of(helper):
    return next((role for role, words in ROLES.items() if re.search(words, helper)), None)


class Splitter(Planter):
    """Plants what Planter does for the seed, and frees the matrix at the end."""

    def outline(self, text, result="void"):
        """A helper with a directive gets the row length, so that a fix there has a name for it."""
        if "#pragma" in text and not re.search(r"\$[MW]", text):
            text = ("(void)len;\n" if self.is_jagged else "(void)$M;\n" * self.has_variables) + text
        return super().outline(text, result)

    def is_outlined(self, chance):
        super().is_outlined(chance)  # Keeps the later draws in step with Planter's.
        return True

    def allocation(self):
        if not self.scenario.needs_slab:
            return super().allocation()
        table, slab, rows = statements(SLAB)
        return (
            "$T *x = " + self.outline(slab + "return x;\n", result="$T *")
            + "$T **a = " + self.outline(table + rows + "return a;\n", result="$T **")
        )

    def step(self, statement):
        if buffer := DEVICE_BUFFER.fullmatch(statement):
            return "$T *d = " + self.outline("return " + buffer[1], result="$T *")
        # Each kernel becomes a helper later.
        if "@" in statement or DECLARATION.match(statement) or NEEDS_CALLER.search(statement):
            return statement
        return self.outline(statement)

    def steps(self):
        return "".join(map(self.step, statements(re.sub(r"(?m)^[<>]\n", "", self.scenario.text))))

    def cleanup(self):
        free = "delete[] {};" if self.style == "new" else "free({});"
        rows = "free(a[0]);\n" if self.has_slab else each_row(free.format("a[i]"))
        return self.outline(rows + free.format("a") + "\n")

    def spread(self):
        """The text of each file: the helpers, and their declarations in the header."""
        dealer = random.Random(self.seed)
        homes = dict(zip(ROLES, dealer.sample(FILES, len(ROLES))))
        texts = dict.fromkeys(("shared", *FILES), "")
        for function in self.functions:
            definition = indented(function.removeprefix("static "))
            texts["shared"] += definition.partition(" {")[0] + ";\n"
            texts[homes.get(role_of(function)) or dealer.choice(FILES)] += definition
        texts["main"] += self.entry_point
        return texts


def split(seed):
    splitter = Splitter(seed)
    sample = splitter.sample()
    assert {"allocation", "kernel", "free"} <= set(map(role_of, splitter.functions))
    # The helper that deletes one row has no name for the slab, which a fix would have to fetch.
    may_stay = sample.may_stay or "delete: row" in splitter.scenario.text
    return replace(sample, source=splitter.spread(), one_file=sample.source, may_stay=may_stay)

"""Rewrites, builds and runs many programs together, and says how each one fared."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from sources import Sources, diagnostics
from toolchain import LIBRARIES, STANDARDS

HERE = Path(__file__).resolve().parent
STRATEGIES = ("rows", "table")
# Only a program with a one-file form has these.
SPLIT_VARIANTS = ("one-file", "findings")
PROGRAMS_PER_FILE = 100
# The refusals that these programs can meet. They are counted; any other is a failure.
REFUSALS = ("are reordered while they are mapped, and no update tells the device",
            "each trip of the loop enters another piece",
            "the rows leave the device without their table",
            "the allocation doesn't show the",
            "the table is mapped by something other than its own section",
            "leads to by hand",
            "this directive may also see a",
            "but where that points doesn't show",
            "so it isn't clear whether the host wants the results",
            "after it is mapped, and no update sends that",
            "this update would overwrite a kernel's results")
STOP = re.compile(r"^\S+:\d+: rowmap: error: (.*)", re.MULTILINE)
GOOD_OUTCOMES = ("agrees", "fails as planted", "same", "reported", "refused", "declines", "stops",
                 "skipped")


@dataclass(frozen=True)
class Sample:
    """A function `p<seed>` and its twin, which must both print `expected`."""

    seed: int
    language: str
    # The text of each file. Twins are in C, and have one file.
    source: dict[str, str]
    twin: dict[str, str] | None
    expected: str
    # The check that has something to say about it, if any, and whether it has to.
    check: str | None
    must_be_found: bool = False
    # A fault that rowmap reports without a fix is as it should be.
    may_stay: bool = False
    # The same program in one file, if its findings must be the same.
    one_file: dict[str, str] | None = None
    # A second check that may report it.
    other_check: str | None = None


@dataclass(frozen=True)
class Verdict:
    seed: int
    # twin, original, one-file, findings, rows or table
    variant: str
    outcome: str
    detail: str = ""

    @property
    def is_good(self):
        return self.outcome in GOOD_OUTCOMES


class Failure(Exception):
    """The outcome and detail of a whole file, for which no program can be named."""


def without(samples, verdicts):
    judged = {verdict.seed for verdict in verdicts}
    return [sample for sample in samples if sample.seed not in judged]


def execute(command, environment=None, timeout=600):
    try:
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", "timed out")


def in_general(message):
    """The message less its names and numbers, so that those of one kind are counted together."""
    return re.sub(r"(?<!\w)'.*?'|-?\b\d+", "X", message)


class Bench:
    """The tools, and a folder to work in."""

    def __init__(self, rowmap, toolchain, checks, runs_twice, folder):
        self.rowmap, self.toolchain, self.checks = rowmap, toolchain, checks
        self.runs_twice = runs_twice
        self.folder = Path(folder)
        self.support = self.folder / "support.o"
        compiler = toolchain.compiler[0]
        subprocess.run([compiler, "-c", HERE / "support.c", "-o", self.support], check=True)

    def write(self, language, programs):
        shutil.rmtree(self.folder / "sources", ignore_errors=True)
        return Sources.write(self.folder / "sources", language, programs)

    def build(self, sources):
        inputs = [f"-I{HERE}", *sources.units, self.support, *LIBRARIES[sources.language]]
        command = [*self.toolchain.compiler, STANDARDS[sources.language], *inputs]
        return execute([*command, "-o", self.folder / "program"], os.environ | {"LC_ALL": "C"})

    def run(self, samples, variant):
        """The outcome and its detail of one process that runs all the samples."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        environment = os.environ | self.toolchain.environment | {"ROWMAP_REPORT": str(report)}
        seeds = [str(sample.seed) for sample in samples]
        result = execute([self.folder / "program", *seeds], environment, timeout=60)
        if result.returncode and (stop := STOP.search(result.stderr)):
            return "stops" if variant == "rows" else "stops wrongly", in_general(stop[1])
        if result.returncode and variant != "twin" and (why := self.toolchain.excuse(samples[0].source)):
            return "skipped", why
        if result.returncode:
            return "crashes", f"status {result.returncode}: {result.stderr.strip()[:400]}"
        expected = "".join(sample.expected for sample in samples)
        if result.stdout != expected:
            return "differs", f"printed {result.stdout[:200]!r}, not {expected[:200]!r}"
        # A program whose directives are all switched off never starts the device.
        if report.exists() and (blocks := json.loads(report.read_text())["leaked_blocks"]):
            return "leaks", f"{blocks} blocks stay on the device"
        return "agrees", ""

    def run_each(self, samples, variant):
        """Starting the device costs more than a program does, so first they share a process."""
        together = self.run(samples, variant)
        if together[0] == "agrees" or len(samples) == 1:
            return [Verdict(sample.seed, variant, *together) for sample in samples]
        half = len(samples) // 2
        verdicts = self.run_each(samples[:half], variant) + self.run_each(samples[half:], variant)
        if all(verdict.outcome == "agrees" for verdict in verdicts):
            raise Failure(together[0] + " after another program", together[1])
        return verdicts

    def build_and_run(self, sources, samples, variant):
        """The generators write code that draws no warning, so each one is the fix's."""
        if not samples:
            return []
        sources.retain([sample.seed for sample in samples])
        built = self.build(sources)
        found = diagnostics(sources.owners(), built.stderr)
        if built.returncode == 0:
            return [
                Verdict(v.seed, variant, "warns", lines[0])
                if v.is_good and (lines := found.get(v.seed) or found.get(None))
                else v
                for v in self.run_each(samples, variant)
            ]
        broken = [
            Verdict(sample.seed, variant, "does not compile", errors[0])
            for sample in samples
            if (errors := [e for e in found.get(sample.seed, ()) if e.startswith(("error", "sorry"))])
        ]
        if not broken:
            raise Failure("does not compile", built.stderr[:600])
        return broken + self.build_and_run(sources, without(samples, broken), variant)

    def run_rowmap(self, sources, *options):
        flags = [STANDARDS[sources.language], *self.toolchain.directive_flags, f"-I{HERE}"]
        command = [self.rowmap, "-j1", f"--checks={self.checks}", *options, *sources.units]
        result = execute([*command, "--", *flags])
        if result.returncode not in (0, 1):
            raise Failure("rowmap fails", f"status {result.returncode}: {result.stderr[-600:]}")
        return result

    def analyse(self, sources, *options):
        """rowmap's exit status, and its findings by seed."""
        # The lines of the findings are those of the text before the fix.
        owners = sources.owners()
        result = self.run_rowmap(sources, *options)
        found = diagnostics(owners, result.stdout + result.stderr)
        if None in found:
            raise Failure("false alarm", found[None][0])
        return result.returncode, found

    def try_twins(self, samples):
        sources = self.write("c", {sample.seed: sample.twin for sample in samples})
        return self.build_and_run(sources, samples, "twin")

    def try_originals(self, samples):
        """A planted fault that gets a fix must show in a run, or the fix would prove nothing."""
        faulty = [sample for sample in samples if sample.must_be_found and not sample.may_stay]
        if not faulty:
            return []
        built = self.build(self.write(faulty[0].language, {s.seed: s.source for s in faulty}))
        if built.returncode:
            raise Failure("does not compile", built.stderr[:600])
        outcomes = {True: "passes despite its fault", False: "fails as planted"}
        return [
            Verdict(s.seed, "original", outcomes[self.run([s], "original")[0] == "agrees"])
            for s in faulty
        ]

    def warnings(self, language, programs):
        sources = self.write(language, programs)
        found = sources.warnings(self.run_rowmap(sources).stdout)
        if None in found:
            raise Failure("false alarm", min(found[None]))
        return found

    def try_findings(self, samples):
        """Each program must get the warnings of its one-file form, and no others."""
        wanted = self.warnings(samples[0].language, {s.seed: s.one_file for s in samples})
        found = self.warnings(samples[0].language, {s.seed: s.source for s in samples})
        return [Verdict(s.seed, "findings", *compare(wanted[s.seed], found[s.seed])) for s in samples]

    def try_one_file(self, samples):
        """The one-file forms are the standard for the findings, so they must be right themselves."""
        verdicts = self.try_rewrite([replace(s, source=s.one_file) for s in samples], "table")
        return [replace(verdict, variant="one-file") for verdict in verdicts]

    def try_rewrite(self, samples, strategy):
        sources = self.write(samples[0].language, {s.seed: s.source for s in samples})
        status, before = self.analyse(sources, f"--strategy={strategy}", "--fix")
        if self.runs_twice:
            _, after = self.analyse(sources, f"--strategy={strategy}")
        else:
            after = {seed: lines for seed, lines in before.items() if status and refusals(lines)}
        verdicts = [
            Verdict(sample.seed, strategy, *outcome)
            for sample in samples
            if (outcome := judge_findings(sample, strategy, before, after))
        ]
        for verdict in verdicts:
            # One fix that fails rowmap's own recheck takes all others in its file with it.
            if verdict.detail.startswith("the fixed code would"):
                raise Failure(verdict.outcome, verdict.detail)
        # A program with a finding left never runs: a half-rewritten one may stop those after it.
        return verdicts + self.build_and_run(sources, without(samples, verdicts), strategy)

    def judge(self, samples, variant):
        """One verdict for each sample. They must be one of the groups()."""
        try:
            if variant == "twin":
                return self.try_twins(samples)
            if variant == "original":
                return self.try_originals(samples)
            if variant == "one-file":
                return self.try_one_file(samples)
            if variant == "findings":
                return self.try_findings(samples)
            return self.try_rewrite(samples, variant)
        except Failure as failure:
            return self.blame(samples, variant, failure)

    def judge_apart(self, samples, variant):
        """The programs of a file share the analysis's budget, so those that went without a fix are
        tried again without the others, and in the end alone."""
        verdicts = self.judge(samples, variant)
        settled = [verdict for verdict in verdicts if verdict.outcome not in ("missed", "not fixed")]
        rest = without(samples, settled)
        if not rest or len(samples) == 1:
            return verdicts
        parts = [rest] if settled else [[sample] for sample in rest]
        return settled + [verdict for part in parts for verdict in self.judge_apart(part, variant)]

    def blame(self, samples, variant, failure):
        """Halves a file until its failure belongs to one program, or to none of its halves."""
        if len(samples) > 1:
            half = len(samples) // 2
            verdicts = self.judge(samples[:half], variant) + self.judge(samples[half:], variant)
            if not all(verdict.is_good for verdict in verdicts):
                return verdicts
        return [Verdict(sample.seed, variant, *failure.args) for sample in samples]


def groups(samples, variant, size=PROGRAMS_PER_FILE):
    """The samples that have the variant, in groups that can share their files."""
    kinds = {}
    for sample in samples:
        if variant == "twin":
            if sample.twin:
                kinds.setdefault("twins", []).append(sample)
        elif sample.one_file or variant not in SPLIT_VARIANTS:
            kinds.setdefault((sample.language, *sample.source), []).append(sample)
    for kind in kinds.values():
        for start in range(0, len(kind), size):
            yield kind[start : start + size]


def compare(wanted, found):
    """The outcome and its detail for two counts of warnings."""
    if extra := found - wanted:
        lacking = "".join(f", in place of {warning}" for warning in wanted - found)
        return "other findings", min(extra) + lacking
    return ("missed", min(wanted - found)) if wanted - found else ("same", "")


def refusals(lines):
    """The reasons that the notes among the lines give for making no fix."""
    return [reason for line in lines if (reason := line.partition("note: not fixed: ")[2])]


def judge_findings(sample, strategy, before, after):
    """The outcome and its detail, if the findings before and after the fix decide it."""
    warnings = [line for line in before.get(sample.seed, ()) if line.startswith("warning")]
    for warning in warnings:
        if not warning.endswith((f"[{sample.check}]", f"[{sample.other_check}]")):
            return "false alarm", warning
    if sample.must_be_found and not any(line.endswith(f"[{sample.check}]") for line in warnings):
        return "missed", sample.check
    if sample.seed not in after:
        return None
    if sample.may_stay:
        return "reported", ""
    lines = before.get(sample.seed, [])
    reasons = refusals(lines)
    if not reasons:
        return "still reported", after[sample.seed][0]
    if strategy == "rows" and any(line.startswith("note") and "'table'" in line for line in lines):
        return "declines", in_general(reasons[0])
    for reason in reasons:
        if not any(known in reason for known in REFUSALS):
            return "not fixed", reason
    return "refused", in_general(reasons[0])

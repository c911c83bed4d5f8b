"""Runs rowmap on copies of a case, and compares with the expected files."""

import dataclasses
import difflib
import glob
import io
import re
from pathlib import Path

from .cases import EXPECTED, CaseFailure, CaseSkipped, run

DIAGNOSTIC = re.compile(r"^\S.*?:\d+:\d+: (?:warning|note|error|remark): .*\n", re.MULTILINE)


@dataclasses.dataclass
class Output:
    folder: Path
    diff: bytes
    # The diagnostics that remain after the fix; empty if it is complete.
    left: str


@dataclasses.dataclass
class Result:
    original: Path
    diagnostics: str
    # By strategy, for each that changes the text in a way of its own.
    outputs: dict = dataclasses.field(default_factory=dict)
    # By strategy: the diagnostics that remain, unless they are the original's.
    left: dict = dataclasses.field(default_factory=dict)

    @property
    def complete(self):
        """The outputs that have no finding left, and so must run."""
        return {name: output for name, output in self.outputs.items() if not output.left}


def call(case, rowmap, folder, arguments, statuses):
    # rowmap's own declarations of CUDA take half the time of a toolkit's.
    flags = case.flags + ["-nocudainc"] * (case.has_kernel_files or case.is_hip)
    done = run([rowmap, *arguments, *case.sources, "--", *flags], folder)
    if "this build of rowmap can't read" in done.stderr:
        raise CaseSkipped("rowmap was built without this language")
    if done.returncode not in statuses:
        raise CaseFailure(f"{' '.join(['rowmap', *arguments])} exited with {done.returncode}, "
                          f"not {statuses[0]}\n{done.stdout}{done.stderr}".strip())
    return done


def diff_of(old, new, name):
    lines = difflib.diff_bytes(
        difflib.unified_diff, io.BytesIO(old).readlines(), io.BytesIO(new).readlines(),
        name.encode(), name.encode(), n=1)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines)


def changes(case, root):
    """All that differs between the case and its copy in root, but a new rowmap.h."""
    return b"".join(
        diff_of(file.read_bytes(), (root / file.relative_to(case.root)).read_bytes(),
                file.relative_to(case.root).as_posix())
        for file in dict.fromkeys(case.inputs()))


def diagnostics_of(done, folder, root):
    text = "".join(DIAGNOSTIC.findall(done.stdout))
    return text.replace(f"{folder}/", "").replace(f"{root}/", "")


def report(case, rowmap, folder, root):
    done = call(case, rowmap, folder, [], (0,) if case.kind == "clean" else (1,))
    text = diagnostics_of(done, folder, root)
    if case.kind == "clean" and done.stdout:
        raise CaseFailure(f"a clean case is reported\n{done.stdout}")
    for check in case.checks:
        if f"[{check}]" not in text:
            raise CaseFailure(f"{check} reports nothing\n{text}")
    if changes(case, root):
        raise CaseFailure("a run without --fix edited the case")
    return text


def fix(case, rowmap, root, arguments, statuses):
    """Fixes a copy in root, and runs rowmap again on what it has changed."""
    folder = case.copy_to(root)
    done = call(case, rowmap, folder, ["--fix", *arguments], statuses)
    diff = changes(case, root)
    if diff and case.kind == "warn":
        raise CaseFailure(f"{arguments}: the case was edited\n" + diff.decode(errors="replace"))
    if not diff and not done.returncode:
        raise CaseFailure(f"{arguments}: --fix succeeded, but changed nothing")
    if diff:
        done = call(case, rowmap, folder, arguments, (done.returncode,))
    if not done.returncode and done.stdout:
        raise CaseFailure(f"a second run reports\n{done.stdout}")
    left = diagnostics_of(done, folder, root)
    if done.returncode and ": note: " not in left:
        raise CaseFailure("there is no fix, and no note that says why")
    return Output(folder, diff, left)


def rewrite(case, rowmap, scratch):
    root = scratch.resolve() / "original"
    folder = case.copy_to(root)
    result = Result(folder, report(case, rowmap, folder, root))
    for strategy, arguments in case.strategies.items() if case.kind != "clean" else ():
        may_decline = strategy == "rows" and "table" in result.complete
        statuses = {"fix": (0, 1) if may_decline else (0,), "warn": (1,)}.get(case.kind, (0, 1))
        output = fix(case, rowmap, root.with_name(strategy), arguments, statuses)
        if may_decline and output.left and not re.search(": note: .*'table'", output.left):
            raise CaseFailure(f"rows declines, but no note names 'table'\n{output.left}")
        if output.left not in ("", result.diagnostics, *result.left.values()):
            result.left[strategy] = output.left
        if output.diff and all(output.diff != other.diff for other in result.outputs.values()):
            result.outputs[strategy] = output
    return result


def copies_to_execute(case, rowmap, scratch):
    """The folders of the original and each complete fix, by name. Unlike rewrite(), it checks
    nothing. Each is below scratch / NAME. There are none if the case has nothing to execute."""
    copies, diffs = {"original": case.copy_to(scratch / "original")}, {b""}
    for strategy, arguments in case.strategies.items() if case.kind != "clean" else ():
        folder = case.copy_to(scratch / strategy)
        done = call(case, rowmap, folder, ["--fix", *arguments], (0, 1))
        diff = changes(case, scratch / strategy)
        if not done.returncode and diff not in diffs:
            copies[strategy] = folder
            diffs.add(diff)
    return copies if len(copies) > 1 or case.kind == "clean" else {}


def expected_files(case, result):
    """What each file beside the case should hold; None for one that shouldn't exist."""
    files = {file: None for file in case.folder.glob(glob.escape(case.main.name) + ".*")
             if file.suffix in EXPECTED}
    if result.diagnostics:
        files[Path(f"{case.main}.diag")] = result.diagnostics.encode(errors="surrogateescape")
    for strategy, output in result.outputs.items():
        files[Path(f"{case.main}.{strategy}.diff")] = output.diff
    for strategy, text in result.left.items():
        files[Path(f"{case.main}.{strategy}.diag")] = text.encode(errors="surrogateescape")
    return files


def write_expected(case, result):
    for file, text in expected_files(case, result).items():
        if text is None:
            file.unlink()
        else:
            file.write_bytes(text)


def compare_with_expected(case, result):
    for file, text in expected_files(case, result).items():
        if text is None or not file.exists():
            state = "missing" if text else "stale"
            raise CaseFailure(f"{file.name} is {state}; --update puts that right")
        if file.read_bytes() != text:
            difference = diff_of(file.read_bytes(), text, file.name).decode(errors="replace")
            raise CaseFailure(f"the result is not the expected one\n{difference}")

"""Finds the cases, and reads what their first lines say."""

import os
import re
import shlex
import shutil
import subprocess

from toolchains import GCC_VERSION

FORTRAN = {".f", ".for", ".f90", ".f95", ".f03", ".f08"}
KERNEL_FILES = {".cu", ".hip"}
SOURCES = {".c", ".cc", ".cpp", ".cxx"} | KERNEL_FILES | FORTRAN
EXPECTED = {".diag", ".diff"}
KINDS = ("fix", "fix-or-warn", "fix-or-stop", "warn", "clean")
TOOLCHAINS = ("cpu", "cpu-clang", "cpu-gcc", "gpu-clang", "gpu-clang-19", "gpu-clang-21",
              "gpu-gcc", "gpu-gcc-12", "gpu-gcc-16", "nvcc")
# The GCC that checks warnings and builds for the CPU device has the limits of these.
SYSTEM_GCC = ("gpu-gcc-12", "gpu-gcc-16") if GCC_VERSION >= 14 else ("gpu-gcc-12",)
HEADER_LINE = re.compile(
    r"^\ufeff?(?://|/\*| \*|[!cC*])\s*(expect|flags|skip|original|rows):(.*?)(?:\*/)?\s*$",
    re.MULTILINE)


class CaseFailure(Exception):
    """The case doesn't do what its first lines say."""


class CaseSkipped(Exception):
    """This machine or this build can't try the case."""


def run(command, folder, environment=None, timeout=600):
    try:
        return subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
            encoding="utf-8", errors="surrogateescape", timeout=timeout, check=False,
            env={**os.environ, **(environment or {})})
    except subprocess.TimeoutExpired as error:
        raise CaseFailure(str(error)) from error


def line_about(toolchain, lines):
    """The reason that lines gives for a toolchain or its family, such as 'gpu-gcc'; or None."""
    return next((reason for name, reason in lines.items()
                 if f"{toolchain}-".startswith(f"{name}-")), None)


class Case:
    """One program: TOPIC/NAME.c, or a folder TOPIC/NAME with a main.c."""

    def __init__(self, root, path):
        self.root = root
        self.name = path.relative_to(root).as_posix()
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        self.files = [f for f in files if f.is_file() and f.suffix not in EXPECTED]
        sources = [f for f in self.files if f.suffix.lower() in SOURCES]
        # Last, so that Fortran's modules are compiled before it.
        sources.sort(key=lambda source: source.stem == "main")
        self.main = sources[-1]
        self.folder = self.main.parent
        self.sources = [str(source.relative_to(self.folder)) for source in sources]
        self.kind, self.checks, self.flags = "", [], []
        self.skips, self.original_passes = {}, {}
        self.rows_stops = False
        self.mistakes = []
        head = self.main.read_text("utf-8", "replace").splitlines()[:12]
        for key, value in HEADER_LINE.findall("\n".join(head)):
            self._read_header(key, value)
        text = b"".join(file.read_bytes() for file in self.files)
        self.is_fortran = self.main.suffix.lower() in FORTRAN
        self.has_kernel_files = any(source.suffix in KERNEL_FILES for source in sources)
        self.is_hip = any(source.suffix == ".hip" for source in sources) or bool(
            re.search(rb"include\s*<hip", text))
        self.is_cuda = self.has_kernel_files or bool(re.search(rb"include\s*<(cuda|cublas|hip)", text))
        self.overlaps = bool(re.search(rb"nowait|async|cudaStream", text, re.IGNORECASE))
        self.shares_memory = b"unified_shared_memory" in text
        self.is_openacc = "-fopenacc" in self.flags
        self.is_openmp = b"omp target" in text or not (self.is_cuda or self.is_openacc)

    def _read_header(self, key, value):
        names, _, reason = (part.strip() for part in value.partition(" -- "))
        if key == "expect":
            self.kind, *self.checks = value.replace(",", " ").split() or [""]
        elif key == "flags":
            self.flags += shlex.split(value)
        elif key == "skip":
            self.skips.update(dict.fromkeys(names.split(), reason))
        elif key == "rows":
            self.rows_stops = names == "stops" and bool(reason)
            if not self.rows_stops:
                self.mistakes.append("the only line about rows is 'rows: stops -- REASON'")
        else:
            where = names.removeprefix("passes").split() or TOOLCHAINS
            self.original_passes.update(dict.fromkeys(where, reason))

    def validate(self):
        if self.kind not in KINDS or (self.kind == "clean" and self.checks):
            raise CaseFailure("needs a line 'expect: clean' or "
                              "'expect: fix|fix-or-warn|fix-or-stop|warn [CHECK]'")
        for name, reason in [*self.skips.items(), *self.original_passes.items()]:
            if name not in TOOLCHAINS or not reason:
                raise CaseFailure(
                    f"'skip:' and 'original: passes' take some of {TOOLCHAINS}, ' -- ' and a reason")
        if self.mistakes:
            raise CaseFailure(self.mistakes[0])

    @property
    def strategies(self):
        """rowmap's arguments for each way to fix the case, by its name; the default first."""
        if (self.is_openmp or self.is_openacc) and not self.is_fortran:
            return {name: [f"--strategy={name}"] for name in ("table", "rows")}
        if self.is_cuda:
            return {name: [f"--cuda-strategy={name}"] for name in ("staged", "managed")}
        return {"fixed": []}

    @property
    def compilers(self):
        """Those that take the case's directives: 'gcc', 'clang', both or neither."""
        return (["gcc"] * (not any(map(self.reason_to_skip, SYSTEM_GCC)))
                + ["clang"] * (not self.is_fortran and not self.is_openacc))

    @property
    def language(self):
        is_c = all(source.endswith(".c") for source in self.sources)
        return "fortran" if self.is_fortran else "c" if is_c else "c++"

    def reason_to_skip(self, toolchain):
        """Why the case isn't executed there, or None."""
        names = (toolchain, *SYSTEM_GCC) if toolchain == "cpu-gcc" else (toolchain,)
        return next(filter(None, (line_about(name, self.skips) for name in names)), None)

    def flags_for(self, compiler):
        """The case's flags, which are Clang's, as 'clang' or 'gcc' takes them."""
        if compiler == "clang":
            return self.flags
        spellings = {"-std=c23": "-std=c2x", "-std=gnu23": "-std=gnu2x"}
        return [spellings.get(flag, flag) for flag in self.flags
                if not flag.startswith("-fopenmp-version")]

    def expectation(self, programs, toolchain):
        """What judge.problems() holds the runs of the named programs to."""
        return {
            "may_stop": [name for name in programs if self.kind == "fix-or-stop"
                         or (name == "rows" and self.rows_stops)],
            "original_passes": bool(line_about(toolchain, self.original_passes))}

    def inputs(self):
        """The case's files, and the headers that cases share."""
        topic = self.root / self.name.split("/")[0]
        return [*self.files, *sorted(self.root.glob("*.h")), *sorted(topic.glob("*.h"))]

    def copy_to(self, root):
        """Copies the case as if root were test/cases, and returns its folder there."""
        for file in self.inputs():
            copy = root / file.relative_to(self.root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        return root / self.folder.relative_to(self.root)


def find_cases(root, filters):
    def is_wanted(path):
        topic = path.parent.name
        return not filters or any(
            word == topic if (root / word).is_dir() and "/" not in word
            else word in f"{topic}/{path.name}" for word in filters)

    return [Case(root, path) for path in sorted(root.glob("*/*"))
            if is_wanted(path) and (path.suffix.lower() in SOURCES or any(path.glob("main.*")))]

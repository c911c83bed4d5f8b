"""Builds the executed cases with each compiler for a GPU, and packs them for another machine."""

import dataclasses
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import compilers, devices, judge, rewriting, toolkit
from .cases import CaseFailure, CaseSkipped, run

TOP = "rowmap-cases"
PROBES = {"ompt": "librowmap-count-ompt.so", "cuda": "librowmap-count-cuda.so"}


@dataclasses.dataclass(frozen=True)
class Toolchain:
    """A compiler of setup-gpu-compilers.sh, and the folder there with its libraries; or nvcc."""

    family: str
    version: str = ""
    libraries: str = "lib"

    @property
    def name(self):
        return f"gpu-{self.family}-{self.version}" if self.version else self.family

    def takes(self, case):
        if case.is_fortran or case.is_openacc:
            return self.family == "gcc"
        return case.is_openmp == (self.family != "nvcc")

    def command(self, case, home, level):
        """What builds the case, but for the name of the output."""
        if self.family == "nvcc":
            return [toolkit.NVCC, *case.sources, *case.flags, f"-O{level}"]
        # Clang can link a kernel that uses a vector or a string only if it inlines their members.
        if self.family == "clang" and case.language == "c++" and level == "0":
            level = "1"
        driver = compilers.DRIVERS[self.family][case.language]
        return [str(home / f"bin/gpu-{driver}-{self.version}"),
                *compilers.with_languages(case.sources), *case.flags_for(self.family),
                *devices.directive_flags(case), *["-fuse-ld=lld"] * (self.family == "clang"),
                *(toolkit.include_flags() + toolkit.link_flags() if case.is_cuda else []),
                "-lm", f"-O{level}"]

    def probe(self, case):
        return PROBES["ompt" if self.family == "clang" and not case.is_cuda else "cuda"]


TOOLCHAINS = [Toolchain("clang", "19"), Toolchain("gcc", "12"), Toolchain("nvcc"),
              Toolchain("clang", "21", "lib-recent"), Toolchain("gcc", "16", "lib-recent")]


def digest(parts):
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


def texts_in(root):
    """The sources in a copy of a case, without the modules that gfortran leaves there."""
    return [(file.relative_to(root).as_posix(), file.read_bytes())
            for file in sorted(root.rglob("*")) if file.is_file() and file.suffix != ".mod"]


class Packer:
    """Keeps its work in the folder of the archives, and builds again only what has changed."""

    def __init__(self, options):
        self.options = options
        self.home = options.gpu_compilers.resolve()
        self.folder = options.bundle.resolve()
        self.bundle = self.folder / TOP
        self.built = self.folder / "built"
        self.toolchains = [
            each for each in TOOLCHAINS
            if (toolkit.NVCC if each.family == "nvcc" else (self.home / "bin" / each.name).exists())
            and any(word in each.name for word in options.only or [""])]
        shutil.rmtree(self.bundle, ignore_errors=True)
        for folder in (self.bundle, self.built):
            folder.mkdir(parents=True, exist_ok=True)

    def add(self, case):
        """Returns what was left out."""
        case.validate()
        if case.is_hip and case.kind != "warn":
            raise CaseSkipped("HIP needs an AMD GPU")
        wanted = [each for each in self.toolchains if each.takes(case) and case.kind != "warn"]
        skips = {each: reason for each in wanted if not self.options.no_skips
                 and (reason := case.reason_to_skip(each.name))}
        if len(skips) < len(wanted):
            with tempfile.TemporaryDirectory(prefix="rowmap-case-") as scratch:
                copies = rewriting.copies_to_execute(case, self.options.rowmap, Path(scratch))
                if self.options.no_originals and case.kind != "clean":
                    copies.pop("original", None)
                failures = [failure for each in wanted if copies and each not in skips
                            for failure in self.add_entry(case, each, copies, Path(scratch))]
            if failures:
                raise CaseFailure("\n".join(failures))
        return [f"{each.name}: {reason}" for each, reason in skips.items()]

    def add_entry(self, case, toolchain, copies, scratch):
        """Returns the compiler's complaints."""
        entry = self.bundle / toolchain.name / case.name.replace("/", "+")
        entry.mkdir(parents=True)
        command = toolchain.command(case, self.home, self.options.optimize)
        failures = []
        for name, folder in copies.items():
            program = self.built / digest([command, *texts_in(scratch / name)])
            complaint = self.build(command, folder, program)
            if program.exists():
                os.link(program, entry / name)
            # To refuse the original is one way to show its fault.
            elif name != "original" or case.kind == "clean":
                failures.append(f"{toolchain.name}: {name}: {complaint}")
        (entry / "entry.json").write_text(json.dumps({
            **case.expectation(copies, toolchain.name), "programs": list(copies),
            "overlaps": case.overlaps, "libraries": toolchain.libraries,
            "probe": toolchain.probe(case)}))
        return failures

    @staticmethod
    def build(command, folder, program):
        """Makes program, unless that was tried before. Returns what the compiler said."""
        log = program.with_suffix(".log")
        if not log.exists():
            with tempfile.TemporaryDirectory(dir=program.parent) as scratch:
                output = Path(scratch, "program")
                done = run([*command, "-o", output], folder)
                if not done.returncode:
                    output.rename(program)
            log.write_text(done.stderr.strip(), errors="replace")
        return log.read_text()

    def archive(self, name, parent, members):
        """Writes NAME.tar.xz, in which the members of parent are in TOP."""
        path = self.folder / f"{name}.tar.xz"
        partial = path.with_suffix(".partial")
        subprocess.run(["tar", "--force-local", "-cJf", partial, f"--transform=s,^,{TOP}/,S",
                        "--sort=name", "-C", parent, *members],
                       env={**os.environ, "XZ_OPT": "--x86 --lzma2=preset=2,dict=16MiB"},
                       check=True)
        partial.rename(path)

    def pack(self):
        """Writes an archive for each compiler, and one for each folder of libraries."""
        used = [each for each in self.toolchains if (self.bundle / each.name).exists()]
        if not used:
            sys.exit("no case to pack")
        shutil.copy(judge.__file__, self.bundle / "run-cases")
        for probe in PROBES.values():
            shutil.copy(self.options.rowmap.parent.parent / "lib" / probe, self.bundle)
        for each in TOOLCHAINS:
            (self.folder / f"{each.name}.tar.xz").unlink(missing_ok=True)
        for each in used:
            self.archive(each.name, self.bundle, ["run-cases", *PROBES.values(), each.name])
        for name in {each.libraries for each in used}:
            old = self.folder / f"{name}.tar.xz"
            if not old.exists() or any(file.stat().st_mtime > old.stat().st_mtime
                                       for file in (self.home / name).iterdir()):
                self.archive(name, self.home, [name])
        for each in used:
            count = len(list((self.bundle / each.name).iterdir()))
            print(f"packed {count} cases into {each.name}.tar.xz, "
                  f"which needs {each.libraries}.tar.xz")

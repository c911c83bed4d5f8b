"""Builds the executed cases for a GPU, into one bundle of 'rowmap verify'."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import judge, rewriting
from .cases import CaseFailure, CaseSkipped, run

TOP = "rowmap-cases"
END_OF_TAR = 1024
# These halve the time of the build, and leave one compiler optimising.
QUICK = {"gpu-clang": ["-O1", "-fuse-ld=lld"], "gpu-gcc": ["-O0"]}
# A case checks its own result, so nothing that it prints is compared.
NO_REFERENCE = ["--expect-output=/dev/null", "--ignore-lines=."]


def digest(parts):
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


def toolchains_of(case):
    if case.is_fortran or case.is_openacc:
        return ["gpu-gcc"]
    return ["gpu-clang", "gpu-gcc"] if case.is_openmp else ["nvcc"]


class Packer:
    """Keeps its work in ARCHIVE.d, and builds again only what has changed."""

    def __init__(self, rowmap, compilers, archive):
        self.rowmap, self.archive = rowmap, archive.resolve()
        self.compilers = compilers.resolve() / "bin"
        self.work = Path(f"{self.archive}.d")
        self.bundle = self.work / TOP
        self.entries = {}
        for folder in ("stamps", "pieces"):
            (self.work / folder).mkdir(parents=True, exist_ok=True)
        self.support = rowmap.parent.parent / "lib"

    def add(self, case):
        """Returns what was left out."""
        case.validate()
        if case.kind == "warn":
            return []
        if case.is_hip:
            raise CaseSkipped("HIP needs an AMD GPU")
        with tempfile.TemporaryDirectory(prefix="rowmap-case-") as scratch:
            result = rewriting.rewrite(case, self.rowmap, Path(scratch))
            texts = [file.read_bytes() for file in case.inputs()]
            for output in result.outputs.values():
                texts += [output.diff, *(h.read_bytes() for h in output.folder.rglob("rowmap.h"))]
        wanted = toolchains_of(case) if result.complete or case.kind == "clean" else []
        # A compiler may refuse the sections that 'rows' leaves.
        strategy = "table" if "rows" in result.outputs.keys() - result.complete else "both"
        failures = []
        for toolchain in wanted:
            if toolchain in case.skips:
                continue
            name = f"{case.name.replace('/', '+')}@{toolchain}"
            try:
                self.build(case, name, toolchain, digest(texts), strategy)
                self.entries[name] = case.expectation(result.outputs, toolchain)
            except CaseFailure as failure:
                failures.append(f"{toolchain}: {failure}")
        if failures:
            raise CaseFailure("\n".join(failures))
        return [f"{name}: {case.skips[name]}" for name in wanted if name in case.skips]

    def build(self, case, name, toolchain, version, strategy):
        stamp = self.work / "stamps" / name
        version += str(self.compilers)
        if stamp.exists() and stamp.read_text() == version:
            return
        stamp.unlink(missing_ok=True)
        arguments = ["--device=gpu", f"--strategy={strategy}", "--timeout=30", *NO_REFERENCE,
                     f"--bundle={self.bundle}/", f"--name={name}"]
        if toolchain != "nvcc":
            arguments.append(f"--cc={self.compilers / toolchain}")
        flags = QUICK.get(toolchain, []) + case.flags_for(toolchain.removeprefix("gpu-"))
        done = run([self.rowmap, "verify", *arguments, *case.sources, "--", *flags], case.folder)
        if "error: can't find" in done.stderr:
            raise CaseSkipped(done.stderr.strip())
        if done.returncode:
            raise CaseFailure(done.stderr.strip())
        stamp.write_text(version)

    def compress(self, members, name):
        """A compressed piece of a tar file, without its end; made anew if members changed."""
        files = sorted(file for member in members for file in [member, *member.rglob("*")])
        version = digest((f, f.lstat().st_mtime_ns) for f in files if not f.is_dir())
        piece, stamp = (self.work / "pieces" / f"{name}.{end}" for end in ("tar.xz", "stamp"))
        if not (stamp.exists() and stamp.read_text() == version):
            stamp.unlink(missing_ok=True)
            plain = piece.with_suffix("")
            listing = "\0".join(str(member.relative_to(self.work)) for member in members)
            subprocess.run(["tar", "-b1", "--force-local", "-cf", plain, "--null", "-T-"],
                           input=listing, text=True, cwd=self.work, check=True)
            os.truncate(plain, plain.stat().st_size - END_OF_TAR)
            subprocess.run(["xz", "--lzma2=preset=2,dict=16MiB", "-f", plain], check=True)
            stamp.write_text(version)
        return piece.read_bytes()

    def pack(self):
        if not self.entries:
            sys.exit("no case to pack")
        (self.bundle / "cases.json").write_text(json.dumps(dict(sorted(self.entries.items()))))
        shutil.copy(judge.__file__, self.bundle / "run-cases")
        shutil.copy(self.support / "rowmap-run", self.bundle / "run")
        probes = [Path(shutil.copy(probe, self.bundle / "lib"))
                  for name in ("count-*", "file-log")
                  for probe in self.support.glob(f"librowmap-{name}.so")]
        # cuBLAS alone is ten times the size of the rest: the other machine must have it.
        libraries = [file for file in sorted(self.bundle.glob("lib/*/*"))
                     if not file.name.startswith("libcublas")]
        # Like programs side by side compress best.
        names = sorted(self.entries, key=judge.toolchain_of)
        programs = [self.bundle / "programs" / name for name in names]
        commands = [self.bundle / name for name in ("cases.json", "run-cases", "run")]
        end = subprocess.run(["xz"], input=bytes(END_OF_TAR), capture_output=True, check=True)
        pieces = [self.compress([file], f"{file.parent.name}-{file.name}") for file in libraries]
        pieces.append(self.compress(commands + probes + programs, "programs"))
        self.archive.write_bytes(b"".join(pieces) + end.stdout)
        print(f"packed {len(names)} entries into {self.archive.stat().st_size / 2**20:.1f} MiB; "
              f"to run them: tar -xf {self.archive.name} && {TOP}/run-cases")

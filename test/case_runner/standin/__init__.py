"""Runs CUDA and HIP cases on a stand-in for the runtime, which needs no GPU; see standin.cpp."""

import re
import threading
from pathlib import Path

from ..cases import CaseFailure, run

HERE = Path(__file__).resolve().parent
LAUNCH = re.compile(r"([\w:]+(?:<[^<>;]*>)?)\s*<<<(.*?)>>>", re.DOTALL)
COMPILER = ["g++", "-std=c++17", "-w"]


def as_cpp(text):
    """CUDA source, with calls of standin.h in place of its launches."""
    return LAUNCH.sub(r"standin::launch([](auto... given) { \1(given...); }, \2)", text)


def compile_in(folder, *arguments):
    done = run([*COMPILER, *map(str, arguments)], folder)
    if done.returncode:
        raise CaseFailure(f"can't build for the stand-in\n{done.stderr}")


def input_for(folder, source, flags):
    """Makes the file that stands for a source in the C++ build, and returns its name."""
    if source.endswith(".c"):
        compile_in(folder, *flags, "-xc", "-c", source, "-o", f"{source}.o")
        return f"{source}.o"
    (folder / f"{source}.cpp").write_text(as_cpp((folder / source).read_text()))
    return f"{source}.cpp"


class StandIn:
    """Compiles the runtime into `folder`, once, against the fallback headers in `headers`."""

    def __init__(self, folder, headers, is_hip=False):
        self.folder, self.lock = Path(folder) / ("hip" if is_hip else "cuda"), threading.Lock()
        self.flags = ["-I", headers, *["-D__HIP_PLATFORM_AMD__"] * is_hip]
        self.folder.mkdir(exist_ok=True)
        for name in ("standin.h", "standin.cpp"):
            text = (HERE / name).read_text()
            if is_hip:
                text = text.replace("<cuda_", "<hip/hip_").replace("cuda", "hip").replace("CUDA", "HIP")
            (self.folder / name).write_text(text)

    def execute(self, folder, sources, flags=()):
        runtime = self.folder / "standin.o"
        with self.lock:
            if not runtime.exists():
                compile_in(self.folder, *self.flags, "-c", "standin.cpp")
        flags = self.flags + [flag for flag in flags if flag != "--extended-lambda"]
        inputs = [input_for(folder, source, flags) for source in sources]
        compile_in(folder, "-include", self.folder / "standin.h", *flags, *inputs, runtime,
                   "-Wl,--wrap=malloc,--wrap=calloc,--wrap=free", "-o", "standin")
        return run(["./standin"], folder)

    def check(self, case, result):
        """The original must fail and each output pass; a clean case must pass."""
        folders = {strategy: output.folder for strategy, output in result.complete.items()}
        for name, folder in (folders or {"original": result.original}).items():
            done = self.execute(folder, case.sources, case.flags)
            if done.returncode:
                raise CaseFailure(
                    f"{name}: exits with {done.returncode} on the stand-in\n{done.stderr}".strip())
        if folders and "cpu" not in case.original_passes and not self.execute(
                result.original, case.sources, case.flags).returncode:
            raise CaseFailure("original: passes on the stand-in")

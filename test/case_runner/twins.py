"""Makes the HIP twin of a CUDA case, whose findings and fix must be the twins of the case's."""

import re

from . import rewriting
from .cases import Case, CaseFailure

# With the cases in hip/, these have most kinds of generated code, and of message.
EXECUTED = {"cuda/indexed_tables.cu", "cuda/structs_sent.cu"}
COMPARED = {"cuda/copy_kinds.cu", "cuda/cublas_arguments.c", "cuda/omp_data_to_cublas.c",
            "cuda/refused_structs.cu", "cuda/refused_tables.cu", "cuda/shared_and_null_rows.cu",
            "cuda/status_and_goto.cu", "cuda/wrong_sides.cu"}

WORDS = [(rb"\bcudaMallocHost\b", rb"hipHostMalloc"), (rb"\bcudaFreeHost\b", rb"hipHostFree"),
         (rb"<cuda_", rb"<hip/hip_"), (rb"<cublas_v2", rb"<hipblas/hipblas"),
         (rb"\bcuda(?=[A-Z])", rb"hip"), (rb"\bcublas(?=[A-Z])", rb"hipblas"),
         (rb"__CUDA_ARCH__", rb"__HIP_DEVICE_COMPILE__"), (rb"CUBLAS", rb"HIPBLAS"),
         (rb"CUDA", rb"HIP"), (rb"\.cu\b", rb".hip")]
# C has no default for the last argument of this routine.
PINNED_IN_C = (rb"(hipHostMalloc\(.*?)(\)+;)$", rb"\1, hipHostMallocDefault\2")
COLUMN = re.compile(r"(?<=\d):\d+(?=: (?:warning|note|remark): )")


def twin_of(text, words=WORDS):
    for cuda, hip in words:
        text = re.sub(cuda, hip, text, flags=re.MULTILINE)
    return text


def copy_twin(case, source, root):
    """Writes the twin of the case, as it is below the folder `source`, into `root`."""
    for file in case.inputs():
        name = file.relative_to(case.root)
        copy = root / twin_of(bytes(name)).decode()
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(twin_of((source / name).read_bytes(),
                                 WORDS + [PINNED_IN_C] * (file.suffix == ".c")))
    twin = Case(root, root / twin_of(case.name.encode()).decode())
    twin.flags.append("-D__HIP_PLATFORM_AMD__")
    # nvcc includes its runtime's header by itself.
    twin.flags += ["-include", "hip/hip_runtime.h"] * case.has_kernel_files
    return twin


def rewrite(case, result, rowmap, scratch, strategies):
    """Fixes the twin by each strategy. Returns the twin, and what rewriting.rewrite() would."""
    twin = copy_twin(case, case.root, scratch / "twin")
    made = rewriting.Result(twin.folder, "")
    for strategy in strategies:
        root = scratch.resolve() / f"twin-{strategy}"
        folder = twin.copy_to(root)
        done = rewriting.call(twin, rowmap, folder, ["--fix", *case.strategies[strategy]], (0, 1))
        if strategy == strategies[0]:
            compare("messages", twin_of(COLUMN.sub("", result.diagnostics).encode()),
                    COLUMN.sub("", rewriting.diagnostics_of(done, folder, root)).encode())
        output = result.outputs.get(strategy)
        wanted = scratch / f"wanted-{strategy}"
        copy_twin(case, scratch / strategy if output else case.root, wanted)
        diff = rewriting.changes(twin, root)
        compare(f"{strategy} edits", rewriting.changes(twin, wanted), diff)
        if output:
            made.outputs[strategy] = rewriting.Output(folder, diff, output.left)
    return twin, made


def compare(what, wanted, got):
    if wanted != got:
        raise CaseFailure(f"the HIP twin has other {what}\n"
                          + rewriting.diff_of(wanted, got, "twin").decode(errors="replace"))

"""What this machine's compilers can do. Those of conda-forge lack some of it."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

LLVM = Path(os.environ.get("ROWMAP_LLVM_BIN")
            or Path(shutil.which("clang-22") or "/usr/lib/llvm-22/bin/clang").resolve().parent)

HAS_LLVM_DEVICE = (LLVM.parent / "lib/libomptarget.so").exists()
NO_LLVM_DEVICE = "this LLVM has no CPU device"
needs_llvm_device = unittest.skipUnless(HAS_LLVM_DEVICE, NO_LLVM_DEVICE)


def ask_gcc(flag):
    done = subprocess.run(["gcc", flag], capture_output=True, text=True, check=False)
    return (done.stdout + done.stderr).strip()


GCC_VERSION = int(ask_gcc("-dumpversion").split(".")[0])
GCC_HAS_OFFLOAD = "OFFLOAD_TARGET_NAMES=" in ask_gcc("-v")
NO_GCC_OFFLOAD = "this GCC was built without offload, so it lists no variables for the device"

FOR_GCC_DEVICE = ["-foffload=disable"]
if not GCC_HAS_OFFLOAD:
    # conda-forge's would answer these two by itself, and would take LLVM's omp.h.
    FOR_GCC_DEVICE += ["-fno-builtin-omp_get_num_devices", "-fno-builtin-omp_get_initial_device",
                       "-isystem" + ask_gcc("-print-file-name=include")]

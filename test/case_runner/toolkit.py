"""Where the CUDA toolkit is, and how Clang reads the system's HIP headers."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
HAS_HIP = Path("/usr/include/hip/hip_runtime.h").exists()
# ROCm 6 and older need the wavefront's size, which Clang no longer defines.
HIP_FLAGS = ["--offload-arch=gfx90a", "-nogpulib", "-D__HIP_PLATFORM_AMD__",
             "-D__AMDGCN_WAVEFRONT_SIZE=64"]


@functools.cache
def root():
    """Asks NVCC, which may be a script far from the toolkit."""
    steps = subprocess.run([NVCC, "--dryrun", "-E", "-x", "cu", "/dev/null"],
                           capture_output=True, text=True, check=True).stderr
    return Path(re.search(r"^#\$ _HERE_=(.*)", steps, re.MULTILINE)[1]).resolve().parent


def include_flags():
    return ["-isystem", str(root() / "include")]


def link_flags():
    return [f"-L{root() / 'lib64'}", "-lcudart", "-lstdc++"]

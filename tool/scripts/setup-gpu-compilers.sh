#!/bin/bash
# Sets up Clang and GCC for offloading to NVIDIA GPUs, on Debian 12.
#
# usage: setup-gpu-compilers.sh [--recent] DIR
#
# DIR/bin gets gpu-clang, gpu-clang++, gpu-gcc, gpu-g++ and gpu-gfortran, which
# are Clang 19 and GCC 12, and the same names with the version: gpu-clang-19.
# They are ordinary compilers that offload when given -fopenmp or, with GCC,
# -fopenacc. ROWMAP_GPU_ARCH chooses Clang's GPU (default: sm_90); GCC's code
# runs on sm_80 and later. DIR/lib gets the libraries that their programs need:
# on another machine, name a copy of it in LD_LIBRARY_PATH. No GPU is needed to
# compile. A second run installs only what is missing.
#
# --recent adds gpu-clang-21, gpu-gcc-16 and their siblings, from a Debian 14
# system of 1.4 GB in DIR/recent. Their programs need that system's C library
# too. It is in DIR/lib-recent with the rest; on another machine, also start
# each program through the ld-linux-x86-64.so.2 of that folder.
set -euo pipefail

# Debian builds the NVPTX device runtime for LLVM 19, but not for 22.
readonly llvm=19 gcc=12 recent_llvm=21 recent_gcc=16 recent_debian=forky
readonly loader=ld-linux-x86-64.so.2

die() {
  echo "${0##*/}: error: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# compiler_packages LLVM GCC
compiler_packages() {
  printf '%s\n' "clang-$1" "clang-tools-$1" "lld-$1" "g++-$2" "gfortran-$2" \
    "gcc-$2-offload-nvptx"
}

install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  as_root apt-get update
  as_root apt-get install -y --no-install-recommends "${missing[@]}"
}

# These packages conflict with LLVM 22's, so they are unpacked, not installed.
unpack_openmp() {
  [[ -d $dir/openmp ]] && return
  local package packages=("libomp-$llvm-dev" "libomp5-$llvm")
  (
    cd "$scratch"
    apt-get download "${packages[@]}" ||
      { as_root apt-get update && apt-get download "${packages[@]}"; }
  )
  for package in "$scratch"/*.deb; do
    dpkg -x "$package" "$scratch/openmp"
  done
  mv "$scratch/openmp" "$dir/openmp"
}

# A new system has fresh package lists, so it needs no 'apt-get update'.
install_recent_system() {
  [[ -d $dir/recent ]] && return
  local root=$dir/recent.partial packages
  mapfile -t packages < <(compiler_packages "$recent_llvm" "$recent_gcc")
  as_root rm -rf --one-file-system "$root"
  as_root debootstrap --variant=minbase "$recent_debian" "$root" "" sid
  as_root env DEBIAN_FRONTEND=noninteractive chroot "$root" \
    apt-get install -y --no-install-recommends "${packages[@]}" \
    "liboffload-$recent_llvm-dev" "libomp-$recent_llvm-dev"
  as_root chroot "$root" apt-get clean
  as_root mv "$root" "$dir/recent"
}

# in-recent COMMAND... sees this machine's files, but the recent system's /usr.
write_entrance() {
  mkdir -p "$dir/bin"
  cat >"$dir/bin/in-recent" <<'END'
#!/bin/bash
root=$(dirname "$(dirname "$(realpath "$0")")")/recent
mounts=(--dev-bind / /)
for path in /usr /etc/ld.so.cache; do
  mounts+=(--ro-bind "$root$path" "$path")
done
# CUDA is usually in /usr/local, which therefore stays this machine's.
exec bwrap "${mounts[@]}" --bind /usr/local /usr/local "$@"
END
  chmod +x "$dir/bin/in-recent"
}

# Prints a folder with CUDA 11 or 12's ptxas, nvlink, fatbinary and libdevice.
# LLVM 19 can't load what CUDA 13's ptxas writes.
find_cuda() {
  local root conda
  for root in "${CUDA_HOME:-}" "$dir/conda" /usr/local/cuda-12* /usr/local/cuda; do
    if [[ -d $root/nvvm/libdevice &&
      $("$root/bin/ptxas" --version 2>/dev/null) =~ release\ 1[12]\. ]]; then
      realpath "$root"
      return
    fi
  done
  conda=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $conda ]] ||
    die "Clang needs CUDA 11.8 or 12: set CUDA_HOME to it, or install micromamba, mamba or conda"
  "$conda" create -q -y -p "$dir/conda" --override-channels -c conda-forge \
    'cuda-nvcc-tools>=12,<13' >&2 || die "$conda could not install cuda-nvcc-tools"
  echo "$dir/conda"
}

# Clang takes a folder for a CUDA installation only if it has this shape.
link_cuda() {
  local root tool
  root=$(find_cuda)
  mkdir -p "$dir"/cuda/{bin,include,lib64,nvvm}
  for tool in ptxas nvlink fatbinary; do
    ln -sfn "$root/bin/$tool" "$dir/cuda/bin/$tool"
  done
  ln -sfn "$root/nvvm/libdevice" "$dir/cuda/nvvm/libdevice"
}

# link_runtimes FOLDER LLVM. LLVM's two runtimes look for each other under
# these names.
link_runtimes() {
  ln -sfn libomp.so.5 "$1/libomp.so"
  ln -sfn "libomptarget.so.$2.1" "$1/libomptarget.so"
}

# Copies the runtimes and all that they link, but for the C and C++ libraries.
collect_libraries() {
  local library name path
  mkdir -p "$dir/lib"
  for library in "$openmp/libomp.so.5" "$openmp/libomptarget.so.$llvm.1" \
    "$("gcc-$gcc" -print-file-name=libgomp.so.1)" \
    "$("gcc-$gcc" -print-file-name=libgomp-plugin-nvptx.so.1)" \
    "$("gcc-$gcc" -print-file-name=libgfortran.so.5)"; do
    cp -Lu "$library" "$dir/lib/"
    LD_LIBRARY_PATH=$openmp ldd "$library" >"$scratch/needed"
    while read -r name _ path; do
      case $name in
      libc.so* | libm.so* | libstdc++.so* | libgcc_s.so*) ;;
      *) [[ $path != /* ]] || cp -Lu "${path% (*}" "$dir/lib/$name" ;;
      esac
    done <"$scratch/needed"
  done
  link_runtimes "$dir/lib" "$llvm"
}

# Copies the recent runtimes and all that they link. NVIDIA's driver needs the
# parts of the C library that are named last.
collect_recent_libraries() {
  mkdir -p "$dir/lib-recent"
  "$dir/bin/in-recent" bash -eus "$dir/lib-recent" "$recent_llvm" "$loader" <<'END'
cd /usr/lib/x86_64-linux-gnu
for library in "../llvm-$2/lib/libomptarget.so.$2.1" libgomp.so.1 \
  libgomp-plugin-nvptx.so.1 libgfortran.so.5 libatomic.so.1 "$3" \
  libdl.so.2 libpthread.so.0 librt.so.1; do
  for path in "$library" $(ldd "./$library" | sed -n 's/.* => \(\S*\) .*/\1/p'); do
    cp -Lu "$path" "$1/"
  done
done
END
  link_runtimes "$dir/lib-recent" "$recent_llvm"
}

# write_wrapper NAME COMMAND, with the lines that set `offload` on stdin.
write_wrapper() {
  {
    cat <<END
#!/bin/bash
# ${1#gpu-} with the flags that offload to an NVIDIA GPU.
dir=\$(dirname "\$(dirname "\$(realpath "\$0")")")
END
    cat
    cat <<END
for argument; do
  case \$argument in
  -fopenmp | -fopenmp=* | -fopenacc) exec $2 "\${offload[@]}" "\$@" ;;
  esac
done
exec $2 "\$@"
END
  } >"$dir/bin/$1"
  chmod +x "$dir/bin/$1"
}

write_wrappers() {
  local name
  mkdir -p "$dir/bin"
  for name in clang clang++; do
    write_wrapper "gpu-$name-$llvm" "$name-$llvm" <<END
openmp=\$dir/${openmp#"$dir/"}
PATH=\$dir/cuda/bin:\$PATH
offload=(--start-no-unused-arguments
  "--offload-arch=\${ROWMAP_GPU_ARCH:-sm_90}" "--cuda-path=\$dir/cuda"
  -Wno-unknown-cuda-version -isystem "\$openmp/clang/$llvm/include"
  "--libomptarget-nvptx-bc-path=\$openmp" "-L\$openmp"
  -Xlinker -rpath -Xlinker "\$dir/lib" --end-no-unused-arguments)
END
    ln -sfn "gpu-$name-$llvm" "$dir/bin/gpu-$name"
  done
  for name in gcc g++ gfortran; do
    write_wrapper "gpu-$name-$gcc" "$name-$gcc" <<'END'
offload=(-no-pie -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80
  -foffload-options=nvptx-none=-lm -Xlinker -rpath -Xlinker "$dir/lib")
END
    ln -sfn "gpu-$name-$gcc" "$dir/bin/gpu-$name"
  done
}

write_recent_wrappers() {
  # Unlike a RUNPATH, an RPATH also serves the libraries' own dependencies.
  local name link="-Xlinker \"--dynamic-linker=\$dir/lib-recent/$loader\"
  -Xlinker --disable-new-dtags -Xlinker -rpath -Xlinker \"\$dir/lib-recent\""
  for name in {clang,clang++}-"$recent_llvm"; do
    write_wrapper "gpu-$name" "\"\$dir/bin/in-recent\" $name" <<END
PATH=\$dir/cuda/bin:\$PATH
offload=(--start-no-unused-arguments
  "--offload-arch=\${ROWMAP_GPU_ARCH:-sm_90}" "--cuda-path=\$dir/cuda"
  -Wno-unknown-cuda-version $link
  --end-no-unused-arguments)
END
  done
  for name in {gcc,g++,gfortran}-"$recent_gcc"; do
    write_wrapper "gpu-$name" "\"\$dir/bin/in-recent\" $name" <<END
offload=(-no-pie -foffload=nvptx-none -foffload-options=nvptx-none=-march=sm_80
  -foffload-options=nvptx-none=-lm -fcf-protection=none -fno-stack-protector
  $link)
END
  done
}

check_wrappers() {
  local compiler
  cat >"$scratch/kernel.c" <<'END'
int main(void) {
  int status = 1;
#pragma omp target map(from : status)
  status = 0;
  return status;
}
END
  for compiler; do
    "$dir/bin/$compiler" -fopenmp "$scratch/kernel.c" -o "$scratch/kernel" ||
      die "$compiler can't build a kernel"
  done
}

recent=false
if [[ ${1:-} == --recent ]]; then
  recent=true
  shift
fi
if (($# != 1)) || [[ $1 == -* ]]; then
  echo "usage: ${0##*/} [--recent] DIR" >&2
  exit 2
fi
mkdir -p "$1"
dir=$(realpath "$1")
openmp=$dir/openmp/usr/lib/llvm-$llvm/lib
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mapfile -t packages < <(compiler_packages "$llvm" "$gcc")
install_packages "${packages[@]}"
unpack_openmp
link_cuda
collect_libraries
write_wrappers
check_wrappers gpu-clang gpu-gcc
if $recent; then
  install_packages bubblewrap debootstrap
  install_recent_system
  write_entrance
  collect_recent_libraries
  write_recent_wrappers
  check_wrappers "gpu-clang-$recent_llvm" "gpu-gcc-$recent_gcc"
fi
echo "The GPU compilers are in $dir/bin."

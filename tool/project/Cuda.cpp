//===- Cuda.cpp - Flags for code that uses CUDA or HIP --------------------===//

#include "tool/project/Cuda.h"
#include "rules/core/Paths.h"
#include "tool/project/Flags.h"
#include "tool/project/Wrappers.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

/// Whether \p Root has all that Clang's CUDA mode includes. Some packages of
/// the toolkit leave out cuRAND.
bool isToolkit(StringRef Root) {
  return !Root.empty() && all_of(std::array{"bin", "include/cuda_runtime.h",
                                            "include/crt/host_defines.h",
                                            "include/curand_mtgp32_kernel.h"},
                                 [&](StringRef Part) {
                                   return sys::fs::exists(joinPath(Root, Part));
                                 });
}

/// The toolkit of this machine, or nothing.
std::string installedToolkit() {
  std::vector<std::string> Roots;
  for (StringRef Variable : {"CUDA_HOME", "CUDA_PATH"})
    Roots.push_back(sys::Process::GetEnv(Variable).value_or(""));
  if (ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc"))
    Roots.push_back(toolkitOf(*Nvcc));
  Roots.insert(Roots.end(), {"/usr/local/cuda", "/opt/cuda"});
  auto Found = find_if(Roots, isToolkit);
  return Found == Roots.end() ? "" : *Found;
}

/// The toolkit to parse \p J with, or nothing.
std::string findToolkit(const Job &J, ArrayRef<std::string> Args) {
  for (StringRef Arg : reverse(Args)) {
    if (Arg == "--no-offload-inc")
      return "";
    if (Arg.consume_front("--cuda-path=")) {
      std::string Root = realPath(Arg, J.Directory);
      return isToolkit(Root) ? Root : "";
    }
  }
  // A database comes with a checkout, so the path in it is never run.
  for (StringRef Word : ArrayRef(J.Command).take_front(2))
    if (sys::path::is_absolute(Word) && sys::path::filename(Word) == "nvcc")
      if (std::string Root = toolkitAround(Word); isToolkit(Root))
        return Root;
  static const std::string Installed = installedToolkit();
  return Installed;
}

bool isHip(ArrayRef<std::string> Args) { return languageFlag(Args) == "hip"; }

/// The installation of ROCm to parse \p J with, or nothing.
std::string findRocm(const Job &J, ArrayRef<std::string> Args) {
  std::vector<std::string> Roots;
  for (StringRef Arg : reverse(Args)) {
    if (Arg == "--no-offload-inc")
      return "";
    if (Arg.consume_front("--rocm-path=") || Arg.consume_front("--hip-path="))
      Roots.push_back(realPath(Arg, J.Directory));
  }
  // The compiler is in ROCm's bin or llvm/bin.
  for (StringRef Word : skipLaunchers(J.Command).take_front())
    for (StringRef Up : {"..", "../.."})
      if (sys::path::is_absolute(Word))
        Roots.push_back(realPath(joinPath(sys::path::parent_path(Word), Up)));
  for (StringRef Variable : {"HIP_PATH", "ROCM_PATH"})
    Roots.push_back(sys::Process::GetEnv(Variable).value_or(""));
  Roots.insert(Roots.end(), {"/opt/rocm", "/usr"});
  auto Found = find_if(Roots, [](StringRef Root) {
    return !Root.empty() &&
           sys::fs::exists(joinPath(Root, "include/hip/hip_runtime.h"));
  });
  return Found == Roots.end() ? "" : *Found;
}

std::vector<std::string> withHipFlags(const Job &J, ArrayRef<std::string> Args,
                                      StringRef FallbackDir) {
  // ROCm 6 and older need the wavefront's size, which Clang no longer defines.
  std::vector<std::string> All = {"--cuda-host-only",
                                  "-nogpulib",
                                  "-nogpuinc",
                                  "-D__HIP_PLATFORM_AMD__",
                                  "-D__AMDGCN_WAVEFRONT_SIZE=64",
                                  "-include",
                                  "__clang_hip_runtime_wrapper.h"};
  append_range(All, Args);
  // /usr/include has its place already, after the C++ library.
  if (const std::string Rocm = findRocm(J, Args); Rocm != "/usr")
    append_values(All, "-isystem",
                  Rocm.empty() ? FallbackDir.str() : joinPath(Rocm, "include"));
  return All;
}

} // namespace

bool isCuda(const Job &J, ArrayRef<std::string> Args) {
  if (StringRef Given = languageFlag(Args); !Given.empty())
    return Given == "cuda" || Given == "hip";
  return is_contained({".cu", ".cuh"}, sys::path::extension(J.File).lower());
}

std::vector<std::string> withCudaFlags(const Job &J, ArrayRef<std::string> Args,
                                       StringRef FallbackDir) {
  if (isHip(Args))
    return withHipFlags(J, Args, FallbackDir);
  std::string Toolkit = findToolkit(J, Args);
  std::vector<std::string> All;
  if (isCuda(J, Args))
    All = {"-xcuda",     "--cuda-host-only",
           "-nocudalib", "-fgpu-rdc",
           "-include",   joinPath(FallbackDir, "rowmap_cuda.h")};
  append_range(All, Args);
  if (Toolkit.empty())
    All.emplace_back("-nocudainc");
  else
    All.insert(All.end(), {"--cuda-path=" + Toolkit, "-idirafter",
                           joinPath(Toolkit, "include"), "-idirafter",
                           joinPath(Toolkit, "include/cccl")});
  return All;
}

StringRef toolkitAdvice(const Job &J, ArrayRef<std::string> Args) {
  if (isHip(Args) && findRocm(J, Args).empty())
    return "rowmap: note: without ROCm only the common part of HIP is "
           "declared; name it with '-- --rocm-path=DIR'\n";
  if (!isHip(Args) && isCuda(J, Args) && findToolkit(J, Args).empty())
    return "rowmap: note: without a CUDA toolkit only the common part of CUDA "
           "is declared; name one with '-- --cuda-path=DIR'\n";
  return "";
}

std::string withJoinedChevrons(StringRef Text) {
  static const Regex Launch("(>> *>)[[:space:]]*\\(");
  std::string Joined = Text.str();
  SmallVector<StringRef> Parts;
  for (size_t At = 0; (At = Text.find("<< <", At)) != StringRef::npos; ++At) {
    StringRef Statement = Text.slice(At, Text.find(';', At));
    if (Text.take_front(At).rtrim().ends_with("operator") ||
        !Launch.match(Statement, &Parts))
      continue;
    Joined.replace(At, 4, "<<< ");
    StringRef Close = Parts[1];
    Joined.replace(Close.data() - Text.data(), Close.size(),
                   std::string(Close.size() - 3, ' ') + ">>>");
  }
  return Joined;
}

} // namespace rowmap::cli

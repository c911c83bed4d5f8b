//===- Toolchain.cpp - Chooses the compiler and the device ----------------===//

#include "tool/verify/build/Toolchain.h"
#include "tool/project/Wrappers.h"
#include "tool/support/Files.h"
#include "tool/support/LlvmPaths.h"
#include "tool/verify/build/OffloadFlags.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rowmap::verify {
namespace {

constexpr char HostRuntimeText[] =
#include "tool/verify/build/HostRuntime.inc"
    ;

/// What a compiler says of itself.
struct Identity {
  std::string Path, Version;
  Family Kind = Family::Other;
  /// Whether it, or the user's flags, name a GPU already.
  bool NamesGpu = false;
  /// A GCC that was configured for no GPU, as conda-forge's is, doesn't list
  /// the variables that are declared for the device.
  bool ListsDeviceVariables = true;
};

Strings findPrograms(std::initializer_list<StringRef> Names) {
  Strings Found;
  for (StringRef Name : Names)
    if (ErrorOr<std::string> Path = sys::findProgramByName(Name);
        Path && sys::fs::can_execute(*Path))
      Found.push_back(cli::absolutePath(*Path));
  return Found;
}

StringRef nvccName(const Features &Uses) { return Uses.Hip ? "hipcc" : "nvcc"; }

Strings findNvcc(const Features &Uses) {
  return findPrograms({nvccName(Uses), Uses.Hip ? "/opt/rocm/bin/hipcc"
                                                : "/usr/local/cuda/bin/nvcc"});
}

/// The compilers that are worth a try, the best first.
Expected<Strings> candidates(const Options &O, const Sources &S) {
  Strings Found;
  std::string Wanted = "gcc";
  if (!O.Compiler.empty()) {
    Found = findPrograms({Wanted = O.Compiler});
  } else if (!S.Uses.OpenMP && !S.Uses.OpenACC) {
    Found = findNvcc(S.Uses);
    Wanted = nvccName(S.Uses);
  } else if (S.mainLanguage() == Language::Fortran) {
    Found = findPrograms(
        {llvmTool("gfortran"), Wanted = "gfortran", "gpu-gfortran"});
  } else if (S.Uses.OpenACC) {
    Found = findPrograms({llvmTool("gcc"), "gcc", "gpu-gcc"});
  } else {
    Found = findPrograms({llvmTool("clang"), "clang", "gpu-clang",
                          llvmTool("gcc"), "gcc", "gpu-gcc"});
    Wanted = "clang";
  }
  if (Found.empty())
    return createStringError("can't find the compiler '" + Wanted +
                             "'; install it, or name one with --cc");
  return Found;
}

Expected<Identity> identify(const std::string &Path, const Strings &Flags) {
  const StringRef Name = sys::path::filename(Path);
  bool IsNvcc = Name.contains("nvcc") || Name.contains("hipcc");
  Command Question{{Path, "--version"}};
  if (!IsNvcc) {
    Question.Args = {Path, "-###", "-fopenmp", "-c", "-x", "c", "/dev/null"};
    append_range(Question.Args, Flags);
  }
  Question.Environment["LC_ALL"] = "C";
  Expected<Transcript> Answer = capture(Question);
  if (!Answer)
    return Answer.takeError();
  StringRef Text = Answer->Text;
  Identity Result{Path};
  SmallVector<StringRef, 3> Match;
  if (Regex("(clang version|gcc version|release|HIP version:) ([0-9.]+)")
          .match(Text, &Match)) {
    Result.Version = Match[2];
    Result.Kind = Match[1].starts_with("clang") ? Family::Clang
                  : Match[1].starts_with("gcc") ? Family::Gcc
                  : IsNvcc                      ? Family::Nvcc
                                                : Family::Other;
  }
  // GCC echoes '-foffload-options', but not '-foffload'.
  static const Regex Gpu(
      "(\"-triple\" \"|-foffload(-options)?=)(nvptx|amdgcn)");
  Result.NamesGpu = Gpu.match(Text) || Gpu.match(shellLine(Flags));
  Result.ListsDeviceVariables =
      Result.Kind != Family::Gcc || Text.contains("OFFLOAD_TARGET_NAMES=");
  return Result;
}

/// Whether it is the one that rowmap was built with.
bool isOwnClang(const Identity &Compiler) {
  return Compiler.Path == cli::absolutePath(llvmTool("clang"));
}

/// The user's flags that any program for the device may need.
Strings deviceFlagsIn(const Strings &Flags) {
  Strings Found = sortFlags(Flags).Offload;
  copy_if(Flags, std::back_inserter(Found), [](StringRef Flag) {
    return (Flag.starts_with("--") && Flag.contains("-path=")) ||
           (Flag.starts_with("-L") && Flag.size() > 2);
  });
  return Found;
}

Strings directiveFlags(const Features &Uses) {
  Strings Flags;
  if (Uses.OpenMP)
    Flags.emplace_back("-fopenmp");
  if (Uses.OpenACC)
    Flags.emplace_back("-fopenacc");
  return Flags;
}

Strings gpuFlags(const Identity &Compiler) {
  if (Compiler.NamesGpu)
    return {};
  if (Compiler.Kind == Family::Clang)
    return {"--offload-arch=native"};
  // CUDA 13's assembler refuses the architectures that GCC 12 defaults to.
  return {"-foffload=nvptx-none",  "-foffload-options=nvptx-none=-misa=sm_80",
          "-foffload-options=-lm", "-no-pie",
          "-fcf-protection=none",  "-fno-stack-protector"};
}

/// Builds the least program with a kernel.
Expected<Transcript> buildKernel(const std::string &Compiler,
                                 const Strings &Flags,
                                 const std::string &Folder) {
  std::string Source = joinPath(Folder, "trial.c");
  if (Error E = writeText(Source, "int main(void) {\n#pragma omp target\n;\n"
                                  "return 0;\n}\n"))
    return E;
  Command Build{{Compiler, "-fopenmp", Source, "-o", Source + ".out"}};
  append_range(Build.Args, Flags);
  // GCC offloads only one model at a time.
  erase(Build.Args, "-fopenacc");
  return capture(Build);
}

Expected<bool> buildsForGpu(const Identity &Compiler, Strings Flags,
                            const std::string &Folder) {
  append_range(Flags, gpuFlags(Compiler));
  // An old Clang takes the flags, and builds for the host alone.
  Expected<Identity> WithFlags = identify(Compiler.Path, Flags);
  if (!WithFlags)
    return WithFlags.takeError();
  if (!WithFlags->NamesGpu)
    return false;
  Expected<Transcript> Result = buildKernel(Compiler.Path, Flags, Folder);
  if (!Result)
    return Result.takeError();
  return Result->Succeeded;
}

/// Keeps parallel regions if the compiler takes the directives at all, since a
/// program may count on its threads.
std::vector<Recipe> referenceRecipes(Family Kind, const Features &Uses,
                                     const std::string &HostRuntime) {
  if (Uses.Cuda)
    return {};
  if (Kind == Family::Clang)
    return {{{"-include", HostRuntime}, {"-fopenmp", "--no-offload-arch=all"}},
            {{"-include", HostRuntime},
             {"-fno-openmp", "-L" + llvmLibraryDir(), "-lomp"}}};
  if (Kind != Family::Gcc)
    return {{}};
  Recipe Parallel{{}, directiveFlags(Uses)};
  Parallel.After.emplace_back("-foffload=disable");
  return {Parallel, {{}, {"-fno-openmp", "-fno-openacc", "-lgomp"}}};
}

Recipe deviceRecipe(const Identity &Compiler, Device Target,
                    const Features &Uses) {
  if (Compiler.Kind == Family::Nvcc)
    return {{"-O2"}, {}};
  if (Compiler.Kind == Family::Other)
    return {};
  Recipe R{{}, directiveFlags(Uses)};
  if (Target == Device::Gpu) {
    R.Before = {"-O2"};
    append_range(R.After, gpuFlags(Compiler));
    return R;
  }
  bool IsGcc = Compiler.Kind == Family::Gcc;
  if (IsGcc) // its CPU device runs the kernels' host versions
    R.After.emplace_back("-foffload=disable");
  if (Target == Device::Guarded) {
    // The guard names lines, and follows frame pointers to the allocation.
    R.Before = {IsGcc ? "-g1" : "-gline-tables-only"};
    R.After.emplace_back("-fno-omit-frame-pointer");
    // Nothing refers to GCC's list of the device's variables.
    R.After.emplace_back(IsGcc ? "-Wl,--no-gc-sections"
                               : "-fopenmp-targets=" LLVM_HOST_TRIPLE);
  }
  return R;
}

/// Lets a compiler other than nvcc build code that calls CUDA.
Error addCudaRuntime(Toolchain &T, const Features &Uses) {
  Strings Found = findNvcc(Uses);
  if (Found.empty())
    return createStringError("can't find '" + nvccName(Uses) + "', which the " +
                             (Uses.Hip ? "HIP" : "CUDA") + " code needs");
  T.Nvcc = Found.front();
  if (Uses.Hip) {
    const std::string Home =
        sys::path::parent_path(sys::path::parent_path(cli::realPath(T.Nvcc)))
            .str();
    append_range(T.ForDevice.After,
                 Strings{"-D__HIP_PLATFORM_AMD__", "-I" + Home + "/include",
                         "-L" + Home + "/lib", "-Wl,-rpath," + Home + "/lib",
                         "-lamdhip64", "-lstdc++"});
    return Error::success();
  }
  std::string Home = cli::toolkitOf(T.Nvcc);
  append_range(T.ForDevice.After,
               Strings{"-isystem", Home + "/include", "-L" + Home + "/lib64",
                       "-Wl,-rpath," + Home + "/lib64", "-lcudart",
                       "-lstdc++"});
  return Error::success();
}

/// In a conda environment, GCC finds LLVM's omp.h before its own, and that one
/// tells each kernel that it runs on the host. This puts GCC's first.
Error preferOwnOmpHeader(Toolchain &T, const std::string &Folder) {
  if (!sys::fs::exists(sys::path::parent_path(T.Compiler) +
                       "/../include/omp.h"))
    return Error::success();
  Expected<Transcript> Own =
      capture({{T.Compiler, "-print-file-name=include/omp.h"}});
  if (!Own)
    return Own.takeError();
  StringRef Header = StringRef(Own->Text).trim();
  if (!sys::path::is_absolute(Header))
    return Error::success();
  std::string Headers = joinPath(Folder, "include");
  for (Recipe &R : concat<Recipe>(T.ForReference, MutableArrayRef(T.ForDevice)))
    R.Before.push_back("-isystem" + Headers);
  return writeText(joinPath(Headers, "omp.h"), textOrEmpty(Header));
}

Expected<Toolchain> assemble(const Identity &Compiler, Device Target,
                             const Options &O, const Sources &S,
                             const std::string &Folder) {
  std::string HostRuntime = joinPath(Folder, "host_runtime.h");
  if (Error E = writeText(HostRuntime, HostRuntimeText))
    return E;
  Toolchain T{Compiler.Kind, Compiler.Path};
  T.Description =
      StringRef(
          (sys::path::filename(Compiler.Path) + " " + Compiler.Version).str())
          .rtrim();
  StringRef(Compiler.Version).consumeInteger(10, T.MajorVersion);
  T.Target = Target;
  T.KeepsOffloadFlags =
      Compiler.Kind == Family::Other ||
      (Target == Device::Gpu && Compiler.Kind != Family::Nvcc);
  T.Flags = O.Flags;
  if (Compiler.Kind == Family::Nvcc)
    erase(T.Flags, "-fopenmp");
  T.ForDevice = deviceRecipe(Compiler, Target, S.Uses);
  // With line numbers, LLVM's runtime aborts on a ';' in the name of a source.
  if (any_of(concat<const std::string>(S.Loose, S.Tree),
             [](StringRef File) { return File.contains(';'); }))
    erase(T.ForDevice.Before, "-gline-tables-only");
  T.ForReference = referenceRecipes(Compiler.Kind, S.Uses, HostRuntime);
  // LLVM's own linker halves the time that a small program takes to build.
  if (isOwnClang(Compiler) && sys::fs::can_execute(llvmTool("ld.lld")))
    for (Recipe &R :
         concat<Recipe>(T.ForReference, MutableArrayRef(T.ForDevice)))
      R.Before.emplace_back("-fuse-ld=lld");
  if (Compiler.Kind == Family::Gcc)
    if (Error E = preferOwnOmpHeader(T, Folder))
      return E;
  if (S.Uses.Cuda && Compiler.Kind != Family::Nvcc)
    if (Error E = addCudaRuntime(T, S.Uses))
      return E;
  return T;
}

bool hasLlvmDevice() {
  return sys::fs::exists(llvmLibraryDir() + "/libomptarget.so") ||
         sys::fs::exists(llvmLibraryDir() + "/" LLVM_HOST_TRIPLE
                                            "/libomptarget.so");
}

/// Builds for the CPU device of \p Compiler, if that can run such code.
Expected<Toolchain> assembleWithoutGpu(const Identity &Compiler,
                                       const Options &O, const Sources &S,
                                       const std::string &Folder) {
  const Features &Uses = S.Uses;
  bool Guardable =
      !Uses.Cuda && ((Compiler.Kind == Family::Clang && !Uses.OpenACC) ||
                     (Compiler.Kind == Family::Gcc && !Uses.UnifiedMemory));
  bool MissesVariables =
      Guardable && Uses.DeclaresForDevice && !Compiler.ListsDeviceVariables;
  Expected<Toolchain> T = assemble(
      Compiler, Guardable && !MissesVariables ? Device::Guarded : Device::Host,
      O, S, Folder);
  if (T && !Guardable)
    T->Notes.emplace_back(
        "note: this code and compiler have no device but a GPU; "
        "--bundle packs for another machine");
  if (T && MissesVariables)
    T->Notes.emplace_back(
        "note: this GCC has no device for code with 'declare target' or 'acc "
        "declare', as it was built without offload; name one that has it with "
        "--cc, such as the system's /usr/bin/gcc");
  return T;
}

/// Takes \p First, the first of \p Paths, unless that is rowmap's own Clang
/// without its CPU device, and a GCC can stand in.
Expected<Toolchain> chooseWithoutGpu(const Identity &First,
                                     const Strings &Paths, const Options &O,
                                     const Sources &S,
                                     const std::string &Folder) {
  auto Gcc =
      find_if(Paths, [](StringRef Path) { return Path.ends_with("gcc"); });
  if (!isOwnClang(First) || hasLlvmDevice() || Gcc == Paths.end())
    return assembleWithoutGpu(First, O, S, Folder);
  Expected<Identity> StandIn = identify(*Gcc, {});
  if (!StandIn)
    return StandIn.takeError();
  Expected<Toolchain> T = assembleWithoutGpu(*StandIn, O, S, Folder);
  if (T)
    T->Notes.emplace_back("note: this LLVM has no CPU device (libomptarget), "
                          "so GCC builds the programs");
  return T;
}

} // namespace

std::string Toolchain::driverFor(Language L) const {
  if (Kind == Family::Nvcc)
    return Compiler;
  if (L == Language::Cuda)
    return Nvcc;
  // In the order of Language; longer names stand before their parts.
  static constexpr StringLiteral Siblings[][4] = {
      {"clang", "clang++", "", "flang"},
      {"gcc", "g++", "", "gfortran"},
      {"cc", "c++", "", "f95"}};
  StringRef Name = sys::path::filename(Compiler);
  for (const auto &Names : Siblings)
    for (StringRef Own : reverse(Names)) {
      size_t At = Name.rfind(Own);
      if (Own.empty() || At == StringRef::npos)
        continue;
      std::string Sibling = Compiler;
      Sibling.replace(Compiler.size() - Name.size() + At, Own.size(),
                      Names[static_cast<int>(L)]);
      return sys::fs::can_execute(Sibling) ? Sibling : Compiler;
    }
  return Compiler;
}

Error Toolchain::checkDevice(const std::string &Folder) const {
  if (Target == Device::Host || (Kind != Family::Clang && Kind != Family::Gcc))
    return Error::success();
  Strings All = ForDevice.Before;
  append_range(All, ForDevice.After);
  if (KeepsOffloadFlags)
    append_range(All, deviceFlagsIn(Flags));
  Expected<Transcript> Result = buildKernel(Compiler, All, Folder);
  if (!Result || Result->Succeeded)
    return Result.takeError();
  return createStringError(
      Description + " can't build any program for " +
      (Target == Device::Gpu ? "a GPU" : "the CPU device") +
      "; install its offload runtime, or name another with --cc:\n" +
      StringRef(Result->Text).trim());
}

Expected<Toolchain> chooseToolchain(const Options &O, const Sources &S,
                                    const std::string &Folder) {
  Expected<Strings> Paths = candidates(O, S);
  if (!Paths)
    return Paths.takeError();
  Strings Flags = deviceFlagsIn(O.Flags);
  Expected<Identity> First = identify(Paths->front(), Flags);
  if (!First)
    return First.takeError();
  if (O.Wanted == DeviceChoice::Gpu && O.Bundle.empty() && !findGpu())
    return createStringError("this machine has no GPU; --bundle packs the "
                             "programs for one that has");
  bool WantsGpu =
      O.Wanted == DeviceChoice::Gpu ||
      (O.Wanted == DeviceChoice::Auto && (!O.Bundle.empty() || findGpu()));
  Strings ToTryForGpu = WantsGpu ? *Paths : Strings();
  for (const std::string &Path : ToTryForGpu) {
    Expected<Identity> Compiler =
        Path == First->Path ? *First : identify(Path, Flags);
    if (!Compiler)
      return Compiler.takeError();
    bool Works = Compiler->Kind == Family::Nvcc ||
                 Compiler->Kind == Family::Other ||
                 (Compiler->NamesGpu && Paths->size() == 1);
    if (!Works)
      if (Error E = buildsForGpu(*Compiler, Flags, Folder).moveInto(Works))
        return E;
    if (Works)
      return assemble(*Compiler, Device::Gpu, O, S, Folder);
  }
  if (O.Wanted == DeviceChoice::Gpu)
    return createStringError(
        "found no compiler that builds for a GPU; name one with --cc, and its "
        "offload flags after '--'");
  Expected<Toolchain> T = chooseWithoutGpu(*First, *Paths, O, S, Folder);
  if (T && WantsGpu)
    T->Notes.emplace_back(
        "note: found no compiler that builds for a GPU; name one with --cc");
  return T;
}

} // namespace rowmap::verify

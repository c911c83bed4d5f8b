//===- Options.cpp - How a Fortran file is read ---------------------------===//

#include "rules/fortran/Options.h"
#include "rules/core/Job.h"
#include "rules/core/MemoryFlags.h"
#include "rules/core/Paths.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::fortran {

constexpr int NoLimit = 1000000;

/// Reads a flag that says how lines are laid out.
static void readForm(StringRef Flag, Options &How, int &Fixed, int &Free) {
  auto Length = [&] {
    int Columns = 0;
    return Flag.drop_front().getAsInteger(10, Columns) || Columns < 72
               ? NoLimit
               : Columns;
  };
  if (is_contained({"-ffixed-form", "-fixed", "-Mfixed", "-ffixed"}, Flag))
    How.IsFixedForm = true;
  else if (is_contained(
               {"-ffree-form", "-free", "-Mfree", "-Mfreeform", "-ffree"},
               Flag))
    How.IsFixedForm = false;
  else if (is_contained({"-extend-source", "-Mextend", "-132", "-N132"}, Flag))
    Fixed = 132;
  else if (Flag.consume_front("-ffixed-line-length"))
    Fixed = Length();
  else if (Flag.consume_front("-ffree-line-length"))
    Free = Length();
}

static void readDialect(StringRef Flag, Options &How) {
  if (is_contained({"-fdefault-integer-8", "-i8"}, Flag))
    How.IntegerKind = 8;
  else if (is_contained({"-fdefault-real-8", "-r8"}, Flag))
    How.RealKind = 8;
  else if (is_contained({"-cuda", "-Mcuda"}, Flag))
    How.IsCUDA = true;
  else if (Flag == "-fbackslash")
    How.HasBackslashEscapes = true;
  else if (std::optional<bool> IsShared = cli::sharesMemory(Flag))
    How.SharesMemory = *IsShared;
  else if (Flag.consume_front("-fopenmp-version="))
    How.MapsAllocatables |=
        !Flag.getAsInteger(10, How.OpenMPVersion) && How.OpenMPVersion >= 50;
}

/// Whether \p Word is a compiler that maps allocatable components. A gfortran
/// whose name has no version may be of any age.
static bool mapsAllocatables(StringRef Word) {
  StringRef Name = sys::path::filename(Word);
  unsigned Version = 0;
  if (!Name.split("gfortran-").second.consumeInteger(10, Version))
    return Version >= 15;
  return is_contained({"flang", "amdflang", "ifx", "mpiifx", "crayftn"},
                      Name.split('-').first);
}

Expected<Options> readOptions(const cli::Job &J, cli::Models Reads) {
  BumpPtrAllocator Arena;
  SmallVector<const char *> Args;
  for (const std::string &Arg : J.Command)
    Args.push_back(Arg.c_str());
  cl::ExpansionContext Expander(Arena, cl::TokenizeGNUCommandLine);
  if (Error E = Expander.setCurrentDir(J.Directory).expandResponseFiles(Args))
    return E;

  Options How{Reads};
  std::string Extension = sys::path::extension(J.File).lower();
  How.IsFixedForm =
      is_contained({".f", ".for", ".ftn", ".fpp", ".f77"}, Extension);
  How.IsCUDA = Extension == ".cuf";
  How.Directories = {sys::path::parent_path(J.File).str()};
  if (Reads.OpenMP)
    How.Macros.emplace_back("_OPENMP=202111");
  if (Reads.OpenACC)
    How.Macros.emplace_back("_OPENACC=201711");
  How.MapsAllocatables = any_of(ArrayRef(Args).take_front(2), mapsAllocatables);
  How.SharesMemory = any_of(Args, cli::impliesSharedMemory);
  int Fixed = 72, Free = 132;
  for (size_t I = 1; I < Args.size(); ++I) {
    StringRef Arg = Args[I];
    auto Takes = [&](StringRef Flag) {
      if (!Arg.consume_front(Flag))
        return false;
      if (Arg.empty() && I + 1 < Args.size())
        Arg = Args[++I];
      return true;
    };
    if (Arg.starts_with("@"))
      return createStringError("can't read the response file '" +
                               Arg.drop_front() + "'");
    if (any_of(std::array{"-I", "-isystem", "-J", "-module-dir", "-module"},
               Takes)) {
      How.Directories.push_back(cli::realPath(Arg, J.Directory));
    } else if (Takes("-D")) {
      How.Macros.push_back(Arg.str() + (Arg.contains('=') ? "" : "=1"));
    } else if (Takes("-U")) {
      How.Macros.push_back(Arg.str());
    } else {
      readForm(Arg, How, Fixed, Free);
      readDialect(Arg, How);
    }
  }
  if (How.RealKind == 8 && is_contained(J.Command, "-fdefault-real-8") &&
      !is_contained(J.Command, "-fdefault-double-8"))
    How.DoubleKind = 16;
  How.Directories.push_back(J.Directory);
  How.Columns = How.IsFixedForm ? Fixed : Free;
  return How;
}

} // namespace rowmap::fortran

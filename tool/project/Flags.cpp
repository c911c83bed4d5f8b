//===- Flags.cpp - Any compiler's command, for Clang ----------------------===//
//
// First the spellings of other compilers are rewritten or dropped, since Clang
// would misread some. Then Clang's own option table sorts the rest.
//
//===----------------------------------------------------------------------===//

#include "tool/project/Flags.h"
#include "rules/core/MemoryFlags.h"
#include "rules/core/Paths.h"
#include "tool/project/Wrappers.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
namespace options = clang::options;

namespace rowmap::cli {
namespace {

using Words = std::vector<std::string>;

/// \p Args with the words of each `@FILE` in its place. A relative name starts
/// at \p Directory. \p IsWindows chooses the rules for quotes.
Expected<Words> expandResponseFiles(ArrayRef<std::string> Args,
                                    StringRef Directory, bool IsWindows) {
  BumpPtrAllocator Arena;
  auto Expanded = cStrings(Args);
  cl::ExpansionContext Expander(Arena, IsWindows
                                           ? cl::TokenizeWindowsCommandLine
                                           : cl::TokenizeGNUCommandLine);
  if (Error E = Expander.setCurrentDir(Directory).expandResponseFiles(Expanded))
    return E;
  for (StringRef Arg : Expanded)
    if (Arg.consume_front("@"))
      return createStringError("can't read the response file '" + Arg + "'");
  return Words(Expanded.begin(), Expanded.end());
}

/// The words of the files that \p Args name with Clang's --config.
Expected<Words> configuredFlags(StringRef Compiler, ArrayRef<std::string> Args,
                                StringRef Directory) {
  Words Names, Folders;
  for (size_t I = 0; I < Args.size(); ++I) {
    auto [Flag, Value] = StringRef(Args[I]).split('=');
    if (Flag == "--config")
      Names.push_back(Value.empty() && I + 1 < Args.size() ? Args[++I]
                                                           : Value.str());
    else if (Flag == "--config-user-dir" || Flag == "--config-system-dir")
      Folders.push_back(realPath(Value, Directory));
  }
  if (Names.empty())
    return Words();
  if (auto Program = sys::findProgramByName(Compiler))
    Folders.emplace_back(sys::path::parent_path(realPath(*Program, Directory)));

  BumpPtrAllocator Arena;
  cl::ExpansionContext Reader(Arena, cl::tokenizeConfigFile);
  const auto SearchDirs = to_vector_of<StringRef>(Folders);
  Reader.setSearchDirs(SearchDirs);
  Words All;
  for (const std::string &Name : Names) {
    // Only a bare name is looked for in those folders.
    SmallString<128> File;
    if (!Reader.findConfigFile(StringRef(Name).contains('/')
                                   ? absolutePath(Name, Directory)
                                   : Name,
                               File))
      return createStringError("can't find the configuration file '" + Name +
                               "'");
    SmallVector<const char *> Configured;
    if (Error E = Reader.readConfigFile(File, Configured))
      return E;
    append_range(All, Configured);
  }
  return All;
}

/// \p Args must outlive the result.
opt::InputArgList parse(ArrayRef<std::string> Args,
                        options::ClangVisibility Driver) {
  unsigned MissingIndex = 0, MissingCount = 0;
  return clang::getDriverOptTable().ParseArgs(
      cStrings(Args), MissingIndex, MissingCount, opt::Visibility(Driver));
}

/// \p Args, the flags that cl or clang-cl gets in \p J, in GCC's spelling.
Words fromMsvc(Words Args, const Job &J) {
  // The source `/Users/a.c` is no /U flag.
  erase_if(Args, [&](StringRef Arg) {
    return Arg == "--" || absolutePath(Arg, J.Directory) == J.File;
  });
  // Clang would take `/openmp:llvm` for /o and a file.
  static const Regex OpenMP("^[-/](Qi?)?openmp(:|$)");
  for (std::string &Arg : Args)
    if (OpenMP.match(Arg))
      Arg = "/clang:-fopenmp";
  opt::InputArgList Parsed = parse(Args, options::CLOption);
  Words Spelled;
  for (const opt::Arg *A : Parsed) {
    opt::ArgStringList Rendered;
    switch (A->getOption().getID()) {
    case options::OPT__SLASH_imsvc:
      Spelled.insert(Spelled.end(), {"-isystem", A->getValue()});
      break;
    case options::OPT__SLASH_clang:
      Spelled.emplace_back(A->getValue());
      break;
    case options::OPT__SLASH_std:
      Spelled.push_back("-std=" + StringSwitch<std::string>(A->getValue())
                                      .Case("c++latest", "c++26")
                                      .Case("c++23preview", "c++23")
                                      .Case("clatest", "c23")
                                      .Default(A->getValue()));
      break;
    case options::OPT__SLASH_TC:
      Spelled.emplace_back("-xc");
      break;
    case options::OPT__SLASH_TP:
      Spelled.emplace_back("-xc++");
      break;
    case options::OPT_D: // `/DA#1` is `-DA=1`.
      Spelled.insert(Spelled.end(),
                     {"-D", Regex("^([^=#]*)#").sub("\\1=", A->getValue())});
      break;
    default:
      // Clang's table has /I, /U, /FI and others as aliases of GCC's flags.
      A->render(Parsed, Rendered);
      append_range(Spelled, Rendered);
    }
  }
  return Spelled;
}

bool affectsParsing(const opt::Arg &A) {
  static const Regex Irrelevant(
      "^-f(openmp|no-openmp|openacc|offload|sycl|plugin|pass-|module|profile|"
      "sanitize|time-|proc-stat|save-|diagnostics|crash-|error-|lto|pch-|"
      "coverage|xray)");
  auto IsAnyOf = [&](std::initializer_list<options::ID> IDs) {
    return any_of(IDs, [&](options::ID I) { return A.getOption().matches(I); });
  };
  if (IsAnyOf({options::OPT_M_Group, options::OPT_include_pch,
               options::OPT_mllvm, options::OPT_H, options::OPT_P,
               options::OPT_d_Group}))
    return false;
  if (IsAnyOf({options::OPT_offload_Group, options::OPT_cuda_Group,
               options::OPT_hip_Group, options::OPT_sycl_Group}))
    return IsAnyOf({options::OPT_cuda_path_EQ, options::OPT_rocm_path_EQ,
                    options::OPT_hip_path_EQ});
  if (IsAnyOf({options::OPT_f_Group, options::OPT_f_clang_Group}))
    return !Irrelevant.match(A.getSpelling());
  return IsAnyOf(
      {options::OPT_Preprocessor_Group, options::OPT_IncludePath_Group,
       options::OPT_m_Group, options::OPT_O_Group, options::OPT_std_EQ,
       options::OPT_ansi, options::OPT_x, options::OPT_target,
       options::OPT__sysroot_EQ, options::OPT_stdlib_EQ,
       options::OPT_gcc_toolchain, options::OPT_gcc_install_dir_EQ,
       options::OPT_pthread, options::OPT_nostdinc, options::OPT_nostdincxx,
       options::OPT_nostdlibinc, options::OPT_undef, options::OPT_trigraphs});
}

/// Those of Clang's flags in \p Args that can change what a source means. None
/// of them writes a file or loads code.
Words keepForParsing(ArrayRef<std::string> Args) {
  opt::InputArgList Parsed = parse(Args, options::ClangOption);
  opt::ArgStringList Kept;
  for (const opt::Arg *A : Parsed)
    if (affectsParsing(*A))
      A->render(Parsed, Kept);
  return {Kept.begin(), Kept.end()};
}

bool startsWithAny(StringRef Text, std::initializer_list<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Text.starts_with(P); });
}

/// Whether \p Compiler reads `.c` and `.h` files as C++.
bool isCxxDriver(StringRef Compiler) {
  return Compiler.contains("++") || Compiler.ends_with("CC") ||
         Compiler.ends_with("cxx") || Compiler.ends_with("icpx") ||
         Compiler.ends_with("icpc");
}

/// Flags of other compilers whose next word is a value.
bool takesForeignValue(StringRef Flag) {
  return is_contained(
      {"-ccbin", "--compiler-bindir", "-gencode", "--generate-code", "-code",
       "-arch", "-Xptxas", "--ptxas-options", "-Xnvlink", "-Xcudafe",
       "-Xfatbin", "-Xarchive", "--linker-options", "-tp", "-Xs",
       "-Xopenmp-target-backend", "-Xsycl-target-backend", "--diag_suppress"},
      Flag);
}

/// Flags whose value is a list of flags for a later stage.
bool passesFlagsOn(StringRef Flag) {
  return is_contained(
      {"-Xcompiler", "--compiler-options", "-Xclang", "-Xpreprocessor"}, Flag);
}

/// Clang's name for a flag that has a value, or else nothing.
StringRef clangName(StringRef Flag) {
  return StringSwitch<StringRef>(Flag)
      .Case("--include-path", "-I")
      .Cases({"--system-include", "-isystem"}, "-isystem")
      .Cases({"--pre-include", "--preinclude", "-include"}, "-include")
      .Case("--define-macro", "-D")
      .Case("--undefine-macro", "-U")
      .Cases({"--std", "-std"}, "-std=")
      .Cases({"--x", "-x"}, "-x")
      .Cases({"--options-file", "-optf"}, "@")
      .Cases({"--gcc-toolchain", "-gcc-toolchain"}, "--gcc-toolchain=")
      .Default("");
}

/// Splits the value of nvcc's -D at each comma that starts another macro.
Words splitMacros(StringRef List) {
  Words Macros(1);
  int Depth = 0;
  bool IsQuoted = false;
  while (!List.empty()) {
    bool IsEscaped = List.starts_with("\\,");
    char Next = List[IsEscaped];
    List = List.drop_front(1 + IsEscaped);
    IsQuoted ^= Next == '"';
    if (!IsQuoted)
      Depth += StringRef("({").contains(Next) - StringRef(")}").contains(Next);
    if (Next == ',' && !IsEscaped && !IsQuoted && Depth == 0 && !List.empty() &&
        (isAlpha(List.front()) || List.front() == '_'))
      Macros.emplace_back();
    else
      Macros.back() += Next;
  }
  return Macros;
}

/// The installation of GCC that \p Path lies in, or nothing. Clang takes only
/// its root, where nvc also takes the program or its directory.
std::string gccRoot(StringRef Path) {
  for (int Up = 0; Up < 3 && !Path.empty();
       ++Up, Path = sys::path::parent_path(Path))
    if (sys::fs::exists(joinPath(Path, "lib/gcc")) ||
        sys::fs::exists(joinPath(Path, "lib64/gcc")))
      return Path.str();
  return "";
}

/// How a compiler spells its flags.
enum class Syntax { Gcc, Nvcc, Msvc };

Syntax syntaxOf(ArrayRef<std::string> Command) {
  StringRef Compiler =
      sys::path::filename(Command.front(), sys::path::Style::windows);
  Compiler.consume_back_insensitive(".exe");
  if (Compiler.starts_with("nvcc"))
    return Syntax::Nvcc;
  return Compiler.equals_insensitive("cl") || Compiler.ends_with("-cl") ||
                 Compiler.contains("clang-cl") ||
                 is_contained(Command, "--driver-mode=cl")
             ? Syntax::Msvc
             : Syntax::Gcc;
}

Words splitList(StringRef List, StringRef Separators) {
  SmallVector<StringRef> Parts;
  SplitString(List, Parts, Separators);
  return {Parts.begin(), Parts.end()};
}

/// Rewrites the flags of other compilers in Clang's spelling, or drops them.
struct Translator {
  /// Translates \p Given. \p Depth counts the flags that they are the value of.
  Error add(ArrayRef<std::string> Given, unsigned Depth = 0);
  Words withValue(StringRef Name, StringRef Value) const;
  bool noteModel(StringRef Arg);
  void addPlain(StringRef Arg);

  const Job &J;
  Syntax Style;
  bool IsNvcc = Style == Syntax::Nvcc;

  Words Translated;
  /// Has all that the flags say of the programming models.
  ClangFlags Result;
  /// Whether a flag was seen that only nvc and its kind take.
  bool SawNvhpcFlag = false;
  /// Whether a flag lets C++ files hold CUDA, as `nvc++ -cuda` does.
  bool SawCudaFlag = false;
  /// Unset until a flag has a say.
  std::optional<bool> SharesMemory;
};

/// The words for the flag \p Name, as clangName() gives it, and its value.
Words Translator::withValue(StringRef Name, StringRef Value) const {
  if (Name == "-x" && Value == "cu")
    Value = "cuda";
  // nvcc takes a list wherever it takes a value.
  Words Items = IsNvcc && Name == "-D" ? splitMacros(Value)
                : Name == "--gcc-toolchain="
                    ? splitList(gccRoot(realPath(Value, J.Directory)), "")
                    : splitList(Value, IsNvcc ? "," : "");
  Words Spelled;
  for (const std::string &Item : Items)
    if (Name == "@" || Name.ends_with("="))
      Spelled.push_back(Name.str() + Item);
    else
      Spelled.insert(Spelled.end(), {Name.str(), Item});
  return Spelled;
}

/// Records what a flag says of the programming models, and tells whether it
/// has no other use.
bool Translator::noteModel(StringRef Arg) {
  auto [Name, Value] = Arg.split('=');
  if (std::optional<bool> IsShared = sharesMemory(Arg))
    SharesMemory = IsShared;
  else if (impliesSharedMemory(Arg))
    SharesMemory = SharesMemory.value_or(true);
  SawNvhpcFlag |= is_contained({"-acc", "-gpu", "-ta", "-Minfo"}, Name);
  if (Name == "-cuda" || Name == "-Mcuda") {
    SawCudaFlag = true;
  } else if (Name == "-fopenmp-version") {
    if (Value.getAsInteger(10, Result.OpenMPVersion))
      Result.OpenMPVersion = 0;
  } else if (is_contained({"-fopenmp", "-fiopenmp", "-qopenmp", "-openmp",
                           "-mp", "-homp", "-qsmp"},
                          Name)) {
    Result.OpenMP = true;
  } else if (is_contained({"-fopenacc", "-acc", "-ta", "-hacc"}, Name)) {
    Result.OpenACC = true;
  } else {
    return false;
  }
  return true;
}

void Translator::addPlain(StringRef Arg) {
  static const Regex NvidiaStandard("^--?(c|c\\+\\+)[0-9][0-9]$");
  // Clang would take Intel's -xHost for a language, and -ipo for a path.
  bool IsMisread = (Arg.starts_with("-x") &&
                    !is_contained({"-xc", "-xc++", "-xcuda", "-xhip"}, Arg)) ||
                   startsWithAny(Arg, {"-ipo", "-Minfo", "-Mcuda", "-gpu="});
  if (NvidiaStandard.match(Arg))
    Translated.push_back("-std=" + Arg.ltrim('-').str());
  else if (Arg.consume_front("-hstd="))
    Translated.push_back("-std=" + Arg.str());
  else if (!IsMisread)
    Translated.push_back(Arg.str());
}

Error Translator::add(ArrayRef<std::string> Given, unsigned Depth) {
  if (Depth > 16)
    return createStringError("response files include each other");
  Words Args;
  if (Error E = expandResponseFiles(Given, J.Directory, Style == Syntax::Msvc)
                    .moveInto(Args))
    return E;
  for (size_t I = 0; I < Args.size(); ++I) {
    StringRef Arg = Args[I];
    StringRef Flag = Arg.split('=').first;
    auto TakeValue = [&]() -> StringRef {
      if (Flag.size() < Arg.size())
        return Arg.substr(Flag.size() + 1);
      return I + 1 < Args.size() ? StringRef(Args[++I]) : "";
    };

    Words Nested;
    if (takesForeignValue(Flag)) {
      TakeValue();
    } else if (passesFlagsOn(Flag)) {
      // `-Xclang -include -Xclang FILE` is one flag in two pieces.
      StringRef Separators = IsNvcc ? ", " : "";
      Nested = splitList(TakeValue(), Separators);
      for (; I + 2 < Args.size() && Args[I + 1] == Flag; I += 2)
        append_range(Nested, splitList(Args[I + 2], Separators));
    } else if (Arg.starts_with("-Wp,")) {
      Nested = splitList(Arg.substr(4), ",");
    } else if (StringRef Name = clangName(Flag); Name == "@") {
      Nested = withValue(Name, TakeValue());
    } else if (!Name.empty()) {
      append_range(Translated, withValue(Name, TakeValue()));
    } else if (IsNvcc && startsWithAny(Arg, {"-I", "-D", "-U"})) {
      StringRef Value =
          Arg.size() == 2 ? TakeValue() : Arg.substr(2).ltrim('=');
      append_range(Translated, withValue(Arg.take_front(2), Value));
    } else if (Arg == "-h") { // Cray's `-h omp` is `-homp`.
      if (StringRef Value = TakeValue(); !Value.empty())
        Nested = {"-h" + Value.str()};
    } else if (!noteModel(Arg)) {
      addPlain(Arg);
    }
    if (!Nested.empty())
      if (Error E = add(Nested, Depth + 1))
        return E;
  }
  return Error::success();
}

} // namespace

ArrayRef<std::string> skipLaunchers(ArrayRef<std::string> Command) {
  auto IsLauncher = [](StringRef Word) {
    return is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache",
                         "env", "time"},
                        sys::path::filename(Word)) ||
           (Word.contains('=') && !Word.split('=').first.contains('/'));
  };
  while (Command.size() > 1 && IsLauncher(Command[0]) &&
         !Command[1].starts_with("-"))
    Command = Command.drop_front();
  return Command;
}

SmallVector<const char *> cStrings(ArrayRef<std::string> Args) {
  return SmallVector<const char *>(
      map_range(Args, std::mem_fn(&std::string::c_str)));
}

StringRef languageFlag(ArrayRef<std::string> Args) {
  for (size_t I = Args.size(); I-- > 1;)
    if (Args[I - 1] == "-x")
      return Args[I];
  return "";
}

Expected<ClangFlags> translateCommand(const Job &J) {
  ArrayRef<std::string> Command = skipLaunchers(J.Command);
  if (Command.empty())
    return createStringError("the compile command is empty");
  StringRef Compiler = sys::path::filename(Command.front());

  Translator T{J, syntaxOf(Command)};
  const bool IsMsvc = T.Style == Syntax::Msvc;
  Words Args, Configured;
  if (Error E = expandResponseFiles(Command.drop_front(), J.Directory, IsMsvc)
                    .moveInto(Args))
    return E;
  if (Error E = configuredFlags(Command.front(), Args, J.Directory)
                    .moveInto(Configured))
    return E;
  for (const Words &Part : {Configured, IsMsvc ? fromMsvc(Args, J) : Args,
                            wrapperFlags(Command.front(), J.Directory)})
    if (Error E = T.add(Part))
      return E;

  ClangFlags Flags = T.Result;
  Flags.Args = keepForParsing(T.Translated);
  if (IsMsvc)
    Flags.Args.insert(Flags.Args.begin(), "-fms-extensions");
  // The driver would pass this on only along with -fopenmp.
  if (T.SharesMemory.value_or(false))
    Flags.Args.insert(Flags.Args.end(), {"-Xclang", "-fopenmp-force-usm"});
  Flags.IsForeign =
      startsWithAny(Compiler, {"nvc", "pgc", "ic", "mpi", "cray", "hipcc"});
  // Behind a wrapper, only the flags tell.
  bool IsWrapper =
      Compiler.starts_with("mpi") || Compiler.equals_insensitive("cc");
  Flags.IsNvhpc =
      is_contained({"nvc", "nvc++", "pgcc", "pgc++", "pgCC"}, Compiler) ||
      (IsWrapper && T.SawNvhpcFlag);
  StringRef Extension = sys::path::extension(J.File);
  if (languageFlag(Flags.Args).empty() &&
      (Extension == ".hip" ||
       (Compiler.starts_with("hipcc") && Extension != ".c")))
    Flags.Args.insert(Flags.Args.end(), {"-x", "hip"});
  // hipcc defines it for C too.
  if (Compiler.starts_with("hipcc"))
    Flags.Args.insert(Flags.Args.begin(), {"-D", "__HIP_PLATFORM_AMD__"});
  if (T.SawCudaFlag && (Extension != ".c" || isCxxDriver(Compiler)))
    Flags.Args.insert(Flags.Args.end(), {"-x", "cuda"});
  if (isCxxDriver(Compiler))
    Flags.Args.insert(Flags.Args.begin(), "--driver-mode=g++");
  return Flags;
}

} // namespace rowmap::cli

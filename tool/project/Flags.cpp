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
#include "llvm/Support/StringSaver.h"

using namespace llvm;
namespace options = clang::options;

namespace rowmap::cli {
namespace {

using Words = SmallVector<const char *, 64>;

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
SmallVector<std::string> splitMacros(StringRef List) {
  SmallVector<std::string> Macros(1);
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

class Translator {
public:
  Translator(const Job &J, Syntax Style)
      : J(J), Style(Style), IsNvcc(Style == Syntax::Nvcc) {}

  /// Rewrites \p Args in Clang's spelling, and adds them to the command.
  Error add(ArrayRef<std::string> Args) {
    Words Pending;
    for (const std::string &Arg : Args)
      Pending.push_back(keep(Arg));
    if (Style == Syntax::Msvc)
      if (Error E = translateMsvc(Pending))
        return E;
    return add(std::move(Pending), 0);
  }

  /// Adds the flags in the files that \p Command names with Clang's --config.
  Error addConfigFiles(ArrayRef<std::string> Command);

  /// Whether a flag was seen that only nvc and its kind take.
  bool sawNvhpcFlag() const { return SawNvhpcFlag; }
  /// Whether a flag lets C++ files hold CUDA, as `nvc++ -cuda` does.
  bool sawCudaFlag() const { return SawCudaFlag; }

  ClangFlags finish();

private:
  /// A copy of \p Word with a null character, which lasts as long as this.
  const char *keep(const Twine &Word) { return Saver.save(Word).begin(); }
  Error add(Words Args, unsigned Depth);
  Error expandResponseFiles(Words &Args);
  Error translateMsvc(Words &Args);
  Words withValue(StringRef Name, StringRef Value);
  Words splitList(StringRef List, StringRef Separators);
  bool noteModel(StringRef Arg);
  void addPlain(StringRef Arg);

  const Job &J;
  Syntax Style;
  bool IsNvcc;
  bool SawNvhpcFlag = false, SawCudaFlag = false;
  /// Unset until a flag has a say.
  std::optional<bool> SharesMemory;
  BumpPtrAllocator Arena;
  StringSaver Saver{Arena};
  Words Translated;
  ClangFlags Result;
};

Error Translator::expandResponseFiles(Words &Args) {
  cl::ExpansionContext Expander(Arena, Style == Syntax::Msvc
                                           ? cl::TokenizeWindowsCommandLine
                                           : cl::TokenizeGNUCommandLine);
  if (Error E = Expander.setCurrentDir(J.Directory).expandResponseFiles(Args))
    return E;
  for (StringRef Arg : Args)
    if (Arg.consume_front("@"))
      return createStringError("can't read the response file '" + Arg + "'");
  return Error::success();
}

Error Translator::addConfigFiles(ArrayRef<std::string> Command) {
  Words Args;
  for (const std::string &Arg : Command.drop_front())
    Args.push_back(keep(Arg));
  if (Error E = expandResponseFiles(Args))
    return E;
  SmallVector<StringRef> Names, Folders;
  for (size_t I = 0; I < Args.size(); ++I) {
    auto [Flag, Value] = StringRef(Args[I]).split('=');
    if (Flag == "--config")
      Names.push_back(Value.empty() && I + 1 < Args.size() ? Args[++I] : Value);
    else if (Flag == "--config-user-dir" || Flag == "--config-system-dir")
      Folders.push_back(keep(realPath(Value, J.Directory)));
  }
  if (Names.empty())
    return Error::success();
  if (auto Compiler = sys::findProgramByName(Command.front()))
    Folders.push_back(
        keep(sys::path::parent_path(realPath(*Compiler, J.Directory))));

  cl::ExpansionContext Reader(Arena, cl::tokenizeConfigFile);
  Reader.setSearchDirs(Folders);
  for (StringRef Name : Names) {
    // Only a bare name is looked for in those folders.
    SmallString<128> File;
    if (!Reader.findConfigFile(
            Name.contains('/') ? keep(absolutePath(Name, J.Directory)) : Name,
            File))
      return createStringError("can't find the configuration file '" + Name +
                               "'");
    Words Configured;
    if (Error E = Reader.readConfigFile(File, Configured))
      return E;
    if (Error E = add(std::move(Configured), 0))
      return E;
  }
  return Error::success();
}

/// Rewrites the flags of cl and clang-cl in GCC's spelling.
Error Translator::translateMsvc(Words &Args) {
  if (Error E = expandResponseFiles(Args))
    return E;
  // The source `/Users/a.c` is no /U flag.
  erase_if(Args, [&](StringRef Arg) {
    return Arg == "--" || absolutePath(Arg, J.Directory) == J.File;
  });
  // Clang would take `/openmp:llvm` for /o and a file.
  static const Regex OpenMP("^[-/](Qi?)?openmp(:|$)");
  for (const char *&Arg : Args)
    if (OpenMP.match(Arg))
      Arg = "/clang:-fopenmp";
  unsigned MissingIndex = 0, MissingCount = 0;
  opt::InputArgList Parsed = clang::getDriverOptTable().ParseArgs(
      Args, MissingIndex, MissingCount, opt::Visibility(options::CLOption));
  Words Spelled;
  for (const opt::Arg *A : Parsed) {
    opt::ArgStringList Rendered;
    switch (A->getOption().getID()) {
    case options::OPT__SLASH_imsvc:
      Spelled.append({"-isystem", keep(A->getValue())});
      break;
    case options::OPT__SLASH_clang:
      Spelled.push_back(keep(A->getValue()));
      break;
    case options::OPT__SLASH_std:
      Spelled.push_back(keep("-std=" + StringSwitch<StringRef>(A->getValue())
                                           .Case("c++latest", "c++26")
                                           .Case("c++23preview", "c++23")
                                           .Case("clatest", "c23")
                                           .Default(A->getValue())));
      break;
    case options::OPT__SLASH_TC:
      Spelled.push_back("-xc");
      break;
    case options::OPT__SLASH_TP:
      Spelled.push_back("-xc++");
      break;
    case options::OPT_D: // `/DA#1` is `-DA=1`.
      Spelled.append(
          {"-D", keep(Regex("^([^=#]*)#").sub("\\1=", A->getValue()))});
      break;
    default:
      // Clang's table has /I, /U, /FI and others as aliases of GCC's flags.
      A->render(Parsed, Rendered);
      for (StringRef Word : Rendered)
        Spelled.push_back(keep(Word));
    }
  }
  Args = std::move(Spelled);
  return Error::success();
}

Words Translator::splitList(StringRef List, StringRef Separators) {
  SmallVector<StringRef> Parts;
  SplitString(List, Parts, Separators);
  Words Saved;
  for (StringRef Part : Parts)
    Saved.push_back(keep(Part));
  return Saved;
}

/// The words for the flag \p Name, as clangName() gives it, and its value.
Words Translator::withValue(StringRef Name, StringRef Value) {
  if (Name == "-x" && Value == "cu")
    Value = "cuda";
  if (Name == "--gcc-toolchain=")
    Value = keep(gccRoot(realPath(Value, J.Directory)));
  Words Spelled;
  // nvcc takes a list wherever it takes a value.
  if (IsNvcc && Name == "-D") {
    for (const std::string &Macro : splitMacros(Value))
      Spelled.append({"-D", keep(Macro)});
    return Spelled;
  }
  for (const char *Item : splitList(Value, IsNvcc ? "," : "")) {
    if (Name == "@" || Name.ends_with("="))
      Spelled.push_back(keep(Name + Item));
    else
      Spelled.append({keep(Name), Item});
  }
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
  if (NvidiaStandard.match(Arg))
    Arg = Saver.save("-std=" + Arg.ltrim('-'));
  else if (Arg.consume_front("-hstd="))
    Arg = Saver.save("-std=" + Arg);
  // Clang would take Intel's -xHost for a language, and -ipo for a path.
  else if ((Arg.starts_with("-x") &&
            !is_contained({"-xc", "-xc++", "-xcuda", "-xhip"}, Arg)) ||
           startsWithAny(Arg, {"-ipo", "-Minfo", "-Mcuda", "-gpu="}))
    return;
  Translated.push_back(keep(Arg));
}

Error Translator::add(Words Args, unsigned Depth) {
  if (Depth > 16)
    return createStringError("response files include each other");
  if (Error E = expandResponseFiles(Args))
    return E;
  for (size_t I = 0; I < Args.size(); ++I) {
    StringRef Arg = Args[I];
    StringRef Flag = Arg.split('=').first;
    auto TakeValue = [&]() -> StringRef {
      if (Flag.size() < Arg.size())
        return Arg.substr(Flag.size() + 1);
      return I + 1 < Args.size() ? Args[++I] : "";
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
      Nested = {keep("-h" + TakeValue())};
      if (Nested[0] == Arg)
        Nested.clear();
    } else if (!noteModel(Arg)) {
      addPlain(Arg);
    }
    if (!Nested.empty())
      if (Error E = add(std::move(Nested), Depth + 1))
        return E;
  }
  return Error::success();
}

/// Whether \p A can change what the source means. Nothing that is kept writes
/// a file or loads code.
bool affectsParsing(const opt::Arg &A) {
  auto IsAnyOf = [&](std::initializer_list<options::ID> IDs) {
    return any_of(IDs, [&](options::ID I) { return A.getOption().matches(I); });
  };
  if (IsAnyOf({options::OPT_M_Group, options::OPT_include_pch,
               options::OPT_mllvm, options::OPT_H, options::OPT_P,
               options::OPT_d_Group}))
    return false;
  if (IsAnyOf({options::OPT_offload_Group, options::OPT_cuda_Group,
               options::OPT_hip_Group, options::OPT_sycl_Group}))
    return IsAnyOf({options::OPT_cuda_path_EQ});
  if (IsAnyOf({options::OPT_f_Group, options::OPT_f_clang_Group}))
    return !startsWithAny(
        A.getSpelling(),
        {"-fopenmp", "-fno-openmp", "-fopenacc", "-foffload",     "-fsycl",
         "-fplugin", "-fpass-",     "-fmodule",  "-fprofile",     "-fsanitize",
         "-ftime-",  "-fproc-stat", "-fsave-",   "-fdiagnostics", "-fcrash-",
         "-ferror-", "-flto",       "-fpch-",    "-fcoverage",    "-fxray"});
  return IsAnyOf(
      {options::OPT_Preprocessor_Group, options::OPT_IncludePath_Group,
       options::OPT_m_Group, options::OPT_O_Group, options::OPT_std_EQ,
       options::OPT_ansi, options::OPT_x, options::OPT_target,
       options::OPT__sysroot_EQ, options::OPT_stdlib_EQ,
       options::OPT_gcc_toolchain, options::OPT_gcc_install_dir_EQ,
       options::OPT_pthread, options::OPT_nostdinc, options::OPT_nostdincxx,
       options::OPT_nostdlibinc, options::OPT_undef, options::OPT_trigraphs});
}

ClangFlags Translator::finish() {
  unsigned MissingIndex = 0, MissingCount = 0;
  opt::InputArgList Parsed = clang::getDriverOptTable().ParseArgs(
      Translated, MissingIndex, MissingCount,
      opt::Visibility(options::ClangOption));
  opt::ArgStringList Kept;
  for (const opt::Arg *A : Parsed)
    if (affectsParsing(*A))
      A->render(Parsed, Kept);
  Result.Args.assign(Kept.begin(), Kept.end());
  if (Style == Syntax::Msvc)
    Result.Args.insert(Result.Args.begin(), "-fms-extensions");
  Result.IsHip = Parsed.getLastArgValue(options::OPT_x) == "hip";
  // The driver would pass this on only along with -fopenmp.
  if (SharesMemory.value_or(false))
    Result.Args.insert(Result.Args.end(), {"-Xclang", "-fopenmp-force-usm"});
  return std::move(Result);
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

Expected<ClangFlags> translateCommand(const Job &J) {
  ArrayRef<std::string> Command = skipLaunchers(J.Command);
  if (Command.empty())
    return createStringError("the compile command is empty");
  StringRef Compiler = sys::path::filename(Command.front());

  Translator T(J, syntaxOf(Command));
  if (Error E = T.addConfigFiles(Command))
    return E;
  if (Error E = T.add(Command.drop_front()))
    return E;
  if (Error E = T.add(wrapperFlags(Command.front(), J.Directory)))
    return E;
  ClangFlags Flags = T.finish();
  Flags.IsForeign =
      startsWithAny(Compiler, {"nvc", "pgc", "ic", "mpi", "cray"});
  // Behind a wrapper, only the flags tell.
  bool IsWrapper =
      Compiler.starts_with("mpi") || Compiler.equals_insensitive("cc");
  Flags.IsNvhpc =
      is_contained({"nvc", "nvc++", "pgcc", "pgc++", "pgCC"}, Compiler) ||
      (IsWrapper && T.sawNvhpcFlag());
  StringRef Extension = sys::path::extension(J.File);
  Flags.IsHip |= Extension == ".hip" ||
                 (Compiler.starts_with("hipcc") && Extension != ".c");
  if (T.sawCudaFlag() && (Extension != ".c" || isCxxDriver(Compiler)))
    Flags.Args.insert(Flags.Args.end(), {"-x", "cuda"});
  if (isCxxDriver(Compiler))
    Flags.Args.insert(Flags.Args.begin(), "--driver-mode=g++");
  return Flags;
}

} // namespace rowmap::cli

//===- FlagFiles.cpp - Flags that a command keeps in files ----------------===//

#include "tool/project/FlagFiles.h"
#include "rules/core/Paths.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace rowmap::cli {

Expected<Words> expandResponseFiles(ArrayRef<std::string> Args,
                                    StringRef Directory, bool IsWindows) {
  BumpPtrAllocator Arena;
  auto Expanded = to_vector(map_range(Args, std::mem_fn(&std::string::c_str)));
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

} // namespace rowmap::cli

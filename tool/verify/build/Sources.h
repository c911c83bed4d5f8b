//===- Sources.h - The user's files, and copies of them ---------*- C++ -*-===//
//
// A copy holds each file under its absolute path, so that relative includes
// lead to the same places in it as they do outside.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_BUILD_SOURCES_H
#define ROWMAP_VERIFY_BUILD_SOURCES_H

#include "tool/verify/build/Options.h"
#include <set>

namespace rowmap::verify {

/// In rising order of what it takes to link them. HIP counts as CUDA.
enum class Language { C, Cxx, Cuda, Fortran };

std::optional<Language> languageOf(llvm::StringRef File);

/// What the text of the sources shows that they use.
struct Features {
  bool OpenMP = false, OpenACC = false, Cuda = false;
  /// Whether that CUDA is HIP.
  bool Hip = false;
  bool UnifiedMemory = false;
  /// Whether a global variable may have a copy on the device.
  bool DeclaresForDevice = false;
};

struct Sources {
  /// The files to compile and rewrite. All paths here are absolute.
  Strings Units;
  /// For loose files: the units, and the headers and settings that they read.
  std::set<std::string> Loose;
  /// For a project: its folder, and all that is copied of it.
  std::string Root;
  Strings Tree;
  Features Uses;
  /// Whether the toolchain depends on which of the files a build compiles.
  bool IsMixed = false;

  /// The language whose compiler links the program.
  Language mainLanguage() const;
  /// Whether a unit is in C, C++ or CUDA.
  bool hasC() const;
};

llvm::Expected<Sources> findSources(const Options &O);

/// Narrows the units and the features of \p S to the files that a build has
/// \p Read, given by their real paths.
void keepToFiles(const Options &O, const std::set<std::string> &Read,
                 Sources &S);

/// Copies the sources into the folder \p Copy.
llvm::Error copySources(const Sources &S, const std::string &Copy);

/// \p Flags, changed so that a compiler prefers the headers in \p Copy.
Strings redirectIncludes(const Strings &Flags, const std::string &Copy);
/// The same, where \p CopyOf tells the counterpart of a path in \p Flags.
Strings
redirectIncludes(const Strings &Flags,
                 llvm::function_ref<std::string(llvm::StringRef)> CopyOf);

} // namespace rowmap::verify

#endif

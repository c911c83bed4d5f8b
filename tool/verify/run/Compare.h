//===- Compare.h - Compares what two programs produced ----------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_RUN_COMPARE_H
#define ROWMAP_VERIFY_RUN_COMPARE_H

#include "tool/verify/run/Plan.h"

namespace rowmap::verify {

/// What a program leaves to be compared.
struct Products {
  std::string Printed;
  /// By their absolute paths, as if the program hadn't run in a copy.
  std::map<std::string, std::string> Files;
  /// Its standard error; unset where only the standard output is known.
  std::optional<std::string> Errors;
  /// How the fix has moved the lines of its sources.
  LineMaps Edited;
};

struct Difference {
  std::string Text;
  /// Why it may not be the program's fault; empty if it is.
  llvm::StringRef Doubt = {};

  bool isCertain() const { return Doubt.empty(); }
};

/// Describes the first difference from \p Wanted, and prefers a certain one.
/// Lines that match a pattern of \p Settings, blank lines and the amount of
/// white space don't count. Numbers x and y are equal if
/// |x - y| <= tolerance * max(1, |x|, |y|). Binary files must be the same.
/// Given the products of a \p Serial build, a place counts only if that build
/// agrees with \p Wanted there.
std::optional<Difference> firstDifference(const Products &Wanted,
                                          const Products &Got,
                                          const RunSettings &Settings,
                                          const Products *Serial = nullptr);

} // namespace rowmap::verify

#endif

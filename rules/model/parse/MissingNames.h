//===- MissingNames.h - What Clang's omp.h lacks ----------------*- C++ -*-===//

#ifndef ROWMAP_MODEL_PARSE_MISSINGNAMES_H
#define ROWMAP_MODEL_PARSE_MISSINGNAMES_H

#include "clang/Sema/ExternalSemaSource.h"

namespace rowmap::cli {

/// Supplies OpenMP's `omp_initial_device` where a lookup
/// finds none. A header would clash with the programs that define their own.
class MissingNames : public clang::ExternalSemaSource {
public:
  bool LookupUnqualified(clang::LookupResult &Result, clang::Scope *) override;
};

} // namespace rowmap::cli

#endif

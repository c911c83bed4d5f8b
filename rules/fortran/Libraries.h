//===- Libraries.h - Names that belong to well-known libraries --*- C++ -*-===//
//
// Such code comes without sources, and knows nothing of the program's data.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_LIBRARIES_H
#define ROWMAP_FORTRAN_LIBRARIES_H

#include "llvm/ADT/StringRef.h"

namespace rowmap::fortran {

bool isLibraryModule(llvm::StringRef Name);

/// Whether the procedure \p Name reaches nothing but its arguments.
bool isLibraryProcedure(llvm::StringRef Name);

/// Whether \p Name is an intrinsic function of gfortran that Flang lacks.
bool isGnuFunction(llvm::StringRef Name);

/// Whether the intrinsic \p Name asks about its argument, but doesn't read it.
bool isInquiry(llvm::StringRef Name);

} // namespace rowmap::fortran

#endif

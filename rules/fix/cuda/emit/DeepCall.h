//===- DeepCall.h - A macro of rowmap.h for a CUDA call ---------*- C++ -*-===//

#ifndef ROWMAP_FIX_CUDA_EMIT_DEEPCALL_H
#define ROWMAP_FIX_CUDA_EMIT_DEEPCALL_H

#include "rules/fix/directives/emit/Walk.h"

namespace rowmap::cuda {

struct DeepCall {
  std::string Macro;
  std::vector<std::string> Arguments;
  /// Its index and its steps, if it has any, follow the arguments.
  Walk Deep;
  /// A variable that only the replaced call used, or empty.
  std::string Unused;
  /// The call or the argument that it replaces.
  clang::CharSourceRange Range;
};

/// \p Style is that of the statement that the call is in.
Edit emit(const DeepCall &Call, const Layout &Style);

} // namespace rowmap::cuda

#endif

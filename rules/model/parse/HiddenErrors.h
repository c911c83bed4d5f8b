//===- HiddenErrors.h - Errors that hiding a length costs -------*- C++ -*-===//

#ifndef ROWMAP_MODEL_PARSE_HIDDENERRORS_H
#define ROWMAP_MODEL_PARSE_HIDDENERRORS_H

#include "rules/model/Program.h"

namespace rowmap {

/// Reports what Sema would have said of the sections of true arrays, had it
/// seen their outer lengths (see HiddenLengths.h).
void reportHiddenErrors(const Program &In);

} // namespace rowmap

#endif

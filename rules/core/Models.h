//===- Models.h - Which directives a parse reads ----------------*- C++ -*-===//

#ifndef ROWMAP_CORE_MODELS_H
#define ROWMAP_CORE_MODELS_H

namespace rowmap::cli {

/// The directives of a model that is off are comments.
struct Models {
  bool OpenMP = false;
  bool OpenACC = false;
};

} // namespace rowmap::cli

#endif

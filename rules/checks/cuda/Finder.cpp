//===- Finder.cpp - What the rules for CUDA share -------------------------===//

#include "rules/checks/cuda/Finder.h"

using namespace clang;

namespace rowmap {
namespace {

struct SharedEvents : CudaEvents {
  explicit SharedEvents(Unit &File)
      : CudaEvents(File.get<DataFlow>(), File.get<UseIndex>()) {}
};

} // namespace

const CudaEvents *cudaEvents(Unit &File) {
  const ASTContext &Context = File.program().context();
  const bool NamesCuda =
      llvm::any_of(ArrayRef<StringRef>{"cudaMalloc", "cudaMemcpy", "cudaFree",
                                       "cublasHandle_t"},
                   [&](StringRef Name) {
                     return Context.Idents.find(Name) != Context.Idents.end();
                   });
  return NamesCuda ? &File.get<SharedEvents>() : nullptr;
}

} // namespace rowmap

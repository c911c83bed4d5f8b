//===- Module.cpp - Registers the checks with clang-tidy ------------------===//

#include "clang-tidy/ClangTidyModule.h"
#include "rules/checks/WrongMemorySpaceCheck.h"
#include "rules/checks/cuda/CudaHostTableCheck.h"
#include "rules/checks/directives/LostCopyBackCheck.h"
#include "rules/checks/directives/PointerSectionCheck.h"
#include "rules/checks/directives/ShallowMapCheck.h"
#include "rules/checks/directives/UnattachedRowsCheck.h"

namespace rowmap {
namespace {

class RowmapModule : public clang::tidy::ClangTidyModule {
public:
  void
  addCheckFactories(clang::tidy::ClangTidyCheckFactories &Factories) override {
    Factories.registerCheck<AccPointerSectionCheck>(
        "rowmap-acc-pointer-section");
    Factories.registerCheck<CudaHostTableCheck>("rowmap-cuda-host-table");
    Factories.registerCheck<LostCopyBackCheck>("rowmap-lost-copy-back");
    Factories.registerCheck<PointerSectionCheck>("rowmap-pointer-section");
    Factories.registerCheck<ShallowMapCheck>("rowmap-shallow-map");
    Factories.registerCheck<UnattachedRowsCheck>("rowmap-unattached-rows");
    Factories.registerCheck<WrongMemorySpaceCheck>("rowmap-wrong-memory-space");
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<RowmapModule>
    Registration("rowmap-module", "Checks for pointer tables in offload code.");

} // namespace
} // namespace rowmap

//===- Module.cpp - Registers the checks with clang-tidy ------------------===//

#include "clang-tidy/ClangTidyModule.h"
#include "rules/checks/Checks.h"
#include "rules/checks/RowmapCheck.h"

namespace rowmap {
namespace {

/// The check that calls \p Find, with \p More as its last arguments.
template <auto Find, auto... More> struct Check : RowmapCheck {
  using RowmapCheck::RowmapCheck;

  std::vector<Finding> find(Unit &File) override {
    return Find(
        File, [&](clang::SourceLocation At) { return isLeftOut(At, File); },
        More...);
  }
};

class RowmapModule : public clang::tidy::ClangTidyModule {
public:
  void
  addCheckFactories(clang::tidy::ClangTidyCheckFactories &Factories) override {
    Factories.registerCheck<Check<findPointerSections, Model::OpenACC>>(
        "rowmap-acc-pointer-section");
    Factories.registerCheck<Check<findCudaHostTables>>(
        "rowmap-cuda-host-table");
    Factories.registerCheck<Check<findLostCopyBacks>>("rowmap-lost-copy-back");
    Factories.registerCheck<Check<findPointerSections, Model::OpenMP>>(
        "rowmap-pointer-section");
    Factories.registerCheck<Check<findSectionBounds>>("rowmap-section-bounds");
    Factories.registerCheck<Check<findShallowMaps>>("rowmap-shallow-map");
    Factories.registerCheck<Check<findStaleData>>("rowmap-stale-data");
    Factories.registerCheck<Check<findUnattachedRows>>(
        "rowmap-unattached-rows");
    Factories.registerCheck<Check<findWrongMemorySpaces>>(
        "rowmap-wrong-memory-space");
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<RowmapModule>
    Registration("rowmap-module", "Checks for pointer tables in offload code.");

} // namespace
} // namespace rowmap

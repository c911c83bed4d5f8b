//===- Unit.h - What checks and fixers know of a file -----------*- C++ -*-===//

#ifndef ROWMAP_MODEL_UNIT_H
#define ROWMAP_MODEL_UNIT_H

#include "rules/core/Diagnostic.h"
#include "rules/core/TableFact.h"
#include "rules/model/Program.h"
#include "rules/model/parse/PragmaRecorder.h"
#include "clang/Lex/Preprocessor.h"
#include <list>

namespace rowmap {

struct Settings {
  /// Unset unless the user has chosen one.
  std::optional<rowmap::Strategy> Strategy;
  rowmap::CudaStrategy CudaStrategy = rowmap::CudaStrategy::Staged;
  /// How `table` code spells its `#include`, without the quotes.
  std::string Header = "rowmap.h";
  /// If set, the header's absolute path, from which the spelling is made.
  std::string HeaderPath;
  /// Whether the front end writes or renews the header where a fix needs that.
  bool SuppliesHeader = false;
  /// What is known of the tables of the program's other files.
  std::vector<TableFact> OtherFiles;
  /// Whether nvc builds the file, which may take what other compilers don't.
  bool ForNvc = false;
  /// Whether each fix must work when it is the only one applied.
  bool InEditor = false;
  /// If set, why no fix may span this unit and another.
  std::optional<cli::Refusal> ReadOnly;
};

/// One parsed translation unit, and the analyses that have been run on it.
/// Checks and fixers take it as their context. A fixer returns an
/// `Expected<Fix>`, whose error is a Refusal.
class Unit {
public:
  /// Says whether a NOLINT comment silences a model's check for sections.
  using SilenceTest = std::function<bool(clang::SourceLocation, Model)>;

  /// The units that are analysed together.
  struct Set {
    Linkage Linked;
    std::list<Unit> Units;
  };

  /// Make each in \p All.Units. \p Begin is the first location of its parse.
  Unit(Set &All, clang::SourceLocation Begin, clang::ASTContext &Context,
       clang::Preprocessor &PP, PragmaRecorder &Recorder, Settings Options,
       SilenceTest IsSectionSilenced)
      : All(All), Code(Context, PP, All.Linked, Begin), Recorder(Recorder),
        Options(std::move(Options)),
        IsSectionSilenced(std::move(IsSectionSilenced)) {}

  const Program &program() const { return Code; }
  clang::Preprocessor &preprocessor() const { return Code.preprocessor(); }
  PragmaRecorder &recorder() const { return Recorder; }
  const Settings &settings() const { return Options; }
  const SilenceTest &isSectionSilenced() const { return IsSectionSilenced; }

  /// The unit that \p Location is in. Code is planned and edited in its own.
  Unit &at(clang::SourceLocation Location) const {
    const Program &Owner = All.Linked.fileOf(Location);
    return *llvm::find_if(
        All.Units, [&](const Unit &Next) { return &Next.Code == &Owner; });
  }
  bool owns(clang::SourceLocation Location) const {
    return &All.Linked.fileOf(Location) == &Code;
  }

  /// The one `Analysis` of this unit, made on first use from the Program, or
  /// from the Unit if it takes that. All units share one that is SpansFiles.
  template <typename Analysis> Analysis &get() {
    if (Unit &Home = homeOf<Analysis>(); &Home != this)
      return Home.get<Analysis>();
    const void *Key = keyOf<Analysis>();
    if (!Analyses.contains(Key)) {
      std::shared_ptr<void> Made;
      if constexpr (std::is_constructible_v<Analysis, Unit &>)
        Made = std::make_shared<Analysis>(*this);
      else
        Made = std::make_shared<Analysis>(Code);
      Analyses[Key] = std::move(Made);
    }
    return *static_cast<Analysis *>(Analyses[Key].get());
  }

  /// Whether a check has asked for `Analysis` yet.
  template <typename Analysis> bool has() {
    return homeOf<Analysis>().Analyses.contains(keyOf<Analysis>());
  }

private:
  template <typename Analysis> Unit &homeOf() {
    return std::is_base_of_v<SpansFiles, Analysis> ? All.Units.front() : *this;
  }
  template <typename Analysis> static const void *keyOf() {
    static const char Key = 0;
    return &Key;
  }

  Set &All;
  Program Code;
  PragmaRecorder &Recorder;
  Settings Options;
  SilenceTest IsSectionSilenced;
  llvm::DenseMap<const void *, std::shared_ptr<void>> Analyses;
};

} // namespace rowmap

#endif

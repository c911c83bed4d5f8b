//===- Flang.cpp - Flang's parser and semantics ---------------------------===//
//
// C++17, since the headers of Flang's semantics don't compile as C++20.
//
//===----------------------------------------------------------------------===//

#include "rules/fortran/flang/Flang.h"
#include "flang/Evaluate/fold.h"
#include "flang/Evaluate/tools.h"
#include "flang/Parser/parsing.h"
#include "flang/Semantics/semantics.h"
#include "rules/fortran/flang/CopyTree.h"

namespace common = Fortran::common;
namespace evaluate = Fortran::evaluate;
namespace parser = Fortran::parser;
namespace semantics = Fortran::semantics;

namespace rowmap::fortran {
namespace {

common::LanguageFeatureControl featuresFor(const Options &How) {
  using Feature = common::LanguageFeature;
  common::LanguageFeatureControl Features;
  Features.Enable(Feature::OpenMP, How.Reads.OpenMP);
  Features.Enable(Feature::OpenACC, How.Reads.OpenACC);
  Features.Enable(Feature::XOROperator);
  Features.Enable(Feature::BackslashEscapes, How.HasBackslashEscapes);
  Features.Enable(Feature::CUDA, How.IsCUDA);
  return Features;
}

std::optional<int64_t> valueOf(const parser::Expr &E) {
  if (!E.typedExpr || !E.typedExpr->v)
    return std::nullopt;
  const semantics::SomeExpr &Typed = *E.typedExpr->v;
  using Logical = evaluate::Expr<evaluate::LogicalResult>;
  if (const auto *AnyKind =
          std::get_if<evaluate::Expr<evaluate::SomeLogical>>(&Typed.u))
    if (const auto *Test = std::get_if<Logical>(&AnyKind->u))
      if (const auto *Known =
              std::get_if<evaluate::Constant<Logical::Result>>(&Test->u))
        if (auto Scalar = Known->GetScalarValue())
          return Scalar->IsTrue();
  return evaluate::ToInt64(Typed);
}

std::optional<int64_t> valueOf(const semantics::Bound &B) {
  return B.GetExplicit() ? evaluate::ToInt64(*B.GetExplicit()) : std::nullopt;
}

/// Copies Flang's symbols, each once.
class SymbolTable {
public:
  const Symbol *get(const semantics::Symbol *Named) {
    if (!Named)
      return nullptr;
    const semantics::Symbol &From = Named->GetUltimate();
    auto [Entry, IsNew] = Copies.try_emplace(&From);
    if (IsNew) {
      copyAttributes(From, Entry->second);
      copyDetails(From, Entry->second);
      copyType(From, Entry->second);
      copyOwner(From, Entry->second);
    }
    return &Entry->second;
  }

private:
  static void copyAttributes(const semantics::Symbol &From, Symbol &To) {
    using semantics::Attr;
    using Flag = semantics::Symbol::Flag;
    const semantics::Attrs Has = From.attrs();
    To.Name = {From.name().begin(), From.name().size()};
    To.IsPointer = Has.test(Attr::POINTER);
    To.IsAllocatable = Has.test(Attr::ALLOCATABLE);
    To.IsTarget = Has.test(Attr::TARGET);
    To.IsValue = Has.test(Attr::VALUE);
    To.IsInput = To.IsValue || Has.test(Attr::INTENT_IN);
    To.IsPure = semantics::IsPureProcedure(From);
    To.IsIntrinsic = Has.test(Attr::INTRINSIC);
    To.IsDummy = semantics::IsDummy(From);
    To.IsSaved = semantics::IsSaved(From);
    To.IsAssumedShape = semantics::IsAssumedShape(From);
    To.IsDeclareTarget = isDeclaredForDevice(From);
    To.IsOptional = Has.test(Attr::OPTIONAL);
    To.IsPrivate = Has.test(Attr::PRIVATE);
    To.IsOverlaid = From.test(Flag::CrayPointee);
    To.IsParent = From.test(Flag::ParentComp);
    To.IsModule = From.has<semantics::ModuleDetails>();
  }

  static bool isDeclaredForDevice(const semantics::Symbol &From) {
    using Flag = semantics::Symbol::Flag;
    return From.test(Flag::OmpDeclareTarget) || From.test(Flag::AccDeclare);
  }

  void copyType(const semantics::Symbol &From, Symbol &To) {
    if (const semantics::DeclTypeSpec *Type = From.GetType()) {
      To.IsPolymorphic = Type->IsPolymorphic();
      To.IsDerived = To.IsPolymorphic || Type->AsDerived();
      if (const semantics::DerivedTypeSpec *Derived = Type->AsDerived())
        To.Type = get(&Derived->typeSymbol());
    }
    if (From.has<semantics::DerivedTypeDetails>())
      addComponents(From, To);
  }

  void addComponents(const semantics::Symbol &Type, Symbol &To) {
    using namespace semantics;
    if (!Type.scope())
      return;
    for (SourceName Name : Type.get<DerivedTypeDetails>().componentNames()) {
      auto Found = Type.scope()->find(Name);
      if (Found == Type.scope()->end())
        continue;
      const semantics::Symbol &Part = *Found->second;
      if (Part.test(semantics::Symbol::Flag::ParentComp))
        addComponents(Part.GetType()->derivedTypeSpec().typeSymbol(), To);
      else if (Part.has<ObjectEntityDetails>())
        To.Components.push_back(get(&Part));
    }
  }

  void copyDetails(const semantics::Symbol &From, Symbol &To) {
    using namespace semantics;
    using semantics::Attr;
    using Plain = fortran::Symbol;
    if (const auto *Object = From.detailsIf<ObjectEntityDetails>()) {
      To.Kind = From.attrs().test(Attr::PARAMETER) ? Plain::Constant
                                                   : Plain::Variable;
      for (const ShapeSpec &Extent : Object->shape())
        To.Shape.push_back(
            {valueOf(Extent.lbound()), valueOf(Extent.ubound())});
      if (const auto *Common = Object->commonBlock()) {
        To.Common =
            Plain::CommonBytes{{Common->name().begin(), Common->name().size()},
                               From.offset(),
                               From.offset() + From.size()};
        To.IsDeclareTarget |= isDeclaredForDevice(*Common);
      }
      To.IsInitialized = Object->init().has_value();
      To.IsInDeviceMemory =
          Object->cudaDataAttr().value_or(common::CUDADataAttr::Pinned) !=
          common::CUDADataAttr::Pinned;
    } else if (From.has<EntityDetails>()) {
      To.Kind = Plain::Variable;
    } else if (const auto *Group = From.detailsIf<NamelistDetails>()) {
      for (const semantics::Symbol &Member : Group->objects())
        To.Listed.push_back(get(&Member));
    } else if (From.has<AssocEntityDetails>()) {
      To.Kind = Plain::Association;
    } else if (const auto *Callee = From.detailsIf<SubprogramDetails>()) {
      To.Kind = Plain::Procedure;
      for (const auto *Dummy : Callee->dummyArgs())
        To.Dummies.push_back(get(Dummy));
    } else if (From.has<ProcEntityDetails>() || From.has<GenericDetails>()) {
      To.Kind = Plain::Procedure;
    } else if (const auto *Binding = From.detailsIf<ProcBindingDetails>()) {
      To.Kind = Plain::Binding;
      To.Bound = get(&Binding->symbol());
      if (auto Name = Binding->passName())
        To.PassedAs = llvm::StringRef(Name->begin(), Name->size());
      else if (!From.attrs().test(Attr::NOPASS) && !To.Bound->Dummies.empty() &&
               To.Bound->Dummies.front())
        To.PassedAs = To.Bound->Dummies.front()->Name;
    }
  }

  void copyOwner(const semantics::Symbol &From, Symbol &To) {
    const semantics::Scope *Scope = &From.owner();
    for (const semantics::EquivalenceSet &Set : Scope->equivalenceSets())
      for (const semantics::EquivalenceObject &Member : Set)
        To.IsOverlaid |= &Member.symbol == &From;
    while (!Scope->IsTopLevel() && !Scope->symbol())
      Scope = &Scope->parent();
    if (Scope->IsTopLevel())
      return;
    To.Owner = get(Scope->symbol());
    To.IsIntrinsic |= Scope->parent().IsIntrinsicModules();
  }

  std::map<const semantics::Symbol *, Symbol> Copies;
};

} // namespace

struct Flang::State {
  Position locate(std::optional<parser::ProvenanceRange> Range) const {
    if (Range)
      if (auto At = Sources.GetSourcePosition(Range->start()))
        return {At->sourceFile->path(), At->trueLineNumber, At->column};
    return {};
  }

  void collect(parser::Messages &Messages) {
    for (const parser::Message &M : Messages.messages())
      if (M.IsFatal())
        Errors.push_back({M.ToString(), locate(M.GetProvenanceRange(Cooked))});
  }

  std::string IntrinsicModules;
  parser::AllSources Sources;
  parser::AllCookedSources Cooked{Sources};
  std::list<parser::Parsing> Parses;
  /// The units of each parse; null once keep() has moved one to \c Program.
  std::vector<std::vector<parser::ProgramUnit *>> Units;
  parser::Program Program{std::list<parser::ProgramUnit>()};
  common::IntrinsicTypeDefaultKinds Kinds;
  common::LanguageFeatureControl Features;
  common::LangOptions Language;
  std::optional<semantics::SemanticsContext> Context;
  SymbolTable Symbols;
  std::vector<FlangError> Errors;
};

Flang::Flang(std::string IntrinsicModules) : S(std::make_unique<State>()) {
  S->IntrinsicModules = std::move(IntrinsicModules);
}

Flang::~Flang() = default;

std::vector<Node> Flang::parse(const std::string &Path, const Options &How) {
  parser::Options Settings;
  Settings.isFixedForm = How.IsFixedForm;
  Settings.fixedFormColumns = How.IsFixedForm ? How.Columns : 72;
  Settings.features = featuresFor(How);
  Settings.searchDirectories = How.Directories;
  Settings.searchDirectories.push_back(S->IntrinsicModules);
  for (llvm::StringRef Macro : How.Macros) {
    auto [Name, Value] = Macro.split('=');
    Settings.predefinitions.emplace_back(
        Name, Macro.contains('=') ? std::optional(Value.str()) : std::nullopt);
  }

  S->Sources.ClearSearchPath();
  parser::Parsing &Parse = S->Parses.emplace_back(S->Cooked);
  std::vector<parser::ProgramUnit *> &Units = S->Units.emplace_back();
  Parse.Prescan(Path, Settings);
  if (!Parse.messages().AnyFatalError())
    Parse.Parse(llvm::nulls());
  S->collect(Parse.messages());
  if (Parse.messages().AnyFatalError())
    return {};
  if (!Parse.parseTree() || !Parse.consumedWholeFile()) {
    S->Errors.push_back({"syntax error", locate(Parse.finalRestingPlace())});
    return {};
  }
  for (parser::ProgramUnit &Unit : Parse.parseTree()->v)
    Units.push_back(&Unit);
  return copyTree(*Parse.parseTree(),
                  {[](const parser::Name &) { return nullptr; },
                   [](const parser::Expr &) { return std::nullopt; }})
      .Children;
}

void Flang::keep(size_t File, size_t Unit) {
  parser::ProgramUnit *Kept = std::exchange(S->Units[File][Unit], nullptr);
  assert(Kept && "the unit is in the program already");
  S->Program.v.push_back(std::move(*Kept));
}

Node Flang::resolve(const Options &How,
                    const std::vector<std::string> &ModuleFolders,
                    const std::string &Scratch) {
  assert(!S->Context && "semantics runs once");
  S->Kinds.set_defaultIntegerKind(How.IntegerKind)
      .set_defaultLogicalKind(How.IntegerKind)
      .set_sizeIntegerKind(How.IntegerKind)
      .set_defaultRealKind(How.RealKind)
      .set_doublePrecisionKind(How.DoubleKind);
  S->Features = featuresFor(How);
  S->Language.OpenMPVersion = How.OpenMPVersion;
  S->Sources.ClearSearchPath();
  S->Context.emplace(S->Kinds, S->Features, S->Language, S->Cooked)
      .set_searchDirectories(ModuleFolders)
      .set_intrinsicModuleDirectories({S->IntrinsicModules})
      .set_moduleDirectory(Scratch);
  semantics::Semantics(*S->Context, S->Program).Perform();
  S->collect(S->Context->messages());
  return copyTree(
      S->Program,
      {[&](const parser::Name &N) { return S->Symbols.get(N.symbol); },
       [](const parser::Expr &E) { return valueOf(E); }});
}

std::vector<FlangError> Flang::takeErrors() {
  return std::exchange(S->Errors, {});
}

Position Flang::locate(const char *Character) const {
  return S->locate(S->Cooked.GetProvenanceRange({Character, 1}));
}

const Symbol *Flang::lookUp(llvm::StringRef Name, llvm::StringRef At) {
  return S->Symbols.get(S->Context->FindScope({At.data(), At.size()})
                            .FindSymbol({Name.data(), Name.size()}));
}

} // namespace rowmap::fortran

//===- RowsSafety.cpp - When loops over the rows are right ----------------===//

#include "rules/analysis/tables/Slabs.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/Preconditions.h"
#include "rules/fix/directives/Sharing.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenACC.h"

using namespace clang;
using llvm::Error;

namespace rowmap {
namespace {

Error needsTable(SourceLocation At, const Twine &Reason) {
  return llvm::make_error<NeedsTable>(At, Reason);
}

Error needsRecord(SourceLocation At, const Twine &Reason) {
  return needsTable(At, "'rows' keeps no record of an entry, and " + Reason);
}

/// Whether \p Here, on a directive of \p Function, surely has the value that
/// \p There has on one of \p Other.
bool isSameValue(const Operand &Here, const FunctionDecl &Function,
                 const Operand &There, const FunctionDecl &Other,
                 FileFacts &File) {
  const ASTContext &Context = File.In.context();
  const auto ValueOf = [&](const Operand &E) {
    return E.isOmitted() ? std::optional<int64_t>(0) : E.value(Context);
  };
  if (ValueOf(Here) || ValueOf(There))
    return ValueOf(Here) == ValueOf(There) &&
           Here.isOmitted() == There.isOmitted();
  const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(Here.Source));
  return &Function == &Other && Variable && Variable == namedBy(There.Source) &&
         Variable->hasLocalStorage() &&
         !Variable->getType()->isReferenceType() &&
         !File.Vars.of(Function).mayChange(
             *Variable, spanOf(*Function.getBody(), File.In.sources()));
}

/// Whether every entry and exit of the table of \p Section is in the function
/// of \p D, with the same bounds, and nothing else can reach that table.
bool hasOneShape(const Directive &D, const Item &Section, FileFacts &File) {
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(namedBy(Section.Base.Source));
  const TableFamily &Family = File.Tables.familyOf(*Section.Base.Source);
  if (!Variable || !Variable->hasLocalStorage() || isa<ParmVarDecl>(Variable) ||
      Family.DeepEntries.empty() || isInTemplate(*D.Function))
    return false;
  return llvm::all_of(Family.Uses, [&](const TableUse &Use) {
    return Use.On->isStructured() || Use.On->Kind == DirectiveKind::Update ||
           llvm::equal(Section.Dimensions, Use.item().Dimensions,
                       [&](const Dimension &A, const Dimension &B) {
                         const FunctionDecl &Other = *Use.On->Function;
                         return !A.isJagged() &&
                                isSameValue(A.Lower, *D.Function, B.Lower,
                                            Other, File) &&
                                isSameValue(A.Length, *D.Function, B.Length,
                                            Other, File);
                       });
  });
}

bool changesDefaultDevice(const ASTContext &Context) {
  const auto Name = Context.Idents.find("omp_set_default_device");
  return Name != Context.Idents.end() &&
         llvm::any_of(
             Context.getTranslationUnitDecl()->lookup(Name->second),
             [](const NamedDecl *Routine) { return Routine->isReferenced(); });
}

/// OpenACC's `finalize` spares a region's references, but not those of loops
/// that stand in for the region.
bool finalizesInRegion(const TableFamily &Family) {
  return llvm::any_of(Family.Uses,
                      [](const TableUse &Use) {
                        return Use.On->find(ClauseKind::Finalize);
                      }) &&
         llvm::any_of(Family.Uses, [](const TableUse &Use) {
           return Use.On->Kind == DirectiveKind::DataRegion;
         });
}

/// A reference to a part of an array keeps all of it on the device, but one to
/// some rows keeps only those. Whether such an entry outlasts a region.
bool partOutlastsRegion(const TableFamily &Family,
                        const SourceManager &Sources) {
  const auto AreAlike = [](const Dimension &A, const Dimension &B) {
    return A.Lower.Text == B.Lower.Text && A.Length.Text == B.Length.Text;
  };
  return llvm::any_of(Family.DeepEntries, [&](const TableUse &Region) {
    if (Region.On->Kind != DirectiveKind::DataRegion)
      return false;
    const Span Inside = spanOf(*Region.On->Node, Sources);
    return llvm::any_of(Family.Uses, [&](const TableUse &Entry) {
      const Span Rest{Entry.On->location(), Inside.End};
      return Entry.On->Kind == DirectiveKind::EnterData && Entry.IsDeep &&
             Inside.contains(Rest.Begin) &&
             !llvm::equal(Entry.item().Dimensions, Region.item().Dimensions,
                          AreAlike) &&
             llvm::none_of(Family.Exits, [&](SourceLocation Exit) {
               return Rest.contains(Exit);
             });
    });
  });
}

/// Whether an OpenACC `declare` may have put the pointer on the device.
bool mayBeDeclared(const Item &Section, const ASTContext &Context) {
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(namedBy(Section.Base.Source));
  return Variable && Variable->isFileVarDecl() &&
         llvm::any_of(Context.getTranslationUnitDecl()->decls(),
                      llvm::IsaPred<OpenACCDeclareDecl>);
}

Error checkShape(const Directive &D, const Request &Wanted, SourceLocation At,
                 FileFacts &File) {
  const Item &Section = Wanted.Section;
  const std::string Name = "'" + Section.Base.Text + "'";
  const ArrayRef<Dimension> Levels = Section.Dimensions;
  if (Wanted.IsRow)
    return needsRecord(At, "this update of a row may follow a swap of rows");
  if (Wanted.IsShort ||
      (!Levels.back().element().isNull() &&
       File.In.context()
           .getBaseElementType(Levels.back().element())
           ->isPointerType() &&
       D.Kind != DirectiveKind::EnterData && !D.isStructured()))
    return needsRecord(At, "this directive doesn't name the rows of " + Name);
  for (const auto [I, Level] : llvm::enumerate(Levels.drop_front()))
    if (!Level.followsPointer() &&
        llvm::any_of(Levels.drop_front(I + 1),
                     std::mem_fn(&Dimension::followsPointer)))
      return needsTable(
          At, "'rows' has no loop for a table that is an array of arrays");
  if (Wanted.Written.List &&
      llvm::is_contained(Wanted.Written.List->OtherModifiers, "zero"))
    return needsTable(At, "'rows' can't set the rows to zero");
  if (isLambdaCallOperator(D.Function) && D.Kind != DirectiveKind::Kernel)
    return needsTable(
        At, "'rows' would add a kernel to a lambda, which compilers get wrong");
  if (D.Kind == DirectiveKind::DataRegion && D.Model == Model::OpenMP &&
      !D.find(ClauseKind::Device) && changesDefaultDevice(File.In.context()))
    return needsRecord(At, "the default device may change in the region");
  if (finalizesInRegion(File.Tables.familyOf(*Section.Base.Source)))
    return needsRecord(At, "'finalize' may end a region's rows");
  if (partOutlastsRegion(File.Tables.familyOf(*Section.Base.Source),
                         File.In.sources()))
    return needsRecord(At,
                       "an entry of a part of " + Name + " outlasts a region");
  if (mayBeDeclared(Section, File.In.context()))
    return needsTable(
        At, "'rows' can't attach a pointer that 'declare' has mapped");
  if (mayBeMappedAlone(Section, File) && Wanted.Written.Entry &&
      Wanted.Written.Entry->crossesTable())
    return needsRecord(At, Name + " may be on the device without its rows");
  return Error::success();
}

/// Whether the pointer that \p Section starts from may be on the device while
/// the construct \p D runs.
bool mayBeOnDevice(const Directive &D, const Item &Section, FileFacts &File) {
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(namedBy(Section.Base.Source));
  const bool IsPlainGlobal =
      Variable && !Variable->hasLocalStorage() && D.Model == Model::OpenMP &&
      !Variable->getMostRecentDecl()->hasAttr<OMPDeclareTargetDeclAttr>() &&
      !File.Tables.familyOf(*Section.Base.Source).HasPointerEntry;
  return mayNeedAttaching(Section, File) && !IsPlainGlobal;
}

} // namespace

Expected<RowsChecks> judgeForRows(const Directive &D, const Request &Wanted,
                                  FileFacts &File) {
  const Item &Section = Wanted.Section;
  const std::string Name = "'" + Section.Base.Text + "'";
  const SourceLocation At = Wanted.location(D);
  if (Error Why = checkShape(D, Wanted, At, File))
    return std::move(Why);

  RowsChecks Needed;
  Needed.NamesPointer = mayBeOnDevice(D, Section, File);
  if (Needed.NamesPointer && D.isStructured()) {
    if (!survives(Section.Base, D, File))
      return needsRecord(At, "the region may point " + Name + " elsewhere");
    if (!findOwner(D, Section, File) && usesMoreOfOwner(D, Section, File))
      return needsTable(At, "'rows' can't tell whether the object that has " +
                                Name + " is on the device");
  }
  if (D.Kind == DirectiveKind::Update)
    return Needed;

  const SlotHistory Rows = File.rowSources().ofRows(Section);
  const bool IsFromElsewhere =
      File.Tables.origins().isFromElsewhere(*Section.Base.Source);
  const bool AreSeparate = Rows.hasOnlySeparateRows() && !IsFromElsewhere;
  const bool MayBeBlock =
      !AreSeparate && !(onlyIndexesRows(D, Section, File.In) &&
                        llvm::none_of(dataItems(D), [&](const DataItem &Other) {
                          return isSlabOf(*Other.Entry, Wanted.Section,
                                          Wanted.Written.Entry, File);
                        }));
  if (MayBeBlock && Rows.SlabStore &&
      !File.Tables.origins().slabsOf(*Section.Base.Source).empty())
    return needsTable(
        Rows.SlabStore->getExprLoc(),
        "the rows of " + Name +
            " are cut from one block, which 'rows' would not keep together");
  Needed.AtEntry = MayBeBlock && D.Kind != DirectiveKind::ExitData;

  const SlotHistory Slots = File.rowSources().ofTable(Section);
  const bool MayChange =
      Slots.IsExposed || Slots.HasOtherStore || Rows.HasOtherStore;
  if (D.Kind == DirectiveKind::ExitData)
    Needed.AtExit = MayChange || !hasOneShape(D, Section, File);
  else if (D.Kind == DirectiveKind::DataRegion)
    Needed.AtExit =
        MayChange || !File.Tables.familyOf(*Section.Base.Source).Exits.empty();
  return Needed;
}

Error checkApartForRows(ArrayRef<const Request *> Tables, FileFacts &File) {
  TableOrigins &Origins = File.Tables.origins();
  for (const auto [I, A] : llvm::enumerate(Tables))
    for (const Request *B : Tables.take_front(I)) {
      const Expr &One = *A->Section.Base.Source,
                 &Other = *B->Section.Base.Source;
      // Rows of different lengths that start alike fail loudly, if they are
      // one.
      const bool MayBeParts =
          Origins.isFromElsewhere(One) || isa<MemberExpr>(One)
              ? A->Section.Dimensions.back().Lower.Text !=
                    B->Section.Dimensions.back().Lower.Text
              : Origins.mayBeSame(One, Other);
      if (MayBeParts || A->Section.Base.Text == B->Section.Base.Text)
        return needsRecord(One.getBeginLoc(),
                           "'" + A->Section.Whole.Text + "' and '" +
                               B->Section.Whole.Text +
                               "' may be parts of one table");
    }
  return Error::success();
}

} // namespace rowmap

//===- NamedParts.cpp - Single rows of a table that is entered ------------===//

#include "rules/fix/directives/NamedParts.h"
#include "rules/analysis/flow/DataFlow.h"
#include "rules/analysis/tables/FileFacts.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace rowmap {
namespace {

/// \p Part as a section with \p Depth dimensions, if it is an element, a row or
/// a plane of such a table.
std::optional<Item> asSectionOfTable(const Item &Part, size_t Depth,
                                     const ASTContext &Context) {
  if (Part.Dimensions.size() >= Depth)
    return std::nullopt;
  std::optional<Item> Wider = Part;
  while (Wider && Wider->Dimensions.size() < Depth)
    Wider = withSlot(*Wider, Context);
  return Wider && Wider->crossesTable() ? Wider : std::nullopt;
}

bool mayBeCalledIndirectly(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Function.isReferenced() || (Method && Method->isVirtual());
}

/// Finds the parts of the table that one request enters.
class PartFinder {
public:
  PartFinder(const Directive &Entry, const Request &Whole, Unit &File)
      : Entry(Entry), Whole(Whole), File(File), Facts(File.get<FileFacts>()) {}

  llvm::Error addTo(std::vector<Rewrite> &All);

private:
  SmallVector<Memory> tablesAt(const Directive &D, const Item &Section) const;
  bool mayBeSameTable(const Directive &D, const Item &Part) const;
  bool isInside(const Directive &D) const;
  bool mayMeetTable(const Directive &D, const Item &Part) const;
  bool namesRows() const;
  std::vector<Rewrite> findParts() const;

  const Directive &Entry;
  const Request &Whole;
  Unit &File;
  FileFacts &Facts;
};

SmallVector<Memory> PartFinder::tablesAt(const Directive &D,
                                         const Item &Section) const {
  return llvm::map_to_vector(File.get<DataFlow>().at(*D.Node),
                             [&](const ProgramPoint &When) {
                               return When.pointee(*Section.Base.Source);
                             });
}

bool PartFinder::mayBeSameTable(const Directive &D, const Item &Part) const {
  const Expr &Own = *Whole.Section.Base.Source, &Other = *Part.Base.Source;
  if (File.owns(D.location())) {
    TableOrigins &Origins = Facts.Tables.origins();
    return Origins.mayBeSame(Own, Other) ||
           (D.Function != Entry.Function && Origins.isFromElsewhere(Other) &&
            mayBeCalledIndirectly(*D.Function) &&
            Facts.In.context().hasSimilarType(objectType(&Own),
                                              objectType(&Other)));
  }
  const SmallVector<Memory> Entered = tablesAt(Entry, Whole.Section);
  return llvm::any_of(tablesAt(D, Part), [&](const Memory &Named) {
    return llvm::any_of(
        Entered, [&](const Memory &Table) { return Table.overlaps(Named); });
  });
}

/// Whether the entry itself, as the user wrote it, names the rows.
bool PartFinder::namesRows() const {
  return Whole.Written.Entry && Whole.Written.Entry->crossesTable();
}

bool PartFinder::isInside(const Directive &D) const {
  // Before the fix of another `enter data`, the user's rows were the only ones.
  return D.Function == Entry.Function &&
         (Entry.isStructured() || namesRows()) &&
         Facts.Tables.lifetime(Entry, Whole.Section).contains(D.location());
}

/// Whether the construct \p D may run while the table is on the device.
bool PartFinder::mayMeetTable(const Directive &D, const Item &Part) const {
  if (&D == &Entry || isInside(D))
    return true;
  const SmallVector<Memory> Tables = tablesAt(D, Part);
  const auto AreAll = [&](Presence Wanted) {
    return !Tables.empty() && llvm::all_of(Tables, [&](const Memory &Table) {
      return Table.Copy == Wanted;
    });
  };
  // With the table on the same directive, one slot must not enter before it.
  if (llvm::any_of(dataItems(D), [&](const DataItem &Other) {
        return Other.Entry->Base.Text == Part.Base.Text;
      }))
    return AreAll(Presence::Mapped);
  return !AreAll(Presence::Unmapped);
}

std::vector<Rewrite> PartFinder::findParts() const {
  std::vector<Rewrite> Found;
  // Rows that may outlast the table are the user's, at both their ends.
  bool MayOutlast = false;
  const Directive *const Self = &Entry;
  const ArrayRef<const Directive *> Candidates =
      Entry.Kind == DirectiveKind::Kernel ? ArrayRef(Self)
                                          : Facts.In.linkage().directives();
  for (const Directive *D : Candidates) {
    if (D->Model != Entry.Model || D->IsRewritten ||
        D->Kind == DirectiveKind::Update || D->Range.isInvalid())
      continue;
    for (const DataItem &Written : dataItems(*D)) {
      if (!tableOfSlot(Written.Entry->Base.Source))
        continue;
      FileFacts &Home = File.at(D->location()).get<FileFacts>();
      const std::optional<Item> Part = asSectionOfTable(
          *Written.Entry, Whole.Section.Dimensions.size(), Home.In.context());
      if (!Part || Written.Entry == Whole.Written.Entry ||
          Written.List->Iterator || !Home.isInUse(*D) ||
          !mayBeSameTable(*D, *Part) ||
          (D->isStructured() && !mayMeetTable(*D, *Part)))
        continue;
      MayOutlast |=
          !D->isStructured() &&
          !(isInside(*D) && Part->Base.Text == Whole.Section.Base.Text);
      Found.push_back({D, {{*Part, Written.List->Type, Written}}});
    }
  }
  if (MayOutlast)
    llvm::erase_if(Found, [](const Rewrite &Part) {
      return !Part.Target->isStructured();
    });
  return Found;
}

llvm::Error PartFinder::addTo(std::vector<Rewrite> &All) {
  const bool AddsRows =
      !namesRows() && !(Whole.Written.List && Whole.Written.List->Iterator);
  for (Rewrite &Part : findParts()) {
    const Request &Own = Part.Requests.front();
    // Once all rows are there, it would copy nothing.
    if (AddsRows && Part.Target != &Entry && !Own.Written.List->Present &&
        (copiesIn(Own.Type) || copiesOut(Own.Type)))
      return refuse(
          Own.location(*Part.Target),
          "this copies a part of '" + Whole.Section.Base.Text +
              "' by hand, and would no longer do so",
          "name the rows where the table is mapped, as in 'a[0:n][0:m]', "
          "with the direction that they need, and run rowmap again");
    All.push_back(std::move(Part));
  }
  return llvm::Error::success();
}

} // namespace

Expected<std::vector<Rewrite>> withParts(ArrayRef<Rewrite> Rewrites,
                                         Unit &Any) {
  std::vector<Rewrite> All = Rewrites;
  for (const Rewrite &Next : Rewrites) {
    const Directive &D = *Next.Target;
    if (!D.isStructured() && D.Kind != DirectiveKind::EnterData)
      continue;
    for (const Request &Wanted : Next.Requests)
      if (Wanted.isTable() && Wanted.Section.crossesTable())
        if (llvm::Error Why =
                PartFinder(D, Wanted, Any.at(D.location())).addTo(All))
          return std::move(Why);
  }
  return All;
}

} // namespace rowmap

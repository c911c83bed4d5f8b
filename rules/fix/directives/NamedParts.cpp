//===- NamedParts.cpp - Single rows of a table that is entered ------------===//

#include "rules/fix/directives/NamedParts.h"
#include "rules/analysis/flow/DataFlow.h"
#include "rules/analysis/tables/FileFacts.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace rowmap {

/// \p Part as a section with \p Depth dimensions, if it is a row or a plane of
/// such a table.
static std::optional<Item> asSectionOfTable(const Item &Part, size_t Depth,
                                            const ASTContext &Context) {
  if (Part.Dimensions.empty() || Part.Dimensions.size() >= Depth)
    return std::nullopt;
  std::optional<Item> Wider = Part;
  while (Wider && Wider->Dimensions.size() < Depth)
    Wider = withSlot(*Wider, Context);
  return Wider && Wider->crossesTable() ? Wider : std::nullopt;
}

static SmallVector<Memory> tablesAt(const Directive &D, const Item &Section,
                                    Unit &Any) {
  return llvm::map_to_vector(Any.get<DataFlow>().at(*D.Node),
                             [&](const ProgramPoint &When) {
                               return When.pointee(*Section.Base.Source);
                             });
}

/// Whether \p Part, on \p D, may be of the table of \p Whole, on \p Entry.
static bool mayBeSameTable(const Directive &Entry, const Item &Whole,
                           const Directive &D, const Item &Part, Unit &File) {
  if (File.owns(D.location()))
    return File.get<FileFacts>().Tables.mayBeSame(*Whole.Base.Source,
                                                  *Part.Base.Source);
  const SmallVector<Memory> Entered = tablesAt(Entry, Whole, File);
  return llvm::any_of(tablesAt(D, Part, File), [&](const Memory &Named) {
    return llvm::any_of(
        Entered, [&](const Memory &Table) { return Table.overlaps(Named); });
  });
}

static bool mayBeMapped(const Directive &D, const Item &Section, Unit &Any) {
  const SmallVector<Memory> Tables = tablesAt(D, Section, Any);
  return Tables.empty() || llvm::any_of(Tables, [](const Memory &Table) {
           return Table.Copy != Presence::Unmapped;
         });
}

static void addParts(std::vector<Rewrite> &All, const Directive &Entry,
                     const Item &Whole, Unit &File) {
  const Span Region = spanOf(*Entry.Node, File.program().sources());
  std::vector<Rewrite> Standalone;
  bool AllInside = true;
  for (const Directive *D : File.program().linkage().directives()) {
    if (D == &Entry || D->Model != Entry.Model || D->IsRewritten ||
        D->Kind == DirectiveKind::Update || D->Range.isInvalid())
      continue;
    FileFacts &Home = File.at(D->location()).get<FileFacts>();
    const bool IsInside = Entry.isStructured() &&
                          D->Function == Entry.Function &&
                          Region.contains(D->location());
    for (const DataItem &Written : dataItems(*D)) {
      const std::optional<Item> Part = asSectionOfTable(
          *Written.Entry, Whole.Dimensions.size(), Home.In.context());
      if (!Part || Written.List->Iterator || !Home.isInUse(*D) ||
          !mayBeSameTable(Entry, Whole, *D, *Part, File))
        continue;
      const Rewrite Wanted{D, {{*Part, Written.List->Type, Written}}};
      if (!D->isStructured()) {
        Standalone.push_back(Wanted);
        AllInside &= IsInside && Part->Base.Text == Whole.Base.Text;
      } else if (IsInside || mayBeMapped(*D, *Part, File)) {
        All.push_back(Wanted);
      }
    }
  }
  // Rows that may outlast the table are the user's, at both their ends.
  if (AllInside)
    llvm::append_range(All, Standalone);
}

std::vector<Rewrite> rewritesOfParts(ArrayRef<Rewrite> Rewrites, Unit &Any) {
  std::vector<Rewrite> All;
  for (const Rewrite &Next : Rewrites) {
    const Directive &D = *Next.Target;
    if (D.Kind != DirectiveKind::DataRegion &&
        D.Kind != DirectiveKind::EnterData)
      continue;
    for (const Request &Wanted : Next.Requests)
      if (Wanted.isTable() && Wanted.Section.crossesTable())
        addParts(All, D, Wanted.Section, Any.at(D.location()));
  }
  return All;
}

} // namespace rowmap

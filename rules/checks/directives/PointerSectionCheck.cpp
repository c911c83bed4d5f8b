//===- PointerSectionCheck.cpp - Sections across a table ------------------===//

#include "rules/analysis/scope/UnparsedSections.h"
#include "rules/checks/Checks.h"
#include "rules/checks/directives/EarlierOutput.h"
#include "rules/checks/directives/FaultyItems.h"
#include "rules/checks/directives/Repairs.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/Partners.h"
#include "rules/fix/directives/objects/Fixes.h"
#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace rowmap {
namespace {

/// \p Type is left out where it is null.
std::string sectionMessage(Model Dialect, StringRef Section, StringRef Name,
                           QualType Type, StringRef Consequence,
                           const ASTContext &Context, bool ForNvc) {
  std::string Table = ("'" + Name + "' is a table of pointers").str();
  if (!Type.isNull())
    Table += " ('" + Type.getAsString(Context.getPrintingPolicy()) + "')";
  const std::string Subject =
      Section.empty() ? "this section" : ("'" + Section + "'").str();
  if (Dialect == Model::OpenACC)
    return Subject + " is not portable: " + Table +
           ", which OpenACC allows here but GCC refuses";
  if (ForNvc)
    return Subject + " is not portable: " + Table +
           ", which nvc may take here but GCC refuses and Clang maps wrongly";
  return Subject + " is not one block: " + Table + ", so " + Consequence.str();
}

void noteDeclaration(Finding &Found, const ValueDecl *Named) {
  if (Named)
    Found.Notes.push_back(
        {Named->getLocation(),
         "'" + Named->getNameAsString() + "' is declared here"});
}

Finding describeSection(const Directive &D, const Item &Section,
                        const ASTContext &Context, bool ForNvc = false) {
  const Expr &Base = *Section.Base.Source;
  StringRef Consequence = "its rows never reach the device";
  if (!withoutEmptyLevels(Section, Context).crossesTable())
    Consequence = "compilers refuse it or map something other than the table";
  else if (D.Kind == DirectiveKind::Update)
    Consequence = "its rows are not updated";
  else if (D.Kind == DirectiveKind::ExitData)
    Consequence = "its rows are neither copied back nor released";
  Finding Found{
      Section.Whole.Source->getSourceRange(),
      sectionMessage(D.Model, Section.Whole.Text, textOf(Base, Context),
                     isInTemplate(*D.Function) ? QualType() : objectType(&Base),
                     Consequence, Context, ForNvc)};
  noteDeclaration(Found, namedBy(&Base));
  return Found;
}

Finding describe(const FaultyItem &Fault, const ASTContext &Context,
                 bool ForNvc) {
  const Item &Written = *Fault.Wanted.Written.Entry;
  if (!Fault.Entry)
    return describeSection(*Fault.On, Written, Context, ForNvc);
  const bool IsPointer = Written.isBarePointer();
  Finding Found{Written.Whole.Source->getSourceRange(),
                "'" + Written.Whole.Text + "' names only " +
                    (IsPointer ? "the pointer" : "the row pointers") +
                    ", not the rows that were mapped through " +
                    (IsPointer ? "it" : "them")};
  Found.Notes.push_back(
      noteOn(*Fault.Entry, "the rows are mapped", Found.Range.getBegin()));
  return Found;
}

Finding describe(const UnparsedSection &Section, Model Dialect,
                 const ASTContext &Context, bool ForNvc) {
  const QualType Type =
      Section.Declaration ? Section.Declaration->getType() : QualType();
  const SourceLocation At = Section.Range.getBegin();
  Finding Found{Section.Range,
                sectionMessage(Dialect, Section.Text, Section.Name, Type,
                               "its rows never reach the device", Context,
                               ForNvc)};
  noteDeclaration(Found, Section.Declaration);
  const std::string Flag = Dialect == Model::OpenMP ? "-fopenmp" : "-fopenacc";
  Found.WasNotParsed = Section.Why == UnparsedSection::Inactive ||
                       Section.Why == UnparsedSection::Disabled;
  switch (Section.Why) {
  case UnparsedSection::Inactive:
    Found.leave({At, "the directive is in an inactive '#if' branch",
                 "run rowmap again with the flags that select this branch"});
    break;
  case UnparsedSection::Disabled:
    Found.leave({At, "without '" + Flag + "' the directive isn't parsed",
                 "add '" + Flag + "' to the compiler's flags, and run again"});
    break;
  case UnparsedSection::Dropped:
    Found.leave({At, "Clang ignores an item that starts from a call",
                 "copy the table to a variable, use that in the directive and "
                 "the kernel, and run rowmap again"});
    break;
  case UnparsedSection::Declared:
    Found.leave({At, "a 'declare' directive can't hold the code that maps rows",
                 "move the section to a data region, or to 'enter data' and "
                 "'exit data', and run rowmap again"});
    break;
  case UnparsedSection::Container:
    Found.Message =
        "'" + Section.Text + "' is not one block: '" + Section.Name + "' ('" +
        Type.getAsString(Context.getPrintingPolicy()) +
        "') keeps its rows in objects of a class, which can't be mapped";
    Found.leave({At, "Clang drops a section on a class",
                 "map the object by its name alone, and run rowmap again"});
    break;
  }
  return Found;
}

/// Clang takes the row of an update's section for a pointer without a length.
void explainErrors(ArrayRef<ItemGroup> Groups, PragmaRecorder &Recorder) {
  llvm::DenseSet<SourceLocation> Updates;
  for (const ItemGroup &Group : Groups)
    for (const FaultyItem &Fault : Group)
      Updates.insert(Fault.On->location());
  for (HeldError &Error : Recorder.heldErrors())
    Error.IsExplained |= Updates.contains(Error.Pragma) &&
                         Error.Messages.front().getID() ==
                             diag::err_omp_section_length_undefined;
}

/// Sections on vectors, which no compiler takes.
std::vector<Repair> findVectorSections(Model Dialect, NoLintTest IsSilenced,
                                       Unit &File) {
  std::vector<Repair> All;
  for (const Directive &D : File.program().directives())
    for (const DataItem &Written : dataItems(D)) {
      const Item &Section = *Written.Entry;
      if (D.Model != Dialect || Section.Subscripts.empty() ||
          !File.get<FileFacts>().isInUse(D) ||
          IsSilenced(Section.Range.getBegin()))
        continue;
      Repair &Made = All.emplace_back();
      Made.Found = {Section.Whole.Source->getSourceRange(),
                    "'" + Section.Whole.Text + "' doesn't compile: '" +
                        Section.Base.Text +
                        "' is a vector, which has no sections"};
      noteDeclaration(Made.Found, namedBy(Section.Base.Source));
      Made.resolve(mapVectorSection({&D, Written}, File));
    }
  return All;
}

/// A section that each gang or thread is to have a copy of.
void findPrivateSections(std::vector<Finding> &All, const Program &In) {
  for (const Directive &D : In.directives())
    for (const Clause &C : D.Clauses)
      for (const Item &Section : C.Items)
        if (D.Model == Model::OpenACC && C.Kind == ClauseKind::Private &&
            Section.crossesTable())
          All.emplace_back(describeSection(D, Section, In.context()))
              .leave({Section.Range.getBegin(),
                      "each private copy would need a table of its own",
                      "use a true array, or one block, for this variable"});
}

} // namespace

std::vector<Finding> findPointerSections(Unit &File, NoLintTest IsSilenced,
                                         Model Dialect) {
  const Program &In = File.program();
  std::vector<Finding> All;
  for (const UnparsedSection &Section :
       findUnparsedSections(Dialect, File.recorder(), In))
    All.push_back(
        describe(Section, Dialect, In.context(), File.settings().ForNvc));
  if (Dialect == Model::OpenACC)
    findPrivateSections(All, In);
  if (In.directives().empty() && In.rewrittenUses().empty())
    return All;

  llvm::append_range(All, findFaultsInEarlierOutput(Dialect, File));
  const std::vector<ItemGroup> Groups = findFaultyItems(Dialect, File);
  explainErrors(Groups, File.recorder());
  std::vector<Repair> Repairs = findVectorSections(Dialect, IsSilenced, File);
  for (const ItemGroup &Group : Groups) {
    const size_t First = Repairs.size();
    std::vector<Rewrite> Rewrites;
    SourceLocation Silenced;
    for (const FaultyItem &Fault : Group) {
      Rewrites.push_back({Fault.On, {Fault.Wanted}});
      if (Fault.Wanted.IsRow)
        continue;
      Finding Found = describe(Fault, In.context(), File.settings().ForNvc);
      const SourceLocation At = Found.Range.getBegin();
      if (IsSilenced(At) || IsSilenced(Fault.On->location()))
        Silenced = At;
      else
        Repairs.push_back({std::move(Found), {{Group.front().On}}});
    }
    if (Silenced.isInvalid()) {
      Repairs[First].Rewrites = std::move(Rewrites);
      continue;
    }
    for (Repair &Left : llvm::drop_begin(Repairs, First)) {
      Left.Rewrites.clear();
      Left.Found.leave(
          {Silenced,
           "it must be rewritten together with an item that is under NOLINT",
           "remove the NOLINT comment, and run rowmap again"});
    }
  }
  llvm::append_range(All, fixRepairs(std::move(Repairs), File));
  return All;
}

} // namespace rowmap

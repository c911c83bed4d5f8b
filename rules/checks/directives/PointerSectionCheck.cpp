//===- PointerSectionCheck.cpp - Sections across a table ------------------===//

#include "rules/checks/directives/PointerSectionCheck.h"
#include "rules/analysis/scope/UnparsedSections.h"
#include "rules/analysis/tables/RowLookups.h"
#include "rules/checks/directives/FaultyItems.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/Partners.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/MapVector.h"
#include <set>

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
  std::string Name = Section.Base.Text;
  if (Name.empty()) {
    llvm::raw_string_ostream Out(Name);
    Base.printPretty(Out, nullptr, Context.getPrintingPolicy());
  }
  StringRef Consequence = "its rows never reach the device";
  if (!withoutEmptyLevels(Section, Context).crossesTable())
    Consequence = "compilers refuse it or map something other than the table";
  else if (D.Kind == DirectiveKind::Update)
    Consequence = "its rows are not updated";
  else if (D.Kind == DirectiveKind::ExitData)
    Consequence = "its rows are neither copied back nor released";
  Finding Found{
      Section.Whole.Source->getSourceRange(),
      sectionMessage(D.Model, Section.Whole.Text, Name,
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
  const bool IsPointer = Written.Dimensions.empty() &&
                         objectType(Written.Base.Source)->isPointerType();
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
    Found.leave(
        {At, "the kernel would call the class's 'operator[]' on the device",
         "store each row's 'data()' in a table of pointers, use that table "
         "in the directive and the kernel, and run rowmap again"});
    break;
  }
  return Found;
}

/// Each directive of \p Group, with the other instantiations at its place.
std::vector<Rewrite> rewritesFor(const ItemGroup &Group, FileFacts &File) {
  llvm::MapVector<const Directive *, std::vector<Request>> ByDirective;
  for (const FaultyItem &Fault : Group)
    ByDirective[Fault.On].push_back(Fault.Wanted);
  for (const FaultyItem &Fault : Group)
    for (const Directive *Twin : File.instancesOf(*Fault.On))
      ByDirective.try_emplace(Twin);
  std::vector<Rewrite> Result;
  for (auto &[Target, Requests] : ByDirective)
    Result.push_back({Target, std::move(Requests)});
  return Result;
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

/// An earlier fix whose promise that no row is named a later edit has broken.
void findBrokenPromises(std::vector<Finding> &All, Model Dialect,
                        const Program &In) {
  const SourceManager &Sources = In.sources();
  for (const RewrittenUse &Use : In.rewrittenUses()) {
    if (Use.Model != Dialect || Use.Unnamed.isInvalid() || !Use.Construct ||
        Use.Construct->Function->isDependentContext() ||
        !rowsMayBeNamed(*Use.Construct, *Use.Table, In))
      continue;
    const SourceLocation Bar = Sources.getSpellingLoc(Use.Unnamed.getBegin());
    const SourceLocation Flag = Sources.getSpellingLoc(Use.Unnamed.getEnd());
    const bool FollowsSpace = Sources.getCharacterData(Bar)[-1] == ' ';
    All.push_back({Flag, "'ROWMAP_UNNAMED' hides the rows from the runtime, "
                         "but code under this construct may name one"});
    All.back().Fix = Fix{{{Bar.getLocWithOffset(-FollowsSpace),
                           Lexer::getLocForEndOfToken(
                               Flag, 0, Sources, In.context().getLangOpts()),
                           ""}}};
  }
}

} // namespace

std::vector<Finding> PointerSectionCheck::find(Unit &File) {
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

  FileFacts &Facts = File.get<FileFacts>();
  const Partners &Ends = File.get<Partners>();
  llvm::append_range(All, Ends.findMisfits(Dialect));
  findBrokenPromises(All, Dialect, In);
  const std::vector<ItemGroup> Groups =
      findFaultyItems(Dialect, Ends.facts(), Facts);
  explainErrors(Groups, File.recorder());
  for (const ItemGroup &Group : Groups) {
    std::vector<Finding> Own;
    std::set<SourceLocation> Places;
    SourceLocation Silenced;
    for (const FaultyItem &Fault : Group) {
      if (Fault.Wanted.IsRow)
        continue;
      Finding Found = describe(Fault, In.context(), File.settings().ForNvc);
      const SourceLocation At = Found.Range.getBegin();
      Found.FixKey = Group.front().On;
      if (isSilenced(At) || isSilenced(Fault.On->location()))
        Silenced = At;
      else if (Places.insert(At).second)
        Own.push_back(std::move(Found));
    }
    if (Own.empty())
      continue;
    Finding Shared;
    if (Silenced.isValid())
      Shared.leave(
          {Silenced,
           "it must be rewritten together with an item that is under NOLINT",
           "remove the NOLINT comment, and run rowmap again"});
    else
      fixTables(Shared, rewritesFor(Group, Facts), File);
    Own.front().Fix = std::move(Shared.Fix);
    for (Finding &Found : Own) {
      Found.Refused = Shared.Refused;
      All.push_back(std::move(Found));
    }
  }
  return All;
}

} // namespace rowmap

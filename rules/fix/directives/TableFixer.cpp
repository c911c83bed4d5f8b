//===- TableFixer.cpp - Rewrites pointer tables for any check -------------===//

#include "rules/fix/directives/TableFixer.h"
#include "rules/core/Paths.h"
#include "rules/fix/directives/Partners.h"
#include "rules/fix/directives/Preconditions.h"
#include "rules/fix/directives/emit/Emit.h"
#include "clang/Lex/HeaderSearch.h"
#include "llvm/Support/Path.h"

using namespace clang;
using llvm::Error;

namespace rowmap {
namespace {

/// The file that `#include "Header"` finds at \p User.
OptionalFileEntryRef resolve(StringRef Header, SourceLocation User,
                             Unit &File) {
  Preprocessor &PP = File.preprocessor();
  const SourceManager &Sources = PP.getSourceManager();
  const OptionalFileEntryRef Includer =
      Sources.getFileEntryRefForID(Sources.getFileID(User));
  if (!Includer)
    return std::nullopt;
  return PP.getHeaderSearchInfo().LookupFile(
      Header, User, /*isAngled=*/false, nullptr, nullptr,
      {{Includer, Includer->getDir()}}, nullptr, nullptr, nullptr, nullptr,
      nullptr, nullptr, /*SkipCache=*/true);
}

/// How the file of \p User must spell rowmap.h.
std::string headerFor(SourceLocation User, Unit &File) {
  const Settings &Options = File.settings();
  if (Options.HeaderPath.empty())
    return Options.Header;
  if (const OptionalFileEntryRef Found = resolve(Options.Header, User, File);
      Found && Found == File.preprocessor().getFileManager().getOptionalFileRef(
                            Options.HeaderPath))
    return Options.Header;
  SmallString<128> Includer(File.program().sources().getFilename(User));
  File.preprocessor().getFileManager().makeAbsolutePath(Includer);
  return cli::relativePath(
      Options.HeaderPath,
      cli::realPath(llvm::sys::path::parent_path(Includer)));
}

enum class HeaderState { Usable, Missing, TooOld };

/// Whether code at \p User can count on \p Macro, and the older ones, of
/// rowmap.h.
HeaderState headerAt(SourceLocation User, Unit &File,
                     StringRef Macro = "ROWMAP_ENTER") {
  if (File.settings().SuppliesHeader)
    return HeaderState::Usable;
  const OptionalFileEntryRef Found = resolve(headerFor(User, File), User, File);
  if (!Found)
    return HeaderState::Missing;
  const auto Text =
      File.preprocessor().getFileManager().getBufferForFile(*Found);
  return Text && (*Text)->getBuffer().contains(("#define " + Macro + "(").str())
             ? HeaderState::Usable
             : HeaderState::TooOld;
}

constexpr StringRef WriteHeader =
    "run 'rowmap --write-header', so that the 'table' strategy can be used";

/// A user who has chosen `table` may add the header after the fix.
Error checkHeader(SourceLocation User, Unit &File) {
  const HeaderState Header = headerAt(User, File);
  if (Header == HeaderState::TooOld)
    return refuse(User, "this fix needs a newer rowmap.h", WriteHeader);
  if (Header == HeaderState::Missing &&
      File.settings().Strategy != Strategy::Table)
    return refuse(User, "this fix needs rowmap.h", WriteHeader);
  return Error::success();
}

Include includeOfHeader(SourceLocation User, Unit &File) {
  return {User, '"' + headerFor(User, File) + '"'};
}

Expected<Fix> fixDirective(const Rewrite &Wanted, Strategy Chosen, Unit &File) {
  const Directive &D = *Wanted.Target;
  // Without the header, a fetch of a row can only stay as it is.
  std::vector<Request> Requests = Wanted.Requests;
  if (Chosen == Strategy::Rows)
    llvm::erase_if(Requests, [](const Request &R) {
      return R.IsRow && R.Type != MapType::To;
    });
  if (Requests.empty())
    return Fix();
  FileFacts &Facts = File.get<FileFacts>();
  const bool HasNewHeader =
      headerAt(D.location(), File, "ROWMAP_FOLLOW") != HeaderState::TooOld;
  Expected<Plan> P = makePlan(D, Requests, Chosen, HasNewHeader, Facts);
  if (!P)
    return P.takeError();
  Fix Result{P->ClauseEdits, {}, P->Notes};
  if (P->Tables.empty() && !P->RemovesDirective && P->NewClauses.empty())
    return Result;

  Expected<Layout> Place = Layout::of(*D.Node, D.Parent, File.program());
  if (!Place)
    return Place.takeError();
  if (D.isStructured() && !D.isMadeUp())
    if (Error Why =
            findConditional(D, Place->end(), Facts).moveInto(P->Conditional))
      return std::move(Why);
  Result.Edits = emit(*P, *Place);
  if (Chosen == Strategy::Rows && !P->Tables.empty())
    Result.Includes = includesOfRows(*P, D.location());
  else if (!P->Tables.empty())
    Result.Includes = {includeOfHeader(D.location(), File)};
  for (const TablePlan &Table : P->Tables) {
    if (!Table.Deep)
      continue;
    if (!HasNewHeader)
      return refuse(D.location(), "this fix needs a newer rowmap.h",
                    WriteHeader);
    for (const Edit &Definition : Table.Deep->Definitions)
      Result.append({{Definition}, {includeOfHeader(Definition.Begin, File)}});
  }
  return Result;
}

Expected<Fix> fixAll(ArrayRef<Rewrite> Rewrites, Strategy Chosen, Unit &File) {
  Fix All;
  llvm::DenseMap<SourceLocation, Fix> ByPlace;
  for (const Rewrite &Wanted : Rewrites) {
    Expected<Fix> Own = fixDirective(Wanted, Chosen, File);
    if (!Own)
      return Own.takeError();
    llvm::append_range(All.Edits, Wanted.OtherEdits);
    const SourceLocation At = Wanted.Target->location();
    const auto [Earlier, IsNew] = ByPlace.try_emplace(At, *Own);
    if (IsNew)
      All.append(std::move(*Own));
    else if (Earlier->second.Edits != Own->Edits)
      return refuse(At,
                    "the instantiations of this template need different edits",
                    "write an overload for tables of pointers, and run rowmap "
                    "again");
  }
  if (Chosen == Strategy::Rows)
    if (Error Why = checkFollowersOfRows(Rewrites, File.get<TableFacts>()))
      return std::move(Why);
  return All;
}

/// \p Made, or its refusal with \p Remedy in place of the advice to use
/// `table`.
Expected<Fix> withRemedy(Expected<Fix> Made, const Twine &Remedy) {
  if (Made)
    return Made;
  return llvm::handleErrors(Made.takeError(), [&](const NeedsTable &Why) {
    return refuse(Why.Location, Why.Reason, Remedy);
  });
}

/// Only `table` can rewrite directives that no one file shows together.
Expected<Fix> fixInEachFile(ArrayRef<Rewrite> Rewrites, Unit &Any) {
  Fix All;
  while (!Rewrites.empty()) {
    const SourceLocation At = Any.program().sources().getExpansionLoc(
        Rewrites.front().Target->location());
    Unit &File = Any.at(At);
    const ArrayRef<Rewrite> Own = Rewrites.take_while([&](const Rewrite &Next) {
      return File.owns(Next.Target->location());
    });
    Rewrites = Rewrites.drop_front(Own.size());
    Expected<StrategyChoice> Choice = chooseStrategy(Own, File);
    if (!Choice)
      return Choice.takeError();
    if (Choice->Required == Strategy::Rows)
      return llvm::make_error<NeedsTable>(
          At, "'rows' can't follow a table from one file to another");
    if (Error Why = checkHeader(At, File))
      return std::move(Why);
    Expected<Fix> Part = fixAll(Own, Strategy::Table, File);
    if (!Part)
      return Part;
    All.append(std::move(*Part));
  }
  return All;
}

} // namespace

Expected<Include> includeFor(StringRef Macro, SourceLocation User, Unit &File) {
  if (headerAt(User, File, Macro) != HeaderState::Usable)
    return refuse(User, "this fix needs this release's rowmap.h",
                  "run 'rowmap --write-header', and then this check again");
  return includeOfHeader(User, File);
}

Expected<Fix> fixTables(ArrayRef<Rewrite> Rewrites, Unit &Any) {
  assert(!Rewrites.empty() && "there is nothing to fix");
  Unit &File = Any.at(Rewrites.front().Target->location());
  if (!File.owns(Rewrites.back().Target->location()))
    return fixInEachFile(Rewrites, Any);
  Expected<StrategyChoice> Choice = chooseStrategy(Rewrites, File);
  if (!Choice)
    return Choice.takeError();
  const std::optional<Strategy> Chosen = Choice->Required;
  if (Chosen == Strategy::Rows && Choice->FollowsOtherEnd)
    return withRemedy(
        fixAll(Rewrites, Strategy::Rows, File),
        "name the same section as the other end, or put that end's original "
        "directive back and use the 'table' strategy");

  const SourceLocation At = File.program().sources().getExpansionLoc(
      Rewrites.front().Target->location());
  if (Chosen == Strategy::Table)
    if (Error Why = checkHeader(At, File))
      return std::move(Why);
  if (Chosen)
    return fixAll(Rewrites, *Chosen, File);
  if (headerAt(At, File) != HeaderState::Usable)
    return withRemedy(fixAll(Rewrites, Strategy::Rows, File), WriteHeader);
  Expected<Fix> Made = fixAll(Rewrites, Strategy::Table, File);
  if (Made)
    return Made;
  // Only loops of directives can apply a mapper, for one.
  std::optional<Fix> Loops =
      llvm::expectedToOptional(fixAll(Rewrites, Strategy::Rows, File));
  if (!Loops)
    return Made;
  llvm::consumeError(Made.takeError());
  return std::move(*Loops);
}

Expected<Fix> convertLoops(const RewrittenUse &Loops, const Conversion &Wanted,
                           Unit &File) {
  const SourceLocation At = Loops.Block.getBegin();
  Conversions &Converted = File.get<Conversions>();
  if (Error Why = Converted.check(Wanted, At))
    return std::move(Why);
  if (Error Why = checkHeader(At, File))
    return std::move(Why);
  return Fix{Converted.editsFor(Loops), {includeOfHeader(At, File)}};
}

} // namespace rowmap

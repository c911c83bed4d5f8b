//===- ClauseEdits.cpp - Changes inside a directive -----------------------===//

#include "rules/edit/ClauseEdits.h"
#include "rules/edit/Layout.h"
#include "rules/model/SourceText.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap {

bool isEditable(const Clause &List, const ASTContext &Context) {
  const std::vector<Token> Tokens = rawTokens(List.Range, Context);
  if (Tokens.size() < 3 || spell(Tokens.front(), Context) != List.Name)
    return false;
  // Each item must start at the clause's own depth, not in a macro's arguments.
  size_t Found = 0;
  int Depth = 0;
  for (const Token &Next : Tokens) {
    if (Depth == 1 && Found < List.Items.size() &&
        List.Items[Found].Range.getBegin() == Next.getLocation())
      ++Found;
    Depth += Next.is(tok::l_paren) - Next.is(tok::r_paren);
  }
  return Found == List.Items.size() && Tokens.back().is(tok::r_paren);
}

/// One clause for each opening among \p Changes.
static SmallVector<std::string> group(ArrayRef<const ItemChange *> Changes) {
  llvm::MapVector<StringRef, SmallVector<StringRef>> Lists;
  for (const ItemChange *Change : Changes)
    if (!Change->Text.empty())
      Lists[Change->Opening].push_back(Change->Text);
  SmallVector<std::string> Clauses;
  for (const auto &[Opening, Items] : Lists)
    Clauses.push_back(Opening.str() + llvm::join(Items, ", ") + ")");
  return Clauses;
}

std::string clausesFor(ArrayRef<ItemChange> Changes) {
  return llvm::join(group(llvm::to_vector(llvm::make_pointer_range(Changes))),
                    " ");
}

namespace {

class ClauseEditor {
public:
  ClauseEditor(const Directive &D, const ASTContext &Context)
      : Tokens(rawTokens(D.Range, Context)), Context(Context),
        Sources(Context.getSourceManager()) {}

  void change(const Clause &List, ArrayRef<const ItemChange *> Changes);
  void remove(const Clause &Unwanted);
  /// Adds clauses for \p Changes after \p At.
  void add(SourceLocation At, ArrayRef<const ItemChange *> Changes);
  std::vector<Edit> take();

private:
  /// The first token that starts at or after \p At.
  const Token *tokenAt(SourceLocation At) const {
    return std::to_address(llvm::partition_point(
        Tokens, [&](const Token &T) { return T.getLocation() < At; }));
  }
  void erase(SourceLocation Begin, SourceLocation End) {
    Edits.push_back({Begin, End, ""});
  }
  void eraseWithBlanksAfter(SourceLocation Begin, SourceLocation End) {
    while (isHorizontalWhitespace(*Sources.getCharacterData(End)))
      End = End.getLocWithOffset(1);
    erase(Begin, End);
  }

  std::vector<Token> Tokens;
  const ASTContext &Context;
  const SourceManager &Sources;
  std::vector<Edit> Edits;
};

void ClauseEditor::remove(const Clause &Unwanted) {
  const Token *Before = tokenAt(Unwanted.Range.getBegin()) - 1;
  if (Before->is(tok::comma))
    erase(Before->getLocation(), Before->getEndLoc());
  // The space before it goes too, a line break included, unless it has a
  // comment.
  SourceLocation Begin = Unwanted.Range.getBegin();
  const StringRef Gap(Sources.getCharacterData(Before->getEndLoc()),
                      Sources.getFileOffset(Begin) -
                          Sources.getFileOffset(Before->getEndLoc()));
  if (!Gap.contains("/*"))
    Begin = Before->getEndLoc();
  erase(Begin, Unwanted.Range.getEnd());
}

void ClauseEditor::add(SourceLocation At,
                       ArrayRef<const ItemChange *> Changes) {
  std::string Text;
  constexpr size_t Width = 100;
  const auto [File, Offset] = Sources.getDecomposedLoc(At);
  const std::string Break =
      (" \\" + newlineAt(Sources.getBufferData(File), Offset) +
       indentOfLine(Tokens.front().getLocation(), Sources) + "   ")
          .str();
  size_t Column = Sources.getColumnNumber(File, Offset);
  for (const std::string &Bare : group(Changes)) {
    const std::string Clause = " " + Bare;
    // Moved items take no more room than they did.
    const bool IsTooLong =
        !Changes.front()->Written.List && Column + Clause.size() > Width;
    Text += IsTooLong ? Break + Clause : Clause;
    Column = (IsTooLong ? Break.size() : Column) + Clause.size();
  }
  if (!Text.empty())
    Edits.push_back({At, At, Text});
}

void ClauseEditor::change(const Clause &List,
                          ArrayRef<const ItemChange *> Changes) {
  const auto ChangeOf = [&](const Item &I) -> const ItemChange * {
    for (const ItemChange *Change : Changes)
      if (Change->Written.Entry == &I)
        return Change;
    return nullptr;
  };
  // The clause itself changes if none of its items needs it as it is.
  std::optional<StringRef> Opening;
  for (const Item &I : List.Items) {
    const ItemChange *Change = ChangeOf(I);
    if (!Change || (!Change->Text.empty() && Change->Opening.empty()))
      Opening = "";
    else if (!Opening && !Change->Text.empty())
      Opening = Change->Opening;
  }
  if (!Opening)
    return remove(List);
  if (!Opening->empty())
    Edits.push_back({List.Range.getBegin(), List.Items.front().Range.getBegin(),
                     Opening->str()});

  SmallVector<const ItemChange *> Moved;
  bool AnyStays = false;
  for (const Item &I : List.Items) {
    const ItemChange *Change = ChangeOf(I);
    if (!Change || (!Change->Text.empty() && Change->Opening == *Opening)) {
      if (Change)
        Edits.push_back({I.Range.getBegin(), I.Range.getEnd(), Change->Text});
      AnyStays = true;
      continue;
    }
    const Token *Comma =
        AnyStays ? tokenAt(I.Range.getBegin()) - 1 : tokenAt(I.Range.getEnd());
    erase(I.Range.getBegin(), I.Range.getEnd());
    eraseWithBlanksAfter(Comma->getLocation(), Comma->getEndLoc());
    if (!Change->Text.empty())
      Moved.push_back(Change);
  }
  add(List.Range.getEnd(), Moved);
}

std::vector<Edit> ClauseEditor::take() {
  for (Edit &Next : Edits)
    for (const std::string &Comment : commentsIn(
             CharSourceRange::getCharRange(Next.Begin, Next.End), Context))
      Next.Text += Next.Text.ends_with(" ") ? Comment + " " : " " + Comment;
  llvm::sort(Edits, [](const Edit &A, const Edit &B) {
    return std::tie(A.Begin, A.End) < std::tie(B.Begin, B.End);
  });
  return std::move(Edits);
}

} // namespace

std::vector<Edit> editClauses(const Directive &D, ArrayRef<ItemChange> Changes,
                              ArrayRef<const Clause *> Removed,
                              const ASTContext &Context) {
  llvm::MapVector<const Clause *, SmallVector<const ItemChange *>> ByClause;
  for (const ItemChange &Change : Changes)
    if (Change.Written.List || !Change.Text.empty())
      ByClause[Change.Written.List].push_back(&Change);
  ClauseEditor Editor(D, Context);
  for (const auto &[List, Own] : ByClause)
    if (List)
      Editor.change(*List, Own);
    else
      Editor.add(D.Range.getEnd(), Own);
  for (const Clause *Unwanted : Removed)
    Editor.remove(*Unwanted);
  return Editor.take();
}

} // namespace rowmap

//===- Readers.cpp - What the readers of both models share ----------------===//

#include "rules/model/Readers.h"
#include "rules/model/SourceText.h"
#include "rules/model/parse/PragmaTokens.h"

using namespace clang;

namespace rowmap {

std::vector<Item> readItems(ArrayRef<const Expr *> List,
                            const ASTContext &Context) {
  std::vector<Item> Items;
  for (const Expr *E : List)
    if (E)
      Items.push_back(readItem(E, Context));
  return Items;
}

std::vector<std::string> readModifiers(const Clause &List,
                                       const ASTContext &Context) {
  if (List.Items.empty())
    return {};
  const std::vector<Token> Tokens =
      rawTokens(CharSourceRange::getCharRange(
                    List.Range.getBegin(), List.Items.front().Range.getBegin()),
                Context);
  // The first two tokens are the clause's name and its parenthesis.
  if (Tokens.size() < 2)
    return {};
  std::vector<std::string> Modifiers;
  for (const ArrayRef<Token> Word : splitWords(ArrayRef(Tokens).drop_front(2)))
    if (Word.front().is(tok::raw_identifier))
      Modifiers.push_back(spell(Word, Context));
  return Modifiers;
}

} // namespace rowmap

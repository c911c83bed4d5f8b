//===- Bound.cpp - An index or a length, as code --------------------------===//

#include "rules/core/Bound.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap {

static bool isPostfix(StringRef Text) {
  int Depth = 0;
  while (!Text.empty()) {
    if (Text.consume_front("->") || Text.consume_front("::"))
      continue;
    const char C = Text.front();
    Text = Text.drop_front();
    Depth += (C == '[' || C == '(') - (C == ']' || C == ')');
    // Parentheses that more code follows may be a cast.
    if (Depth == 0 && !isAlnum(C) && isASCII(C) && C != '_' && C != '.' &&
        C != ']' && !(C == ')' && Text.empty()))
      return false;
  }
  return true;
}

std::string asOperand(StringRef Text) {
  return Bound(Text.str()).operand().text();
}

Bound::Bound(std::string Text, ArrayRef<size_t> IndexAt)
    : Text(std::move(Text)) {
  assert(is_sorted(IndexAt) &&
         (IndexAt.empty() || IndexAt.back() <= this->Text.size()));
  for (const size_t Offset : IndexAt)
    Indices.push_back({Offset});
}

Bound Bound::between(const std::string &Before, StringRef After) const {
  if (!isKnown())
    return {};
  Bound Result = *this;
  Result.Text = Before + Text + After.str();
  for (IndexUse &Use : Result.Indices)
    Use.Offset += Before.size();
  return Result;
}

Bound Bound::binary(const Bound &Left, StringRef Operator, const Bound &Right) {
  if (!Left.isKnown() || !Right.isKnown())
    return {};
  const Bound First = Left.operand();
  Bound Result =
      Right.operand().between(First.Text + " " + Operator.str() + " ", "");
  Result.Indices.insert(Result.Indices.begin(), First.Indices.begin(),
                        First.Indices.end());
  return Result;
}

Bound Bound::element(StringRef Array, const Bound &Index) {
  Bound Result = Index.between(Array.str() + "[", "]");
  if (Index == rowIndex())
    Result.Indices.front().IsSubscript = true;
  return Result;
}

bool Bound::isLiteral() const {
  return !Text.empty() && !dependsOnRow() && all_of(Text, isDigit);
}

const std::string &Bound::text() const {
  assert(!dependsOnRow() && "this bound needs the index of a row");
  return Text;
}

std::string Bound::at(StringRef Index, StringRef Type) const {
  std::string Result = Text;
  for (const IndexUse &Use : reverse(Indices))
    Result.insert(Use.Offset, Type.empty() || Use.IsSubscript
                                  ? Index.str()
                                  : ("(" + Type + ")" + Index).str());
  return Result;
}

Bound Bound::parenthesized() const { return between("(", ")"); }

Bound Bound::operand() const {
  return isPostfix(Text) ? *this : parenthesized();
}

Bound Bound::castTo(StringRef Type) const {
  return operand().between("(" + Type.str() + ")", "");
}

} // namespace rowmap

//===- CodeCursor.cpp - Matches source text against patterns --------------===//

#include "rules/fix/directives/convert/CodeCursor.h"
#include "rules/model/SourceText.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap {

/// Splits \p Text into names, numbers and single marks, without any `"`.
static SmallVector<StringRef> wordsOf(StringRef Text) {
  const auto IsInName = [](char C) {
    return llvm::isAlnum(C) || !llvm::isASCII(C) || C == '_' || C == '@';
  };
  SmallVector<StringRef> Words;
  while (!(Text = Text.ltrim(" \t\"")).empty()) {
    Words.push_back(IsInName(Text.front()) ? Text.take_while(IsInName)
                                           : Text.take_front());
    Text = Text.drop_front(Words.back().size());
  }
  return Words;
}

CodeCursor::CodeCursor(CharSourceRange Range, const ASTContext &Context)
    : Context(&Context) {
  Lexed Made{rawTokens(Range, Context)};
  bool InDirective = false;
  for (const auto [I, Own] : llvm::enumerate(Made.Tokens)) {
    InDirective |= Own.is(tok::hash);
    const std::string Text = spell(Own, Context);
    for (const StringRef Word : wordsOf(Text))
      Made.Words.push_back(Word.str());
    const bool EndsLine =
        I + 1 == Made.Tokens.size() || Made.Tokens[I + 1].isAtStartOfLine();
    if (EndsLine && std::exchange(InDirective, false))
      Made.Words.emplace_back("\n");
    Made.TokenOf.resize(Made.Words.size(), I);
  }
  Code = std::make_shared<Lexed>(std::move(Made));
}

/// Matches a pattern that starts with a name that has no value yet.
std::optional<size_t> CodeCursor::matchHole(ArrayRef<StringRef> Pattern,
                                            size_t At, Runs &Bound) const {
  const StringRef Hole = Pattern.consume_front();
  int Depth = 0;
  for (size_t End = At; End < Code->Words.size();) {
    const char Mark = Code->Words[End++].front();
    Depth += (Mark == '(' || Mark == '[') - (Mark == ')' || Mark == ']');
    if (Depth < 0 || StringRef(";{}#\n").contains(Mark))
      break;
    Runs With = Bound;
    if (Hole.ltrim('@') != "_")
      With[Hole.ltrim('@')] = {At, End};
    if (const std::optional<size_t> Rest =
            Depth ? std::nullopt : match(Pattern, End, With)) {
      Bound = std::move(With);
      return Rest;
    }
    if (!Hole.starts_with("@@"))
      break;
  }
  return std::nullopt;
}

/// Where \p Pattern ends, if it matches from the word \p At on.
std::optional<size_t> CodeCursor::match(ArrayRef<StringRef> Pattern, size_t At,
                                        Runs &Bound) const {
  const ArrayRef<std::string> Words = Code->Words;
  for (; !Pattern.empty(); Pattern.consume_front()) {
    const StringRef Wanted = Pattern.front();
    if (Wanted == "`") {
      const size_t Closing =
          llvm::find(Pattern.drop_front(), "`") - Pattern.begin();
      assert(Closing < Pattern.size() && "the optional part has no end");
      SmallVector<StringRef> Present(Pattern.slice(1, Closing - 1));
      llvm::append_range(Present, Pattern.drop_front(Closing + 1));
      if (const std::optional<size_t> End = match(Present, At, Bound))
        return End;
      return match(Pattern.drop_front(Closing + 1), At, Bound);
    }
    if (!Wanted.starts_with("@")) {
      if (At == Words.size() || Words[At] != Wanted)
        return std::nullopt;
      ++At;
      continue;
    }
    const auto Known = Bound.find(Wanted.ltrim('@'));
    if (Known == Bound.end())
      return matchHole(Pattern, At, Bound);
    const auto [Begin, End] = Known->second;
    if (Words.drop_front(At).take_front(End - Begin) !=
        Words.slice(Begin, End - Begin))
      return std::nullopt;
    At += End - Begin;
  }
  return At;
}

bool CodeCursor::accept(const Twine &Pattern) {
  Runs Bound;
  const std::optional<size_t> End = match(wordsOf(Pattern.str()), Next, Bound);
  if (End) {
    Next = *End;
    Captured = std::move(Bound);
  }
  return End.has_value();
}

bool CodeCursor::find(const Twine &Pattern) {
  const std::string Text = Pattern.str();
  const SmallVector<StringRef> Wanted = wordsOf(Text);
  for (size_t At = Next; At < Code->Words.size(); ++At)
    if (Runs Bound; match(Wanted, At, Bound)) {
      Captured = std::move(Bound);
      return true;
    }
  return false;
}

std::string CodeCursor::operator[](StringRef Name) const {
  const auto [Begin, End] = Captured.lookup(Name);
  if (Begin == End)
    return "";
  const size_t First = Code->TokenOf[Begin], Last = Code->TokenOf[End - 1];
  return spell(ArrayRef(Code->Tokens).slice(First, Last + 1 - First), *Context);
}

SourceLocation CodeCursor::location() const {
  assert(!atEnd() && "there is no next word");
  return Code->Tokens[Code->TokenOf[Next]].getLocation();
}

} // namespace rowmap

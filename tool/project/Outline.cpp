//===- Outline.cpp - What a file defines and names, by its tokens ---------===//

#include "tool/project/Outline.h"
#include "tool/project/FileScan.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"
#include <set>

using namespace llvm;

namespace rowmap::cli {

NameId nameId(StringRef Name) { return xxh3_64bits(Name) >> 1; }

namespace {

using Words = ArrayRef<StringRef>;

bool isName(StringRef Token) { return clang::isValidAsciiIdentifier(Token); }

bool isPlainWord(StringRef Token) {
  return is_contained({"void", "bool", "char", "short", "int", "long", "float",
                       "double", "signed", "unsigned", "size_t", "const",
                       "static", "extern", "inline"},
                      Token);
}

/// Whether the name \p All[I] follows a type, as in `int n` and `double **a`.
bool isDeclared(Words All, size_t I) {
  const Words Before = All.take_front(I);
  const auto Type =
      find_if(reverse(Before), [](StringRef T) { return T != "*"; });
  return Type != Before.rend() && isPlainWord(*Type);
}

std::vector<NameId> usesIn(Words All) {
  std::set<StringRef> Called, Named, Declared;
  for (const auto [I, Token] : enumerate(All)) {
    if (!isName(Token) || isPlainWord(Token))
      continue;
    const StringRef Next = I + 1 < All.size() ? All[I + 1] : "";
    const bool IsMember = I && (All[I - 1] == "." || All[I - 1] == "->");
    if (Next == "(" || Next == "<<<")
      Called.insert(Token);
    else if (isDeclared(All, I))
      Declared.insert(Token);
    else if (!IsMember || Next == "<")
      Named.insert(Token);
  }
  std::ranges::set_difference(Named, Declared,
                              std::inserter(Called, Called.end()));
  std::vector<NameId> Uses;
  append_range(Uses, map_range(Called, nameId));
  return Uses;
}

bool passesData(Words Head) {
  for (const auto [Token, Next] : zip(Head, drop_begin(Head)))
    if ((is_contained({"*", "&", "&&", "[", "::", "<"}, Next) &&
         (Next != "*" || Token != "char")) ||
        (isName(Token) && !isPlainWord(Token) && isName(Next)))
      return true;
  return false;
}

/// Splits a file into its declarations, and enters namespaces and classes.
class Reader {
public:
  Outline read(const RawTokens &Tokens) && {
    for (const Words Line : Tokens.lines())
      if (Line.front() == "#")
        directive(Line);
      else
        for_each(Line, [&](StringRef Token) { token(Token); });
    finish();
    return std::move(Result);
  }

private:
  struct Position {
    /// The classes around the declaration, and "" for each namespace.
    SmallVector<StringRef> Scopes;
    /// The braces that are open within the declaration.
    unsigned Depth = 0;
  };

  void directive(Words Line) {
    const StringRef Name = Line.size() > 1 ? Line[1] : "";
    if (Name == "define" && Line.size() > 2) {
      Result.push_back({.Names = {nameId(Line[2])},
                        .Uses = usesIn(Line.drop_front(3)),
                        .MayOffload = mayOffload(Line)});
    } else if (Name == "pragma" && Here.Depth) {
      append_range(Text, Line);
    } else if (Name.starts_with("if")) {
      Branches.push_back(Here);
    } else if (Name.starts_with("el") && !Branches.empty()) {
      // Each branch may open the same brace.
      Here = Branches.back();
    } else if (Name == "endif" && !Branches.empty()) {
      Branches.pop_back();
    }
  }

  void token(StringRef Token) {
    // After the `}` of `S() : a{1}` or of a `try`, the function goes on.
    if (std::exchange(MayEnd, false) &&
        !is_contained({",", "{", "catch"}, Token))
      finish();
    if (Token == "{" && !Here.Depth && opensScope())
      return;
    if ((Token == "}" || Token == ";") && !Here.Depth) {
      finish();
      if (Token == "}" && !Here.Scopes.empty())
        Here.Scopes.pop_back();
      return;
    }
    // An access specifier.
    if (Token == ":" && Text.size() == 1)
      return Text.clear();
    Text.push_back(Token);
    Here.Depth += (Token == "{") - (Token == "}");
    MayEnd = Token == "}" && !Here.Depth && isFunction(head());
  }

  /// The declaration up to its body, or a constructor's initialisers.
  Words head() const {
    return Words(Text).take_until(
        [](StringRef T) { return T == "{" || T == ":"; });
  }

  /// Whether \p Head has parameters before any initialiser.
  static bool isFunction(Words Head) {
    const auto *First = find_if(Head, [](StringRef T) {
      return T == "(" || T == "=" || T == "operator";
    });
    return First != Head.end() && *First != "=";
  }

  bool opensScope() {
    const Words Head =
        head().take_until([](StringRef T) { return T == "final"; });
    const auto Has = [&](StringRef Word) { return is_contained(Head, Word); };
    const bool IsClass = (Has("struct") || Has("class") || Has("union")) &&
                         !Has("enum") && !Has("(") && !Has("=");
    if (!IsClass && !Has("namespace") &&
        !(Head.size() == 2 && Head.front() == "extern"))
      return false;
    Here.Scopes.push_back(IsClass ? Head.back() : "");
    if (IsClass)
      Result.push_back({.Names = {nameId(Head.back())}, .Uses = usesIn(Text)});
    Text.clear();
    return true;
  }

  /// Adds the names outside brackets and initialisers that \p Ends follows.
  static void addNames(Words Part, Words Ends, Entity &To) {
    int Depth = 0;
    bool IsInitialiser = false;
    for (const auto [I, Token] : enumerate(Part)) {
      Depth += is_contained({"(", "[", "{"}, Token) -
               is_contained({")", "]", "}"}, Token);
      if (!Depth && (Token == "=" || Token == ","))
        IsInitialiser = Token == "=";
      if (!Depth && !IsInitialiser && isName(Token) &&
          is_contained(Ends, I + 1 < Part.size() ? Part[I + 1] : ";"))
        To.Names.push_back(nameId(Token));
    }
  }

  /// It goes by the types of its operands, or by the keyword `new`.
  static void nameFreeOperator(Words Rest, Entity &Made) {
    for (const auto [Before, Token] : zip(Rest, drop_begin(Rest)))
      if (Token == "new" || (isName(Token) && !isPlainWord(Token) &&
                             is_contained({"(", ",", "const", "::"}, Before)))
        Made.Names.push_back(nameId(Token));
  }

  void nameFunction(Words Head, StringRef Class, Entity &Made) const {
    const Words Declarator = Head.take_until(
        [](StringRef T) { return T == "(" || T == "operator"; });
    const auto Colons = find(reverse(Declarator), "::");
    const bool IsOperator = is_contained(Head, "operator");
    if (Colons != Declarator.rend() && std::next(Colons) != Declarator.rend() &&
        Colons - Declarator.rbegin() <= (IsOperator                      ? 0
                                         : is_contained(Declarator, "~") ? 2
                                                                         : 1))
      Class = *std::next(Colons);
    Made.Qualifier = Class.empty() ? 0 : nameId(Class);
    if (IsOperator && !Class.empty())
      Made.Names = {Made.Qualifier};
    else if (IsOperator)
      nameFreeOperator(Head.drop_front(Declarator.size()), Made);
    else
      addNames(Head, {"("}, Made);
    Made.PassesData |= !Class.empty();
  }

  void finish() {
    if (Text.empty())
      return;
    const Words Head = head();
    const auto Has = [&](StringRef Word) { return is_contained(Head, Word); };
    const StringRef Class = Here.Scopes.empty() ? "" : Here.Scopes.back();
    Entity Made{.Uses = usesIn(Text),
                .IsStatic = Has("static") && Class.empty(),
                .MayOffload = mayOffload(Text),
                .PassesData = passesData(Head)};
    if (isFunction(Head) && is_contained(Text, "{")) {
      Made.What = Entity::Kind::Function;
      nameFunction(Head, Class, Made);
    } else if (Has("extern") ||
               (isFunction(Head) && !Has("=") && Text.size() > 1 &&
                Text[1] != "(") ||
               (isFunction(Head) && !Class.empty())) {
      Made.What = Entity::Kind::Prototype;
      Made.MayOffload = false;
      // A name that it declares is no use of that name.
      addNames(Head, {"(", "[", ",", ";"}, Made);
      erase_if(Made.Uses,
               [&](NameId Id) { return is_contained(Made.Names, Id); });
      Made.Names.clear();
    } else if (!Class.empty()) {
      Made.Names = {nameId(Class)};
    } else {
      if (!Has("typedef") && !Has("using") && !Has("enum") && Text.size() > 1)
        Made.What = Entity::Kind::Variable;
      addNames(Text, {"[", "=", ",", ";", "{"}, Made);
    }
    Result.push_back(std::move(Made));
    Text.clear();
  }

  Outline Result;
  /// The tokens of the declaration under way.
  std::vector<StringRef> Text;
  Position Here;
  /// The position at each open `#if`.
  std::vector<Position> Branches;
  /// Whether the last token may have closed a function's body.
  bool MayEnd = false;
};

} // namespace

Outline outlineOf(const RawTokens &Tokens) { return Reader().read(Tokens); }

} // namespace rowmap::cli

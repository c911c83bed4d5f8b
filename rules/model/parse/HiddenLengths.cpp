//===- HiddenLengths.cpp - Keeps constant sections in the AST -------------===//

#include "rules/model/parse/HiddenLengths.h"
#include "rules/model/parse/PragmaTokens.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace rowmap {
namespace {

constexpr StringRef Builtin = "__builtin_annotation";
constexpr StringRef WrittenTag = "rowmap length";
constexpr StringRef OmittedTag = "rowmap omitted length";

} // namespace

/// Appends `__builtin_annotation(+(Length), "tag")`. The plus promotes an
/// enumerator or a class to the integer that the builtin takes.
void appendHidden(std::vector<Token> &Out, ArrayRef<Token> Length,
                  SourceLocation At, Preprocessor &PP) {
  const auto Add = [&](tok::TokenKind Kind, StringRef Literal = "") {
    Token &Made = Out.emplace_back(makeToken(Kind, At));
    Made.setFlag(Token::IsReinjected);
    if (!Literal.empty())
      PP.CreateString(Literal, Made, At, At);
  };
  Add(tok::identifier);
  Out.back().setIdentifierInfo(PP.getIdentifierInfo(Builtin));
  Add(tok::l_paren);
  Add(tok::plus);
  Add(tok::l_paren);
  if (Length.empty())
    Add(tok::numeric_constant, "1");
  llvm::append_range(Out, Length);
  Add(tok::r_paren);
  Add(tok::comma);
  Add(tok::string_literal,
      ("\"" + (Length.empty() ? OmittedTag : WrittenTag) + "\"").str());
  Add(tok::r_paren);
}

unsigned hideOuterLengths(std::vector<Token> &Tokens, Preprocessor &PP) {
  const ArrayRef<Token> In = Tokens;
  std::vector<Token> Out;
  unsigned Depth = 0, Hidden = 0;
  bool InDataClause = false;
  for (size_t I = 0; I < In.size(); ++I) {
    Out.push_back(In[I]);
    if (In[I].is(tok::l_paren) && Depth++ == 0)
      InDataClause =
          I > 0 && llvm::is_contained({"map", "to", "from"}, nameOf(In[I - 1]));
    if (In[I].is(tok::r_paren) && --Depth == 0)
      InDataClause = false;
    if (!InDataClause || In[I].isNot(tok::l_square))
      continue;
    const LengthSpan Span = scanBrackets(In, I);
    if (!Span.Begin || !Span.Close || Span.Close + 1 == In.size() ||
        In[Span.Close + 1].isNot(tok::l_square))
      continue;
    llvm::append_range(Out, In.slice(I + 1, Span.Begin - I - 1));
    appendHidden(Out, In.slice(Span.Begin, Span.End - Span.Begin),
                 In[Span.Begin].getLocation(), PP);
    I = Span.End - 1;
    ++Hidden;
  }
  Tokens = std::move(Out);
  return Hidden;
}

void hideLowerBounds(std::vector<Token> &Tokens, Preprocessor &PP) {
  const ArrayRef<Token> In = Tokens;
  std::vector<Token> Out;
  for (size_t I = 0; I < In.size(); ++I) {
    Out.push_back(In[I]);
    const size_t Length =
        In[I].is(tok::l_square) ? scanBrackets(In, I).Begin : 0;
    const ArrayRef<Token> Lower =
        Length ? In.slice(I + 1, Length - I - 2) : ArrayRef<Token>();
    if (llvm::all_of(Lower, std::mem_fn(&Token::isLiteral)))
      continue;
    appendHidden(Out, Lower, Lower.front().getLocation(), PP);
    I += Lower.size();
  }
  Tokens = std::move(Out);
}

const Expr *revealLength(const Expr *Length) {
  const auto *Call =
      Length ? dyn_cast<CallExpr>(Length->IgnoreImplicit()) : nullptr;
  if (!Call || Call->getNumArgs() != 2)
    return Length;
  const auto *Tag = dyn_cast<StringLiteral>(Call->getArg(1)->IgnoreImplicit());
  if (!Tag || !Tag->isOrdinary())
    return Length;
  if (Tag->getString() == OmittedTag)
    return nullptr;
  if (Tag->getString() != WrittenTag)
    return Length;

  const Expr *Plus = Call->getArg(0)->IgnoreImplicit();
  const Expr *Operand = Plus;
  if (const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(Plus))
    Operand = Overloaded->getArg(0);
  else if (const auto *Unary = dyn_cast<UnaryOperator>(Plus))
    Operand = Unary->getSubExpr();
  if (const auto *Conversion =
          dyn_cast<CXXMemberCallExpr>(Operand->IgnoreImplicit()))
    Operand = Conversion->getImplicitObjectArgument();
  const auto *Parens = dyn_cast<ParenExpr>(Operand->IgnoreImplicit());
  return Parens ? Parens->getSubExpr() : Operand;
}

/// Repeats the tests of Sema that needed a hidden length, innermost first.
static void check(const Item &Section, ClauseKind Kind,
                  const ASTContext &Context) {
  DiagnosticsEngine &Engine = Context.getDiagnostics();
  const bool IsBlock = !Section.crossesTable();
  bool InnerIsPartial = false;
  for (const Dimension &Level : llvm::reverse(Section.Dimensions)) {
    if (Level.Indexed.isNull())
      return;
    const bool WasHidden = &Level != &Section.Dimensions.back();
    const auto *Array = Context.getAsConstantArrayType(Level.Indexed);
    const std::optional<int64_t> Lower =
        Level.Lower.isOmitted() ? 0 : Level.Lower.value(Context);
    std::optional<int64_t> Length = Level.Length.value(Context);
    if (WasHidden && Length && *Length < 0) {
      Engine.Report(Level.Length.Source->getExprLoc(),
                    diag::err_omp_section_length_negative)
          << *Length;
      return;
    }
    if (WasHidden && IsBlock && Level.Length.isOmitted() &&
        Level.followsPointer()) {
      Engine.Report(Section.Whole.Source->getExprLoc(),
                    diag::err_omp_section_length_undefined)
          << 0;
      return;
    }
    if (Level.Length.isOmitted() && Array && Lower)
      Length = Array->getSExtSize() - *Lower;
    if (InnerIsPartial && IsBlock && Kind == ClauseKind::Map && Length &&
        *Length != 1) {
      Engine.Report(Section.Whole.Source->getExprLoc(),
                    diag::err_array_section_does_not_specify_contiguous_storage)
          << Section.Whole.Source->getSourceRange();
      return;
    }
    InnerIsPartial |= (Lower && *Lower != 0) ||
                      (Array && Length && *Length != Array->getSExtSize());
  }
}

void reportHiddenErrors(const Program &In) {
  llvm::DenseSet<SourceLocation> Seen;
  for (const Directive &D : In.directives())
    if (D.Model == Model::OpenMP && !D.Function->isDependentContext() &&
        Seen.insert(D.location()).second)
      for (const DataItem &Written : dataItems(D))
        check(*Written.Entry, Written.List->Kind, In.context());
}

} // namespace rowmap

//===- Operands.cpp - Evaluates a directive's operands once ---------------===//

#include "rules/fix/directives/Operands.h"
#include "rules/edit/Spelling.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap {

bool Operands::isUsableInPlace(const Operand &E, bool IsRepeated) const {
  if (Result.Chosen == Strategy::Rows)
    return File.Vars.isSteadyLocal(E, D);
  return !IsRepeated || isPure(E);
}

std::string Operands::guarded(const Operand &E,
                              const std::string &Value) const {
  if (Result.Condition.empty() ||
      (isPure(E) && E.Text.find_first_of(">[*/%(") == std::string::npos))
    return Value;
  return asOperand(Result.Condition) + " ? " + Value + " : 0";
}

std::string Operands::save(const Twine &Type, const Twine &Name,
                           const Twine &Value) {
  std::string Made = Names.reserve(Name);
  Result.Variables.push_back({Type.str(), Made, Value.str()});
  return Made;
}

/// Whether \p E has a signed integer type in every build and instantiation.
static bool isSurelySigned(const Operand &E, const Directive &D) {
  return E.Source && !isInTemplate(*D.Function) &&
         isa<BuiltinType>(E.Source->getType().getTypePtr()) &&
         E.Source->getType()->isSignedIntegerType();
}

void Operands::saveTarget(bool IsRepeated) {
  // The directives that unmap a container follow the statement, which may
  // change these.
  const auto IsUsable = [&](const Operand &E) {
    return Result.Containers.empty() ? isUsableInPlace(E, IsRepeated)
                                     : File.Vars.isSteadyLocal(E, D);
  };
  if (const Clause *If = D.find(ClauseKind::If)) {
    const Operand &E = If->Argument;
    const auto *Binary = dyn_cast<BinaryOperator>(E.Source->IgnoreParens());
    const bool IsTruthValue =
        Binary && !isInTemplate(*D.Function) &&
        (Binary->isComparisonOp() || Binary->isLogicalOp());
    Result.Condition =
        IsUsable(E) ? E.Text
                    : save("const int ", "offload",
                           IsTruthValue ? E.Text : asOperand(E) + " ? 1 : 0");
  }
  if (const Clause *Device = D.find(ClauseKind::Device)) {
    const Operand &E = Device->Argument;
    const bool IsInt =
        isSurelySigned(E, D) &&
        E.Source->getType()->isSpecificBuiltinType(BuiltinType::Int);
    const bool IsRows = Result.Chosen == Strategy::Rows;
    Result.Device =
        llvm::all_of(E.Text, llvm::isDigit) ||
                (IsUsable(E) && (IsInt || !IsRows))
            ? E.Text
            : save("const int ", "device",
                   guarded(E, IsInt ? E.Text : "(int)" + asOperand(E)));
  }
}

Bound Operands::bound(const Operand &E, const Twine &Name, bool IsRepeated) {
  const bool NeedsCast =
      Result.Chosen == Strategy::Rows && !isSurelySigned(E, D);
  if (Bound Own(E.Text);
      Own.isLiteral() || (isUsableInPlace(E, IsRepeated) && !NeedsCast))
    return Own;
  const std::string Value =
      guarded(E, NeedsCast ? "(long)" + asOperand(E) : E.Text);
  if (!isPure(E))
    return Bound(save("const long ", Name, Value));
  std::string &Known = ByText[E.Text];
  if (Known.empty())
    Known = save("const long ", Name, Value);
  return Bound(Known);
}

std::string Operands::pointer(const Operand &E, StringRef PointerType,
                              const Twine &Name) {
  if (File.Vars.isSteadyLocal(E, D) && objectType(E.Source)->isPointerType() &&
      !objectType(E.Source).hasQualifiers())
    return E.Text;
  std::string &Known = ByText[E.Text];
  if (Known.empty())
    Known =
        save(declarePointer(PointerType, "", E.Text), Name, guarded(E, E.Text));
  return Known;
}

} // namespace rowmap

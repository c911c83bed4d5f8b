//===- Evaluator.h - The values of expressions in a state -------*- C++ -*-===//
//
// Evaluation changes nothing. The interpreter has already done the side effects
// of an expression's parts, and has left the results of calls in temporaries.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_EVALUATOR_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_EVALUATOR_H

#include "rules/analysis/flow/domain/AbstractHeap.h"

namespace rowmap::flow {

inline bool isNumberType(clang::QualType Type) {
  return Type->isIntegralOrEnumerationType();
}
/// References are held as pointers.
inline bool isAddressType(clang::QualType Type) {
  return Type->isPointerType() || Type->isReferenceType();
}

/// The key of the temporary with the number of the default device.
const void *defaultDeviceKey();

/// The side that an OpenMP device number stands for.
Space sideOf(const Term *Device);

/// The number of elements at each level of \p Pointer.
llvm::SmallVector<const Term *, 3> countsOf(const Snapshot &At,
                                            const clang::Expr &Pointer);

class Evaluator {
public:
  Evaluator(AbstractHeap &Heap, const State &Now,
            const clang::FunctionDecl &Function)
      : Heap(Heap), Pool(Heap.Pool), Now(Now), Function(Function) {}
  explicit Evaluator(const Snapshot &At)
      : Evaluator(At.Heap, At.Now, At.Function) {}

  /// For an lvalue, what it holds; for an array or a struct, its address.
  Value value(const clang::Expr &E);
  const Term *number(const clang::Expr &E) { return value(E).Number; }
  /// The address of an lvalue or a struct.
  Value place(const clang::Expr &E);
  Value place(const clang::VarDecl &Variable);
  /// What the object of type \p Type at \p Place holds.
  Value load(const Value &Place, clang::QualType Type);
  /// \p Pointer plus \p Count elements of type \p Element.
  Value advance(Value Pointer, const Term *Count, clang::QualType Element);
  /// The object of type \p Type that \p Pointer points to.
  Value dereference(Value Pointer, clang::QualType Type);
  /// In bytes. The declaration of \p Within may have names for the lengths.
  const Term *size(clang::QualType Type, const Value &Within = {});
  Value self();
  const Term *defaultDevice();

  std::optional<bool> truth(const clang::Expr &Condition);
  /// The term that \p Condition tests, and whether it tests it for being true.
  std::pair<const Term *, bool> tested(const clang::Expr &Condition);

private:
  Value compute(const clang::Expr &E);
  Value locate(const clang::Expr &E);
  Value reinterpret(const clang::CastExpr &E);
  Value convert(const clang::CastExpr &E);
  Value unary(const clang::UnaryOperator &E);
  Value binary(const clang::BinaryOperator &E);
  Value choose(const clang::AbstractConditionalOperator &E, bool WantsPlace);
  Value read(const clang::Expr &E);
  Value result(const clang::Expr &E);
  const Term *condition(const clang::Expr &E);
  const Term *fit(const Term *Number, clang::QualType Type);
  /// The closure, in a lambda.
  Value object();
  /// The place of what a lambda has captured: \p Variable, or else `this`.
  std::optional<Value> captured(const clang::VarDecl *Variable);

  AbstractHeap &Heap;
  Terms &Pool;
  const State &Now;
  const clang::FunctionDecl &Function;
  unsigned Nesting = 0;
};

} // namespace rowmap::flow

#endif

//===- Recorder.h - Writes a run's timeline ---------------------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_RECORDER_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_RECORDER_H

#include "rules/analysis/flow/domain/AbstractHeap.h"
#include "rules/analysis/flow/transfer/Graph.h"
#include "rules/analysis/flow/transfer/Mapping.h"
#include "rules/analysis/flow/transfer/Sketcher.h"

namespace rowmap::flow {

/// Adds events after State::Last, at the site of the call under way. Events on
/// a block that unseen code may reach say only that it is lost.
class Recorder {
public:
  enum Use { Read = 1, Write = 2 };

  Recorder(AbstractHeap &Heap, State &Now);

  /// The scalar variables that directives name.
  const Declarations &mappedScalars() const { return MappedScalars; }

  /// Goes on from \p After, with an event that does nothing.
  timeline::EventId pass(timeline::EventId After);
  /// Now is at the end of a round, which \p Opened has begun.
  void endLoop(const Vertex &At, const LoopHead &Head, timeline::EventId Opened,
               const State &AtEntry);
  /// \p Device is null if the kernel may run on the host.
  void startKernel(const Directive &Kernel, const Term *Device);

  void bind(const clang::ParmVarDecl &Parameter, const clang::Expr &Argument) {
    Values.bind(Parameter, Argument);
  }
  void declare(const clang::VarDecl &Variable) { Values.change(Variable); }

  void allocate(BlockId Id, bool HasValues);
  void lose(const Value &Pointer);
  void loseAll() { add({timeline::Event::Lose}); }
  /// \p Object lies at \p Place. \p By is the expression that writes it, if
  /// any.
  void access(const clang::Expr &Object, const Value &Place, Use How,
              const clang::Expr *By = nullptr);
  /// A routine reads or writes \p Bytes at \p Pointer, which \p Given names.
  void accessBytes(const clang::Expr &Given, const Value &Pointer,
                   const Term *Bytes, Use How, bool IsExact);
  /// Code that isn't followed may use all that \p Given leads to.
  void lend(const Value &Given, bool MayWrite);
  void map(const Mapping &Asked, bool IsRepeat);
  /// The program says that the data is on the device, and takes no reference.
  void expect(const Mapping &Asked);

private:
  enum class Sharing { Shared, Private, Unknown };

  void add(timeline::Event Next);
  /// Gives \p Next the \p Bytes at \p Place, and adds it.
  void add(timeline::Event Next, const Value &Place, const Term *Bytes,
           llvm::function_ref<void(timeline::Part &)> Adjust = nullptr);
  timeline::Event accessBy(const clang::Expr *Object, Use How);
  void addMap(timeline::Event::Kind What, const Mapping &Asked, bool IsRepeat);
  void change(const Value &Place);
  bool isFollowed(const Target &T) const;
  Sharing sharingOf(const clang::VarDecl &Scalar) const;
  bool mayEndAnywhere(const Vertex &At, const LoopHead &Head);
  timeline::Pointee pointeeIn(const State &Then, CellId Cell) const;

  // Parts.cpp
  Formula formula(const Term *T);
  Formula size(const Term *T);
  timeline::Part partOf(const Value &Place, const Target &T, const Term *Bytes);

  AbstractHeap &Heap;
  State &Now;
  timeline::Timeline &Line;
  /// False for a program without directives.
  bool IsOn;
  Declarations MappedScalars;
  Sketcher Values{Heap.Link, Line};
  const Term *KernelDevice = nullptr;
  llvm::DenseMap<const Term *, Formula> Formulas;
};

} // namespace rowmap::flow

#endif

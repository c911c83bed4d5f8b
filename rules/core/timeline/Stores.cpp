//===- Stores.cpp - Assignments that change nothing -----------------------===//

#include "rules/core/timeline/Stores.h"
#include "rules/core/Formula.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <cmath>

namespace rowmap::timeline {
namespace {

/// No assignment takes back more than these.
constexpr size_t MaxChanges = 8;

/// The labels of the names in a target's subscripts.
using Indices = llvm::SmallVector<size_t>;

/// Each of \p Renamed counts by its position, whatever it is called.
size_t hashOf(const Sketch &Node, const Indices &Renamed = {}) {
  if (Node.Is == Sketch::Copy)
    return hashOf(Node.Operands.front(), Renamed);
  if (const auto *Index = llvm::find(Renamed, Node.Label);
      Node.Is == Sketch::Name && Index != Renamed.end())
    return llvm::hash_value(Index - Renamed.begin());
  auto Hashes = llvm::map_to_vector(
      Node.Operands, [&](const Sketch &Next) { return hashOf(Next, Renamed); });
  if (Node.Is == Sketch::Add || Node.Is == Sketch::Multiply)
    llvm::sort(Hashes);
  return llvm::hash_combine(Node.Is, Node.Label,
                            std::hash<double>()(Node.Value),
                            llvm::ArrayRef(Hashes));
}

void walk(const Sketch &Node, llvm::function_ref<void(const Sketch &)> Visit) {
  Visit(Node);
  for (const Sketch &Next : Node.Operands)
    walk(Next, Visit);
}

/// Ties the names in \p Node to their versions, which it adds to \p Inputs.
/// Returns whether that settles its value for each of the \p Renamed.
bool pin(Sketch &Node, const Indices &Renamed,
         llvm::SmallVectorImpl<unsigned> &Inputs) {
  if (Node.Is == Sketch::Name && llvm::is_contained(Renamed, Node.Label))
    return true;
  if (Node.Is == Sketch::Element)
    return false;
  const size_t Earlier = Inputs.size();
  const auto Tie = [&] {
    Node.Label = llvm::hash_combine(Node.Label, Node.Version);
    Inputs.push_back(Node.Version);
    return Node.Version != 0;
  };
  if (llvm::all_of(Node.Operands,
                   [&](Sketch &Next) { return pin(Next, Renamed, Inputs); }))
    return Node.Is != Sketch::Name || Tie();
  if (Node.Is != Sketch::Copy)
    return false;
  // Whatever it was given, such as input, it still has.
  Inputs.truncate(Earlier);
  Node = {.Version = Node.Version};
  return Tie();
}

/// Runs each scope on symbolic values, and sees which of them come back.
/// Objects count as the same if they are written alike.
class UndoerFinder {
public:
  explicit UndoerFinder(Undoers &Found) : Found(Found) {}

  struct Change {
    const void *By;
    Formula Before, After;
    /// Effects::Exits at that time.
    unsigned Exits;
  };
  /// What a scope has done so far.
  struct Effects {
    /// By the hash of the object.
    std::map<size_t, llvm::SmallVector<Change, 1>> Changes;
    /// How many of its statements may have left it.
    unsigned Exits = 0;
    bool MayBreak = false, MayJump = false;
  };

  void run(const Sketch &Node, Effects &Made);

private:
  Formula unknown() { return Formula::variable(++Variables); }
  /// An unknown that is the same for the same \p Key.
  Formula unknown(size_t Key);
  Formula valueOf(size_t Object, const Effects &Made);
  Formula evaluate(const Sketch &Node, const Effects &Made);
  void assign(size_t Object, const Formula &New, const void *By, Effects &Made);

  Undoers &Found;
  std::map<size_t, Formula> Unknowns;
  unsigned Variables = 0;
};

Formula UndoerFinder::unknown(size_t Key) {
  Formula &Known = Unknowns[Key];
  if (!Known)
    Known = unknown();
  return Known;
}

Formula UndoerFinder::valueOf(size_t Object, const Effects &Made) {
  const auto Own = Made.Changes.find(Object);
  return Own == Made.Changes.end() ? unknown(Object) : Own->second.back().After;
}

Formula UndoerFinder::evaluate(const Sketch &Node, const Effects &Made) {
  if (Node.Is == Sketch::Call)
    return unknown();
  if (Node.Is == Sketch::Number && Node.Value == std::trunc(Node.Value) &&
      std::abs(Node.Value) <= INT32_MAX)
    return int64_t(Node.Value);
  if (llvm::is_contained({Sketch::Number, Sketch::Name, Sketch::Element},
                         Node.Is))
    return valueOf(hashOf(Node), Made);

  const auto Values = llvm::map_to_vector(
      Node.Operands, [&](const Sketch &Next) { return evaluate(Next, Made); });
  if (Node.Is == Sketch::Add)
    return Values[0] + Values[1];
  if (Node.Is == Sketch::Subtract)
    return Values[0] - Values[1];
  if (Node.Is == Sketch::Multiply &&
      (Values[0].constant() || Values[1].constant()))
    return Values[0] * Values[1];
  size_t Key = Node.Label;
  for (const auto [Position, Value] : llvm::enumerate(Values)) {
    if (!Value)
      return unknown();
    for (const auto &[Factors, Scale] : Value.terms())
      Key = llvm::hash_combine(Key, Position, llvm::ArrayRef(Factors), Scale);
  }
  return unknown(Key);
}

void UndoerFinder::assign(size_t Object, const Formula &New, const void *By,
                          Effects &Made) {
  Formula Old = valueOf(Object, Made);
  llvm::SmallVector<Change, 1> &History = Made.Changes[Object];
  // A change stays if a jump may follow it, as when a random move is accepted.
  auto *First = llvm::find_if(History, [&](const Change &Next) {
    return Next.Exits == Made.Exits && areEqual(Next.Before, New);
  });
  if (First == History.end()) {
    History.push_back({By, std::move(Old), New, Made.Exits});
    if (History.size() > MaxChanges)
      History.erase(History.begin());
    return;
  }
  Found[By] = By;
  for (const Change &Undone : llvm::make_range(First, History.end()))
    Found[Undone.By] = By;
  History.erase(First, History.end());
  if (History.empty())
    Made.Changes.erase(Object);
}

void UndoerFinder::run(const Sketch &Node, Effects &Made) {
  const bool IsScope = Node.Is == Sketch::Scope || Node.Is == Sketch::Loop;
  Effects Inner;
  for (const Sketch &Next : Node.Operands)
    run(Next, IsScope ? Inner : Made);
  for (const auto &[Object, History] : Inner.Changes)
    for (const Change &Next : History)
      assign(Object, unknown(), Next.By, Made);
  if (Node.Is == Sketch::Assign)
    assign(hashOf(Node.Operands.front()), evaluate(Node.Operands.back(), Made),
           Node.Source, Made);

  const bool Breaks =
      Node.Is == Sketch::Break || (Inner.MayBreak && Node.Is != Sketch::Loop);
  const bool Jumps = Node.Is == Sketch::Jump || Inner.MayJump;
  Made.MayBreak |= Breaks;
  Made.MayJump |= Jumps;
  Made.Exits += Breaks || Jumps;
}

} // namespace

void findUndoers(const Sketch &Body, Undoers &Found) {
  UndoerFinder::Effects Made;
  UndoerFinder(Found).run(Body, Made);
}

Store storeOf(Sketch Assignment, const Undoers &Known) {
  Store Result{.Undoer = Known.lookup(Assignment.Source)};
  Result.Undoes = Result.Undoer == Assignment.Source;

  const Sketch *Array = &Assignment.Operands.front();
  Indices Renamed;
  size_t Subscripts = 0;
  for (; Array->Is == Sketch::Element; Array = &Array->Operands.front())
    for (const Sketch &Subscript : llvm::drop_begin(Array->Operands)) {
      walk(Subscript, [&](const Sketch &Node) {
        if (Node.Is == Sketch::Name)
          Renamed.push_back(Node.Label);
      });
      Subscripts = llvm::hash_combine(Subscripts, hashOf(Subscript, Renamed));
    }

  bool HasIndex = false, IsUnknown = false;
  Sketch &Value = Assignment.Operands.back();
  walk(Value, [&](const Sketch &Node) {
    HasIndex |=
        Node.Is == Sketch::Name && llvm::is_contained(Renamed, Node.Label);
    IsUnknown |= Node.IsReassigned ||
                 (Node.Is == Array->Is && Node.Label == Array->Label);
  });
  const auto Hash = [&] {
    return llvm::hash_combine(hashOf(Value, Renamed),
                              HasIndex ? Subscripts : 0);
  };
  if (!IsUnknown)
    Result.Recipe = Hash();
  if (pin(Value, Renamed, Result.Inputs))
    Result.Outcome = Hash();
  return Result;
}

} // namespace rowmap::timeline

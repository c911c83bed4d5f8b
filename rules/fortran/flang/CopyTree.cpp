//===- CopyTree.cpp - Flang's parse tree as nodes -------------------------===//
//
// The one instantiation of Flang's tree walk, which is slow to compile.
//
//===----------------------------------------------------------------------===//

#include "rules/fortran/flang/CopyTree.h"
#include "flang/Parser/parse-tree-visitor.h"

namespace parser = Fortran::parser;

namespace rowmap::fortran {
namespace {

/// Whether \p T only groups or constrains its parts, or is a bare value.
template <typename T>
constexpr bool IsTransparent =
    !std::is_class_v<T> || ConstraintTrait<T> || Fortran::common::IsEnumSet<T>;
template <typename... T> constexpr bool IsTransparent<std::tuple<T...>> = true;
template <typename... T>
constexpr bool IsTransparent<std::variant<T...>> = true;
template <> constexpr bool IsTransparent<parser::CharBlock> = true;
template <> constexpr bool IsTransparent<std::string> = true;

template <typename T> Kind kindOf(const T &) { return Kind::Other; }
template <typename T> Kind kindOf(const parser::Statement<T> &) {
  return Kind::Statement;
}
template <typename... T> Kind kindOf(const parser::LoopBounds<T...> &) {
  return Kind::LoopBounds;
}
Kind kindOf(const parser::Block &) { return Kind::Block; }

#define NODE(Class)                                                            \
  Kind kindOf(const parser::Class &) { return Kind::Class; }
#define NESTED_NODE(Outer, Class)                                              \
  Kind kindOf(const parser::Outer::Class &) { return Kind::Outer##Class; }
#include "rules/fortran/NodeKinds.def"

// Before OpenMP 6.0, Flang gives the modifiers of `map` as enumerators. Each
// gets the kind of the class that it has from 6.0 on.
Kind kindOf(const parser::OmpMapType &Type) {
  switch (Type.v) {
    using enum parser::OmpMapType::Value;
  case To:
    return Kind::MapTo;
  case From:
    return Kind::MapFrom;
  case Tofrom:
    return Kind::MapToFrom;
  case Delete:
    return Kind::OmpDeleteModifier;
  case Alloc:
  case Release:
  case Storage:
    return Kind::MapAlloc;
  }
  llvm_unreachable("unknown map type");
}

Kind kindOf(const parser::OmpMapTypeModifier &Modifier) {
  switch (Modifier.v) {
    using enum parser::OmpMapTypeModifier::Value;
  case Always:
    return Kind::OmpAlwaysModifier;
  case Close:
    return Kind::OmpCloseModifier;
  case Present:
    return Kind::OmpPresentModifier;
  case Ompx_Hold:
    return Kind::OmpxHoldModifier;
  }
  llvm_unreachable("unknown modifier");
}

Kind kindOf(const parser::AccDataModifier &Modifier) {
  return Modifier.v == parser::AccDataModifier::Modifier::Zero
             ? Kind::AccZeroModifier
             : Kind::Other;
}

template <typename T>
constexpr bool IsAccName =
    llvm::is_one_of<T, parser::AccBlockDirective, parser::AccCombinedDirective,
                    parser::AccDeclarativeDirective,
                    parser::AccStandaloneDirective>::value;

class Copier {
public:
  explicit Copier(const Meanings &Known) : Known(Known) {}

  template <typename T> bool Pre([[maybe_unused]] const T &From) {
    if constexpr (!IsTransparent<T>) {
      [[maybe_unused]] Node &To = open(kindOf(From));
      if constexpr (requires { From.source.begin(); })
        To.Text = {From.source.begin(), From.source.size()};
      if constexpr (requires { From.statement, From.label; })
        To.Value = From.label;
      if constexpr (std::is_same_v<T, parser::Name>)
        To.Entity = Known.EntityOf(From);
      if constexpr (std::is_same_v<T, parser::Expr>)
        To.Value = Known.ValueOf(From);
      if constexpr (std::is_base_of_v<parser::OmpDirectiveName, T>)
        To.Names = From.v;
      if constexpr (IsAccName<T>) {
        To.Tag = Kind::AccDirectiveName;
        To.AccNames = From.v;
      }
    }
    return true;
  }

  template <typename T> void Post(const T &) {
    if constexpr (!IsTransparent<T>)
      close();
  }

  /// A namelist group counts as an input list of its variables.
  void Post(const parser::ReadStmt &) {
    std::vector<Node> Items;
    for (const Node *Group : Open.back().findAll(Kind::Name)) {
      if (!Group->Entity)
        continue;
      for (const Symbol *Member : Group->Entity->Listed) {
        Node Item{Kind::Name, Group->Text, Member};
        for (const Kind Around : {Kind::Designator, Kind::Variable})
          Item = {.Tag = Around, .Text = Group->Text, .Children = {Item}};
        Items.push_back(std::move(Item));
      }
    }
    llvm::append_range(Open.back().Children, Items);
    close();
  }

  bool Pre(const parser::Label &Label) {
    open(Kind::Label).Value = Label;
    close();
    return false;
  }

  bool Pre(const parser::SubscriptTriplet &Triplet) {
    open(kindOf(Triplet));
    const auto &[Lower, Upper, Stride] = Triplet.t;
    for (const auto *Part : {&Lower, &Upper, &Stride}) {
      parser::Walk(*Part, *this);
      if (!*Part)
        Open.back().Children.push_back({Kind::Absent});
    }
    close();
    return false;
  }

  Node take() { return std::move(Open.front().Children.front()); }

private:
  Node &open(Kind Tag) { return Open.emplace_back(Node{Tag}); }

  void close() {
    Open[Open.size() - 2].Children.push_back(std::move(Open.back()));
    Open.pop_back();
  }

  const Meanings &Known;
  /// The path from the root to the current node, after a parent for the root.
  std::vector<Node> Open{1};
};

} // namespace

Node copyTree(const parser::Program &Program, const Meanings &Known) {
  Copier Copy(Known);
  parser::Walk(Program, Copy);
  return Copy.take();
}

} // namespace rowmap::fortran

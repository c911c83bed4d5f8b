//===- CopyTree.cpp - Flang's parse tree as nodes -------------------------===//
//
// The one instantiation of Flang's tree walk, which is slow to compile.
//
//===----------------------------------------------------------------------===//

#include "rules/fortran/flang/CopyTree.h"
#include "flang/Parser/parse-tree-visitor.h"
#include "llvm/Support/TypeName.h"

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

class Copier {
public:
  explicit Copier(const Meanings &Known) : Known(Known) {}

  template <typename T> bool Pre([[maybe_unused]] const T &From) {
    if constexpr (!IsTransparent<T>) {
      [[maybe_unused]] Node &To = open(llvm::getTypeName<T>());
      if constexpr (requires { From.source.begin(); })
        To.Text = {From.source.begin(), From.source.size()};
      if constexpr (requires { From.statement, From.label; })
        To.Value = From.label;
      if constexpr (std::is_same_v<T, parser::Name>)
        To.Entity = Known.EntityOf(From);
      if constexpr (std::is_same_v<T, parser::Expr>)
        To.Value = Known.ValueOf(From);
    }
    return true;
  }

  template <typename T> void Post(const T &) {
    if constexpr (!IsTransparent<T>)
      close();
  }

  bool Pre(const parser::Block &) {
    open("Block");
    return true;
  }

  bool Pre(const parser::Label &Label) {
    open("Label").Value = Label;
    close();
    return false;
  }

  bool Pre(const parser::SubscriptTriplet &Triplet) {
    open("SubscriptTriplet");
    const auto &[Lower, Upper, Stride] = Triplet.t;
    for (const auto *Part : {&Lower, &Upper, &Stride}) {
      parser::Walk(*Part, *this);
      if (!*Part)
        Open.back().Children.push_back({"Absent"});
    }
    close();
    return false;
  }

  Node take() { return std::move(Open.front().Children.front()); }

private:
  Node &open(llvm::StringRef Type) {
    Type.consume_front("Fortran::parser::");
    return Open.emplace_back(Node{Type.take_front(Type.find('<'))});
  }

  void close() {
    Open[Open.size() - 2].Children.push_back(std::move(Open.back()));
    Open.pop_back();
  }

  const Meanings &Known;
  /// The nodes from the root down to the current one, below a holder.
  std::vector<Node> Open{1};
};

} // namespace

Node copyTree(const parser::Program &Program, const Meanings &Known) {
  Copier Copy(Known);
  parser::Walk(Program, Copy);
  return Copy.take();
}

} // namespace rowmap::fortran

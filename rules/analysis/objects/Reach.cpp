//===- Reach.cpp - The pointers that lead on from an object ---------------===//

#include "rules/analysis/objects/Reach.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace rowmap {

void Reach::forEachLink(llvm::function_ref<void(const Reach &)> Visit) const {
  if (What == Link)
    Visit(*this);
  for (const Reach &Part : Parts)
    Part.forEachLink(Visit);
}

/// Nothing for a type that leads nowhere, or whose insides are the library's.
static std::optional<Reach::Kind> kindOf(QualType Type) {
  if (const QualType Target = targetOf(Type); !Target.isNull())
    return Target->isFunctionType() ? std::nullopt : std::optional(Reach::Link);
  if (Type->isArrayType() || wrappedArray(Type))
    return Reach::Array;
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (Record && (!Record->isInStdNamespace() || asStandard(Type, "pair")))
    return Reach::Record;
  return std::nullopt;
}

static std::optional<Reach> grow(SmallVector<Object, 1> At,
                                 const FieldDecl *Field,
                                 SmallVectorImpl<const Reach *> &Path,
                                 Reach::Test IsWanted) {
  const std::optional<Reach::Kind> What = kindOf(At.front().type());
  if (!What)
    return std::nullopt;
  Reach Node{*What, std::move(At), Field};
  Path.push_back(&Node);
  const auto Add = [&](const FieldDecl *Member) {
    const auto Step = [&](const Object &From) {
      return Member ? From.member(*Member) : From.elements();
    };
    if (std::optional<Reach> Part =
            grow(llvm::map_to_vector<1>(Node.At, Step), Member, Path, IsWanted))
      Node.Parts.push_back(std::move(*Part));
  };
  const bool IsLink = What == Reach::Link && IsWanted(Path);
  if (IsLink)
    Node.IsRecursive = llvm::any_of(Path, [&](const Reach *Above) {
      return Above->What == Reach::Record &&
             ASTContext::hasSameUnqualifiedType(Above->type(),
                                                targetOf(Node.type()));
    });
  if (What == Reach::Record)
    llvm::for_each(allFields(*Node.type()->getAsRecordDecl()), Add);
  else if (What == Reach::Array || (IsLink && !Node.IsRecursive))
    Add(nullptr);
  Path.pop_back();
  if (!IsLink && Node.Parts.empty())
    return std::nullopt;
  return Node;
}

std::optional<Reach> reachOf(ArrayRef<Object> Roots, Reach::Test IsWanted) {
  SmallVector<const Reach *> Path;
  return grow(SmallVector<Object, 1>(Roots), nullptr, Path, IsWanted);
}

std::string describePath(StringRef Root, ArrayRef<const Reach *> Path) {
  std::string Text = Root.str();
  StringRef Joint = Root.empty() ? "" : ".";
  char Index = 'i';
  for (const auto [Above, Node] : llvm::zip(Path, Path.drop_front())) {
    if (Node->Field && Node->Field->getIdentifier())
      Text += (std::exchange(Joint, ".") + Node->Field->getName()).str();
    else if (Above->What == Reach::Link && Node->What == Reach::Record &&
             !Node->At.front().isElement())
      Joint = "->";
    else if (!Node->Field)
      Text += {'[', Index++, ']'};
  }
  return Text;
}

} // namespace rowmap

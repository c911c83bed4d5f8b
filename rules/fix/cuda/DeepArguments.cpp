//===- DeepArguments.cpp - Gives one launch a deep copy of an argument ----===//

#include "rules/fix/cuda/DeepCopies.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap::cuda {

/// Whether \p Variable is an instance of a parameter pack.
static bool isInPack(const VarDecl &Variable) {
  const auto *Function = dyn_cast<FunctionDecl>(Variable.getDeclContext());
  const FunctionDecl *Pattern =
      Function ? Function->getTemplateInstantiationPattern() : nullptr;
  return Pattern && llvm::any_of(Pattern->parameters(), [&](const auto *Next) {
           return Next->isParameterPack() &&
                  Next->getLocation() == Variable.getLocation();
         });
}

/// Refuses an argument that a temporary copy can't stand in for.
static Error checkArgument(const CudaCall &Launch, const CudaArgument &Given) {
  const SourceLocation At = Given.Value->getBeginLoc();
  const QualType Type = Given.Value->getType();
  if (!isa<CUDAKernelCallExpr>(Launch.Node))
    return refuse(At, "the struct is passed in a list of addresses",
                  "launch the kernel with '<<<...>>>', and run rowmap again");
  if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
      Class &&
      (!Class->hasTrivialCopyConstructor() || !Class->hasTrivialDestructor()))
    return refuse(At,
                  "the host would run the class's copy constructor or "
                  "destructor on device addresses",
                  CopyByHand);
  if (Type->isArrayType() || Given.isReference())
    return refuse(At, "the kernel gets the address of this", CopyByHand);
  if (const VarDecl *Named = namedVariable(&Given.object());
      Named && isInPack(*Named))
    return refuse(At, "this is one of a pack of parameters", CopyByHand);
  if (!Given.object().isLValue())
    return refuse(At, "this argument has no name",
                  "keep it in a variable, and run rowmap again");
  return Error::success();
}

/// The fix for argument \p Position of one instantiation of a launch.
static Expected<Fix> passAt(const CudaCall &Launch, size_t Position,
                            Unit &File) {
  const CudaArgument &Given = Launch.Arguments[Position];
  const Expr &Named = Given.object();
  if (Error Why = checkArgument(Launch, Given))
    return std::move(Why);

  LinkList Own;
  for (const CudaEvent *Event : File.get<CudaEvents>().at(*Launch.Node)) {
    LinkList Now, Others;
    for (const KernelLink &Link : File.get<KernelLinks>().all()) {
      const bool IsOwn = Link.Argument == Given.Value &&
                         (!Link.Holder || Link.Holder->Where == Space::Host);
      if (Link.Event == Event)
        (IsOwn ? Now : Others).push_back(&Link);
    }
    llvm::append_range(Own, Now);
    if (Error Why = checkLinks(Now, Others))
      return std::move(Why);
  }

  SmallVector<Object> Roots;
  for (const ProgramPoint &When : File.get<DataFlow>().at(*Launch.Node))
    Roots.push_back(When.object(Named));
  Expected<Reach> Tree = treeOf(Roots, Named.getType()->isPointerType(), Own,
                                Named.getBeginLoc(), File);
  if (!Tree)
    return Tree.takeError();
  Expected<std::string> Text = repeatable(Named, File);
  if (!Text)
    return Text.takeError();
  const bool IsThis = *Text == "*this";
  return replaceWith(
      {"ROWMAP_CUDA_PASS", {mayWrite(Own) ? "tofrom" : "to", *Text}}, Named,
      *Launch.Node, File, &*Tree,
      {IsThis ? WalkRoot::Pointer : WalkRoot::Object, IsThis ? "this" : *Text,
       Named.getBeginLoc()});
}

Expected<Fix> passDeeply(const CallExpr &Launch, const Expr &Argument,
                         Unit &Any) {
  const std::optional<CudaCall> Call = readCudaCall(Launch);
  if (!Call || Call->Action != RoutineKind::Launch)
    return refuse(Launch.getBeginLoc(), "this call is no launch", CopyByHand);
  const size_t Position =
      llvm::find_if(Call->Arguments,
                    [&](const auto &Next) { return Next.Value == &Argument; }) -
      Call->Arguments.begin();
  Unit &File = Any.at(Launch.getBeginLoc());
  Fix All;
  llvm::DenseSet<const CallExpr *> Seen;
  for (const CudaEvent *Event : eventsOfText(Launch, File.get<CudaEvents>())) {
    if (!Seen.insert(Event->Call.Node).second)
      continue;
    if (Position >= Event->Call.Arguments.size())
      return refuse(Argument.getBeginLoc(),
                    "this is one of a pack of parameters", CopyByHand);
    Expected<Fix> Own = passAt(Event->Call, Position, File);
    if (!Own)
      return Own;
    All.append(std::move(*Own));
  }
  All.Notes.push_back(
      {Argument.getBeginLoc(),
       "the data is now copied, and the kernel awaited, at each launch; for a "
       "loop, copy it to the device before that"});
  return ifConsistent(std::move(All));
}

} // namespace rowmap::cuda

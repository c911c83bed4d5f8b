//===- CudaCall.cpp - Calls to CUDA and cuBLAS as plain data --------------===//

#include "rules/model/CudaCall.h"
#include "rules/core/CudaNames.h"
#include "rules/model/Item.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace rowmap {

/// The identifier \p Name, if the file has it. In clangd, that of a header may
/// still be in the preamble.
static const IdentifierInfo *findName(const ASTContext &Context,
                                      StringRef Name) {
  if (const auto Found = Context.Idents.find(Name);
      Found != Context.Idents.end())
    return Found->second;
  IdentifierInfoLookup *Preamble = Context.Idents.getExternalIdentifierLookup();
  return Preamble ? Preamble->get(Name) : nullptr;
}

bool usesHip(const ASTContext &Context) {
  const auto IsRoutine = [&](StringRef Name) {
    const IdentifierInfo *Found = findName(Context, Name);
    // A macro of this name stands for CUDA's routine.
    return Found && !Found->hasMacroDefinition();
  };
  return Context.getLangOpts().HIP ||
         llvm::any_of(
             std::array{"hipMalloc", "hipMemcpy", "hipFree", "hipblasHandle_t"},
             IsRoutine);
}

std::string spelledFor(const ASTContext &Context, StringRef Text) {
  return usesHip(Context) ? inHipWords(Text) : Text.str();
}

bool hasRuntimeName(const ASTContext &Context, StringRef Name) {
  return findName(Context, spelledFor(Context, Name)) != nullptr;
}

std::string CopyKind::spelling(const ASTContext &Context) const {
  const auto Side = [](bool IsDevice) { return IsDevice ? "Device" : "Host"; };
  return spelledFor(Context, "cudaMemcpy") + Side(FromDevice) + "To" +
         Side(ToDevice);
}

bool CudaCall::is(StringRef CudaName) const {
  return cudaNameOf(Name) == CudaName;
}

bool CudaCall::impliesKind() const {
  return Direction && Direction->getType()->isFunctionType();
}

std::string CudaCall::directionFor(std::optional<CopyKind> Kind,
                                   const ASTContext &Context) const {
  if (!impliesKind())
    return Kind ? Kind->spelling(Context)
                : spelledFor(Context, "cudaMemcpyDefault");
  if (!Kind || (!Kind->FromDevice && !Kind->ToDevice))
    return "hipMemcpy(..., hipMemcpyDefault)";
  const auto Side = [](bool IsDevice) { return IsDevice ? "D" : "H"; };
  return std::string("hipMemcpy") + Side(Kind->FromDevice) + "to" +
         Side(Kind->ToDevice) + (IsAsync ? "Async" : "");
}

std::optional<CopyKind> CudaCall::kind(const ASTContext &Context) const {
  if (impliesKind())
    return CopyKind{Name.contains("Dto"), Name.contains("toD")};
  // In the order of CUDA's enumerators.
  constexpr CopyKind Kinds[] = {
      {false, false}, HostToDevice, DeviceToHost, {true, true}};
  const int64_t Value = Operand{Direction}.value(Context).value_or(-1);
  if (Value < 0 || Value >= std::ssize(Kinds))
    return std::nullopt;
  return Kinds[Value];
}

/// For `&x`, `x`.
static const Expr *addressed(const Expr *Address) {
  const UnaryOperator *Operator =
      asOperator(Address ? Address->IgnoreParenCasts() : nullptr, UO_AddrOf);
  return Operator ? Operator->getSubExpr()->IgnoreParens() : nullptr;
}

const Expr *CudaCall::allocated() const { return addressed(Target); }

const Expr &CudaArgument::object() const {
  const auto *Copy = dyn_cast<CXXConstructExpr>(Value);
  return Copy && Copy->getNumArgs() == 1 && Copy->getConstructor()->isTrivial()
             ? *Copy->getArg(0)->IgnoreParenImpCasts()
             : *Value;
}

const RecordDecl *CudaArgument::record() const {
  const RecordDecl *Record =
      Value->getType()->getPointeeOrArrayElementType()->getAsRecordDecl();
  return Record && !Record->isUnion() ? Record->getDefinition() : nullptr;
}

unsigned depthOf(QualType Table) {
  unsigned Depth = 1;
  for (; isTableType(Table); Table = elementOf(Table))
    ++Depth;
  return Depth;
}

QualType innermost(QualType Table) {
  for (unsigned Depth = depthOf(Table); Depth; --Depth)
    Table = elementOf(Table);
  return Table;
}

bool isFlatTwin(QualType Block, QualType Table, const ASTContext &Context) {
  if (!isTableType(Table) || elementOf(Block).isNull())
    return false;
  const QualType Element = innermost(Table);
  return ASTContext::hasSameUnqualifiedType(
             Element, Context.getBaseElementType(elementOf(Block))) &&
         !Element->isIncompleteType() && !Element->isCharType() &&
         (!Element->isIntegerType() ||
          Context.getTypeSize(Element) !=
              Context.getTypeSize(Context.VoidPtrTy));
}

bool isDeviceCode(const FunctionDecl &Function) {
  return Function.hasAttr<CUDAGlobalAttr>() ||
         (Function.hasAttr<CUDADeviceAttr>() &&
          !Function.hasAttr<CUDAHostAttr>());
}

namespace {

/// Argument \p I, if the user wrote it.
const Expr *written(const CallExpr &Call, unsigned I) {
  if (I >= Call.getNumArgs() || isa<CXXDefaultArgExpr>(Call.getArg(I)))
    return nullptr;
  return Call.getArg(I);
}

std::optional<CudaCall> readRoutine(const CallExpr &Node,
                                    const Routine &Known) {
  CudaCall Call{Known.Kind, &Node,
                withoutVariant(Node.getDirectCallee()->getName()),
                Known.Memory};
  Call.IsAsync = Call.Name.ends_with("Async");
  const std::pair<char, const Expr **> Fields[] = {
      {'T', &Call.Target},      {'S', &Call.Source},     {'B', &Call.Bytes},
      {'H', &Call.Height},      {'K', &Call.Direction},  {'Q', &Call.Stream},
      {'t', &Call.TargetPitch}, {'s', &Call.SourcePitch}};
  // The overload of cudaMallocAsync with a pool may allocate any kind.
  if (Known.Parameters.contains('Q') &&
      Node.getNumArgs() > Known.Parameters.size())
    return std::nullopt;
  for (const auto &[Letter, Field] : Fields) {
    const std::optional<unsigned> Position = Known.position(Letter);
    if (!Position)
      continue;
    const Expr *Argument = written(Node, *Position);
    if (Argument)
      *Field = Letter == 'T' || Letter == 'S' ? Argument->IgnoreParenCasts()
                                              : Argument->IgnoreImpCasts();
    else if (Letter != 'Q')
      return std::nullopt;
  }
  if (Known.Kind == RoutineKind::Copy && !Call.Direction)
    Call.Direction = Node.getCallee()->IgnoreParenImpCasts();
  return Call;
}

CudaCall makeLaunch(const CallExpr &Node, const FunctionDecl *Kernel,
                    ArrayRef<const Expr *> Values, const Expr *Stream) {
  CudaCall Call{RoutineKind::Launch, &Node};
  // `hipLaunchKernelGGL` must name a stream, and 0 is the default one.
  const Expr *Bare = Stream ? Stream->IgnoreParenImpCasts() : nullptr;
  if (!isa_and_nonnull<IntegerLiteral, GNUNullExpr, CXXNullPtrLiteralExpr>(
          Bare))
    Call.Stream = Stream;
  Call.IsAsync = true;
  if (Kernel) {
    Call.Kernel = Kernel->getDefinition() ? Kernel->getDefinition() : Kernel;
    Call.Name = Kernel->getIdentifier() ? Kernel->getName() : "";
  }
  for (const auto [I, Value] : llvm::enumerate(Values))
    if (Value)
      Call.Arguments.push_back(
          {Value->IgnoreParenCasts(), Kernel && I < Kernel->getNumParams()
                                          ? Call.Kernel->getParamDecl(I)
                                          : nullptr});
  return Call;
}

/// Reads `cudaLaunchKernel(kernel, grid, block, list, shared, stream)`, whose
/// arguments are known where the list is `void *list[] = {&a, &b}`.
CudaCall readLaunchCall(const CallExpr &Node) {
  const Expr *Function = Node.getArg(0)->IgnoreParenCasts();
  if (const Expr *Inner = addressed(Function))
    Function = Inner;
  const auto *Kernel =
      dyn_cast_or_null<FunctionDecl>(Function->getReferencedDeclOfCallee());

  SmallVector<const Expr *> Values;
  const auto *List = dyn_cast_or_null<VarDecl>(
      Node.getArg(3)->IgnoreParenCasts()->getReferencedDeclOfCallee());
  if (List && List->hasLocalStorage() && List->getType()->isArrayType())
    if (const auto *Items = dyn_cast_or_null<InitListExpr>(List->getInit()))
      for (const Expr *Address : Items->inits())
        Values.push_back(addressed(Address));
  return makeLaunch(Node, Kernel, Values, written(Node, 5));
}

/// cuBLAS names its parameters alike in all routines, so the names tell which
/// pointers the device follows. One with any other name is left out.
CudaCall readBlas(const CallExpr &Node, const FunctionDecl &Callee) {
  CudaCall Call{RoutineKind::Blas, &Node, withoutVariant(Callee.getName())};
  const bool Uploads = Call.Name.contains("blasSet");
  const bool Downloads = Call.Name.contains("blasGet");
  for (const auto [Parameter, Value] :
       llvm::zip(Callee.parameters(), Node.arguments())) {
    const StringRef Name = Parameter->getName();
    const bool IsFirst = Name == "x" || Name == "A" || Name == "AP";
    if (!Parameter->getType()->isPointerType() || (Uploads && IsFirst) ||
        (Downloads && !IsFirst))
      continue;
    if (Name == "handle")
      Call.Handle = Value->IgnoreParenCasts();
    else if (llvm::is_contained({"alpha", "beta", "result"}, Name))
      Call.Arguments.push_back({Value->IgnoreParenCasts(), Parameter, true});
    else if (llvm::is_contained({"x", "y", "A", "B", "C", "AP", "BP", "CP",
                                 "Ainv", "P", "xarray", "yarray", "Aarray",
                                 "Barray", "Carray", "TauArray", "devicePtr",
                                 "devIpiv"},
                                Name))
      Call.Arguments.push_back({Value->IgnoreParenCasts(), Parameter});
  }
  return Call;
}

/// Whether \p Function is the library's: a C function without a body here, or
/// one of the overloads in the runtime's header.
bool isFromLibrary(const FunctionDecl &Function) {
  if (!Function.getDeclContext()->getRedeclContext()->isTranslationUnit())
    return false;
  const FunctionDecl *Definition = Function.getDefinition();
  if (!Definition)
    return true;
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  const StringRef Header =
      Sources.getFilename(Sources.getExpansionLoc(Definition->getLocation()));
  return Header.ends_with("cuda_runtime.h") ||
         Header.ends_with("hip_runtime_api.h");
}

} // namespace

std::optional<CudaCall> readCudaCall(const Stmt &Node) {
  const auto *Call = dyn_cast<CallExpr>(&Node);
  if (!Call)
    return std::nullopt;
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call))
    return makeLaunch(*Call, Callee, {Call->getArgs(), Call->getNumArgs()},
                      Launch->getConfig() ? written(*Launch->getConfig(), 3)
                                          : nullptr);
  const Routine *Known = Callee && Callee->getIdentifier()
                             ? findRoutine(Callee->getName())
                             : nullptr;
  if (!Known || Known->Of != Runtime::Cuda || !isFromLibrary(*Callee))
    return std::nullopt;
  if (Known->Kind == RoutineKind::Launch && Call->getNumArgs() >= 4)
    return readLaunchCall(*Call);
  if (Known->Kind == RoutineKind::Blas)
    return readBlas(*Call, *Callee);
  return Known->Kind <= RoutineKind::Fill ? readRoutine(*Call, *Known)
                                          : std::nullopt;
}

} // namespace rowmap

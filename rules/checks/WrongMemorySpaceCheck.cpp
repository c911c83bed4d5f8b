//===- WrongMemorySpaceCheck.cpp - Addresses of the wrong side ------------===//

#include "rules/analysis/scope/Variables.h"
#include "rules/checks/cuda/Finder.h"
#include "rules/fix/directives/repair/Fixes.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace rowmap {
namespace {

/// Finds code that serves both sides. This is right even where the analysis
/// knows the pointer's side and not the flag:
///   if (b->on_device) omp_target_free(b->p, d); else free(b->p);
class Alternatives : SpansFiles {
public:
  explicit Alternatives(Unit &File);

  /// Whether a branch that may be taken instead of reaching \p When uses \p
  /// Block as device memory, or frees it as host memory.
  bool hasDevicePath(const ProgramPoint &When, const Memory &Block) const {
    return hasPath(DeviceUses, When, Block);
  }
  bool hasHostPath(const ProgramPoint &When, const Memory &Block) const {
    return hasPath(HostFrees, When, Block);
  }

private:
  /// By context and block.
  using Uses = llvm::DenseMap<std::pair<unsigned, unsigned>,
                              SmallVector<const Stmt *, 2>>;
  bool hasPath(const Uses &Others, const ProgramPoint &When,
               const Memory &Block) const;
  bool excludes(const Stmt &Use, const Stmt &Node) const;

  Unit &File;
  Uses DeviceUses, HostFrees;
};

Alternatives::Alternatives(Unit &File) : File(File) {
  for (const ProgramPoint &When : File.get<DataFlow>().points()) {
    const Stmt &Node = When.node();
    const auto Add = [&](Uses &To, const Expr &Pointer) {
      for (const unsigned Id : When.pointee(Pointer).Blocks)
        To[{When.context(), Id}].push_back(&Node);
    };
    if (const Directive *D = File.program().directive(&Node)) {
      for (const Clause &List : D->Clauses)
        if (List.Kind == ClauseKind::DevicePtr)
          for (const Item &Named : List.Items)
            Add(DeviceUses, *Named.Base.Source);
    } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Node)) {
      Add(HostFrees, *Delete->getArgument());
    } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
      // The user's own function may be the device's version of this code.
      const StringRef Name = libraryName(*Call);
      const bool MayOffload = Name.empty() ||
                              isUserCall(*Call, File.program()) ||
                              isOffloadRoutine(Name) || readCudaCall(*Call);
      for (const Expr *Given : Call->arguments())
        if (Given->getType()->isPointerType() && (MayOffload || Name == "free"))
          Add(MayOffload ? DeviceUses : HostFrees, *Given);
    }
  }
}

bool isRelease(const Stmt &Node) {
  const auto *Call = dyn_cast<CallExpr>(&Node);
  return Call ? libraryName(*Call).contains_insensitive("free")
              : isa<CXXDeleteExpr>(Node);
}

bool leaves(const Stmt &Branch) {
  const auto *Block = dyn_cast<CompoundStmt>(&Branch);
  return isa_and_nonnull<ReturnStmt, ContinueStmt, BreakStmt, GotoStmt>(
      Block ? Block->body_back() : &Branch);
}

/// Whether the text lets no run of the function reach both.
bool Alternatives::excludes(const Stmt &Use, const Stmt &Node) const {
  const UseIndex &Index = File.get<UseIndex>();
  const Stmt *Branch = &Use;
  for (const Stmt *Above = Index.parent(Use); Above;
       Branch = std::exchange(Above, Index.parent(*Above))) {
    if (isa<SwitchStmt>(Above) && Index.contains(*Above, Node))
      return true;
    const auto *If = dyn_cast<IfStmt>(Above);
    if (If && Branch != If->getCond() && !Index.contains(*Branch, Node) &&
        (leaves(*Branch) || Index.contains(*If, Node)))
      return true;
  }
  return false;
}

bool Alternatives::hasPath(const Uses &Others, const ProgramPoint &When,
                           const Memory &Block) const {
  const auto Found = Others.find({When.context(), Block.Blocks.front()});
  if (Found == Others.end())
    return false;
  // The first few are enough, and keep the time linear.
  constexpr size_t Most = 64;
  for (const Stmt *Use : ArrayRef(Found->second).take_front(Most))
    // An error path frees the block too, and says nothing of its side.
    if ((!isRelease(*Use) || isRelease(When.node())) &&
        excludes(*Use, When.node()))
      return true;
  return false;
}

bool isFromCuda(const Memory &Block) {
  return Block.Allocation && !Block.IsDeviceCopy &&
         readCudaCall(*Block.Allocation);
}

void noteSide(Finding &Found, const Memory &Block) {
  if (Block.IsDeviceCopy && Block.MappedBy)
    Found.Notes.push_back({Block.MappedBy->getBeginLoc(),
                           "it is the address of the device copy made here"});
  else if (!Block.IsDeviceCopy)
    noteOrigin(Found, Block, "it is",
               Block.Where == Space::Host     ? ", on the host"
               : Block.Where == Space::Device ? ", on the device"
                                              : "");
}

class Finder {
public:
  explicit Finder(Unit &File)
      : File(File), Context(File.program().context()),
        Flow(File.get<DataFlow>()) {}

  std::vector<Finding> run();

private:
  Finding *report(const Expr &At, const Twine &Message, const Memory &Block,
                  const ProgramPoint &When);
  void checkHostAccess(const Access &Made);
  void checkDevicePointer(const Access &Made);
  void checkRelease(const ProgramPoint &When, const Expr &Pointer,
                    StringRef Name);
  bool isAllocatedFor(const Memory &Block, const Expr &Device,
                      const ProgramPoint &When) const;
  void checkCopy(const ProgramPoint &When, const CallExpr &Call,
                 StringRef Name);
  void checkCall(const ProgramPoint &When, const CallExpr &Call);

  Unit &File;
  const ASTContext &Context;
  const DataFlow &Flow;
  std::vector<Finding> All;
  llvm::DenseSet<SourceLocation> Reported;
  /// The items that leave each directive's clauses, with their findings.
  llvm::MapVector<const Directive *,
                  SmallVector<std::pair<size_t, ItemChange>, 1>>
      Changes;
  /// A function's first access to a block stands for the others.
  llvm::DenseSet<std::pair<const FunctionDecl *, unsigned>> Accessed;
};

/// Null if another call has already led to a finding at that place.
Finding *Finder::report(const Expr &At, const Twine &Message,
                        const Memory &Block, const ProgramPoint &When) {
  if (!Reported.insert(At.getBeginLoc()).second)
    return nullptr;
  Finding &Found =
      All.emplace_back(Finding{At.getSourceRange(), Message.str()});
  noteSide(Found, Block);
  noteCallers(Found, When);
  return &Found;
}

void Finder::checkHostAccess(const Access &Made) {
  const auto &Object = cast<Expr>(Made.When.node());
  // A CUDA table that the host indexes has a check of its own.
  if ((isFromCuda(Made.Accessed) && Object.getType()->isPointerType()) ||
      File.get<Alternatives>().hasDevicePath(Made.When, Made.Accessed) ||
      !Accessed.insert({&Made.When.function(), Made.Accessed.Blocks.front()})
           .second)
    return;
  if (Finding *Found =
          report(Object,
                 Twine("the host ") + (Made.IsWrite ? "writes " : "reads ") +
                     quoted(Object, Context) + ", which is device memory",
                 Made.Accessed, Made.When))
    Found->leave({Object.getBeginLoc(),
                  "either the data or this code would have to move",
                  "copy the data to or from a host buffer, or do this in a "
                  "kernel"});
}

void Finder::checkDevicePointer(const Access &Made) {
  if (Made.Depth || !Made.Root || Made.Accessed.Where != Space::Host ||
      Made.Accessed.HasEscaped)
    return;
  const Directive &Kernel = *Made.When.kernel();
  for (const Directive *D = &Kernel; D; D = D->Enclosing)
    for (const Clause &List : D->Clauses)
      for (const Item &Named : List.Items) {
        const Expr &Pointer = *Named.Base.Source;
        if (List.Kind != ClauseKind::DevicePtr ||
            List.Name == "has_device_addr" ||
            !objectType(&Pointer)->isPointerType() || !namedBy(&Pointer) ||
            namedBy(&Pointer) != namedBy(Made.Root))
          continue;
        const ProgramPoint *Start =
            pointOf(*D->Node, Made.When.kernelContext(), Flow);
        if (!Start || Start->pointee(Pointer).Where != Space::Host)
          continue;
        Finding *Found =
            report(Pointer,
                   quoted(Pointer, Context) + " is a host address, but '" +
                       List.Name + "' hands it to the kernel as it is",
                   Made.Accessed, *Start);
        if (!Found)
          return;
        if (Made.Accessed.MappedBy)
          Found->Notes.push_back({Made.Accessed.MappedBy->getBeginLoc(),
                                  "its device copy, made here, has another "
                                  "address"});
        Found->Notes.push_back(
            {Made.When.node().getBeginLoc(), "the kernel uses it here"});
        if (Expected<ItemChange> Change =
                useMappedCopy(*D, {&List, &Named}, File)) {
          Found->FixKey = D->Node;
          Changes[D].emplace_back(All.size() - 1, std::move(*Change));
        } else {
          Found->resolve(Change.takeError());
        }
      }
}

void Finder::checkRelease(const ProgramPoint &When, const Expr &Pointer,
                          StringRef Name) {
  const Memory Block = When.pointee(Pointer);
  const bool IsCudaOwn =
      isFromCuda(Block) && Block.Blocks.size() == 1 && !Flow.sharesMemory() &&
      (Block.Where == Space::Managed || Block.Where == Space::Pinned);
  if ((Block.Where != Space::Device && !IsCudaOwn) ||
      File.get<Alternatives>().hasDevicePath(When, Block))
    return;
  const Expr &Bare = *Pointer.IgnoreParenCasts();
  const char *Kind = Block.Where == Space::Device    ? "device"
                     : Block.Where == Space::Managed ? "managed"
                                                     : "pinned";
  if (Finding *Found = report(Bare,
                              quoted(Bare, Context) + " is " + Kind +
                                  " memory, which '" + Name + "' can't release",
                              Block, When))
    Found->resolve(useOwnRelease(When, Pointer, File));
}

bool Finder::isAllocatedFor(const Memory &Block, const Expr &Device,
                            const ProgramPoint &When) const {
  if (allocatorOf(Block) != "omp_target_alloc" || Block.Blocks.size() != 1 ||
      Flow.sharesMemory())
    return false;
  const Expr &Own = *cast<CallExpr>(Block.Allocation)->getArg(1);
  return llvm::all_of(Flow.at(*Block.Allocation),
                      [&](const ProgramPoint &There) {
                        return When.isSame(Device, There, Own);
                      });
}

void Finder::checkCopy(const ProgramPoint &When, const CallExpr &Call,
                       StringRef Name) {
  std::array<Space, 2> Told{Space::Device, Space::Device};
  const bool IsOpenMP = findRoutine(Name)->Of == Runtime::OpenMP;
  const unsigned First = findRoutine(Name)->position('D').value_or(0);
  if (IsOpenMP) {
    if (Call.getNumArgs() < First + 2)
      return;
    Told = {When.side(*Call.getArg(First)), When.side(*Call.getArg(First + 1))};
  } else if (Name.starts_with("acc_memcpy_to_device")) {
    Told[1] = Space::Host;
  } else if (Name.starts_with("acc_memcpy_from_device")) {
    Told[0] = Space::Host;
  } else if (!Name.starts_with("acc_memcpy_device")) {
    return;
  }
  std::array Blocks{When.pointee(*Call.getArg(0)),
                    When.pointee(*Call.getArg(1))};
  // A number that isn't known is a device's if the call pairs it with the
  // host's, and it is the one that a block was allocated for.
  for (size_t I = 0; IsOpenMP && I < 2; ++I)
    if (Told[I] == Space::Host && Told[1 - I] == Space::Unknown &&
        Blocks[1 - I].Where == Space::Host &&
        isAllocatedFor(Blocks[I], *Call.getArg(First + 1 - I), When)) {
      Blocks[I].Where = Told[1 - I] = Space::Device;
      break;
    }
  const auto IsWrong = [&](size_t I) {
    return Told[I] != Space::Unknown && Blocks[I].Where != Told[I] &&
           (Blocks[I].Where == Space::Host || Blocks[I].Where == Space::Device);
  };
  if (!IsWrong(0) && !IsWrong(1))
    return;
  const size_t I = IsWrong(0) ? 0 : 1;
  const auto Side = [](Space Where) {
    return Where == Space::Host ? "host" : "device";
  };
  const Expr &Pointer = *Call.getArg(I)->IgnoreParenCasts();
  const bool IsSwapped = IsWrong(0) && IsWrong(1) && Told[0] != Told[1];
  Finding *Found = report(
      Pointer,
      (IsSwapped ? "the sides of '" + Name.str() + "' are swapped: " : "") +
          quoted(Pointer, Context) + " is " + Side(Blocks[I].Where) +
          " memory, but the call takes it for the " + Side(Told[I]) + "'s",
      Blocks[I], When);
  if (Found)
    Found->leave({Call.getBeginLoc(),
                  std::string("either the pointers or the ") +
                      (IsOpenMP ? "device numbers" : "routine") +
                      " may be what is wrong",
                  IsOpenMP ? "give the destination first, and the two device "
                             "numbers in the order of the pointers"
                           : "give the destination first, and use the routine "
                             "for that direction"});
}

/// Whether the routine reads or writes through the pointers that it is given.
bool usesBuffers(StringRef Name) {
  return llvm::is_contained(
      {"memcpy",      "memmove",       "memset",    "memcmp",   "bzero",
       "strcpy",      "strlen",        "fread",     "fwrite",   "qsort",
       "fill",        "fill_n",        "copy",      "copy_n",   "iota",
       "accumulate",  "inner_product", "transform", "generate", "sort",
       "min_element", "max_element",   "equal"},
      Name);
}

void Finder::checkCall(const ProgramPoint &When, const CallExpr &Call) {
  const StringRef Name = libraryName(Call);
  if (Name.empty() || Call.getNumArgs() == 0 ||
      isUserCall(Call, File.program()))
    return;
  const Expr &First = *Call.getArg(0)->IgnoreParenCasts();
  const Routine *Row = findRoutine(Name);
  const auto Is = [&](RoutineKind Kind) {
    return Row && Row->Kind == Kind && Row->Of != Runtime::Cuda;
  };
  if (When.kernel()) {
    if (Name != "omp_target_alloc" && Name != "omp_target_free")
      return;
    if (Finding *Found =
            report(Call,
                   "'" + Name +
                       "' is a host routine, and its effect in a target region "
                       "is unspecified",
                   {}, When)) {
      Found->Notes.push_back(
          {When.kernel()->location(), "the region begins here"});
      Found->leave({Call.getBeginLoc(),
                    "the call would have to leave the region",
                    "call it on the host, and pass the pointer in with "
                    "'is_device_ptr'"});
    }
  } else if (Name == "free" || Name == "realloc") {
    checkRelease(When, *Call.getArg(0), Name);
  } else if (Is(RoutineKind::Free)) {
    const Memory Block = When.pointee(First);
    if (Block.Where != Space::Host ||
        File.get<Alternatives>().hasHostPath(When, Block))
      return;
    if (Finding *Found =
            report(First,
                   quoted(First, Context) + " is host memory, which '" + Name +
                       "' can't release",
                   Block, When))
      Found->leave({Call.getBeginLoc(),
                    "either the pointer or the routine may be what is wrong",
                    "pass the device's pointer, or release this one as it was "
                    "allocated"});
  } else if (Call.getNumArgs() >= 3 && Is(RoutineKind::Copy)) {
    checkCopy(When, Call, Name);
  } else if (usesBuffers(Name)) {
    for (const Expr *Given : Call.arguments()) {
      // An algorithm's value is passed by reference, and isn't followed.
      if (Given->isGLValue())
        continue;
      const Expr &Pointer = *Given->IgnoreParenCasts();
      const Memory Block = When.pointee(*Given);
      if (Block.Where != Space::Device ||
          File.get<Alternatives>().hasDevicePath(When, Block))
        continue;
      if (Finding *Found = report(Pointer,
                                  quoted(Pointer, Context) +
                                      " is device memory, which the host's '" +
                                      Name + "' can't reach",
                                  Block, When))
        Found->leave(
            {Call.getBeginLoc(),
             "either the data or this code would have to move",
             "copy the data with the runtime's own routine, or do this "
             "in a kernel"});
      return;
    }
  }
}

std::vector<Finding> Finder::run() {
  for (const Access &Made : Flow.accesses())
    Made.When.kernel() ? checkDevicePointer(Made) : checkHostAccess(Made);
  for (const auto &[D, Own] : Changes)
    All[Own.front().first].Fix = Fix{editClauses(
        *D, llvm::to_vector(llvm::make_second_range(Own)), {}, Context)};
  for (const ProgramPoint &When : Flow.points())
    if (const auto *Call = dyn_cast<CallExpr>(&When.node()))
      checkCall(When, *Call);
    else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&When.node());
             Delete && !When.kernel() &&
             !Delete->getOperatorDelete()->isDefined())
      checkRelease(When, *Delete->getArgument(), "delete");
  return std::move(All);
}

} // namespace

std::vector<Finding> findWrongMemorySpaces(Unit &File, NoLintTest) {
  std::vector<Finding> All = Finder(File).run();
  llvm::append_range(All, cuda::findSpaceFaults(File));
  return All;
}

} // namespace rowmap

//===- Linkage.cpp - Several files as one program -------------------------===//

#include "rules/model/Linkage.h"
#include "rules/model/Program.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Index/USRGeneration.h"

using namespace clang;

namespace rowmap {

void Linkage::add(const Program &File) {
  assert((Files.empty() || (&File.sources() == &Files.back()->sources() &&
                            Files.back()->begin() < File.begin())) &&
         "linked files are parsed one after another, into one SourceManager");
  Files.push_back(&File);
  llvm::append_range(Functions, File.functions());
  ReplacesNew |= llvm::any_of(File.functions(), [](const FunctionDecl *F) {
    return F->getDeclName().isAnyOperatorNew() &&
           F->isReplaceableGlobalAllocationFunction();
  });
  for (const Directive &D : File.directives())
    ByNode[D.Node] = Directives.emplace_back(&D);
}

const Program &Linkage::fileOf(SourceLocation Location) const {
  const SourceLocation At = Files.front()->sources().getExpansionLoc(Location);
  return **std::prev(std::partition_point(
      Files.begin() + 1, Files.end(),
      [&](const Program *File) { return !(At < File->begin()); }));
}

/// Whether other files can declare \p D too.
static bool isShared(const NamedDecl &D) {
  // C gives types no linkage, but its files share them all the same.
  if (isa<FieldDecl, EnumConstantDecl, TagDecl>(D))
    return !D.getParentFunctionOrMethod() && !D.isInAnonymousNamespace();
  return D.isExternallyVisible();
}

/// The types of the parameters, which the USR of a C function lacks.
static SmallString<128> signatureOf(const FunctionDecl &Function) {
  SmallString<128> Text;
  for (const ParmVarDecl *Parameter : Function.parameters())
    index::generateUSRForType(
        Parameter->getType().getCanonicalType().getUnqualifiedType(),
        Function.getASTContext(), Text);
  return Text;
}

const Decl *Linkage::canonical(const Decl &D) const {
  const Decl *Own = D.getCanonicalDecl();
  const auto *Named = dyn_cast<NamedDecl>(Own);
  if (Files.size() == 1 || !Named)
    return Own;
  const auto [Slot, IsNew] = Canonical.try_emplace(Own, Own);
  if (SmallString<128> USR;
      IsNew && isShared(*Named) &&
      !index::generateUSRForDecl(Own->getMostRecentDecl(), USR))
    Slot->second = ByUSR.try_emplace(USR, Own).first->second;
  return Slot->second;
}

void Linkage::index(const DeclContext &Scope) const {
  for (const Decl *D : Scope.decls()) {
    if (D->isImplicit() || D->isInvalidDecl() || D->isTemplated() ||
        Files.front()->sources().isInSystemHeader(D->getLocation()))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl, TagDecl>(D))
      index(*cast<DeclContext>(D));
    // Of functions, only a virtual one is ever looked for without its body.
    const auto *Method = dyn_cast<CXXMethodDecl>(D);
    if (isa<VarDecl, EnumConstantDecl>(D) || (Method && Method->isVirtual()))
      Declarations[canonical(*D)].push_back(cast<ValueDecl>(D));
  }
}

SmallVector<const ValueDecl *, 1>
Linkage::declarations(const ValueDecl &D) const {
  for (; Files.size() > 1 && IndexedFiles < Files.size(); ++IndexedFiles) {
    index(*Files[IndexedFiles]->context().getTranslationUnitDecl());
    for (const FunctionDecl *Function : Files[IndexedFiles]->functions())
      if (!Function->isDependentContext())
        Declarations[canonical(*Function)].push_back(Function);
  }
  SmallVector<const ValueDecl *, 1> All = {&D};
  for (const ValueDecl *Next : Declarations.lookup(canonical(D)))
    if (llvm::none_of(All, [&](const ValueDecl *Earlier) {
          return &Earlier->getASTContext() == &Next->getASTContext();
        }))
      All.push_back(Next);
  return All;
}

const ValueDecl &Linkage::declarationIn(const ValueDecl &D,
                                        const ASTContext &Context) const {
  const SmallVector<const ValueDecl *, 1> All = declarations(D);
  for (const ValueDecl *Next : All)
    if (&Next->getASTContext() == &Context)
      return *Next;
  return *All.front();
}

/// The name by which a scan of tokens knows \p D, after that of its class.
static std::pair<StringRef, StringRef> namesOf(const NamedDecl &D) {
  const auto *Class = dyn_cast<RecordDecl>(D.getDeclContext());
  const StringRef Outer = Class ? Class->getName() : "";
  return {Outer, D.getIdentifier() ? D.getName() : Outer};
}

template <typename Decl>
const Decl *Linkage::choose(SmallVector<const Decl *, 1> Definitions,
                            const Program *Main) const {
  llvm::erase_if(Definitions, [&](const Decl *D) {
    const Program &File = fileOf(D->getLocation());
    return Main && &File != Main && File.hasMain();
  });
  if (Definitions.empty())
    return nullptr;
  // Each file that uses an inline function or a template has the same copy.
  const auto IsCopy = [](const Decl *D) {
    return isDiscardableGVALinkage([&] {
      if constexpr (std::is_same_v<Decl, VarDecl>)
        return D->getASTContext().GetGVALinkageForVariable(D);
      else
        return D->getASTContext().GetGVALinkageForFunction(D);
    }());
  };
  const Decl &First = *Definitions.front();
  const auto [Class, Name] = namesOf(First);
  const bool IsOnly = Definitions.size() == 1 && !First.isWeak() &&
                      (&fileOf(First.getLocation()) == Main ||
                       !Others.MayDefine || !Others.MayDefine(Class, Name));
  return IsOnly || llvm::all_of(Definitions, IsCopy) ? &First : nullptr;
}

SmallVector<const FunctionDecl *, 1>
Linkage::candidates(const FunctionDecl &Callee) const {
  if (const FunctionDecl *Own = Callee.getDefinition(); Own && !Own->isWeak())
    return {Own};
  // A project's stand-in for a library's routine is for builds without it.
  if (Callee.getBuiltinID() || Files.front()->sources().isInSystemHeader(
                                   Callee.getCanonicalDecl()->getLocation()))
    return {};
  SmallVector<const FunctionDecl *, 1> All;
  for (const ValueDecl *Next : declarations(Callee))
    // A namesake with other parameters is another program's.
    if (const FunctionDecl *Body = cast<FunctionDecl>(Next)->getDefinition();
        Body && (!Callee.isExternC() || !Callee.hasPrototype() ||
                 signatureOf(*Body) == signatureOf(Callee)))
      All.push_back(Body);
  if (const auto IsWeak = std::mem_fn(&FunctionDecl::isWeak);
      !llvm::all_of(All, IsWeak))
    llvm::erase_if(All, IsWeak);
  return All;
}

const FunctionDecl *Linkage::definition(const FunctionDecl *Callee,
                                        const Program *Main) const {
  if (!Callee)
    return nullptr;
  const FunctionDecl *Own = Callee->getDefinition();
  return Own && !Own->isWeak() ? Own : choose(candidates(*Callee), Main);
}

const VarDecl *Linkage::definition(const VarDecl &Global,
                                   const Program *Main) const {
  SmallVector<const VarDecl *, 1> All;
  for (const ValueDecl *Next : declarations(Global))
    if (cast<VarDecl>(Next)->hasDefinition() != VarDecl::DeclarationOnly)
      All.push_back(cast<VarDecl>(Next));
  if (Files.size() == 1 || !Global.isExternallyVisible())
    return All.empty() ? nullptr : All.front();
  return choose(std::move(All), Main);
}

bool Linkage::mayBeCalledElsewhere(const FunctionDecl &Function) const {
  return Others.MayUse && Others.MayUse(namesOf(Function).second);
}

} // namespace rowmap

//===- Walks.cpp - Turns a tree of links into steps -----------------------===//

#include "rules/fix/directives/objects/Walks.h"
#include "rules/analysis/objects/StatedLengths.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/edit/Names.h"
#include "rules/edit/Spelling.h"
#include "rules/fix/directives/objects/ShapeFunctions.h"
#include "rules/fix/directives/repair/NewSections.h"
#include "rules/model/SourceText.h"
#include "rules/model/UseIndex.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace rowmap {
namespace {

/// An object, as code names it.
struct Spelled {
  std::string Value;
  /// What comes before the name of a member, and the object's address.
  std::string Prefix, Address;

  static Spelled of(const std::string &Value) {
    return {Value, asOperand(Value) + ".", "&" + asOperand(Value)};
  }
  static Spelled behind(const std::string &Pointer) {
    return {"*" + Pointer, Pointer + "->", Pointer};
  }
};

/// What the steps so far have established, on the way to a node.
struct Scope {
  /// The structs above, with their prefixes.
  SmallVector<std::pair<const Reach *, std::string>, 2> Owners;
  /// The nearest member, and how many links lie between it and the node.
  const FieldDecl *Field = nullptr;
  unsigned Level = 0;
  /// The brackets that the user wrote for this node and those under it.
  ArrayRef<Dimension> Written;
  /// The innermost index, and how many there are.
  std::string Index;
  unsigned Depth = 0;
  /// The shape function that the steps go into; null at the directive.
  const ShapeSite *Site = nullptr;
};

using Steps = std::vector<Step>;

class WalkPlanner {
public:
  WalkPlanner(const Subject &Named, Unit &Any, bool MakesFunctions)
      : WalkPlanner(*Named.On, *Named.On->Node, Named.location(), Any,
                    MakesFunctions) {}
  /// The objects are those at the points of \p Runs.
  WalkPlanner(const Directive &D, const Stmt &Runs, SourceLocation At,
              Unit &Any, bool MakesFunctions)
      : D(D), Runs(Runs), At(At), File(Any.at(D.location())),
        Flow(File.get<DataFlow>()), Names(D, File.get<Variables>()),
        MakesFunctions(MakesFunctions) {}

  Error add(Steps &Out, const Reach &Node, const Spelled &Own, const Scope &In);
  std::string indexName(const Scope &In) const;
  /// How the code at the directive names the object of `this`.
  Spelled self(const RecordDecl &Record) const;

  std::vector<Edit> Definitions;

private:
  const DeclContext *userOf(const Scope &In) const {
    return !In.Site ? D.Function
           : In.Site->IsFriend
               ? static_cast<const DeclContext *>(In.Site->Record)
               : nullptr;
  }
  Error addRecord(Steps &Out, const Reach &Node, const Spelled &Own,
                  const Scope &In);
  Error addMembers(Steps &Out, const Reach &Node, const Spelled &Own, Scope In);
  Error addCall(Steps &Out, const Reach &Node, const Spelled &Own,
                const ShapeSite &Site);
  Error addLink(Steps &Out, const Reach &Node, const Spelled &Own,
                const Scope &In);
  Error addElements(Step &Loop, const Reach &Node, Scope In);
  Error measure(Step &Follow, const Reach &Node, const Scope &In);
  bool takeStated(Step &Follow, const Scope &In) const;
  Error refuseExtent(const Twine &Reason, const Scope &In) const;

  const Directive &D;
  const Stmt &Runs;
  const SourceLocation At;
  Unit &File;
  const DataFlow &Flow;
  Namer Names;
  const bool MakesFunctions;
};

} // namespace

std::string WalkPlanner::indexName(const Scope &In) const {
  const std::string Letter(1, char('i' + In.Depth));
  const std::string Choices[] = {Letter, Letter + Letter, Letter + "_index"};
  return In.Site ? freeName(Choices, *In.Site) : Names.local(Choices);
}

Spelled WalkPlanner::self(const RecordDecl &Record) const {
  Spelled Own = Spelled::behind("this");
  const FunctionVariables &Locals = File.get<Variables>().of(*D.Function);
  if (!isInTemplate(*D.Function) &&
      llvm::none_of(allFields(Record), [&](const FieldDecl *Field) {
        return Locals.visible(Field->getName(), D.location());
      }))
    Own.Prefix.clear();
  return Own;
}

Error WalkPlanner::refuseExtent(const Twine &Reason, const Scope &In) const {
  if (!In.Field)
    return refuse(
        At, Reason,
        "write each level's length, as in 'a[0:n][0:m]', and run rowmap again");
  return refuse(In.Field->getLocation(), Reason,
                "add the line '" + lineThatStates(*In.Field, In.Level + 1) +
                    "' here, with the length in terms of the other members, "
                    "and run rowmap again");
}

bool WalkPlanner::takeStated(Step &Follow, const Scope &In) const {
  if (!In.Written.empty()) {
    Follow.Lower = In.Written.front().Lower.Text;
    Follow.Length = In.Written.front().Length.Text;
    return true;
  }
  if (!In.Field)
    return false;
  const SmallVector<StatedLength, 1> Stated =
      statedLengths(*In.Field, In.Owners.back().second, Flow);
  const auto IsLocal = [&](StringRef Name) {
    return File.get<Variables>().of(*D.Function).visible(Name, D.location());
  };
  if (In.Level >= Stated.size() ||
      (In.Site && llvm::any_of(Stated[In.Level].Others, IsLocal)))
    return false;
  Follow.Lower = Stated[In.Level].Lower;
  Follow.Length = Stated[In.Level].Length;
  return true;
}

/// Whether the nearest `if` around \p Store tests a number that \p Length
/// names.
static bool isUnderTestOf(const Stmt &Store, const Bound &Length,
                          const UseIndex &Index) {
  const Stmt *Above = &Store;
  while (Above && !isa<IfStmt>(Above))
    Above = Index.parent(*Above);
  bool IsTested = false;
  walk(Above ? cast<IfStmt>(Above)->getCond() : nullptr,
       [&](const Stmt &Node, const Stmt *) {
         if (const ValueDecl *Named = isa<MemberExpr, DeclRefExpr>(Node)
                                          ? namedBy(cast<Expr>(&Node))
                                          : nullptr)
           IsTested |= Named->getType()->isIntegerType() &&
                       mentions(Length.at(""), Named->getName());
       });
  return IsTested;
}

/// Gives \p Follow the bounds of the pointer \p Node, or makes it a string.
Error WalkPlanner::measure(Step &Follow, const Reach &Node, const Scope &In) {
  const std::string Name =
      "'" + (In.Field ? In.Field->getNameAsString() : Follow.Subject) + "'";
  const bool IsStated = takeStated(Follow, In);
  std::optional<Extent> Agreed;
  for (const auto [Point, Pointer] : llvm::enumerate(Node.At)) {
    const Memory Target = Pointer.elements().storage();
    if (Target.MayBeFreed && !Pointer.mayBeNull())
      return refuse(At, Name + " may have been freed here",
                    "set it to null where it is freed, and run rowmap again");
    // Of many structs, some may rightly have a length of 0 and no pointer.
    if ((Pointer.isEmpty() || !Pointer.isMany()) && !Pointer.isSet() &&
        !isZeroed(Pointer.storage()))
      return refuse(At, Name + " may not be set yet here",
                    "set it first, to null if need be, and run rowmap again");
    if (Pointer.isEmpty())
      continue;
    if (Target.Where != Space::Host &&
        !(IsStated && Target.Where == Space::Unknown))
      return Target.Where == Space::Unknown
                 ? refuseExtent("the kernel follows " + Name +
                                    " too, but where that points doesn't show",
                                In)
                 : refuse(At,
                          Name + " doesn't point to host memory in each object "
                                 "that comes here",
                          "give those objects directives of their own, and run "
                          "rowmap again");
    if (IsStated)
      continue;
    SmallVector<Object::Owner, 2> Owners;
    for (const auto &[Owner, Prefix] : In.Owners)
      Owners.push_back({&Owner->At[Point], Prefix});
    const Extent Own = Pointer.extent(Owners, userOf(In));
    const bool IsVisible =
        !In.Site || (!Own.UsesLocals && (Own.Latest.isInvalid() ||
                                         isBefore(Own.Latest, In.Site->At,
                                                  File.program().sources())));
    if (!Own.isKnown() || !IsVisible ||
        (Own.Length.dependsOnRow() && In.Index.empty()) ||
        (Agreed && Agreed->Length != Own.Length) ||
        !Flow.comesOnlyFromHere(Target, Flow.at(Runs)[Point],
                                /*TrustsHeaders=*/true))
      return refuseExtent("the allocation doesn't show the length of " + Name +
                              " in names that hold it here",
                          In);
    for (const Stmt *Store : Own.Stores)
      if (!isZeroed(Pointer.storage()) &&
          !isUnderTestOf(*Store, Own.Length, File.get<UseIndex>()) &&
          (Node.Field ? !Pointer.isSet()
                      : skipsSlots(Store, File.get<UseIndex>(),
                                   File.program().context())))
        return refuse(Store->getBeginLoc(),
                      Name + " may never be set in some elements",
                      "set it to null in the others, and run rowmap again");
    Agreed = Own;
  }
  if (IsStated)
    return Error::success();
  if (!Agreed)
    return refuse(At, Name + " points to nothing yet here",
                  "allocate it before this, and run rowmap again");
  if (Agreed->IsString)
    Follow.What = Step::String;
  Follow.Length = Agreed->Length.at(In.Index);
  return Error::success();
}

Error WalkPlanner::addElements(Step &Loop, const Reach &Node, Scope In) {
  In.Index = Loop.Index = indexName(In);
  ++In.Depth;
  In.Written = In.Written.drop_front(!In.Written.empty());
  return add(Loop.Inner, Node.Parts.front(),
             Spelled::of(asOperand(Loop.Subject) + "[" + Loop.Index + "]"), In);
}

static bool isOnlyContainers(const Reach &Node) {
  return isContainer(Node.type()) && llvm::all_of(Node.Parts, isOnlyContainers);
}

Error WalkPlanner::addLink(Steps &Out, const Reach &Node, const Spelled &Own,
                           const Scope &In) {
  Step Follow{Step::Follow, Own.Value, "0"};
  if (isOnlyContainers(Node)) {
    Out.push_back({Step::All, Own.Value});
    return Error::success();
  }
  if (isContainer(Node.type()))
    Follow.Length = Own.Prefix + "size()";
  else if (Error Why = measure(Follow, Node, In))
    return Why;
  if (Follow.Lower.empty())
    Follow.Lower = "0";
  Out.push_back(Follow);
  if (Node.Parts.empty())
    return Error::success();
  Scope Inside = In;
  ++Inside.Level;
  // A loop of one trip keeps the use on one line.
  if (Follow.Lower != "0" || Follow.Length != "1" ||
      (!In.Site && Node.type()->isPointerType()) ||
      Node.Parts.front().What != Reach::Record)
    return addElements(Out.back(), Node, Inside);
  Spelled Target = Spelled::behind(asOperand(Own.Value));
  if (!Node.type()->isPointerType())
    Target.Address += ".get()";
  Inside.Written = {};
  return add(Out.emplace_back(Step{Step::If, Own.Value}).Inner,
             Node.Parts.front(), Target, Inside);
}

Error WalkPlanner::addMembers(Steps &Out, const Reach &Node, const Spelled &Own,
                              Scope In) {
  In.Owners.emplace_back(&Node, Own.Prefix);
  In.Level = 0;
  for (const Reach &Member : Node.Parts) {
    In.Field = Member.Field;
    if (!mayName(userOf(In), *Member.Field))
      return refuse(
          Member.Field->getLocation(),
          "'" + Member.Field->getName() +
              "' is private, and no function can be added that may name it",
          "make it public, or let members of its class hold its length, and "
          "run rowmap again");
    // The members of an anonymous struct count as the outer one's.
    const Spelled Part =
        Member.Field->getIdentifier()
            ? Spelled::of(Own.Prefix + Member.Field->getNameAsString())
            : Own;
    if (Error Why = add(Out, Member, Part, In))
      return Why;
  }
  return Error::success();
}

Error WalkPlanner::addCall(Steps &Out, const Reach &Node, const Spelled &Own,
                           const ShapeSite &Site) {
  Expected<Layout> Style = Layout::of(*D.Node, D.Parent, File.program());
  if (!Style)
    return Style.takeError();
  const std::string Self = freeName({"self", "object"}, Site);
  Steps Body;
  if (Error Why = addRecord(Body, Node, Spelled::behind(Self), {.Site = &Site}))
    return Why;
  const std::string Name = File.get<ShapeFunctions>().define(
      Site, Self, std::move(Body), *Style, Definitions);
  Out.push_back({Step::Call, Name + "(" + Own.Address + ")"});
  return Error::success();
}

/// The outermost struct gets a function, if its lengths allow; so does any
/// whose members the code at hand may not name.
Error WalkPlanner::addRecord(Steps &Out, const Reach &Node, const Spelled &Own,
                             const Scope &In) {
  const RecordDecl &Record = *Node.type()->getAsRecordDecl();
  if (!MakesFunctions)
    return addMembers(Out, Node, Own, In);
  // Private members of a base are left to a function of that class.
  Reach Rest = Node;
  const auto IsHidden = [&](const Reach &Member) {
    return !mayName(&Record, *Member.Field);
  };
  for (auto First = Rest.Parts.begin();
       (First = llvm::find_if(Rest.Parts, IsHidden)) != Rest.Parts.end();) {
    const RecordDecl *Base = First->Field->getParent();
    const std::optional<ShapeSite> Site =
        findShapeSite(*Base, D, /*NeedsAccess=*/true, File);
    if (!Site || In.Owners.empty() != (In.Site != nullptr))
      break;
    Reach Part{Reach::Record};
    for (const Object &Whole : Node.At)
      Part.At.push_back(
          Whole.as(Base->getASTContext().getCanonicalTagType(Base)));
    const auto IsOfBase = [&](const Reach &Member) {
      return Member.Field->getParent() == Base;
    };
    llvm::copy_if(Rest.Parts, std::back_inserter(Part.Parts), IsOfBase);
    llvm::erase_if(Rest.Parts, IsOfBase);
    if (Error Why = addCall(Out, Part, Own, *Site))
      return Why;
  }
  if (Rest.Parts.empty())
    return Error::success();
  const auto IsClosedTo = [&](const DeclContext *User) {
    return llvm::any_of(Rest.Parts, [&](const Reach &Member) {
      return !mayName(User, *Member.Field);
    });
  };
  const bool IsClosed = IsClosedTo(userOf(In));
  const bool IsOwnFunction = In.Site && In.Owners.empty();
  if (!IsOwnFunction && (IsClosed || In.Owners.empty()))
    if (const auto Site = findShapeSite(Record, D, IsClosedTo(nullptr), File)) {
      const size_t Before = Definitions.size();
      Error Why = addCall(Out, Rest, Own, *Site);
      if (!Why || IsClosed)
        return Why;
      llvm::consumeError(std::move(Why));
      Definitions.resize(Before);
    }
  return addMembers(Out, Rest, Own, In);
}

Error WalkPlanner::add(Steps &Out, const Reach &Node, const Spelled &Own,
                       const Scope &In) {
  if (Node.What == Reach::Record)
    return addRecord(Out, Node, Own, In);
  if (Node.What == Reach::Link)
    return addLink(Out, Node, Own, In);
  const std::string Array = asOperand(Own.Value);
  Step &Loop = Out.emplace_back(
      Step{Step::For, Own.Value, "0",
           wrappedArray(Node.type())
               ? Array + ".size()"
               : "sizeof " + Array + " / sizeof " + Array + "[0]"});
  return addElements(Loop, Node, In);
}

/// Whether \p Section is `p[0:1]` on a variable, which reads better as `*p`.
static bool isOneStruct(const Item &Section) {
  if (Section.Dimensions.size() != 1 || !isa<DeclRefExpr>(Section.Base.Source))
    return false;
  const Dimension &Only = Section.Dimensions.front();
  return Only.followsPointer() && Only.element()->isRecordType() &&
         Only.Length.Text == "1" &&
         (Only.Lower.Text.empty() || Only.Lower.Text == "0");
}

/// The one object that \p Section names; nothing if it names elements.
static std::optional<Spelled> objectOf(const Item &Section,
                                       const WalkPlanner &Planner) {
  const Expr &Base = *Section.Base.Source;
  if (isa<CXXThisExpr>(Base))
    return Planner.self(*Base.getType()->getPointeeCXXRecordDecl());
  if (isOneStruct(Section))
    return Spelled::behind(Section.Base.Text);
  if (Section.Dimensions.empty())
    return Spelled::of(Section.Base.Text);
  return std::nullopt;
}

Expected<Request> requestDeepCopy(const Subject &Named, const Reach *Tree,
                                  MapType Type, Unit &File) {
  Request Wanted{{}, Type, Named.Written};
  if (Error Why = completeSection(Named, File).moveInto(Wanted.Section))
    return std::move(Why);
  const Item Whole = Wanted.Section;
  Wanted.Section.Dimensions.truncate(
      std::min<size_t>(Whole.Dimensions.size(), 1));

  WalkPlanner Planner(Named, File, /*MakesFunctions=*/true);
  Walk &Deep = Wanted.Deep.emplace();
  std::optional<Spelled> First = objectOf(Whole, Planner);
  Scope In;
  if (First) {
    Deep.Object = First->Value;
  } else {
    In.Index = Deep.Index = Planner.indexName(In);
    In.Depth = 1;
    In.Written = ArrayRef(Whole.Dimensions).drop_front();
    First = Spelled::of(asOperand(Whole.Base.Text) + "[" + Deep.Index + "]");
  }
  if (Tree)
    if (Error Why = Planner.add(Deep.Steps,
                                Named.isSection() ? Tree->Parts.front() : *Tree,
                                *First, In))
      return std::move(Why);
  Deep.Definitions = std::move(Planner.Definitions);
  return Wanted;
}

Expected<Walk> planWalk(const CallExpr &Call, const Stmt &Around,
                        const WalkRoot &Root, const Reach &Tree, Unit &File) {
  const UseIndex &Index = File.get<UseIndex>();
  // Of a directive, the planner needs only the place.
  const Directive Place{.Node = &Around,
                        .Body = &Around,
                        .Parent = Index.parent(Around),
                        .Function = Index.function(Around)};
  WalkPlanner Planner(Place, Call, Root.Location, File,
                      /*MakesFunctions=*/true);
  Walk Deep;
  Scope In;
  Spelled First = Root.What == WalkRoot::Object
                      ? Spelled::of(Root.Text)
                      : Spelled::behind(asOperand(Root.Text));
  if (Root.What >= WalkRoot::Elements) {
    Deep.Index = Planner.indexName(In);
    In.Index = Root.What == WalkRoot::Elements ? Deep.Index : "";
    In.Depth = 1;
    First = Spelled::of(asOperand(Root.Text) + "[" + Deep.Index + "]");
  }
  if (Error Why = Planner.add(Deep.Steps, Tree, First, In))
    return std::move(Why);
  Deep.Definitions = std::move(Planner.Definitions);
  return Deep;
}

Expected<std::vector<std::string>>
memberSections(const Subject &Named, const Reach &Tree, Unit &File) {
  std::vector<std::string> Sections;
  Expected<Item> Whole = completeSection(Named, File);
  if (!Whole)
    return Whole.takeError();
  WalkPlanner Planner(Named, File, /*MakesFunctions=*/false);
  const std::optional<Spelled> Own = objectOf(*Whole, Planner);
  Steps Members;
  if (Own)
    if (Error Why = Planner.add(
            Members, Named.isSection() ? Tree.Parts.front() : Tree, *Own, {}))
      return std::move(Why);
  for (const Step &Next : Members) {
    if (Next.What != Step::Follow || !Next.Inner.empty())
      return std::vector<std::string>();
    Sections.push_back(Next.Subject + "[" + Next.Lower + ":" + Next.Length +
                       "]");
  }
  return Sections;
}

} // namespace rowmap

//===- Grouping.cpp - Which files are analysed together -------------------===//

#include "tool/driver/Grouping.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace rowmap::cli {

void NameGraph::add(const Outline &File, std::optional<unsigned> Owner) {
  for (const Entity &Next : File) {
    // All sources share a header's prototypes, which use nothing.
    if (Next.What == Entity::Kind::Prototype && !Owner)
      continue;
    for (const NameId Name : Next.Names)
      ByName[Name].push_back(Nodes.size());
    if (Owner && Next.What == Entity::Kind::Function &&
        is_contained(Next.Names, nameId("main")))
      Mains.insert(*Owner);
    if (Owner)
      NodesOf[*Owner].push_back(Nodes.size());
    Nodes.push_back({&Next, &File, Owner});
  }
}

void NameGraph::connect(unsigned Id) {
  Node &User = Nodes[Id];
  for (const NameId Name : User.Is->Uses) {
    const auto Found = ByName.find(Name);
    if (Found == ByName.end())
      continue;
    const auto IsOwn = [&](unsigned N) { return Nodes[N].Owner == User.Owner; };
    const bool IsHidden = User.Owner && any_of(Found->second, [&](unsigned N) {
                            return IsOwn(N) && Nodes[N].Is->IsStatic;
                          });
    for (const unsigned Used : Found->second) {
      const Entity &Is = *Nodes[Used].Is;
      const bool IsPrivate = Nodes[Used].Owner &&
                             (Is.IsStatic || Is.What == Entity::Kind::Other ||
                              (isInProgram(User) && isInProgram(Nodes[Used])));
      // A function's text has its own name, which links it to no namesake.
      const bool IsNamesake = is_contained(User.Is->Names, Name) &&
                              User.Is->Qualifier == Is.Qualifier;
      if (!IsNamesake && (IsOwn(Used) || (!IsHidden && !IsPrivate))) {
        User.Uses.push_back(Used);
        Nodes[Used].Users.push_back(Id);
      }
    }
  }
}

NameGraph::NameGraph(std::vector<Source> Given) : Sources(std::move(Given)) {
  for (const auto [Index, Next] : enumerate(Sources))
    for (const Outline *Header : Next.Headers)
      Readers[Header].push_back(Index);
  for (const auto [Index, Next] : enumerate(Sources)) {
    if (Next.Own)
      add(*Next.Own, Index);
    // A header that one source reads is a part of that source.
    for (const Outline *Header : Next.Headers)
      if (const ArrayRef<unsigned> All = Readers[Header]; All.front() == Index)
        add(*Header,
            All.size() == 1 ? std::optional<unsigned>(Index) : std::nullopt);
  }
  SetVector<unsigned> Offloading;
  for (const unsigned Id : seq(Nodes.size())) {
    connect(Id);
    if (Nodes[Id].Is->MayOffload)
      Offloading.insert(Id);
  }
  for (size_t I = 0; I < Offloading.size(); ++I) {
    Nodes[Offloading[I]].LeadsToOffload = true;
    Offloading.insert_range(Nodes[Offloading[I]].Users);
  }
}

unsigned NameGraph::weightOf(const std::set<unsigned> &Members) const {
  unsigned Sum = 0;
  for (const unsigned Index : Members)
    Sum += Sources[Index].Weight;
  return Sum;
}

/// Gathers the sources that one subject needs, the nearest first.
class NameGraph::Needs {
public:
  Needs(const NameGraph &Graph, unsigned MaxWeight)
      : Graph(Graph), Nodes(Graph.Nodes), MaxWeight(MaxWeight) {}

  /// Goes up from the subject's offload code, a level of callers at a time.
  std::set<unsigned> of(unsigned Subject) && {
    Members = {Subject};
    SetVector<unsigned> Callers;
    for (const unsigned Id : Graph.NodesOf.lookup(Subject))
      if (Nodes[Id].LeadsToOffload)
        Callers.insert(Id);
    for (size_t Done = 0; Done < Callers.size();) {
      const SmallVector<unsigned> Level(drop_begin(Callers, Done));
      Done = Callers.size();
      for (const unsigned Id : Level)
        for (const unsigned Used : Nodes[Id].Uses)
          UsesGlobals |= Nodes[Used].Is->What == Entity::Kind::Variable;
      for (const Reach How : {Reach::All, Reach::Data, Reach::HostData})
        if ((How != Reach::All || UsesGlobals) && addCallees(Level, How))
          break;
      for (const unsigned Id : Level)
        for (const unsigned User : Nodes[Id].Users)
          if (admit(User, Members))
            Callers.insert(User);
    }
    return std::move(Members);
  }

private:
  /// Which callees count. A call that isn't followed may change any global, so
  /// code that uses globals needs them all.
  enum class Reach { All, Data, HostData };

  /// Adds the source of a node to \p Into, unless that would be too heavy.
  bool admit(unsigned Id, std::set<unsigned> &Into) const {
    const std::optional<unsigned> Owner = Nodes[Id].Owner;
    if (!Owner || Into.contains(*Owner))
      return true;
    return Graph.weightOf(Into) + Graph.Sources[*Owner].Weight <= MaxWeight &&
           Into.insert(*Owner).second;
  }

  /// Adds all that \p Level leads to, or nothing if that is too heavy.
  bool addCallees(ArrayRef<unsigned> Level, Reach How) {
    std::set<unsigned> Grown = Members;
    SetVector<unsigned> Reached(Level.begin(), Level.end());
    for (size_t I = 0; I < Reached.size(); ++I)
      for (const unsigned Id : Nodes[Reached[I]].Uses) {
        const Node &Used = Nodes[Id];
        const bool IsAtHand = !Used.Owner || Members.contains(*Used.Owner);
        const bool IsWanted =
            How == Reach::All ||
            (Used.LeadsToOffload ? How == Reach::Data
                                 : IsAtHand || Used.Is->PassesData);
        if (IsWanted && (IsAtHand || !Graph.isInProgram(Used)) &&
            Reached.insert(Id) && !admit(Id, Grown))
          return false;
      }
    Members = std::move(Grown);
    return true;
  }

  const NameGraph &Graph;
  ArrayRef<Node> Nodes;
  unsigned MaxWeight;
  std::set<unsigned> Members;
  bool UsesGlobals = false;
};

std::vector<Group> NameGraph::pack(unsigned MaxNeeds,
                                   unsigned MaxWeight) const {
  std::vector<Group> All;
  for (const auto [Index, Next] : enumerate(Sources)) {
    if (!Next.Own || !Next.MayOffload)
      continue;
    Group Made{Needs(*this, MaxNeeds).of(Index), {unsigned(Index)}};
    // Groups that share a file become one, so that it is parsed once.
    for (Group &Earlier : reverse(All)) {
      std::set<unsigned> Both = Made.Members;
      set_union(Both, Earlier.Members);
      if (Both.size() == Made.Members.size() + Earlier.Members.size() ||
          weightOf(Both) > MaxWeight)
        continue;
      Made.Members = std::move(Both);
      set_union(Made.Subjects, std::exchange(Earlier, {}).Subjects);
    }
    erase_if(All, [](const Group &G) { return G.Members.empty(); });
    if (Made.Members.size() > 1)
      All.push_back(std::move(Made));
  }
  return All;
}

std::vector<Group> NameGraph::groups(unsigned MaxWeight) const {
  // Many large groups that share most of their files would parse those again
  // and again. Then each subject must do with less.
  for (unsigned MaxNeeds = MaxWeight;; MaxNeeds /= 2) {
    std::vector<Group> All = pack(MaxNeeds, MaxWeight);
    std::set<unsigned> Distinct;
    unsigned Total = 0;
    for (const Group &Next : All) {
      set_union(Distinct, Next.Members);
      Total += weightOf(Next.Members);
    }
    if (Total <= 2 * weightOf(Distinct))
      return All;
  }
}

bool NameGraph::isUsedOutside(const std::set<unsigned> &Members,
                              StringRef Name) const {
  const auto IsOutside = [&](unsigned Index) {
    return !Members.contains(Index);
  };
  // A header's inline function or macro is a use only where it is used itself.
  SetVector<unsigned> Reached;
  for (const unsigned Id : ByName.lookup(nameId(Name)))
    if (Nodes[Id].Owner && !IsOutside(*Nodes[Id].Owner))
      Reached.insert_range(Nodes[Id].Users);
  // The outline may have missed the definition, and then knows no users.
  if (Reached.empty())
    return true;
  for (size_t I = 0; I < Reached.size(); ++I) {
    const Node &User = Nodes[Reached[I]];
    if (User.Owner
            ? IsOutside(*User.Owner)
            : User.Is->Names.empty() && any_of(Readers.at(User.In), IsOutside))
      return true;
    if (!User.Owner)
      Reached.insert_range(User.Users);
  }
  return false;
}

bool NameGraph::isDefinedOutside(const std::set<unsigned> &Members,
                                 StringRef Class, StringRef Name) const {
  return any_of(ByName.lookup(nameId(Name)), [&](unsigned Id) {
    const Node &Other = Nodes[Id];
    return Other.Owner && !Members.contains(*Other.Owner) &&
           !Other.Is->IsStatic && Other.Is->What != Entity::Kind::Other &&
           Other.Is->Qualifier == (Class.empty() ? 0 : nameId(Class));
  });
}

} // namespace rowmap::cli

//===- Recorder.h - Writes the History of a run -----------------*- C++ -*-===//
//
// The transfer functions of Residence. The interpreter resolves designators,
// and says what happens to them.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_ANALYSIS_RECORDER_H
#define ROWMAP_FORTRAN_ANALYSIS_RECORDER_H

#include "rules/fortran/analysis/DeviceUses.h"
#include "rules/fortran/analysis/State.h"

namespace rowmap::fortran {

/// A designator, with its data and, if it is one, its slot.
struct Located {
  const Node *Designator = nullptr;
  Reference Data;
  Block *Slot = nullptr;
};

class Recorder {
public:
  /// \p Context gives an event that has only its place in the run filled in.
  Recorder(Memory &Mem, State &Now, std::function<Event()> Context)
      : Mem(Mem), Now(Now), Context(std::move(Context)) {}

  History Log;

  using Items = llvm::ArrayRef<std::pair<ListItem, Located>>;
  /// Applies the items of \p D, which starts \p Construct. Returns the entries.
  std::vector<EventId> apply(const Directive &D, const Node &Construct,
                             Items Named);
  /// Applies the \p Uses of a kernel, each with its variable, after its items.
  /// Returns the entries that it makes implicitly.
  std::vector<EventId>
  runKernel(const Directive &D, const Node &Construct,
            llvm::ArrayRef<std::pair<DeviceUse, Reference>> Uses);
  /// Ends the entries of a region.
  void leave(llvm::ArrayRef<EventId> Entries);

  /// The host changes a slot in \p Statement. It then has the data \p Has,
  /// which is another's too if \p Shares.
  void change(const Node &Statement, const Located &Object, Event::Role How,
              Allocation Has, bool Shares);
  /// The host stores in \p Object.
  void assign(const Node &Statement, const Located &Object);
  void read(const Reference &Data);
  /// Unseen code gets \p Object.
  void escape(const Node &Statement, const Located &Object);
  /// Unseen code may reach all variables of modules.
  void escapeShared(const Node &Statement);

  Place placeOf(const Block *Part) const;

private:
  /// The event of \p Item in the current context, made anew.
  EventId add(Event::Role Is, Mention Item, const Extent &Data, Block *Slot,
              std::vector<const void *> Key = {});
  void enter(EventId Id);
  void exit(Event &E, bool Deletes);
  bool isSure(EventId Id, const Event &At) const;
  bool mayHaveEnded(EventId Id) const;
  bool isCovered(const Event &E) const;
  bool isVague(const Block *Part) const;
  bool isExposed(const Block *Part) const;
  void follow(const Node &Kernel, const DeviceUse &Use, Reference Object,
              std::map<Place, EventId> &Seen);
  void touch(const Place &Data, std::set<Place> Event::*List);

  Memory &Mem;
  State &Now;
  std::function<Event()> Context;
  std::map<std::vector<const void *>, EventId> Ids;
  /// The numbers of Standing::Object.
  std::map<Place, unsigned> Objects;
  std::set<Place> Escaped, Changed;
  /// The block of each entry that lies in a variable of a module.
  std::map<EventId, Block *> SharedEntries;
};

} // namespace rowmap::fortran

#endif

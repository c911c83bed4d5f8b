//===- Plans.h - What a fix of a CUDA table does ----------------*- C++ -*-===//
//
// A planner decides that a fix is right, and gathers the places and the user's
// spellings that it needs. An emitter only prints.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_CUDA_EMIT_PLANS_H
#define ROWMAP_FIX_CUDA_EMIT_PLANS_H

#include "rules/core/Shape.h"
#include "rules/core/Strategy.h"
#include "rules/fix/cuda/emit/CheckedCall.h"

namespace rowmap::cuda {

/// A table whose rows follow each other in one block, the slab.
struct SlabShape {
  /// Each level has the Type that counts it, and a Length that can be a factor
  /// of a product. The rows' Length is unknown if they aren't copied whole.
  Shape Table;
  /// The user's own spelling of the size of the table or the slab, if any.
  std::string TableBytes, SlabBytes;
  /// A slab behind its table starts at a multiple of this many slots.
  unsigned Alignment = 1;
  /// Whether the running program must look for slots that hold the same row,
  /// and for null slots.
  bool MayRepeatRows = false, MayHaveNullRows = false;

  bool isKnown() const { return Table.What != Shape::Element; }
  bool isIrregular() const { return MayRepeatRows || MayHaveNullRows; }
  /// The number of levels of slots.
  size_t depth() const { return Table.levels().size() - 1; }
  const std::string &element() const { return Table.leaf().Type; }
  const Shape &row() const { return *Table.levels().back(); }
};

/// A copy between a table of host rows and one device block, row by row.
struct RowCopy {
  CheckedCall Call;
  bool ToDevice = true;
  SlabShape Rows;
  /// The table, fit to take a subscript, and the block, fit to be added to.
  std::string Host, Device;
  /// The device's table, if its slots may not lead to the block's rows in turn.
  /// A copy to the device then sets them, and a copy back follows them.
  std::string Table;
  /// For a pitched block: a row's size, and the distance between rows, in
  /// bytes.
  std::string Width, Pitch;
  /// For a copy on a stream; "0" where none is written.
  std::string Stream;
  /// Whether the host waits for that stream, as `hipMemcpyWithStream` does.
  bool Waits = false;
};

/// A variable that a fix declares beside a device table.
struct Companion {
  std::string Name;
  /// Its declaration.
  Fix Declared;
  /// The table's `cudaFree` calls.
  std::vector<CheckedCall> Frees;
  /// Whether the table is ever set to null, and so may be freed twice.
  bool IsReset = false;
};

/// Gives the device tables from one allocation a slab of rows each.
struct SlabPlan {
  /// The table, fit to take a subscript.
  std::string Table;
  SlabShape Rows;
  CheckedCall Allocation;
  /// The allocation's first argument.
  std::string Address;
  CudaStrategy How = CudaStrategy::Staged;
  /// The variable that holds the slab. Without one, the slab lies behind the
  /// table in its block, and so goes wherever the table goes.
  std::optional<Companion> Slab;
};

/// Gives one launch device copies of the host tables among its arguments.
struct LaunchPlan {
  struct Table {
    /// The host's table, fit to take a subscript, and the name of its copy.
    std::string Host, Device;
    /// What the names of its other variables start with.
    std::string Stem;
    SlabShape Rows;
    bool CopiesBack = false;
  };
  Statement Launch;
  /// That statement with the copies as its arguments, without its semicolon.
  std::string Text;
  std::vector<Table> Tables;
  /// Whether a launch that gets one of the tables names a stream.
  bool IsOnStream = false;
};

/// Gives the host its own copy of a device table that it indexes.
struct MirrorPlan {
  std::string Table, Bytes;
  CheckedCall Allocation;
  Companion Mirror;
  /// Where the host indexes the table: its name.
  std::vector<clang::CharSourceRange> Indexed;
  /// The statements before which the device's table must be brought up to date.
  std::vector<Statement> Uploads;
  /// The copies into the device's table, which the mirror must follow.
  std::vector<CheckedCall> Refreshes;
};

/// Gives one statement host copies of the slots of device tables that it names.
struct SlotPlan {
  struct Slot {
    /// Its copy's type and name, and its address on the device.
    std::string Type, Name, Address;
    bool IsRead = false, IsWritten = false;
  };
  Statement Place;
  /// The call of the runtime that names them, if one does.
  std::optional<CheckedCall> Call;
  /// That call or else the statement, with the copies' names for the slots.
  std::string Text;
  /// Each comes after those in its Address.
  std::vector<Slot> Slots;
};

/// Allocates a device table in managed memory, where the host may index it.
struct ManagedPlan {
  CheckedCall Allocation;
  /// The allocation's arguments.
  std::string Address, Bytes;
  /// The statements before which the host must wait for the device.
  std::vector<Statement> Waits;
};

/// \p Type with \p Stars more levels of pointers.
std::string pointerTo(llvm::StringRef Type, unsigned Stars = 1);

/// The address of the slab that lies behind \p Table.
std::string slabBehind(llvm::StringRef Table, const SlabShape &Rows,
                       bool IsConst = false);

Fix emit(const RowCopy &Plan);
Fix emit(const SlabPlan &Plan);
Fix emit(const LaunchPlan &Plan, CudaStrategy How);
Fix emit(const MirrorPlan &Plan);
Fix emit(const SlotPlan &Plan);
Fix emit(const ManagedPlan &Plan);

} // namespace rowmap::cuda

#endif

//===- SlabSteps.h - The CUDA calls that serve a slab of rows ---*- C++ -*-===//

#ifndef ROWMAP_FIX_CUDA_EMIT_SLABSTEPS_H
#define ROWMAP_FIX_CUDA_EMIT_SLABSTEPS_H

#include "rules/fix/cuda/emit/Plans.h"
#include "rules/model/CudaCall.h"

namespace rowmap::cuda {

Step allocateManaged(llvm::StringRef Address, llvm::StringRef Bytes,
                     const Statement &Place);
/// Gives \p Variable pinned memory.
Step allocatePinned(llvm::StringRef Variable, llvm::StringRef Bytes,
                    const Statement &Place);
Step copyBlock(llvm::StringRef Target, llvm::StringRef Source,
               llvm::StringRef Bytes, CopyKind Kind, const Statement &Place);

/// Prints the steps that concern one slab.
class SlabSteps {
public:
  /// Without a \p Slab, build() puts it behind the table.
  SlabSteps(const SlabShape &Rows, std::string Slab, const Statement &Place);

  /// Allocates \p Table, through its \p Address, and the slab, and points the
  /// table's slots into the slab, like those of \p Host if that is given. New
  /// variables are named after \p Stem.
  void build(Sequence &Out, llvm::StringRef Table, llvm::StringRef Address,
             llvm::StringRef Stem, CudaStrategy How, llvm::StringRef Host = "");

  /// Allocates the variable \p Table, and copies the slots of \p Host to it.
  void copySlots(Sequence &Out, llvm::StringRef Table,
                 llvm::StringRef Host) const;

  /// Copies all rows between \p Host and the slab. See RowCopy for the rest.
  Step copy(CopyKind Kind, llvm::StringRef Host, llvm::StringRef Stream = "",
            llvm::StringRef Width = "", llvm::StringRef Pitch = "") const;

  /// Points the slots of \p Table into the slab anew, like those of \p Host.
  void resetSlots(Sequence &Out, llvm::StringRef Table, llvm::StringRef Host,
                  llvm::StringRef Stream) const;
  /// Copies to each row of \p Host what the same slot of \p Table leads to.
  void fetchThroughSlots(Sequence &Out, llvm::StringRef Table,
                         llvm::StringRef Host, llvm::StringRef Stream) const;
  /// Stops the program if two slots of \p Host hold one row, unless they do in
  /// \p Slots too, the host's copy of the device's table.
  void stopAtRepeats(Sequence &Out, llvm::StringRef Host,
                     llvm::StringRef Slots = "") const;

private:
  std::string bytesOfSlots(llvm::StringRef Slots) const;
  /// The slab's size, after the steps that it needs.
  std::string measureSlab(Sequence &Out, llvm::StringRef Stem) const;
  std::string bytesOfTable() const;
  /// The number of the slot in \p Level that the counters name, as a `size_t`.
  std::string slotNumber(size_t Level) const;
  /// The first slot of \p Level in \p Table, and the one that the counters
  /// name.
  std::string startOf(llvm::StringRef Table, size_t Level) const;
  std::string slot(llvm::StringRef Table, size_t Level) const;
  /// The same slot in \p Host, whose levels are blocks of their own.
  std::string hostSlot(llvm::StringRef Host, size_t Level) const;
  /// \p Condition, after tests of the slots of \p Host in its first \p Levels
  /// if they may be null.
  std::string ifPresent(llvm::StringRef Host, size_t Levels,
                        llvm::StringRef Condition = "") const;
  std::string deviceRow() const;

  Step eachRow(Step::Kind What, std::string Text) const;
  Step eachSlot(size_t Level, Step::Kind What, std::string Text,
                std::string If) const;
  Step eachLaterSlot(Step::Kind What, std::string Text, std::string If) const;
  Step copyRow(CopyKind Kind, llvm::StringRef Host, std::string Device,
               llvm::StringRef Bytes, llvm::StringRef Stream) const;
  /// Declares and allocates a host array for the table, and returns its name.
  std::string stage(Sequence &Out, llvm::StringRef Stem) const;
  /// Fills and uploads such an array.
  void sendSlots(Sequence &Out, llvm::StringRef Table, llvm::StringRef Stem,
                 llvm::StringRef Host) const;
  /// Declares a map from host rows to device rows, and returns its name.
  std::string declareMap(Sequence &Out, llvm::StringRef Host) const;
  /// Makes the slots in \p Into equal, or null, where those of \p Host are.
  void imitate(Sequence &Out, llvm::StringRef Into, llvm::StringRef Host) const;
  /// Fills \p Into with the slots that \p Table must have.
  void fill(Sequence &Out, llvm::StringRef Into, llvm::StringRef Table) const;

  const SlabShape &Rows;
  std::string Slab;
  const Statement &Place;
  /// The variable that sums up jagged rows, and the length of the current row.
  std::string Offset, Columns;
  /// The counter of a search for a repeated row, which C needs in place of a
  /// map; empty in C++.
  std::string Later;
  llvm::SmallVector<std::string, 2> Counters;
};

} // namespace rowmap::cuda

#endif

//===- Mapping.h - One request to map, unmap or update ----------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_TRANSFER_MAPPING_H
#define ROWMAP_ANALYSIS_FLOW_TRANSFER_MAPPING_H

#include "rules/analysis/flow/domain/Value.h"
#include "rules/core/MapLifetime.h"

namespace rowmap::flow {

/// What a list item or a call of OpenACC's runtime asks for. A section across a
/// table has one for each level.
struct Mapping {
  enum Operation { Enter, Exit, Fetch, Send };
  Operation What = Enter;
  /// The first byte, with the number of bytes as its Number.
  Value Start;
  MapStep Step;
  const Term *Device = nullptr;
  /// Whether it may do nothing, and the `if` clause that decides that.
  bool IsConditional = false;
  const Term *Guard = nullptr;

  /// The bytes of one element.
  int64_t Unit = 1;
  /// Whether an entry copies, and whether the data must be there already.
  bool Sends = false, NeedsCopy = false;
  /// False if it may name fewer bytes, or do more than its type says.
  bool IsExact = true;
  /// Whether the block is mapped with all that it points to; and whether it is
  /// such a target, and so stands for all rows at once.
  bool HasRows = false, IsAllRows = false;
  /// Whether it holds nothing but the pointers to those rows.
  bool IsTable = false;
  /// For those rows: whether each is named in full, or all are as entered.
  bool HasWholeRows = false, IsAsEntered = false;

  bool isUpdate() const { return What == Fetch || What == Send; }
};

} // namespace rowmap::flow

#endif

//===- Ompt.cpp - Counts what LLVM's offload runtime does -----------------===//

#include "tool/verify/guard/Ompt.h"
#include "tool/verify/guard/Report.h"

namespace rowmap::guard {
namespace {

/// The runtime announces pinned host memory as it does device memory.
thread_local bool AllocatingPinned;

void onDeviceStart(int, const char *Type, ompt_device_t *,
                   ompt_function_lookup_t, const char *) {
  noteDevice(Type ? Type : "");
}

int entriesOf(ompt_target_t Kind) {
  if (Kind == ompt_target_enter_data || Kind == ompt_target_enter_data_nowait)
    return 1;
  return -(Kind == ompt_target_exit_data ||
           Kind == ompt_target_exit_data_nowait);
}

void onDirective(ompt_target_t Kind, ompt_scope_endpoint_t Endpoint, int,
                 ompt_data_t *, ompt_data_t *, ompt_data_t *, const void *) {
  if (Endpoint == ompt_scope_end)
    return;
  if (Kind == ompt_target || Kind == ompt_target_nowait)
    countKernel();
  else
    countDataDirective(entriesOf(Kind));
}

void onDataOperation(ompt_scope_endpoint_t Endpoint, ompt_data_t *,
                     ompt_data_t *, ompt_id_t *, ompt_target_data_op_t Kind,
                     void *Source, int, void *Target, int, size_t Bytes,
                     const void *) {
  switch (Kind) {
  case ompt_target_data_alloc:
  case ompt_target_data_alloc_async:
    if (AllocatingPinned)
      break;
    if (onDeviceRequest)
      onDeviceRequest(Endpoint == ompt_scope_begin ? Bytes : 0);
    if (Endpoint != ompt_scope_begin && Target)
      countAllocation(reinterpret_cast<uintptr_t>(Target), Bytes);
    break;
  case ompt_target_data_delete:
  case ompt_target_data_delete_async:
    // By the end, another thread may have been given the same address.
    if (Endpoint != ompt_scope_end)
      countRelease(reinterpret_cast<uintptr_t>(Source));
    break;
  case ompt_target_data_transfer_to_device:
  case ompt_target_data_transfer_to_device_async:
    if (Endpoint != ompt_scope_end)
      countCopyToDevice(Bytes);
    break;
  case ompt_target_data_transfer_from_device:
  case ompt_target_data_transfer_from_device_async:
    if (Endpoint != ompt_scope_end)
      countCopyFromDevice(Bytes);
    break;
  default:
    break;
  }
}

int startTool(ompt_function_lookup_t Lookup, int, ompt_data_t *) {
  auto Set = reinterpret_cast<ompt_set_callback_t>(Lookup("ompt_set_callback"));
  subscribe(Set, ompt_callback_device_initialize, onDeviceStart);
  subscribe(Set, ompt_callback_target_emi, onDirective);
  subscribe(Set, ompt_callback_target_data_op_emi, onDataOperation);
  if (onToolStart)
    onToolStart(Set);
  return 1;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the runtime's names
ROWMAP_INTERPOSE ompt_start_tool_result_t *ompt_start_tool(unsigned,
                                                           const char *) {
  static ompt_start_tool_result_t Tool{startTool, [](ompt_data_t *) {}, {}};
  return &Tool;
}

ROWMAP_INTERPOSE void *llvm_omp_target_alloc_host(size_t Bytes, int Device) {
  static auto *Next = next<void *(size_t, int)>("llvm_omp_target_alloc_host");
  AllocatingPinned = true;
  void *Block = Next ? Next(Bytes, Device) : nullptr;
  AllocatingPinned = false;
  return Block;
}
// NOLINTEND(readability-identifier-naming)

} // namespace rowmap::guard

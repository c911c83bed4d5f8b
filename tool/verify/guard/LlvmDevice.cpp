//===- LlvmDevice.cpp - Guards the CPU device of LLVM's runtime -----------===//

#include "tool/verify/guard/DeviceMemory.h"
#include "tool/verify/guard/Guard.h"
#include "tool/verify/guard/Ompt.h"

#include <charconv>
#include <cstdlib>

namespace rowmap::guard {
namespace {

/// The compiler's description of a directive, the runtime's 'ident_t'.
struct Directive {
  int32_t Reserved[4];
  /// ";file;function;line;column;;"
  const char *Place;
};

Kernel kernelAt(std::string_view Place) {
  std::string_view Fields[5]; // from the end, as a path may hold a ';'
  for (std::string_view &Field : Fields) {
    size_t Separator = Place.rfind(';');
    if (Separator == std::string_view::npos || Separator == 0)
      return {};
    Field = Place.substr(Separator + 1);
    Place = Place.substr(0, Separator);
  }
  Kernel K;
  std::from_chars(Fields[3].begin(), Fields[3].end(), K.Line);
  if (K.Line)
    K.File = Place.substr(1);
  return K;
}

void onKernel(ompt_scope_endpoint_t Endpoint, ompt_data_t *, ompt_id_t *,
              unsigned) {
  if (Endpoint == ompt_scope_begin)
    beginKernel();
  else
    endKernel();
}

/// A region that a kernel opens carries the kernel to its threads, which come
/// from the same pool as the host's.
void onRegionBegin(ompt_data_t *, const ompt_frame_t *, ompt_data_t *Region,
                   unsigned, int, const void *) {
  Region->ptr = isDeviceThread() ? &currentKernel() : nullptr;
}

void onThreadJoins(ompt_scope_endpoint_t Endpoint, ompt_data_t *Region,
                   ompt_data_t *, unsigned, unsigned Index, int) {
  if (Endpoint != ompt_scope_begin || !Region || Index == 0)
    return;
  if (Region->ptr)
    currentKernel() = *static_cast<const Kernel *>(Region->ptr);
  setDeviceThread(Region->ptr);
}

} // namespace

void onToolStart(ompt_set_callback_t Set) {
  subscribe(Set, ompt_callback_target_submit_emi, onKernel);
  subscribe(Set, ompt_callback_parallel_begin, onRegionBegin);
  subscribe(Set, ompt_callback_implicit_task, onThreadJoins);
  catchFaults();
  // Without its pool, the runtime calls malloc once for each device block.
  setenv("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0", /*replace=*/1);
}

void onDeviceRequest(size_t Bytes) { device::expectRequest(Bytes); }

// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
ROWMAP_INTERPOSE int __tgt_target_kernel(Directive *Launched, int64_t Device,
                                         int32_t Teams, int32_t Threads,
                                         void *Code, void *Arguments) {
  static auto *Next =
      next<decltype(__tgt_target_kernel)>("__tgt_target_kernel");
  currentKernel() = Launched ? kernelAt(Launched->Place) : Kernel();
  return Next(Launched, Device, Teams, Threads, Code, Arguments);
}

} // namespace rowmap::guard

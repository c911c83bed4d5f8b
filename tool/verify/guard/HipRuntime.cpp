//===- HipRuntime.cpp - Counts calls into AMD's HIP runtime ---------------===//
//
// A program links that runtime, so these functions simply come before it. On
// NVIDIA's GPUs HIP calls CUDA, and is counted in CudaDriver.cpp.
//
//===----------------------------------------------------------------------===//

#include "tool/verify/guard/Report.h"

namespace rowmap::guard {
namespace {

/// The values of `hipMemcpyKind` that are counted.
enum CopyKind { HostToDevice = 1, DeviceToHost = 2 };

struct Dimensions {
  unsigned X, Y, Z;
};

/// Calls the runtime's routine \p Name, and then \p Count if that succeeds.
template <typename Counter, typename... Arguments>
int forward(const char *Name, Counter Count, Arguments... Given) {
  noteDevice("HIP");
  const int Status = next<int(Arguments...)>(Name)(Given...);
  if (Status == 0)
    Count();
  return Status;
}

template <typename... Arguments>
int allocate(const char *Name, void **Block, size_t Bytes, Arguments... Rest) {
  return forward(
      Name,
      [&] { countAllocation(reinterpret_cast<uintptr_t>(*Block), Bytes); },
      Block, Bytes, Rest...);
}

template <typename... Arguments>
int copy(const char *Name, void *To, const void *From, size_t Bytes, int Kind,
         Arguments... Rest) {
  const auto Count = [&] {
    if (Kind == HostToDevice)
      countCopyToDevice(Bytes);
    else if (Kind == DeviceToHost)
      countCopyFromDevice(Bytes);
  };
  return forward(Name, Count, To, From, Bytes, Kind, Rest...);
}

} // namespace

ROWMAP_INTERPOSE int hipMalloc(void **Block, size_t Bytes) {
  return allocate(__func__, Block, Bytes);
}

ROWMAP_INTERPOSE int hipMallocManaged(void **Block, size_t Bytes,
                                      unsigned Flags) {
  return allocate(__func__, Block, Bytes, Flags);
}

ROWMAP_INTERPOSE int hipFree(void *Block) {
  countRelease(reinterpret_cast<uintptr_t>(Block));
  return forward(__func__, [] {}, Block);
}

ROWMAP_INTERPOSE int hipMemcpy(void *To, const void *From, size_t Bytes,
                               int Kind) {
  return copy(__func__, To, From, Bytes, Kind);
}

ROWMAP_INTERPOSE int hipMemcpyAsync(void *To, const void *From, size_t Bytes,
                                    int Kind, void *Stream) {
  return copy(__func__, To, From, Bytes, Kind, Stream);
}

/// What `<<<>>>` calls.
ROWMAP_INTERPOSE int hipLaunchKernel(const void *Function, Dimensions Grid,
                                     Dimensions Block, void **Arguments,
                                     size_t SharedBytes, void *Stream) {
  return forward(__func__, countKernel, Function, Grid, Block, Arguments,
                 SharedBytes, Stream);
}

} // namespace rowmap::guard

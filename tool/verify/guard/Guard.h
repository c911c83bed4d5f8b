//===- Guard.h - The guarded CPU device -------------------------*- C++ -*-===//
//
// A CPU device has its own buffers but the host's address space, so a shallow
// copy works there. The guard fences kernels off from the program's heap, and
// explains the fault. LlvmDevice.cpp and GccDevice.cpp tell it which threads
// work for which kernel.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_TOOL_VERIFY_GUARD_GUARD_H
#define ROWMAP_TOOL_VERIFY_GUARD_GUARD_H

#include "tool/verify/guard/Report.h"

namespace rowmap::guard {

/// Takes over the handling of SIGSEGV.
void catchFaults();

/// Keeps kernels out of \p Heap. Call it once, before the program starts a
/// thread.
void fenceOff(std::span<char> Heap);

/// Says whether the calling thread works for a kernel from now on.
void setDeviceThread(bool OnDevice);
bool isDeviceThread();

/// The kernel that the calling thread launches or works for.
Kernel &currentKernel();

/// Bracket each kernel, on the thread that runs its first statement.
void beginKernel();
void endKernel();

} // namespace rowmap::guard

#endif

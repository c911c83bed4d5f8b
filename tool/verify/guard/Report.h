//===- Report.h - What a probe tells about a run ----------------*- C++ -*-===//
//
// A probe is a library that is preloaded into the program under test. When the
// process ends, it appends one line of JSON to the file that ROWMAP_REPORT
// names. docs/verify.md lists the fields.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_TOOL_VERIFY_GUARD_REPORT_H
#define ROWMAP_TOOL_VERIFY_GUARD_REPORT_H

#include <cstddef>
#include <cstdint>
#include <dlfcn.h>
#include <span>
#include <string_view>

/// Declares a function that takes the place of a library's.
#define ROWMAP_INTERPOSE extern "C" __attribute__((visibility("default")))

namespace rowmap::guard {

/// The function that a probe's own stands in for, or another of the libraries
/// that come after the probe. Null if there is none.
template <typename Function> Function *next(const char *Name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Name));
}

/// Records that the program has a device. Without this there is no report.
void noteDevice(const char *Name);

/// All of these may be called from any thread.
void countKernel();
/// \p Entries is 1 for one that enters data, -1 for an exit, and otherwise 0.
void countDataDirective(int Entries);
void countCopyToDevice(size_t Bytes);
void countCopyFromDevice(size_t Bytes);
void countAllocation(uintptr_t Block, size_t Bytes);
/// Ignores a block that was never counted.
void countRelease(uintptr_t Block);
/// Counts a kernel that ran for some time with the heap open to it.
void countGuardGap();
/// Records the status with which the driver reported a kernel's fault.
void noteDeviceError(int Status);

/// Records why this run says nothing about the program. \p Reason must last;
/// null takes an earlier one back.
void noteBlindSpot(const char *Reason);

/// Whether a device block holds an address in the host's heap. Only a probe
/// that can read the device's memory defines it.
__attribute__((weak)) bool holdsHostPointer(const void *Block, size_t Bytes);

/// What is known of a kernel's place in the source.
struct Kernel {
  /// From Clang, given debug information: the directive's place.
  std::string_view File;
  unsigned Line = 0;
  /// From GCC: the function that it made of the construct.
  const void *Code = nullptr;
};

/// A bad memory access by a kernel.
struct Fault {
  enum { InvalidAddress, HostHeap, PastBlock, BeforeBlock, ReleasedBlock } Kind;
  /// The size of the block, on the host or on the device.
  size_t BlockBytes = 0;
  /// The return addresses that led to a host block, innermost first.
  std::span<const void *const> AllocatedBy = {};
};

/// Describes \p F on standard error, writes the report and ends the process
/// with status 86. It takes no lock of the program's, and allocates nothing.
[[noreturn]] void dieOf(const Fault &F, const Kernel &Culprit);

/// Writes the report, then lets \p Signal end the process.
void dieOfSignal(int Signal);

} // namespace rowmap::guard

#endif

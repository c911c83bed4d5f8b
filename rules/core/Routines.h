//===- Routines.h - The routines of the offload runtimes --------*- C++ -*-===//
//
// One table says which functions belong to OpenMP, OpenACC, CUDA and HIP, and
// what each does. The scan of a project, the readers and the analyses all ask
// it, so teaching rowmap a routine of a known kind takes one row.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_ROUTINES_H
#define ROWMAP_CORE_ROUTINES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace rowmap {

/// HIP's routines count as CUDA's.
enum class Runtime { OpenMP, OpenACC, Cuda };

enum class CudaMemory { Device, Managed, Pinned };

enum class RoutineKind {
  Allocate,
  Free,
  Register, ///< Makes host memory usable by the device.
  Copy,
  CopyToSymbol,
  Fill,
  Launch,
  Blas, ///< Computes on the device, with the pointers that it is given.

  // These act as a data directive does.
  Enter,
  CopyOut,
  Delete,
  UpdateDevice,
  UpdateHost,

  Attach,
  Associate, ///< Maps host memory to device memory that the program owns.
  Disassociate,
  DevicePointer, ///< Gives the device's address of mapped host memory.
  HostPointer,   ///< The reverse.
  IsPresent,
  IsAccessible,
  SetDevice,
  Shutdown,

  Other,     ///< Concerns the device in some other way.
  Opaque,    ///< The same, and it may do anything with its arguments.
  Unrelated, ///< Is the runtime's, but no sign of offload code.
};

struct Routine {
  /// The name, or a glob in the syntax of llvm::GlobPattern.
  llvm::StringRef Pattern;
  Runtime Of;
  RoutineKind Kind;
  /// One letter a parameter, as far as they matter: the Target and Source,
  /// their devices (D, E) and pitches (t, s), the Bytes, the Height, the Kind
  /// of a copy, the stream (Q), or '-'.
  llvm::StringRef Parameters;
  /// What an Allocate makes, or a Free takes. `cudaFree` reads as Device.
  CudaMemory Memory = CudaMemory::Device;

  /// The index of the parameter with \p Letter, if there is one.
  std::optional<unsigned> position(char Letter) const;
  bool actsAsDirective() const {
    return RoutineKind::Enter <= Kind && Kind <= RoutineKind::UpdateHost;
  }
};

/// The whole table. Each Allocate and Free, and each routine of CUDA's that has
/// parameters, has a plain name for its pattern.
llvm::ArrayRef<Routine> allRoutines();

/// The row for the function \p Name, or null. A routine of HIP's has the row of
/// its namesake in CUDA. Quick enough for every token of a file.
const Routine *findRoutine(llvm::StringRef Name);

/// Whether a call of \p Name makes the caller offload code.
bool isOffloadRoutine(llvm::StringRef Name);
/// The same, for the routines of one runtime only.
bool isOffloadRoutine(llvm::StringRef Name, Runtime Of);

/// The routine that frees what \p Allocator, an Allocate, makes.
const Routine &releaseOf(const Routine &Allocator);

} // namespace rowmap

#endif

//===- Routines.cpp - The routines of the offload runtimes ----------------===//

#include "rules/core/Routines.h"
#include "rules/core/CudaNames.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace rowmap {
namespace {

using enum Runtime;
using enum RoutineKind;

/// The first row that matches a name counts.
constexpr Routine Table[] = {
    {"omp_target_alloc", OpenMP, Allocate, "BD"},
    {"omp_target_free", OpenMP, Free, "TD"},
    {"omp_target_memcpy_rect*", OpenMP, Copy, "TS-------DE"},
    {"omp_target_memcpy*", OpenMP, Copy, "TSB--DE"},
    {"omp_target_associate_ptr", OpenMP, Associate, "T"},
    {"omp_target_disassociate_ptr", OpenMP, Disassociate, "T"},
    {"omp_get_mapped_ptr", OpenMP, DevicePointer, "TD"},
    {"omp_target_is_present", OpenMP, IsPresent, "TD"},
    {"omp_target_is_accessible", OpenMP, IsAccessible, "T"},
    {"omp_set_default_device", OpenMP, SetDevice, "D"},
    {"omp_target_*", OpenMP, Other},
    {"llvm_omp_target_*", OpenMP, Opaque},
    {"omp_*", OpenMP, Unrelated},

    {"acc_malloc", OpenACC, Allocate, "B"},
    {"acc_free", OpenACC, Free, "T"},
    {"acc_memcpy*", OpenACC, Copy, "TSB"},
    {"acc_{,p,present_or_}{copyin,create}{,_async}", OpenACC, Enter, "TB"},
    {"acc_copyout{,_finalize}{,_async}", OpenACC, CopyOut, "TB"},
    {"acc_delete{,_finalize}{,_async}", OpenACC, Delete, "TB"},
    {"acc_update_device{,_async}", OpenACC, UpdateDevice, "TB"},
    {"acc_update_{self,host,local}{,_async}", OpenACC, UpdateHost, "TB"},
    {"acc_attach{,_async}", OpenACC, Attach, "T"},
    {"acc_detach*", OpenACC, Other},
    {"acc_map_data", OpenACC, Associate, "T"},
    {"acc_unmap_data", OpenACC, Disassociate, "T"},
    {"acc_deviceptr", OpenACC, DevicePointer, "T"},
    {"acc_hostptr", OpenACC, HostPointer, "T"},
    {"acc_is_present", OpenACC, IsPresent, "TB"},
    {"acc_set_device_type", OpenACC, SetDevice, "D"},
    {"acc_set_device_num", OpenACC, SetDevice, "-D"},
    {"acc_shutdown*", OpenACC, Shutdown},
    {"acc_*", OpenACC, Unrelated},

    {"cudaMalloc", Cuda, Allocate, "TB"},
    {"cudaMallocAsync", Cuda, Allocate, "TBQ"},
    {"cudaMallocPitch", Cuda, Allocate, "TtBH"},
    {"cudaMallocManaged", Cuda, Allocate, "TB", CudaMemory::Managed},
    {"cudaMallocHost", Cuda, Allocate, "TB", CudaMemory::Pinned},
    {"cudaHostAlloc", Cuda, Allocate, "TB", CudaMemory::Pinned},
    {"cudaFree", Cuda, Free, "T"},
    {"cudaFreeAsync", Cuda, Free, "TQ"},
    {"cudaFreeHost", Cuda, Free, "T", CudaMemory::Pinned},
    {"cudaHostRegister", Cuda, Register, "TB"},
    {"cuMemHostRegister", Cuda, Register, "TB"},
    {"cudaMemcpy", Cuda, Copy, "TSBK"},
    {"cudaMemcpyAsync", Cuda, Copy, "TSBKQ"},
    {"cudaMemcpy2D", Cuda, Copy, "TtSsBHK"},
    {"cudaMemcpy2DAsync", Cuda, Copy, "TtSsBHKQ"},
    {"cudaMemcpyToSymbol", Cuda, CopyToSymbol, "TSB"},
    {"cudaMemcpyToSymbolAsync", Cuda, CopyToSymbol, "TSB"},
    {"cudaMemset", Cuda, Fill, "T-B"},
    {"cudaMemsetAsync", Cuda, Fill, "T-BQ"},
    {"cudaMemset2D", Cuda, Fill, "Tt-BH"},
    {"cudaMemset2DAsync", Cuda, Fill, "Tt-BHQ"},
    {"cudaLaunch{,Cooperative}Kernel", Cuda, Launch},
    // cuBLASXt takes host memory too.
    {"cublas{Xt,Lt}*", Cuda, Opaque},
    {"cublas*", Cuda, Blas},
    {"cuda*", Cuda, Other},

    // HIP's own. A copy that takes no kind has it in its name.
    {"hipMemcpyWithStream", Cuda, Copy, "TSBKQ"},
    {"hipMemcpyHtoD", Cuda, Copy, "TSB"},
    {"hipMemcpyDtoH", Cuda, Copy, "TSB"},
    {"hipMemcpyDtoD", Cuda, Copy, "TSB"},
    {"hipMemcpyHtoDAsync", Cuda, Copy, "TSBQ"},
    {"hipMemcpyDtoHAsync", Cuda, Copy, "TSBQ"},
    {"hipMemcpyDtoDAsync", Cuda, Copy, "TSBQ"},
    {"hip{Ext,Module}*Launch*", Cuda, Opaque},
    {"hip{Malloc,Free,Host,Mem,Launch,Device,Stream,Event,Graph}*", Cuda,
     Other},
    // These may as well be the names in a model of a hip joint.
    {"hip[A-Z]*", Cuda, Unrelated},
};

/// Every pattern starts with this many plain letters.
constexpr size_t KeyLength = 3;

using Index = StringMap<std::vector<std::pair<GlobPattern, const Routine *>>>;

Index makeIndex() {
  constexpr size_t MostExpansions = 16;
  Index ByStart;
  for (const Routine &Row : Table)
    ByStart[Row.Pattern.take_front(KeyLength)].emplace_back(
        cantFail(GlobPattern::create(Row.Pattern, MostExpansions)), &Row);
  return ByStart;
}

const Routine *firstMatch(StringRef Name) {
  static const Index ByStart = makeIndex();
  const auto Candidates = ByStart.find(Name.take_front(KeyLength));
  if (Candidates == ByStart.end())
    return nullptr;
  Name = withoutVariant(Name);
  for (const auto &[Pattern, Row] : Candidates->second)
    if (Pattern.match(Name))
      return Row;
  return nullptr;
}

} // namespace

std::optional<unsigned> Routine::position(char Letter) const {
  const size_t At = Parameters.find(Letter);
  return At == StringRef::npos ? std::nullopt : std::optional<unsigned>(At);
}

ArrayRef<Routine> allRoutines() { return Table; }

const Routine *findRoutine(StringRef Name) {
  const Routine *Own = firstMatch(Name);
  if (!Name.starts_with("hip"))
    return Own;
  const Routine *Namesake = firstMatch(cudaNameOf(Name));
  return Namesake && Namesake->Kind != Other ? Namesake : Own;
}

bool isOffloadRoutine(StringRef Name) {
  const Routine *Row = findRoutine(Name);
  return Row && Row->Kind != Unrelated;
}

bool isOffloadRoutine(StringRef Name, Runtime Of) {
  return isOffloadRoutine(Name) && findRoutine(Name)->Of == Of;
}

const Routine &releaseOf(const Routine &Allocator) {
  assert(Allocator.Kind == Allocate);
  const Routine *Release = find_if(Table, [&](const Routine &Row) {
    return Row.Kind == Free && Row.Of == Allocator.Of &&
           (Row.Memory == CudaMemory::Pinned) ==
               (Allocator.Memory == CudaMemory::Pinned);
  });
  assert(Release != std::end(Table) && "the table lacks a Free");
  return *Release;
}

} // namespace rowmap

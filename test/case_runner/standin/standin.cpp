//===- standin.cpp - A stand-in for CUDA's runtime, on the CPU ------------===//
//
// Each block has pages of its own, and ends at one that is never readable. The
// host can't touch device blocks, nor a kernel the host's heap: that is a
// segmentation fault. The stack and globals aren't guarded, and all calls are
// synchronous. Link with --wrap for malloc, calloc and free.
//
//===----------------------------------------------------------------------===//

#include "standin.h"
#include <initializer_list>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace {

enum Side { Freed, Host, Registered, Pinned, Managed, Device };

struct Block {
  char *Pages, *Begin, *End;
  Side Where;
};

constexpr size_t MaxBlocks = 20000;
Block Blocks[MaxBlocks];
size_t Count = 0;
cudaError_t LastError = cudaSuccess;

cudaError_t fail(cudaError_t Error) { return LastError = Error; }

void protect(const Block &Which, int Access) {
  mprotect(Which.Pages, Which.End - Which.Pages, Access);
}

void protectAll(Side Where, int Access) {
  for (size_t I = 0; I < Count; ++I)
    if (Blocks[I].Where == Where)
      protect(Blocks[I], Access);
}

void *allocate(size_t Bytes, Side Where) {
  const size_t Page = getpagesize(), Aligned = (Bytes + 15) / 16 * 16;
  const size_t Length = ((Aligned / Page) + 1) * Page;
  void *Pages = mmap(nullptr, Length + Page, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Pages == MAP_FAILED || Count == MaxBlocks)
    abort();
  char *Begin = static_cast<char *>(Pages) + Length - Aligned;
  const Block &New = Blocks[Count++] = {static_cast<char *>(Pages), Begin,
                                        Begin + Bytes, Where};
  protect(New, PROT_READ | PROT_WRITE);
  memset(Begin, 0xAB, Bytes);
  if (Where == Device)
    protect(New, PROT_NONE);
  return Begin;
}

Block *find(const void *Address) {
  for (size_t I = 0; I < Count; ++I)
    if (Blocks[I].Begin <= Address && Address <= Blocks[I].End)
      return &Blocks[I];
  return nullptr;
}

/// Returns false unless \p Address starts a block of one of these sides.
bool release(void *Address, Side Least, Side Most) {
  Block *Found = find(Address);
  if (!Found || Found->Begin != Address || Found->Where < Least ||
      Found->Where > Most)
    return !Address;
  protect(*Found, PROT_NONE);
  Found->Where = Freed;
  return true;
}

/// Whether the bytes are in one block, of a side that \p Told allows.
bool isOn(Side Told, const void *Address, size_t Bytes) {
  const Block *Found = find(Address);
  if (!Found)
    return Told != Device;
  return static_cast<const char *>(Address) + Bytes <= Found->End &&
         (Told == Managed || Found->Where == Managed ||
          Found->Where == Pinned ||
          (Found->Where == Device) == (Told == Device));
}

/// Opens or closes the device blocks at these addresses for the host.
void reach(std::initializer_list<const void *> Addresses, int Access) {
  for (const void *Address : Addresses)
    if (const Block *Found = find(Address); Found && Found->Where == Device)
      protect(*Found, Access);
}

uint3 position(unsigned Number, dim3 In) {
  return {Number % In.x, Number / In.x % In.y, Number / In.x / In.y};
}

__attribute__((destructor)) void reportLeaks() {
  for (size_t I = 0; I < Count; ++I)
    if (Blocks[I].Where >= Pinned) {
      fputs("a block from CUDA is never freed\n", stderr);
      _exit(99);
    }
}

} // namespace

void standin::run(dim3 Grid, dim3 Block, void (*Thread)(void *),
                  void *Closure) {
  gridDim = Grid;
  blockDim = Block;
  protectAll(Host, PROT_NONE);
  protectAll(Device, PROT_READ | PROT_WRITE);
  for (unsigned B = 0; B < Grid.x * Grid.y * Grid.z; ++B)
    for (unsigned T = 0; T < Block.x * Block.y * Block.z; ++T) {
      blockIdx = position(B, Grid);
      threadIdx = position(T, Block);
      Thread(Closure);
    }
  protectAll(Device, PROT_NONE);
  protectAll(Host, PROT_READ | PROT_WRITE);
}

extern "C" {

// The linker chooses these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__wrap_malloc(size_t Bytes) { return allocate(Bytes, Host); }
void *__wrap_calloc(size_t Number, size_t Size) {
  return memset(allocate(Number * Size, Host), 0, Number * Size);
}
void __wrap_free(void *Address) {
  if (find(Address) && !release(Address, Host, Registered))
    abort();
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaMalloc(void **Place, size_t Bytes) {
  *Place = allocate(Bytes, Device);
  return cudaSuccess;
}
cudaError_t cudaMallocPitch(void **Place, size_t *Pitch, size_t Width,
                            size_t Height) {
  *Pitch = (Width + 511) / 512 * 512;
  return cudaMalloc(Place, *Pitch * Height);
}
cudaError_t cudaMallocManaged(void **Place, size_t Bytes, unsigned) {
  *Place = allocate(Bytes, Managed);
  return cudaSuccess;
}
cudaError_t cudaMallocHost(void **Place, size_t Bytes) {
  *Place = allocate(Bytes, Pinned);
  return cudaSuccess;
}
cudaError_t cudaFree(void *Address) {
  return release(Address, Managed, Device) ? cudaSuccess
                                           : fail(cudaErrorInvalidValue);
}
cudaError_t cudaFreeHost(void *Address) {
  return release(Address, Pinned, Pinned) ? cudaSuccess
                                          : fail(cudaErrorInvalidValue);
}
cudaError_t cudaHostRegister(void *Address, size_t, unsigned) {
  if (Block *Found = find(Address))
    Found->Where = Registered;
  return cudaSuccess;
}
cudaError_t cudaHostUnregister(void *Address) {
  if (Block *Found = find(Address))
    Found->Where = Host;
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void *To, const void *From, size_t Bytes,
                       cudaMemcpyKind Kind) {
  auto Told = [&](int Bit) {
    return Kind == cudaMemcpyDefault ? Managed : Kind & Bit ? Device : Host;
  };
  if (!isOn(Told(1), To, Bytes) || !isOn(Told(2), From, Bytes))
    return fail(cudaErrorInvalidValue);
  reach({To, From}, PROT_READ | PROT_WRITE);
  memcpy(To, From, Bytes);
  reach({To, From}, PROT_NONE);
  return cudaSuccess;
}
cudaError_t cudaMemcpyAsync(void *To, const void *From, size_t Bytes,
                            cudaMemcpyKind Kind, cudaStream_t) {
  return cudaMemcpy(To, From, Bytes, Kind);
}
cudaError_t cudaMemcpy2D(void *To, size_t ToPitch, const void *From,
                         size_t FromPitch, size_t Width, size_t Height,
                         cudaMemcpyKind Kind) {
  cudaError_t Status = cudaSuccess;
  for (size_t I = 0; I < Height && !Status; ++I)
    Status = cudaMemcpy(static_cast<char *>(To) + (I * ToPitch),
                        static_cast<const char *>(From) + (I * FromPitch),
                        Width, Kind);
  return Status;
}
cudaError_t cudaMemset(void *To, int Byte, size_t Bytes) {
  if (!isOn(Device, To, Bytes))
    return fail(cudaErrorInvalidValue);
  reach({To}, PROT_READ | PROT_WRITE);
  memset(To, Byte, Bytes);
  reach({To}, PROT_NONE);
  return cudaSuccess;
}

/// For a kernel of one pointer: the list doesn't tell the arguments' types.
cudaError_t cudaLaunchKernel(const void *Kernel, dim3 Grid, dim3 Block,
                             void **List, size_t, cudaStream_t) {
  standin::run(Grid, Block, (void (*)(void *))Kernel, *(void **)List[0]);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaStreamCreate(cudaStream_t *) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaPeekAtLastError() { return LastError; }
cudaError_t cudaGetLastError() {
  const cudaError_t Error = LastError;
  LastError = cudaSuccess;
  return Error;
}
const char *cudaGetErrorString(cudaError_t Error) {
  return Error ? "invalid argument" : "no error";
}

#ifdef __HIP_PLATFORM_AMD__
hipError_t hipHostMalloc(void **Place, size_t Bytes, unsigned) {
  return hipMallocHost(Place, Bytes);
}
hipError_t hipHostFree(void *Address) { return hipFreeHost(Address); }
hipError_t hipMemcpyWithStream(void *To, const void *From, size_t Bytes,
                               hipMemcpyKind Kind, hipStream_t) {
  return hipMemcpy(To, From, Bytes, Kind);
}
hipError_t hipMemcpyHtoD(void *To, const void *From, size_t Bytes) {
  return hipMemcpy(To, From, Bytes, hipMemcpyHostToDevice);
}
hipError_t hipMemcpyDtoH(void *To, void *From, size_t Bytes) {
  return hipMemcpy(To, From, Bytes, hipMemcpyDeviceToHost);
}
#endif

} // extern "C"

void *operator new(size_t Bytes) { return __wrap_malloc(Bytes); }
void operator delete(void *Address) noexcept { __wrap_free(Address); }
void operator delete(void *Address, size_t) noexcept { __wrap_free(Address); }

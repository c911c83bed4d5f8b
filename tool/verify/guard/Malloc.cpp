//===- Malloc.cpp - Sends the program's allocations to the guarded heap ---===//
//
// Only the program's own calls are served from there. LLVM's runtime takes the
// device's memory from the same functions, and kernels may call them too.
//
//===----------------------------------------------------------------------===//

#include "tool/verify/guard/DeviceMemory.h"
#include "tool/verify/guard/Guard.h"
#include "tool/verify/guard/Heap.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <link.h>
#include <malloc.h>
#include <memory>
#include <new>
#include <pthread.h>

// The C library's allocator, under names that are not interposed.
void *systemMalloc(size_t) __asm__("__libc_malloc");
void *systemCalloc(size_t, size_t) __asm__("__libc_calloc");
void *systemRealloc(void *, size_t) __asm__("__libc_realloc");
void *systemMemalign(size_t, size_t) __asm__("__libc_memalign");
void systemFree(void *) __asm__("__libc_free");

using namespace rowmap::guard;

namespace {

constexpr size_t Natural = alignof(std::max_align_t);

struct AddressRange {
  uintptr_t Begin = 0, End = 0;
  bool contains(const void *Pointer) const {
    auto Address = reinterpret_cast<uintptr_t>(Pointer);
    return Address >= Begin && Address < End;
  }
};

/// The code of the executable, and of each library with offload code.
AddressRange ProgramCode[64];
size_t ProgramParts;

bool isProgramCode(const void *Address) {
  return std::any_of(ProgramCode, ProgramCode + ProgramParts,
                     [=](AddressRange R) { return R.contains(Address); });
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers
bool needsOffloadRuntime(const dl_phdr_info &Object) {
  const ElfW(Dyn) *Dynamic = nullptr;
  for (const auto &Segment : std::span(Object.dlpi_phdr, Object.dlpi_phnum))
    if (Segment.p_type == PT_DYNAMIC)
      Dynamic = reinterpret_cast<const ElfW(Dyn) *>(Object.dlpi_addr +
                                                    Segment.p_vaddr);
  const char *Strings = nullptr;
  for (const auto *E = Dynamic; E && E->d_tag != DT_NULL; ++E)
    if (E->d_tag == DT_STRTAB)
      Strings = reinterpret_cast<const char *>(E->d_un.d_ptr);
  for (const auto *E = Dynamic; Strings && E->d_tag != DT_NULL; ++E)
    if (E->d_tag == DT_NEEDED &&
        (strstr(Strings + E->d_un.d_val, "libomptarget.so") ||
         strstr(Strings + E->d_un.d_val, "libgomp.so")))
      return true;
  return false;
}
// NOLINTEND(performance-no-int-to-ptr)

int addProgramCode(dl_phdr_info *Object, size_t, void *) {
  if (*Object->dlpi_name && !needsOffloadRuntime(*Object))
    return 0;
  for (const auto &Segment : std::span(Object->dlpi_phdr, Object->dlpi_phnum)) {
    uintptr_t Begin = Object->dlpi_addr + Segment.p_vaddr;
    if (Segment.p_type == PT_LOAD && (Segment.p_flags & PF_X) &&
        ProgramParts < std::size(ProgramCode))
      ProgramCode[ProgramParts++] = {Begin, Begin + Segment.p_memsz};
  }
  return 0;
}

/// Leaves alone a shell or a launcher that merely inherits this library.
__attribute__((constructor)) void startHeap() {
  if (!dlsym(RTLD_NEXT, "__tgt_target_kernel") &&
      !dlsym(RTLD_NEXT, "GOMP_offload_register_ver"))
    return;
  catchFaults();
  fenceOff(heap::reserve());
  dl_iterate_phdr(addProgramCode, nullptr);
}

AddressRange threadStack() {
  thread_local AddressRange Stack;
  pthread_attr_t Attributes;
  if (!Stack.End && pthread_getattr_np(pthread_self(), &Attributes) == 0) {
    void *Base;
    size_t Size;
    pthread_attr_getstack(&Attributes, &Base, &Size);
    pthread_attr_destroy(&Attributes);
    Stack.Begin = reinterpret_cast<uintptr_t>(Base);
    Stack.End = Stack.Begin + Size;
  }
  return Stack;
}

/// What a frame pointer points to.
struct Frame {
  const Frame *Outer;
  const void *ReturnAddress;
};

/// Follows frame pointers for as long as they look like frame pointers.
heap::CallChain callChain(const Frame *F) {
  AddressRange Stack = threadStack();
  heap::CallChain Chain{};
  for (const void *&Address : Chain) {
    if (!isProgramCode(F->ReturnAddress))
      break;
    Address = F->ReturnAddress;
    if (!Stack.contains(F) || F->Outer <= F || !Stack.contains(F->Outer + 1))
      break;
    F = F->Outer;
  }
  return Chain;
}

/// Inlined, so that it sees the frame of the function that the program called.
[[gnu::always_inline]] inline const Frame *currentFrame() {
  return static_cast<const Frame *>(__builtin_frame_address(0));
}

bool isGuarded(const Frame *F) {
  return isProgramCode(F->ReturnAddress) && !isDeviceThread();
}

/// Inlined, since a tail call would give up the frame.
[[gnu::always_inline]] inline void *allocate(size_t Bytes, size_t Alignment) {
  if (!isGuarded(currentFrame()))
    return Alignment <= Natural ? systemMalloc(Bytes)
                                : systemMemalign(Alignment, Bytes);
  void *Block =
      heap::allocate(Bytes, std::bit_ceil(std::max(Alignment, Natural)),
                     callChain(currentFrame()));
  if (!Block)
    errno = ENOMEM;
  return Block;
}

[[gnu::always_inline]] inline void *allocateOrThrow(size_t Bytes,
                                                    size_t Alignment) {
  for (;;) {
    if (void *Block = allocate(Bytes, Alignment))
      return Block;
    std::new_handler Handler = std::get_new_handler();
    if (!Handler)
      std::__throw_bad_alloc();
    Handler();
  }
}

} // namespace

ROWMAP_INTERPOSE void *malloc(size_t Bytes) noexcept {
  if (device::takeRequest(Bytes))
    return device::allocate(Bytes);
  return allocate(Bytes, Natural);
}

ROWMAP_INTERPOSE void *calloc(size_t Count, size_t Size) noexcept {
  size_t Bytes;
  if (!isGuarded(currentFrame()) || __builtin_mul_overflow(Count, Size, &Bytes))
    return systemCalloc(Count, Size);
  void *Block = allocate(Bytes, Natural);
  return Block ? memset(Block, 0, Bytes) : nullptr;
}

ROWMAP_INTERPOSE void *realloc(void *Old, size_t Bytes) noexcept {
  if (Old && !heap::contains(Old))
    return systemRealloc(Old, Bytes);
  if (Old && heap::resize(Old, Bytes))
    return Old;
  void *Block = allocate(Bytes, Natural);
  if (Block && Old) {
    memcpy(Block, Old, std::min(Bytes, heap::sizeOf(Old)));
    heap::release(Old);
  }
  return Block;
}

ROWMAP_INTERPOSE void *aligned_alloc(size_t Alignment, size_t Bytes) noexcept {
  return allocate(Bytes, Alignment);
}

ROWMAP_INTERPOSE void *memalign(size_t Alignment, size_t Bytes) noexcept {
  return allocate(Bytes, Alignment);
}

ROWMAP_INTERPOSE int posix_memalign(void **Result, size_t Alignment,
                                    size_t Bytes) noexcept {
  if (!std::has_single_bit(Alignment) || Alignment < sizeof(void *))
    return EINVAL;
  void *Block = allocate(Bytes, Alignment);
  if (!Block)
    return ENOMEM;
  *Result = Block;
  return 0;
}

ROWMAP_INTERPOSE void free(void *Block) noexcept {
  if (heap::contains(Block))
    heap::release(Block);
  else if (device::contains(Block))
    device::release(Block);
  else
    systemFree(Block);
}

ROWMAP_INTERPOSE size_t malloc_usable_size(void *Block) noexcept {
  static auto *Next = next<size_t(void *)>("malloc_usable_size");
  return heap::contains(Block) ? heap::sizeOf(Block) : Next(Block);
}

// The standard library's 'delete' calls free(), and needs no replacement.
void *operator new(size_t Bytes) { return allocateOrThrow(Bytes, Natural); }
void *operator new[](size_t Bytes) { return allocateOrThrow(Bytes, Natural); }
void *operator new(size_t Bytes, std::align_val_t Alignment) {
  return allocateOrThrow(Bytes, static_cast<size_t>(Alignment));
}
void *operator new[](size_t Bytes, std::align_val_t Alignment) {
  return allocateOrThrow(Bytes, static_cast<size_t>(Alignment));
}
void *operator new(size_t Bytes, const std::nothrow_t &) noexcept {
  return allocate(Bytes, Natural);
}
void *operator new[](size_t Bytes, const std::nothrow_t &) noexcept {
  return allocate(Bytes, Natural);
}

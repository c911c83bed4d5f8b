//===- GccDevice.cpp - A CPU device for GCC's runtime ---------------------===//
//
// libgomp has no CPU device, so the guard is a plugin that gives it one, for
// OpenMP and OpenACC alike. libgomp does all the mapping, and the plugin runs
// each kernel's host version on the device's buffers.
//
// The guard's soname is that of the plugin for NVIDIA's GPUs. Once it is
// preloaded, it is what libgomp gets when it asks the loader for that plugin.
//
//===----------------------------------------------------------------------===//

#include "tool/verify/guard/DeviceMemory.h"
#include "tool/verify/guard/Fence.h"
#include "tool/verify/guard/GccGlobals.h"
#include "tool/verify/guard/Guard.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <pthread.h>
#include <unistd.h>

using namespace rowmap::guard;

namespace {

// Numbers from libgomp's interface to its plugins.
enum Capability { RunsHostCode = 2, OpenMP = 4, OpenACC = 8 };
enum DeviceType { NotHost = 4, Nvidia = 5 };

using KernelCode = void(void *Arguments);
struct AddressPair {
  const char *Begin, *End;
};

/// The function that one of this file's stands in for, or one of libgomp's.
template <typename Function> Function *next(const char *Name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Name));
}

/// libgomp refuses a plugin of another version than its own, and tells that
/// only by the functions that it has.
unsigned interfaceVersion() {
  static unsigned Version = next<void>("GOMP_target_map_indirect_ptr") ? 3
                            : next<void>("GOMP_PLUGIN_target_rev")     ? 2
                                                                       : 1;
  return Version;
}

/// Tells libgomp of the variables that are on the device from the start, as
/// the code that an offload compiler generates would.
__attribute__((constructor)) void registerGlobals() {
  auto *Register = next<void(unsigned, const void *, int, const void *)>(
      "GOMP_offload_register_ver");
  if (!Register)
    return;
  globals::copyToDevice();
  if (globals::all().empty())
    return;
  auto &Words = *new std::vector<uintptr_t>;
  for (const globals::Variable &V : globals::all())
    Words.insert(Words.end(),
                 {reinterpret_cast<uintptr_t>(V.Host.data()), V.Host.size()});
  // The bounds of the list of kernels, and of the list of variables.
  static const void *Table[] = {nullptr, nullptr, Words.data(),
                                Words.data() + Words.size()};
  Register(/*Version=*/1 << 16, static_cast<const void *>(Table), Nvidia,
           &Words);
}

bool isInKernel() { return fence::isDeviceThread() && currentKernel().Code; }

/// Runs a kernel on a new thread. libgomp keeps teams and a pool of workers
/// for each thread, so the kernel shares neither with the host.
void launch(KernelCode *Code, void *Arguments) {
  static auto *IsInParallel = next<int()>("omp_in_parallel");
  countKernel();
  // The arguments head a block that libgomp has aligned to four words itself.
  device::trim(Arguments, 4 * sizeof(void *) - 1);
  globals::Loan Globals(IsInParallel() || gettid() != getpid());
  struct Call {
    KernelCode *Code;
    void *Arguments;
  } Launched{Code, Arguments};
  auto Run = [](void *Data) -> void * {
    const Call &C = *static_cast<Call *>(Data);
    currentKernel().Code = reinterpret_cast<const void *>(C.Code);
    beginKernel();
    C.Code(C.Arguments);
    endKernel();
    return nullptr;
  };
  pthread_t Thread;
  if (int Errno = pthread_create(&Thread, nullptr, Run, &Launched))
    next<void(const char *, ...)>("GOMP_PLUGIN_fatal")(
        "can't start a kernel's thread: %s", strerror(Errno));
  pthread_join(Thread, nullptr);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names of others' functions

/// The workers that libgomp starts for a kernel are fenced off as it is.
ROWMAP_INTERPOSE int pthread_create(pthread_t *Thread,
                                    const pthread_attr_t *Attributes,
                                    void *(*Start)(void *),
                                    void *Argument) noexcept {
  static auto *Next = next<decltype(pthread_create)>("pthread_create");
  if (!isInKernel())
    return Next(Thread, Attributes, Start, Argument);
  struct Worker {
    Kernel Parent;
    void *(*Start)(void *);
    void *Argument;
  };
  auto Run = [](void *Data) {
    Worker W = *std::unique_ptr<Worker>(static_cast<Worker *>(Data));
    currentKernel() = W.Parent;
    fence::setDeviceThread(true);
    return W.Start(W.Argument);
  };
  return Next(Thread, Attributes, Run,
              new Worker{currentKernel(), Start, Argument});
}

// A kernel's host version asks libgomp where it runs, in C or in Fortran.
#define ANSWER_IN_KERNEL(Name, Answer)                                         \
  ROWMAP_INTERPOSE int Name() {                                                \
    static auto *Next = next<int()>(#Name);                                    \
    return isInKernel() ? (Answer) : Next();                                   \
  }
ANSWER_IN_KERNEL(omp_is_initial_device, 0)
ANSWER_IN_KERNEL(omp_is_initial_device_, 0)
ANSWER_IN_KERNEL(omp_get_device_num, 0)
ANSWER_IN_KERNEL(omp_get_device_num_, 0)

ROWMAP_INTERPOSE int acc_on_device(int Type) {
  static auto *Next = next<int(int)>("acc_on_device");
  return isInKernel() ? Type == NotHost || Type == Nvidia : Next(Type);
}
ROWMAP_INTERPOSE int acc_on_device_h_(const int *Type) {
  return acc_on_device(*Type);
}

#define PLUGIN(Type, Name) ROWMAP_INTERPOSE Type GOMP_OFFLOAD_##Name

// The first function that libgomp calls, and the last before it accepts us.
PLUGIN(unsigned, version)() {
  noteDevice("rowmap-gomp");
  noteBlindSpot("this version of libgomp doesn't take the guard for a device");
  return interfaceVersion();
}
PLUGIN(int, get_num_devices)() {
  noteBlindSpot(nullptr);
  return 1;
}

PLUGIN(const char *, get_name)() { return "nvptx"; }
PLUGIN(unsigned, get_caps)() { return RunsHostCode | OpenMP | OpenACC; }
PLUGIN(int, get_type)() { return Nvidia; }
PLUGIN(bool, fini_device)(int) { return true; }
PLUGIN(bool, init_device)(int) {
  catchFaults(); // again, since Fortran's runtime has set its own handler
  return true;
}

PLUGIN(int, load_image)(int, unsigned, const void *, AddressPair **Table) {
  size_t Count = globals::all().size();
  *Table = static_cast<AddressPair *>(calloc(Count + 1, sizeof(AddressPair)));
  for (size_t Index = 0; Index < Count; ++Index) {
    std::span<char> Copy = globals::all()[Index].Device;
    (*Table)[Index] = {Copy.data(), Copy.data() + Copy.size()};
  }
  // Later versions want one more: the device's settings, which may be null.
  return static_cast<int>(Count + (interfaceVersion() > 1));
}
PLUGIN(bool, unload_image)(int, unsigned, const void *) { return true; }

PLUGIN(void *, alloc)(int, size_t Bytes) {
  void *Block = device::allocate(Bytes);
  if (Block)
    countAllocation(reinterpret_cast<uintptr_t>(Block), Bytes);
  return Block;
}
PLUGIN(bool, free)(int, void *Block) {
  countRelease(reinterpret_cast<uintptr_t>(Block));
  // free() is not the guard's own in a program that has AddressSanitizer.
  if (device::contains(Block))
    device::release(Block);
  else
    free(Block);
  return true;
}

PLUGIN(bool, memset)(int, void *Block, int Byte, size_t Bytes) {
  memset(Block, Byte, Bytes);
  return true;
}
PLUGIN(bool, dev2dev)(int, void *To, const void *From, size_t Bytes) {
  memmove(To, From, Bytes);
  return true;
}
PLUGIN(bool, host2dev)(int Device, void *To, const void *From, size_t Bytes) {
  countCopyToDevice(Bytes);
  return GOMP_OFFLOAD_dev2dev(Device, To, From, Bytes);
}
PLUGIN(bool, dev2host)(int Device, void *To, const void *From, size_t Bytes) {
  countCopyFromDevice(Bytes);
  return GOMP_OFFLOAD_dev2dev(Device, To, From, Bytes);
}

PLUGIN(void, run)(int, KernelCode *Code, void *Arguments) {
  launch(Code, Arguments);
}

PLUGIN(void, openacc_exec)
(KernelCode *Code, size_t Count, void **OnHost, void **OnDevice) {
  if (interfaceVersion() > 1)
    return launch(Code, static_cast<void *>(OnDevice));
  // An argument without a device address is passed by value.
  std::vector<void *> Arguments(Count);
  for (size_t Index = 0; Index < Count; ++Index)
    Arguments[Index] = OnDevice[Index] ? OnDevice[Index] : OnHost[Index];
  launch(Code, static_cast<void *>(Arguments.data()));
}
PLUGIN(void *, openacc_create_thread_data)(int) { return nullptr; }
PLUGIN(void, openacc_destroy_thread_data)(void *) {}
PLUGIN(size_t, openacc_get_property)(int, int) { return 0; }

// A queue does its work at once, so what is asynchronous is the same as the
// rest, with the queue as a last argument that nothing reads.
#define SAME_AS(Name) __attribute__((alias("GOMP_OFFLOAD_" #Name)))
PLUGIN(void, openacc_async_exec)
(KernelCode *, size_t, void **, void **)SAME_AS(openacc_exec);
PLUGIN(bool, openacc_async_host2dev)
(int, void *, const void *, size_t)SAME_AS(host2dev);
PLUGIN(bool, openacc_async_dev2host)
(int, void *, const void *, size_t)SAME_AS(dev2host);
PLUGIN(bool, openacc_async_dev2dev)
(int, void *, const void *, size_t)SAME_AS(dev2dev);

PLUGIN(void *, openacc_async_construct)(int) { return malloc(1); }
PLUGIN(bool, openacc_async_destruct)(void *Queue) {
  free(Queue);
  return true;
}
PLUGIN(int, openacc_async_test)(void *) { return 1; }
PLUGIN(bool, openacc_async_synchronize)(void *) { return true; }
PLUGIN(bool, openacc_async_serialize)(void *, void *) { return true; }
PLUGIN(void, openacc_async_queue_callback)
(void *, void (*Callback)(void *), void *Data) { Callback(Data); }

// NOLINTEND(readability-identifier-naming)

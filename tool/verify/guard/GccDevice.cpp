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
#include "tool/verify/guard/Guard.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <link.h>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <vector>

using namespace rowmap::guard;

namespace {

constexpr char DeviceName[] = "rowmap-gomp";

// Numbers from libgomp's interface to its plugins.
enum Capability { RunsHostCode = 2, OpenMP = 4, OpenACC = 8 };
enum DeviceType { NotHost = 4, Nvidia = 5 };

using KernelCode = void(void *Arguments);
struct AddressPair {
  const char *Begin, *End;
};

/// libgomp refuses a plugin of another version than its own, and tells that
/// only by the functions that it has.
unsigned interfaceVersion() {
  static unsigned Version = next<void>("GOMP_target_map_indirect_ptr") ? 3
                            : next<void>("GOMP_PLUGIN_target_rev")     ? 2
                                                                       : 1;
  return Version;
}

/// A variable that is 'declare target', or in an 'acc declare', has a second
/// copy on the device.
struct Variable {
  std::span<char> Host, Device;
};

/// An element of the section '.gnu.offload_vars'.
struct Entry {
  char *Address;
  size_t Bytes : 63;
  size_t IsLink : 1;
};

/// Never destroyed: a program's destructors may run kernels.
std::vector<Variable> &variables() {
  static auto &Variables = *new std::vector<Variable>;
  return Variables;
}

bool HasLinkVariable;

template <typename T>
std::vector<T> readArray(int File, size_t Offset, size_t Count) {
  std::vector<T> Values(Count);
  ssize_t Bytes = pread(File, Values.data(), Count * sizeof(T), Offset);
  Values.resize(std::max<ssize_t>(Bytes, 0) / sizeof(T));
  return Values;
}

/// Sections have no names in memory, so this asks the object's \p File.
std::span<const Entry> entriesOf(int File, uintptr_t LoadedAt) {
  auto Header = readArray<ElfW(Ehdr)>(File, 0, 1);
  if (Header.empty())
    return {};
  auto Sections =
      readArray<ElfW(Shdr)>(File, Header[0].e_shoff, Header[0].e_shnum);
  if (Header[0].e_shstrndx >= Sections.size())
    return {};
  const auto &Strings = Sections[Header[0].e_shstrndx];
  auto Names = readArray<char>(File, Strings.sh_offset, Strings.sh_size);
  for (const auto &S : Sections)
    if (S.sh_name < Names.size() &&
        &Names[S.sh_name] == std::string_view(".gnu.offload_vars"))
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return {reinterpret_cast<const Entry *>(LoadedAt + S.sh_addr),
              S.sh_size / sizeof(Entry)};
  return {};
}

void addVariable(const Entry &E) {
  HasLinkVariable |= E.IsLink;
  // Each file that defines an inline or a common variable lists it.
  auto IsSame = [&](const Variable &V) { return V.Host.data() == E.Address; };
  if (E.IsLink || !E.Bytes || std::ranges::any_of(variables(), IsSame))
    return;
  std::span Host(E.Address, E.Bytes);
  std::span Device(new (std::align_val_t(64)) char[Host.size()], Host.size());
  std::ranges::copy(Host, Device.begin());
  variables().push_back({Host, Device});
}

int addObject(dl_phdr_info *Object, size_t, void *) {
  int File = open(*Object->dlpi_name ? Object->dlpi_name : "/proc/self/exe",
                  O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return 0;
  std::ranges::for_each(entriesOf(File, Object->dlpi_addr), addVariable);
  close(File);
  return 0;
}

/// Writes nothing if they are equal, since a constant can't be written.
bool assign(std::span<char> To, std::span<const char> From) {
  if (std::ranges::equal(To, From))
    return false;
  std::ranges::copy(From, To.begin());
  return true;
}

/// A kernel's host version names the host's copy of each variable. While one of
/// these exists, that holds the device's values.
class Loan {
public:
  /// \p HostIsBusy says that other host threads may be running meanwhile.
  explicit Loan(bool HostIsBusy);
  Loan(const Loan &) = delete;
  ~Loan();

private:
  struct Values {
    std::vector<char> Host, Device;
  };
  std::unique_lock<std::mutex> OneAtATime;
  /// What each variable held at the start.
  std::vector<Values> Before;
  bool HostIsBusy;
};

Loan::Loan(bool HostIsBusy) : HostIsBusy(HostIsBusy) {
  if (HasLinkVariable)
    noteBlindSpot("GCC's CPU device can't hold a variable that is declared "
                  "with 'link'");
  if (variables().empty())
    return;
  static std::mutex Lock;
  OneAtATime = std::unique_lock(Lock);
  for (const auto &[Host, Device] : variables()) {
    Before.push_back(
        {{Host.begin(), Host.end()}, {Device.begin(), Device.end()}});
    assign(Host, Device);
  }
}

Loan::~Loan() {
  for (size_t Index = 0; Index < Before.size(); ++Index) {
    const auto &[Host, Device] = variables()[Index];
    const Values &Old = Before[Index];
    // The kernel may also have written the device's copy, through a pointer.
    for (size_t Byte = 0; Byte < Host.size(); ++Byte)
      if (Host[Byte] != Old.Device[Byte])
        Device[Byte] = Host[Byte];
    if (assign(Host, Old.Host) && HostIsBusy)
      noteBlindSpot("GCC's CPU device can't keep the two copies of a global "
                    "variable apart while other host threads run");
  }
}

/// A libgomp that was configured for no GPU, as conda-forge's is, has no code
/// to load a plugin with, and so doesn't hold the names of a plugin's
/// functions.
bool loadsPlugins(const void *FunctionOfLibgomp) {
  Dl_info Library;
  int File = dladdr(FunctionOfLibgomp, &Library)
                 ? open(Library.dli_fname, O_RDONLY | O_CLOEXEC)
                 : -1;
  if (File < 0)
    return true;
  auto Bytes = readArray<char>(File, 0, lseek(File, 0, SEEK_END));
  close(File);
  return std::string_view(Bytes.data(), Bytes.size())
             .find("GOMP_OFFLOAD_version") != std::string_view::npos;
}

/// Says why a program will find no device, unless LLVM's runtime gives it one.
__attribute__((constructor)) void checkLibgomp() {
  const void *Function = next<void>("GOMP_offload_register_ver");
  if (!Function || next<void>("__tgt_register_lib") || loadsPlugins(Function))
    return;
  noteDevice(DeviceName);
  noteBlindSpot("its libgomp was built without support for devices; name a GCC "
                "that has it with --cc, such as the system's /usr/bin/gcc");
}

/// Copies the variables before the program can change them, and tells libgomp
/// of them, as the code that an offload compiler generates would.
__attribute__((constructor)) void registerGlobals() {
  auto *Register = next<void(unsigned, const void *, int, const void *)>(
      "GOMP_offload_register_ver");
  if (!Register)
    return;
  dl_iterate_phdr(addObject, nullptr);
  if (variables().empty())
    return;
  auto &Words = *new std::vector<uintptr_t>;
  for (const Variable &V : variables())
    Words.insert(Words.end(),
                 {reinterpret_cast<uintptr_t>(V.Host.data()), V.Host.size()});
  // The bounds of the list of kernels, and of the list of variables.
  static const void *Table[] = {nullptr, nullptr, Words.data(),
                                Words.data() + Words.size()};
  Register(/*Version=*/1 << 16, static_cast<const void *>(Table), Nvidia,
           &Words);
}

bool isInKernel() { return isDeviceThread() && currentKernel().Code; }

/// Runs a kernel on a new thread. libgomp keeps teams and a pool of workers
/// for each thread, so the kernel shares neither with the host.
void launch(KernelCode *Code, void *Arguments) {
  static auto *IsInParallel = next<int()>("omp_in_parallel");
  countKernel();
  // The arguments head a block that libgomp has aligned to four words itself.
  device::trim(Arguments, 4 * sizeof(void *) - 1);
  Loan Globals(IsInParallel() || syscall(SYS_gettid) != getpid());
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
    setDeviceThread(true);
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
  noteDevice(DeviceName);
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
  size_t Count = variables().size();
  *Table = static_cast<AddressPair *>(calloc(Count + 1, sizeof(AddressPair)));
  for (size_t Index = 0; Index < Count; ++Index) {
    std::span<char> Copy = variables()[Index].Device;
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

//===- GccDeviceList.cpp - A device for a libgomp without plugins ---------===//
//
// A libgomp that was configured for no GPU, as conda-forge's is, has all the
// code that maps data, but none that loads a plugin. So the guard does the
// loader's work: it describes the device of GccDevice.cpp, and puts it on
// libgomp's list.
//
// The list is private. It is found through the library's symbol table, and only
// a library that has the layout of GCC 16's is touched.
//
//===----------------------------------------------------------------------===//

#include "tool/verify/guard/Report.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <link.h>
#include <string>
#include <vector>

namespace rowmap::guard {
namespace {

/// libgomp's 'gomp_device_descr'.
struct Device {
  const char *Name, *Uid;
  unsigned Capabilities;
  int Number, Type;
  void *Functions[31];
  void *MemoryMaps[2];
  int Lock, State;
  void *OpenACC[21];
};

/// The start of libgomp's 'gomp_task_icv', which each new thread copies.
struct Controls {
  unsigned long Threads;
  int Schedule, ChunkSize, DefaultDevice;
};

// The plugin's functions, in the order of the slots. The empty names stand for
// other members, and for functions that the guard has no use for.
// clang-format off
constexpr const char *FunctionNames[] = {
    "get_name", "get_uid", "get_caps", "get_type", "get_num_devices",
    "init_device", "fini_device", "version", "load_image", "unload_image",
    "alloc", "free", "managed_alloc", "managed_free", "is_accessible_ptr", "",
    "", "dev2host", "host2dev", "dev2dev", "memcpy2d", "memcpy3d", "memset",
    "can_run", "run", "async_run"};
constexpr const char *OpenACCNames[] = {
    "exec", "create_thread_data", "destroy_thread_data", "", "", "",
    "async_construct", "async_destruct", "async_test", "async_synchronize",
    "async_serialize", "async_queue_callback", "async_exec", "async_dev2host",
    "async_host2dev", "async_dev2dev", "get_property"};
// clang-format on
constexpr size_t RunSlot = 24;

constexpr int OffloadDisabled = 2, InvalidDevice = -4;

/// All symbols of a loaded library, the local ones too. A library that is
/// stripped has none.
class SymbolTable {
public:
  explicit SymbolTable(const Dl_info &Library);

  /// Null unless \p Name is there, and has \p Bytes, where those are given.
  void *find(std::string_view Name, size_t Bytes = 0) const;
  template <typename T> T *variable(std::string_view Name) const {
    return static_cast<T *>(find(Name, sizeof(T)));
  }

private:
  template <typename T> std::vector<T> read(size_t Offset, size_t Bytes) {
    std::vector<T> Values(Bytes / sizeof(T));
    File.seekg(static_cast<std::streamoff>(Offset));
    File.read(reinterpret_cast<char *>(Values.data()),
              Values.size() * sizeof(T));
    return Values;
  }

  std::ifstream File;
  char *LoadedAt;
  std::vector<ElfW(Sym)> Symbols;
  std::vector<char> Names;
};

SymbolTable::SymbolTable(const Dl_info &Library)
    : File(Library.dli_fname),
      LoadedAt(static_cast<char *>(Library.dli_fbase)) {
  const auto &Header = *static_cast<const ElfW(Ehdr) *>(Library.dli_fbase);
  auto Sections =
      read<ElfW(Shdr)>(Header.e_shoff, Header.e_shnum * sizeof(ElfW(Shdr)));
  for (const auto &Section : Sections) {
    if (Section.sh_type != SHT_SYMTAB)
      continue;
    const auto &Strings = Sections[Section.sh_link];
    Symbols = read<ElfW(Sym)>(Section.sh_offset, Section.sh_size);
    Names = read<char>(Strings.sh_offset, Strings.sh_size);
  }
}

void *SymbolTable::find(std::string_view Name, size_t Bytes) const {
  for (const auto &Symbol : Symbols)
    if (&Names[Symbol.st_name] == Name && (!Bytes || Symbol.st_size == Bytes))
      return LoadedAt + Symbol.st_value;
  return nullptr;
}

template <typename Function = void>
Function *pluginFunction(const std::string &Name) {
  return reinterpret_cast<Function *>(
      dlsym(RTLD_DEFAULT, ("GOMP_OFFLOAD_" + Name).c_str()));
}

/// libgomp describes the host as it does a device, which shows the layout.
bool hasKnownLayout(const SymbolTable &Libgomp) {
  const auto *Host = Libgomp.variable<Device>("host_dispatch");
  return Host && Host->Functions[0] == Libgomp.find("host_get_name") &&
         Host->Functions[RunSlot] == Libgomp.find("host_run") &&
         Host->OpenACC[0] == Libgomp.find("host_openacc_exec");
}

Device describeDevice() {
  // The calls are those that libgomp's loader makes, in its order.
  pluginFunction<unsigned()>("version")();
  Device D = {.Name = pluginFunction<const char *()>("get_name")(),
              .Capabilities = pluginFunction<unsigned()>("get_caps")(),
              .Type = pluginFunction<int()>("get_type")()};
  pluginFunction<int(unsigned)>("get_num_devices")(0);
  std::ranges::transform(FunctionNames, D.Functions, pluginFunction<>);
  std::ranges::transform(OpenACCNames, D.OpenACC, [](const std::string &Name) {
    return pluginFunction("openacc_" + Name);
  });
  return D;
}

/// Runs after the constructors of GccDevice.cpp, which is linked first.
__attribute__((constructor)) void listDevice() {
  // Of the two OpenMP runtimes, only libgomp has this function.
  const void *Function = next<void>("GOMP_offload_register_ver");
  Dl_info Library;
  if (!Function || !dladdr(Function, &Library))
    return;
  SymbolTable Libgomp(Library);
  auto *List = Libgomp.variable<Device *>("devices");
  auto *Count = Libgomp.variable<int>("num_devices");
  auto *CountForOpenMP = Libgomp.variable<int>("num_devices_openmp");
  const auto *Offload = Libgomp.variable<int>("gomp_target_offload_var");
  auto *AddForOpenACC =
      reinterpret_cast<void (*)(Device *)>(Libgomp.find("goacc_register"));
  if (!List || !Count || !CountForOpenMP || !Offload || !AddForOpenACC ||
      !hasKnownLayout(Libgomp) || *Offload == OffloadDisabled)
    return;
  // libgomp makes its list when it is first asked. One that loads plugins finds
  // the guard then.
  if (next<int()>("omp_get_num_devices")() > 0)
    return;
  static Device Guard = describeDevice();
  *List = &Guard;
  *Count = *CountForOpenMP = 1;
  AddForOpenACC(&Guard);
  // Where offload is mandatory, an empty list has left no default device.
  if (auto *Initial = static_cast<Controls *>(Libgomp.find("gomp_global_icv"));
      Initial && Initial->DefaultDevice == InvalidDevice)
    Initial->DefaultDevice = 0;
}

} // namespace
} // namespace rowmap::guard

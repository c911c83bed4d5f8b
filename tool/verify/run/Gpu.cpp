//===- Gpu.cpp - Whether this machine has a GPU ---------------------------===//

#include "tool/verify/run/Gpu.h"
#include "llvm/Support/FileSystem.h"
#include <dlfcn.h>

namespace rowmap::verify {

template <typename... Arguments>
static bool callDriver(void *Driver, const char *Name, Arguments... Args) {
  auto *Function = reinterpret_cast<int (*)(Arguments...)>(dlsym(Driver, Name));
  return Function && Function(Args...) == 0;
}

static std::optional<std::string> askDrivers() {
  void *Driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int Device = 0;
  char Name[256] = {};
  if (Driver && callDriver(Driver, "cuInit", 0U) &&
      callDriver(Driver, "cuDeviceGet", &Device, 0) &&
      callDriver(Driver, "cuDeviceGetName", &Name[0], int(sizeof Name), Device))
    return Name;
  if (llvm::sys::fs::can_write("/dev/kfd"))
    return "AMD GPU";
  return std::nullopt;
}

std::optional<std::string> findGpu() {
  static const std::optional<std::string> Gpu = askDrivers();
  return Gpu;
}

} // namespace rowmap::verify

//===- Report.cpp - What a probe tells about a run ------------------------===//

#include "tool/verify/guard/Report.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <link.h>
#include <mutex>
#include <unistd.h>
#include <unordered_map>
#include <utility>

namespace rowmap::guard {
namespace {

constexpr int FaultStatus = 86;

std::atomic<uint64_t> Kernels, DataDirectives, CopiesTo, BytesTo, CopiesFrom,
    BytesFrom, Allocations, LiveBlocks, LiveBytes, GuardGaps, DeviceError;
std::atomic<int64_t> OpenEntries;
std::atomic<const char *> BlindSpot;
std::once_flag DeviceOnce;
char DeviceName[128];
char ReportPath[PATH_MAX];
/// The process that found the device. Its forks have nothing to report.
std::atomic<pid_t> Owner;

std::mutex BlocksLock;
/// Never destroyed: programs release device memory in their own destructors.
std::unordered_map<uintptr_t, size_t> &blocks() {
  static auto &Blocks = *new std::unordered_map<uintptr_t, size_t>;
  return Blocks;
}

/// A line of output that can be built in a signal handler.
class Line {
public:
  Line &operator<<(std::string_view Text) {
    Size += Text.copy(Buffer + Size, sizeof Buffer - Size);
    return *this;
  }
  Line &operator<<(uint64_t Number) { return digits(Number, 10); }
  Line &digits(uint64_t Number, int Base) {
    char Digits[24];
    return *this << std::string_view(
               Digits,
               std::to_chars(Digits, std::end(Digits), Number, Base).ptr);
  }
  /// Appends \p Text as a JSON string.
  Line &quoted(std::string_view Text) {
    *this << "\"";
    for (const char &C : Text) {
      unsigned char Code = C;
      if (Code < ' ' || C == '"' || C == '\\')
        (*this << (Code < 16 ? "\\u000" : "\\u00")).digits(Code, 16);
      else
        *this << std::string_view(&C, 1);
    }
    return *this << "\"";
  }
  std::string_view text() const { return {Buffer, Size}; }
  /// One write keeps the lines of several processes apart.
  void writeTo(int File) const {
    [[maybe_unused]] ssize_t Written = write(File, Buffer, Size);
  }

private:
  char Buffer[16384];
  size_t Size = 0;
};

/// An instruction, in the terms that addr2line takes.
struct CodeSite {
  const char *Object = "";
  uintptr_t Offset = 0;
};

CodeSite siteOf(const void *Address) {
  static char Executable[PATH_MAX];
  if (!*Executable &&
      readlink("/proc/self/exe", Executable, sizeof Executable - 1) < 0)
    return {};
  Dl_info Info;
  link_map *Map = nullptr;
  if (!dladdr1(Address, &Info, reinterpret_cast<void **>(&Map),
               RTLD_DL_LINKMAP))
    return {};
  return {*Map->l_name ? Map->l_name : Executable,
          reinterpret_cast<uintptr_t>(Address) - Map->l_addr};
}

CodeSite callBefore(const void *ReturnAddress) {
  return siteOf(static_cast<const char *>(ReturnAddress) - 1);
}

Line &operator<<(Line &Out, CodeSite Site) {
  return (Out << Site.Object << "+0x").digits(Site.Offset, 16);
}

void appendJson(Line &Out, CodeSite Site) {
  (Out << "{\"object\":").quoted(Site.Object)
      << ",\"offset\":" << Site.Offset << "}";
}

/// What the kernel did, as the rest of a sentence.
Line &operator<<(Line &Out, const Fault &F) {
  switch (F.Kind) {
  case Fault::InvalidAddress:
    return Out << "touched an invalid address";
  case Fault::ReleasedBlock:
    return Out << "touched device memory that is not allocated";
  case Fault::HostHeap:
    Out << "touched host memory: a block of ";
    break;
  case Fault::PastBlock:
    Out << "ran past the end of a device block of ";
    break;
  case Fault::BeforeBlock:
    Out << "reached before the start of a device block of ";
    break;
  }
  return Out << F.BlockBytes << " bytes";
}

void appendJson(Line &Out, const Fault &F, const Kernel &Culprit) {
  (Out << ",\"fault\":{\"file\":").quoted(Culprit.File)
      << ",\"line\":" << Culprit.Line;
  if (Culprit.Code)
    appendJson(Out << ",\"kernel\":", siteOf(Culprit.Code));
  Out << ",\"what\":\"" << F
      << "\",\"host_heap\":" << (F.Kind == Fault::HostHeap ? "true" : "false")
      << ",\"block_bytes\":" << F.BlockBytes << ",\"allocated_by\":[";
  const char *Separator = "";
  for (const void *Address : F.AllocatedBy)
    appendJson(Out << std::exchange(Separator, ","), callBefore(Address));
  Out << "]}";
}

/// \p Details holds more members of the report, each after a comma.
void writeReport(std::string_view Details = {}) {
  if (Owner.exchange(0) != getpid() || !*ReportPath)
    return;
  Line Out;
  (Out << "{\"device\":").quoted(DeviceName)
      << ",\"kernels\":" << Kernels << ",\"data_directives\":" << DataDirectives
      << ",\"copies_to\":" << CopiesTo << ",\"bytes_to\":" << BytesTo
      << ",\"copies_from\":" << CopiesFrom << ",\"bytes_from\":" << BytesFrom
      << ",\"allocations\":" << Allocations
      << ",\"leaked_blocks\":" << LiveBlocks
      << ",\"leaked_bytes\":" << LiveBytes << ",\"guard_gaps\":" << GuardGaps;
  if (DeviceError)
    Out << ",\"device_error\":" << DeviceError;
  if (BlindSpot)
    (Out << ",\"blind_spot\":").quoted(BlindSpot.load());
  Out << Details << "}\n";
  int File = open(ReportPath, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (File < 0)
    return;
  Out.writeTo(File);
  close(File);
}

/// Whether the program never meant to release what it leaves: it has entered
/// data more often than it has exited, or a whole table is still there.
bool keepsDataOnPurpose() {
  if (LiveBlocks && OpenEntries > 0)
    return true;
  std::scoped_lock Lock(BlocksLock);
  return holdsHostPointer &&
         std::ranges::any_of(blocks(), [](const auto &Block) {
           // NOLINTNEXTLINE(performance-no-int-to-ptr)
           return holdsHostPointer(reinterpret_cast<void *>(Block.first),
                                   Block.second);
         });
}

__attribute__((destructor)) void reportAtExit() {
  if (Owner == getpid() && keepsDataOnPurpose())
    writeReport(",\"keeps_data\":true");
  else
    writeReport();
}

} // namespace

void noteDevice(const char *Name) {
  std::call_once(DeviceOnce, [Name] {
    snprintf(DeviceName, sizeof DeviceName, "%s", Name);
    if (const char *Path = getenv("ROWMAP_REPORT"))
      snprintf(ReportPath, sizeof ReportPath, "%s", Path);
    Owner = getpid();
    for (int Signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTERM}) {
      struct sigaction Old;
      if (sigaction(Signal, nullptr, &Old) == 0 && Old.sa_handler == SIG_DFL)
        signal(Signal, dieOfSignal);
    }
  });
}

void countKernel() { ++Kernels; }
void countGuardGap() { ++GuardGaps; }
void noteDeviceError(int Status) { DeviceError = Status; }
void noteBlindSpot(const char *Reason) { BlindSpot = Reason; }

void countDataDirective(int Entries) {
  ++DataDirectives;
  OpenEntries += Entries;
}

void countCopyToDevice(size_t Bytes) {
  ++CopiesTo;
  BytesTo += Bytes;
}

void countCopyFromDevice(size_t Bytes) {
  ++CopiesFrom;
  BytesFrom += Bytes;
}

void countAllocation(uintptr_t Block, size_t Bytes) {
  std::scoped_lock Lock(BlocksLock);
  ++Allocations;
  if (!blocks().try_emplace(Block, Bytes).second)
    return;
  ++LiveBlocks;
  LiveBytes += Bytes;
}

void countRelease(uintptr_t Block) {
  std::scoped_lock Lock(BlocksLock);
  if (auto Node = blocks().extract(Block)) {
    --LiveBlocks;
    LiveBytes -= Node.mapped();
  }
}

void dieOf(const Fault &F, const Kernel &Culprit) {
  Line Out, Json;
  Out << "rowmap guard: ";
  if (Culprit.Line)
    Out << "the kernel at " << Culprit.File << ":" << Culprit.Line;
  else if (Culprit.Code)
    Out << "the kernel at " << siteOf(Culprit.Code);
  else
    Out << "a kernel";
  Out << " " << F;
  if (!F.AllocatedBy.empty())
    Out << ", allocated at " << callBefore(F.AllocatedBy.front());
  (Out << "\n").writeTo(STDERR_FILENO);
  appendJson(Json, F, Culprit);
  writeReport(Json.text());
  _exit(FaultStatus);
}

void dieOfSignal(int Signal) {
  writeReport();
  signal(Signal, SIG_DFL);
  raise(Signal);
}

} // namespace rowmap::guard

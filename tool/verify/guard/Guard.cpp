//===- Guard.cpp - The guarded CPU device ---------------------------------===//
//
// With memory protection keys, each thread has its own view of the heap, and
// host threads go on undisturbed. Without them the heap is unreadable for all
// while any kernel runs, and a host thread that touches it waits.
//
//===----------------------------------------------------------------------===//

#include "tool/verify/guard/Guard.h"
#include "tool/verify/guard/DeviceMemory.h"
#include "tool/verify/guard/Heap.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace rowmap::guard {
namespace {

/// A kernel may be waiting for the host thread that waits for it, so after
/// this long the fence opens for the rest of that kernel.
constexpr int PatienceMicroseconds = 1'000'000;
constexpr int PollMicroseconds = 100;

std::span<char> Range;
int Key = -1;
thread_local bool DeviceThread;

// The state of the fence without a key.
std::mutex Lock;
int RunningKernels;
std::atomic<bool> Closed;
std::atomic<int> WaitingThreads;

void protect(int Access) {
  mprotect(Range.data(), Range.size(), Access);
  Closed = Access == PROT_NONE;
}

#ifdef __x86_64__
int allocateKey() { return pkey_alloc(0, 0); }

/// The program's signal handlers start with no right to any key. This grants
/// it in the saved registers, which are restored when our own handler returns.
void grantKey(void *Context) {
  unsigned Size, Offset, Unused;
  __cpuid_count(0xD, 9, Size, Offset, Unused, Unused);
  auto *Saved = reinterpret_cast<char *>(
      static_cast<ucontext_t *>(Context)->uc_mcontext.fpregs);
  *reinterpret_cast<unsigned *>(Saved + Offset) &= ~(3U << 2 * Key);
}
#else
int allocateKey() { return -1; }
void grantKey(void *) {}
#endif

/// For the signal handler of a host thread that ran into the fence: on return,
/// the access can be tried again. \p Context is the handler's third argument.
void admitHostThread(void *Context) {
  if (Key >= 0)
    return grantKey(Context);
  ++WaitingThreads;
  for (int Waited = 0; Closed && Waited < PatienceMicroseconds;
       Waited += PollMicroseconds)
    usleep(PollMicroseconds);
  if (std::unique_lock Guard(Lock, std::try_to_lock); Guard && Closed) {
    countGuardGap();
    protect(PROT_READ | PROT_WRITE);
  }
  --WaitingThreads;
}

/// Lets the calling thread read the heap, whatever is running.
void tearDownFence() {
  if (Key >= 0) {
    pkey_set(Key, 0);
    return;
  }
  Lock.lock(); // for good: no other kernel may close the fence again
  protect(PROT_READ | PROT_WRITE);
}

void onSegmentationFault(int Signal, siginfo_t *Info, void *Context) {
  bool InHeap = heap::contains(Info->si_addr);
  if (!isDeviceThread()) {
    int Errno = errno;
    if (InHeap)
      admitHostThread(Context);
    else
      dieOfSignal(Signal);
    errno = Errno;
    return;
  }
  static std::atomic_flag Reporting;
  while (Reporting.test_and_set())
    pause(); // another thread of the kernel is ending the process
  if (!InHeap)
    dieOf(device::explain(Info->si_addr), currentKernel());
  tearDownFence();
  heap::Origin Origin = heap::originOf(Info->si_addr);
  dieOf({Fault::HostHeap, Origin.Bytes, Origin.Caller}, currentKernel());
}

} // namespace

void catchFaults() {
  struct sigaction Action = {};
  Action.sa_sigaction = onSegmentationFault;
  Action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &Action, nullptr);
}

Kernel &currentKernel() {
  thread_local Kernel Current;
  return Current;
}

void fenceOff(std::span<char> Heap) {
  if (getenv("ROWMAP_GUARD_NO_FENCE"))
    return;
  Range = Heap;
  if (getenv("ROWMAP_GUARD_NO_KEYS"))
    return;
  Key = allocateKey();
  if (Key >= 0 &&
      pkey_mprotect(Range.data(), Range.size(), PROT_READ | PROT_WRITE, Key))
    Key = -1;
}

void setDeviceThread(bool OnDevice) {
  DeviceThread = OnDevice;
  if (Key >= 0)
    pkey_set(Key, OnDevice ? PKEY_DISABLE_ACCESS : 0);
}

bool isDeviceThread() { return DeviceThread; }

void beginKernel() {
  if (Key < 0) {
    // Host threads go first, or a stream of kernels would starve them.
    while (WaitingThreads)
      usleep(PollMicroseconds);
    std::scoped_lock Guard(Lock);
    ++RunningKernels;
    if (!Closed)
      protect(PROT_NONE);
  }
  setDeviceThread(true);
}

void endKernel() {
  setDeviceThread(false);
  if (Key < 0) {
    std::scoped_lock Guard(Lock);
    if (--RunningKernels == 0)
      protect(PROT_READ | PROT_WRITE);
  }
  device::checkMargins(currentKernel());
}

} // namespace rowmap::guard

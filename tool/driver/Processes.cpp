//===- Processes.cpp - Analyses each job in a process of its own ----------===//

#include "tool/driver/Processes.h"
#include "rules/core/Packing.h"
#include "rules/core/Paths.h"
#include "tool/support/Workers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace rowmap::cli {
namespace {

struct Child {
  unsigned Index = 0;
  pid_t Id = 0;
  /// Where its result comes from. It closes when the child ends.
  int Pipe = -1;
};

void lowerLimit(int Resource, rlim_t Most) {
  rlimit Limit{};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min(Limit.rlim_cur, Most);
  setrlimit(Resource, &Limit);
}

[[noreturn]] void serve(function_ref<Analysis()> Work, unsigned Seconds,
                        int Pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // LLVM would print a stack, and ask for a report to its own project.
  sys::unregisterHandlers();
  lowerLimit(RLIMIT_CORE, 0);
  if (Seconds)
    lowerLimit(RLIMIT_CPU, Seconds);
  raw_fd_ostream(Pipe, /*shouldClose=*/false) << pack(Work());
  _exit(0);
}

Expected<Child> start(unsigned Index, function_ref<Analysis(unsigned)> Work,
                      unsigned Seconds) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return errorCodeToError(errnoAsErrorCode());
  pid_t Id = fork();
  if (Id == 0)
    serve([&] { return Work(Index); }, Seconds, Ends[1]);
  std::error_code Problem = errnoAsErrorCode();
  close(Ends[1]);
  if (Id > 0)
    return Child{Index, Id, Ends[0]};
  close(Ends[0]);
  return errorCodeToError(Problem);
}

/// Waits until one of \p Running has begun its answer or ended, and removes it.
Child takeReady(std::vector<Child> &Running) {
  std::vector<pollfd> Pipes;
  Pipes.reserve(Running.size());
  for (const Child &C : Running)
    Pipes.push_back({C.Pipe, POLLIN});
  sys::RetryAfterSignal(-1, poll, Pipes.data(), Pipes.size(), -1);
  auto Ready = find_if(Pipes, [](const pollfd &P) { return P.revents != 0; });
  if (Ready != Pipes.end())
    std::swap(Running[Ready - Pipes.begin()], Running.back());
  Child Taken = Running.back();
  Running.pop_back();
  return Taken;
}

Analysis finish(const Child &C, const ProcessPool &Pool) {
  SmallString<0> Bytes;
  consumeError(sys::fs::readNativeFileToEOF(C.Pipe, Bytes));
  close(C.Pipe);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, C.Id, &Status, 0);
  if (std::optional<Analysis> Result = unpack<Analysis>(Bytes))
    return std::move(*Result);

  std::string What =
      "the analysis of '" + displayPath(Pool.Jobs[C.Index].File) + "' ";
  int Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  if (Signal == SIGXCPU)
    return Analysis::failure(What + "ran out of time; --timeout allows " +
                             Twine(Pool.Seconds) + " s");
  if (Signal == SIGKILL)
    return Analysis::failure(What + "was killed, perhaps for lack of memory");
  return Analysis::failure(
      What + "crashed; if 'clang -fsyntax-only' reads it, please report this");
}

} // namespace

void ProcessPool::run(StringRef Activity, ArrayRef<unsigned> Due,
                      function_ref<Analysis(unsigned)> Work,
                      function_ref<void(unsigned, Analysis)> Take) const {
  Progress Line(Activity, Due.size());
  size_t Most = hardware_concurrency(Width).compute_thread_count();
  std::vector<Child> Running;
  auto FinishOne = [&] {
    Child Ready = takeReady(Running);
    Take(Ready.Index, finish(Ready, *this));
    Line.advance();
  };
  for (unsigned Index : Due) {
    if (Running.size() == Most)
      FinishOne();
    if (Expected<Child> New = start(Index, Work, Seconds))
      Running.push_back(*New);
    else
      Take(Index, Analysis::failure("can't start the analysis of '" +
                                    displayPath(Jobs[Index].File) +
                                    "': " + toString(New.takeError())));
  }
  while (!Running.empty())
    FinishOne();
}

} // namespace rowmap::cli

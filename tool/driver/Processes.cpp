//===- Processes.cpp - Analyses jobs in processes of their own ------------===//

#include "tool/driver/Processes.h"
#include "rules/core/Packing.h"
#include "rules/core/Paths.h"
#include "tool/support/Workers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace rowmap::cli {
namespace {

struct Child {
  const Batch *Jobs = nullptr;
  pid_t Id = 0;
  /// Where its result comes from. It closes when the child ends.
  int Pipe = -1;
};

using Worker = function_ref<std::vector<Analysis>(const Batch &)>;

[[noreturn]] void serve(const Batch &Jobs, Worker Work, int Pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // LLVM would print a stack, and ask for a report to its own project.
  sys::unregisterHandlers();
  sys::Process::PreventCoreFiles();
  raw_fd_ostream(Pipe, /*shouldClose=*/false) << pack(Work(Jobs));
  _exit(0);
}

Expected<Child> start(const Batch &Jobs, Worker Work) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return errorCodeToError(errnoAsErrorCode());
  pid_t Id = fork();
  if (Id == 0)
    serve(Jobs, Work, Ends[1]);
  std::error_code Problem = errnoAsErrorCode();
  close(Ends[1]);
  if (Id > 0)
    return Child{&Jobs, Id, Ends[0]};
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

/// Fails with how the process has died, as in "crashed".
Expected<std::vector<Analysis>> finish(const Child &C, unsigned Seconds) {
  SmallString<0> Bytes;
  consumeError(sys::fs::readNativeFileToEOF(C.Pipe, Bytes));
  close(C.Pipe);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, C.Id, &Status, 0);
  if (auto Results = unpack<std::vector<Analysis>>(Bytes))
    return std::move(*Results);
  const int Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  if (Signal == SIGPROF)
    return createStringError("ran out of time; --timeout allows " +
                             Twine(Seconds) + " s");
  return createStringError(
      Signal == SIGKILL || Signal == SIGXCPU
          ? "was killed, perhaps for lack of memory"
          : "crashed; if 'clang -fsyntax-only' reads it, please report this");
}

void runEach(
    const ProcessPool &Pool, StringRef Activity, ArrayRef<Batch> Due,
    Worker Work,
    function_ref<void(const Batch &, Expected<std::vector<Analysis>>)> Take) {
  Progress Line(Activity, sum_of(map_range(Due, [](const Batch &Jobs) {
                  return Jobs.size();
                })));
  const size_t Most = hardware_concurrency(Pool.Width).compute_thread_count();
  std::vector<Child> Running;
  auto FinishOne = [&] {
    const Child Ready = takeReady(Running);
    Take(*Ready.Jobs, finish(Ready, Pool.Seconds));
    Line.advance(Ready.Jobs->size());
  };
  for (const Batch &Jobs : Due) {
    if (Running.size() == Most)
      FinishOne();
    if (Expected<Child> New = start(Jobs, Work))
      Running.push_back(*New);
    else
      Take(Jobs,
           createStringError("can't start: " + toString(New.takeError())));
  }
  while (!Running.empty())
    FinishOne();
}

} // namespace

void ProcessPool::restartClock() const {
  const itimerval Limit{.it_value = {.tv_sec = Seconds}};
  setitimer(ITIMER_PROF, &Limit, nullptr);
}

void ProcessPool::run(StringRef Activity, ArrayRef<Batch> Due, Worker Work,
                      function_ref<void(unsigned, Analysis)> Take) const {
  const auto Fail = [&](unsigned Index, Error Why) {
    Take(Index,
         Analysis::failure("the analysis of '" + displayPath(Jobs[Index].File) +
                           "' " + toString(std::move(Why))));
  };
  std::vector<Batch> Died;
  runEach(*this, Activity, Due, Work,
          [&](const Batch &Ran, Expected<std::vector<Analysis>> Results) {
            if (Results) {
              for (auto [Index, Result] : zip_equal(Ran, *Results))
                Take(Index, std::move(Result));
            } else if (Ran.size() == 1) {
              Fail(Ran.front(), Results.takeError());
            } else {
              consumeError(Results.takeError());
              Died.push_back(Ran);
            }
          });

  for (const Batch &Together : Died) {
    std::vector<Batch> Singles;
    for (const unsigned Index : Together)
      Singles.push_back({Index});
    std::map<unsigned, Analysis> Alone;
    runEach(*this, Activity, Singles, Work,
            [&](const Batch &Ran, Expected<std::vector<Analysis>> Results) {
              if (Results)
                Alone[Ran.front()] = std::move(Results->front());
              else
                Fail(Ran.front(), Results.takeError());
            });
    Batch Rest = Together;
    erase_if(Rest, [&](unsigned Index) { return !Alone.contains(Index); });
    if (Rest.size() > 1 && Rest != Together) {
      run(Activity, {Rest}, Work, Take);
      continue;
    }
    for (auto &[Index, Result] : Alone) {
      if (Rest == Together)
        Result.Gaps.insert({Gap::Kind::NotLinked, realPath(Jobs[Index].File)});
      Take(Index, std::move(Result));
    }
  }
}

} // namespace rowmap::cli

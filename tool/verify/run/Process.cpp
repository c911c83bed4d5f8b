//===- Process.cpp - Runs other programs ----------------------------------===//

#include "tool/verify/run/Process.h"
#include "tool/support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace rowmap::verify {
namespace {

constexpr uint64_t OutputLimit = uint64_t(1) << 30;
/// How long a program has between SIGTERM, when its probe reports, and SIGKILL.
constexpr double GraceSeconds = 0.5;

/// When a long step is first announced, and how often after that.
constexpr double QuietSeconds = 3, ProgressSeconds = 15;

volatile std::sig_atomic_t Interrupted;

std::vector<char *> pointersTo(Strings &Texts) {
  std::vector<char *> Pointers;
  for (std::string &Text : Texts)
    Pointers.push_back(Text.data());
  Pointers.push_back(nullptr);
  return Pointers;
}

Strings environmentOf(const Command &C) {
  Strings Settings;
  for (char **Setting = environ; *Setting; ++Setting)
    if (!C.Environment.contains(StringRef(*Setting).split('=').first.str()))
      Settings.emplace_back(*Setting);
  for (const auto &[Name, Value] : C.Environment)
    Settings.push_back((Name + "=").append(Value));
  return Settings;
}

/// \p Input, if it is open, takes the place of the command's own.
Expected<pid_t> start(const Command &C, int Input = -1) {
  posix_spawn_file_actions_t Actions;
  posix_spawnattr_t Attributes;
  posix_spawn_file_actions_init(&Actions);
  posix_spawnattr_init(&Attributes);
  scope_exit Release([&] {
    posix_spawn_file_actions_destroy(&Actions);
    posix_spawnattr_destroy(&Attributes);
  });
  constexpr int Write = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  auto Open = [&](int Stream, const std::string &File, int Flags) {
    posix_spawn_file_actions_addopen(
        &Actions, Stream, cli::absolutePath(File).c_str(), Flags, 0666);
  };
  if (Input >= 0)
    posix_spawn_file_actions_adddup2(&Actions, Input, 0);
  else
    Open(0, C.Input, O_RDONLY);
  Open(1, C.Output, Write);
  Open(2, C.Errors, Write);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETPGROUP);

  // The child inherits its directory from this process, which has one thread.
  // The C library of RHEL 8 has no other way to give it one.
  int Here = open(".", O_PATH | O_CLOEXEC);
  scope_exit ComeBack([&] {
    std::ignore = fchdir(Here);
    close(Here);
  });
  if (!C.Directory.empty() && chdir(C.Directory.c_str()))
    return createFileError(C.Directory, errnoAsErrorCode());

  Strings Args = C.Args, Settings = environmentOf(C);
  if (!C.Alias.empty())
    Args.front() = C.Alias;
  pid_t Child;
  if (int Errno =
          posix_spawnp(&Child, C.Args.front().c_str(), &Actions, &Attributes,
                       pointersTo(Args).data(), pointersTo(Settings).data()))
    return createStringError("can't run '" + C.Args.front() +
                             "': " + strerror(Errno));
  return Child;
}

/// A process that kills a group if this one dies, even of SIGKILL. It waits on
/// a pipe, which the system closes then.
class Watchdog {
public:
  Error watch(pid_t Group) {
    int Pipe[2];
    if (pipe2(Pipe, O_CLOEXEC))
      return errorCodeToError(errnoAsErrorCode());
    WriteEnd = Pipe[1];
    scope_exit Close([&] { close(Pipe[0]); });
    return start({{"/bin/sh", "-c", "read _; kill -s KILL -- -$0",
                   itostr(Group)}},
                 Pipe[0])
        .moveInto(Process);
  }

  void dismiss() {
    if (Process) {
      kill(Process, SIGKILL);
      waitpid(Process, nullptr, 0);
    }
    close(WriteEnd);
  }

private:
  pid_t Process = 0;
  int WriteEnd = -1;
};

/// Leaves the child unreaped, so that its group's id can't be reused yet.
bool hasEnded(pid_t Child) {
  siginfo_t Info = {};
  return waitid(P_PID, Child, &Info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         Info.si_pid != 0;
}

bool isFlooded(const std::string &File) {
  uint64_t Size = 0;
  return !sys::fs::file_size(File, Size) && Size > OutputLimit;
}

} // namespace

void Command::prepend(const char *Variable, const std::string &Entry) {
  auto [Setting, IsNew] = Environment.try_emplace(Variable);
  std::string &List = Setting->second;
  if (const char *Inherited = getenv(Variable); IsNew && Inherited)
    List = Inherited;
  List = List.empty() ? Entry : Entry + ":" + List;
}

Error Command::preload(const std::string &Folder, const std::string &Library) {
  if (std::string File = joinPath(Folder, Library); !sys::fs::exists(File))
    return createStringError("'" + File + "' is missing");
  if (Folder.find_first_of(":;") != std::string::npos)
    return createStringError("the loader can't take a library from '" + Folder +
                             "', which holds a ':' or a ';'");
  // By name, since LD_PRELOAD can't hold a path with a space.
  prepend("LD_LIBRARY_PATH", Folder);
  prepend("LD_PRELOAD", Library);
  return Error::success();
}

Expected<Ending> execute(const Command &C) {
  auto Begin = std::chrono::steady_clock::now();
  auto Elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         Begin)
        .count();
  };
  Expected<pid_t> Child = start(C);
  if (!Child)
    return Child.takeError();

  Watchdog Dog;
  Error Unwatched = Dog.watch(*Child);

  Ending E;
  double NextNotice = QuietSeconds;
  while (E.How == Ending::Exited && !Unwatched && !Interrupted &&
         !hasEnded(*Child)) {
    usleep(Elapsed() < 0.1 ? 1000 : 5000);
    if (!C.Activity.empty() && Elapsed() > NextNotice) {
      errs() << formatv("rowmap verify: {0} ({1:f0} s so far)\n", C.Activity,
                        Elapsed());
      NextNotice += ProgressSeconds;
    }
    if (C.TimeLimit > 0 && Elapsed() > C.TimeLimit)
      E.How = Ending::TimedOut;
    else if (isFlooded(C.Output) || isFlooded(C.Errors))
      E.How = Ending::Flooded;
  }
  E.Seconds = Elapsed();
  kill(-*Child, SIGTERM);
  while (!hasEnded(*Child) && Elapsed() < E.Seconds + GraceSeconds)
    usleep(5000);
  kill(-*Child, SIGKILL);
  Dog.dismiss();
  int Status = 0;
  waitpid(*Child, &Status, 0);

  if (Unwatched)
    return Unwatched;
  if (Interrupted)
    return createStringError("interrupted");
  if (E.How == Ending::Exited && WIFSIGNALED(Status))
    E.How = Ending::Signalled;
  E.Code = WIFSIGNALED(Status) ? WTERMSIG(Status) : WEXITSTATUS(Status);
  return E;
}

Expected<Transcript> capture(Command C) {
  SmallString<128> Log;
  if (std::error_code EC = sys::fs::createTemporaryFile("rowmap", "log", Log))
    return createStringError("can't create a temporary file: " + EC.message());
  FileRemover Remover(Log);
  C.Output = C.Errors = Log.str();
  Expected<Ending> E = execute(C);
  if (!E)
    return E.takeError();
  return Transcript{E->succeeded(), textOrEmpty(C.Output)};
}

std::string shellLine(const Strings &Words) {
  auto Quote = [](StringRef Word) {
    auto IsPlain = [](char C) {
      return isAlnum(C) || StringRef("-_./,:+=").contains(C);
    };
    if (!Word.empty() && all_of(Word, IsPlain))
      return Word.str();
    return "'" + join(split(Word, "'"), "'\\''") + "'";
  };
  return join(map_range(Words, Quote), " ");
}

void catchInterrupts() {
  for (int Signal : {SIGINT, SIGTERM, SIGHUP})
    if (signal(Signal, [](int) { Interrupted = 1; }) == SIG_IGN)
      signal(Signal, SIG_IGN); // as under nohup
}

} // namespace rowmap::verify

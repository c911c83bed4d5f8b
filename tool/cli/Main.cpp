//===- Main.cpp - The rowmap command --------------------------------------===//

#include "tool/cli/Session.h"
#include "tool/output/CheckPages.h"
#include "tool/project/TidyOptions.h"
#include "tool/verify/Verify.h"
#include "llvm/Support/InitLLVM.h"
#include <csignal>

using namespace llvm;
using namespace rowmap::cli;

static ExitStatus listChecks(const Request &R) {
  if (Error E = validateChecks(R.Checks))
    return fail(std::move(E));
  for (const std::string &Check : selectChecks("", R.Checks))
    outs() << Check << "\n    " << checkSummary(Check) << "\n";
  return NothingLeft;
}

static ExitStatus explain(const std::string &Name) {
  std::string Check = Name.starts_with("rowmap-") ? Name : "rowmap-" + Name;
  if (!is_contained(allChecks(), Check))
    return fail(createStringError("there is no check '" + Name +
                                  "'; see 'rowmap --list-checks'"));
  outs() << checkPage(Check);
  return NothingLeft;
}

static ExitStatus dispatch(const Request &R) {
  switch (R.Do) {
  case Action::ListChecks:
    return listChecks(R);
  case Action::Explain:
    return explain(R.Operand);
  case Action::WriteHeader:
    return writeHeaderOnly(R);
  default:
    return runSession(R);
  }
}

/// Makes a write past `ulimit -f` fail like one to a full disk.
static void blockFileSizeSignal() {
  sigset_t Signals;
  sigemptyset(&Signals);
  sigaddset(&Signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &Signals, nullptr);
}

int main(int Argc, const char **Argv) {
  InitLLVM Init(Argc, Argv);
  if (Argc > 1 && Argv[1] == StringRef("verify"))
    return rowmap::verify::run(ArrayRef(Argv, Argc).drop_front(2), Argv[0]);
  Expected<Request> R = parseCommandLine(ArrayRef(Argv, Argc));
  if (!R)
    return fail(R.takeError());
  blockFileSizeSignal();

  ExitStatus Status = dispatch(*R);
  outs().flush();
  if (std::error_code EC = outs().error()) {
    outs().clear_error();
    return fail(createStringError("can't write the output: " + EC.message()));
  }
  return Status;
}

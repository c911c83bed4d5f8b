//===- Main.cpp - The rowmap command --------------------------------------===//

#include "tool/cli/CommandLine.h"
#include "tool/output/CheckPages.h"
#include "tool/output/Delivery.h"
#include "tool/output/Header.h"
#include "tool/output/TextReport.h"
#include "tool/project/TidyOptions.h"
#include "tool/support/Files.h"
#include "tool/support/PackedFile.h"
#include "tool/verify/Verify.h"
#include "llvm/Support/InitLLVM.h"
#include <csignal>

using namespace llvm;
using namespace rowmap;
using namespace rowmap::cli;

namespace {

enum ExitStatus { NothingLeft = 0, FindingsRemain = 1, Trouble = 2 };

ExitStatus fail(Error E) {
  printError(toString(std::move(E)));
  return Trouble;
}

ExitStatus listChecks(const Request &R) {
  if (Error E = validateChecks(R.Options.Checks))
    return fail(std::move(E));
  for (const std::string &Check : selectChecks("", R.Options.Checks))
    outs() << Check << "\n    " << checkSummary(Check) << "\n";
  return NothingLeft;
}

ExitStatus explain(const std::string &Name) {
  std::string Check = Name.starts_with("rowmap-") ? Name : "rowmap-" + Name;
  if (!is_contained(allChecks(), Check))
    return fail(createStringError("there is no check '" + Name +
                                  "'; see 'rowmap --list-checks'"));
  outs() << checkPage(Check);
  return NothingLeft;
}

ExitStatus writeHeaderOnly(const Request &R) {
  HeaderPlace Place{absolutePath(HeaderName, R.HeaderDir)};
  if (Error E =
          writeHeaders(planHeader(Place, HeaderGoal::Pristine), Place.Path))
    return fail(std::move(E));
  return NothingLeft;
}

ExitStatus statusOf(const Request &R, const Proposal &Made) {
  const Report &Found = Made.Found;
  if (Made.HadTrouble ||
      (!R.AllowUnchecked && any_of(Found.Gaps, std::mem_fn(&Gap::failsRun))))
    return Trouble;
  bool AllFixed = all_of(Found.Findings, [&](const Diagnostic &D) {
    return R.editsFiles() && D.hasFix();
  });
  return AllFixed ? NothingLeft : FindingsRemain;
}

ExitStatus checkFiles(const Request &R) {
  if (Error E = validateChecks(R.Options.Checks))
    return fail(std::move(E));
  Expected<Project> P = loadProject(R);
  if (!P)
    return fail(P.takeError());
  Expected<Proposal> Made = propose(R, *P);
  if (Error E = Made ? checkDelivery(R, *P, *Made) : Made.takeError())
    return fail(std::move(E));
  deliver(R, *Made);
  printReport(R, *P, *Made);
  if (!R.PackedReport.empty())
    if (Error E = savePacked(R.PackedReport, Made->Found))
      return fail(std::move(E));
  return statusOf(R, *Made);
}

ExitStatus dispatch(const Request &R) {
  switch (R.Do) {
  case Action::ListChecks:
    return listChecks(R);
  case Action::Explain:
    return explain(R.Operand);
  case Action::WriteHeader:
    return writeHeaderOnly(R);
  default:
    return checkFiles(R);
  }
}

/// Makes a write past `ulimit -f` fail like one to a full disk.
void blockFileSizeSignal() {
  sigset_t Signals;
  sigemptyset(&Signals);
  sigaddset(&Signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &Signals, nullptr);
}

} // namespace

int main(int Argc, const char **Argv) {
  InitLLVM Init(Argc, Argv);
  if (Argc > 1 && Argv[1] == StringRef("verify"))
    return verify::run(ArrayRef(Argv, Argc).drop_front(2));
  Expected<Request> R = parseCommandLine(ArrayRef(Argv, Argc));
  if (!R)
    return fail(R.takeError());
  blockFileSizeSignal();

  ExitStatus Status = dispatch(*R);
  if (Error E = flushOutput())
    return fail(std::move(E));
  return Status;
}

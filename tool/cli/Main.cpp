//===- Main.cpp - The rowmap command --------------------------------------===//

#include "rules/core/Strategy.h"
#include "tool/output/Delivery.h"
#include "tool/output/Formats.h"
#include "tool/project/TidyOptions.h"
#include "tool/support/Files.h"
#include "tool/verify/Verify.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include <csignal>

using namespace llvm;

namespace rowmap::cli {
namespace {

enum ExitStatus { NothingLeft = 0, FindingsRemain = 1, Trouble = 2 };

const ExitOnError ExitOnErr("rowmap: error: ", Trouble);

constexpr char Overview[] =
    R"(finds and fixes pointer tables (T **) in GPU offload code

  rowmap [options] FILE... [-- COMPILER FLAGS]   report
  rowmap [options] -p BUILD_DIR [PATH...]        the same for a whole project
  rowmap verify [options] FILE... [-- FLAGS]     run before and after the fix

Exit status: 0 if nothing is left to report, 1 if findings remain, 2 for a
wrong call or a file that can't be analysed or written.
)";

/// The options exist only while they are parsed, so that `rowmap verify` is
/// free to use the same names.
struct Options {
  cl::OptionCategory Own{"rowmap options"};
  cl::list<std::string> Paths{cl::Positional, cl::desc("FILE..."),
                              cl::cat(Own)};
  cl::opt<std::string> BuildDir{
      "p", cl::desc("Read files and flags from DIR/compile_commands.json"),
      cl::value_desc("DIR"), cl::cat(Own)};
  cl::opt<bool> Fix{"fix", cl::desc("Edit the files in place"), cl::cat(Own)};
  cl::opt<std::string> Copy{
      "o", cl::desc("Write a fixed copy of one file ('-': standard output)"),
      cl::value_desc("FILE"), cl::cat(Own)};
  cl::opt<bool> Diff{"diff", cl::desc("Print the fixes as a patch"),
                     cl::cat(Own)};
  cl::opt<std::string> ExportFixes{
      "export-fixes", cl::desc("Write YAML for clang-apply-replacements"),
      cl::value_desc("FILE"), cl::cat(Own)};
  cl::opt<rowmap::Strategy> Strategy{
      "strategy", cl::desc("How sections are rewritten"),
      cl::values(clEnumValN(Strategy::Table, "table",
                            "short and fast, with rowmap.h (default)"),
                 clEnumValN(Strategy::Rows, "rows", "plain loops")),
      cl::cat(Own)};
  cl::opt<rowmap::CudaStrategy> CudaStrategy{
      "cuda-strategy", cl::desc("How CUDA and HIP tables are fixed"),
      cl::values(
          clEnumValN(CudaStrategy::Staged, "staged",
                     "a table copied from the host (default)"),
          clEnumValN(CudaStrategy::Managed, "managed", "a managed table")),
      cl::cat(Own)};
  cl::opt<std::string> HeaderDir{
      "header-dir", cl::desc("Where rowmap.h goes (default: beside the files)"),
      cl::value_desc("DIR"), cl::cat(Own)};
  cl::opt<std::string> Checks{
      "checks",
      cl::desc("Checks to run, or after '-' to leave out, with commas between"),
      cl::value_desc("GLOBS"), cl::cat(Own)};
  cl::opt<Format> OutputFormat{
      "format", cl::desc("The form of the report"),
      cl::values(
          clEnumValN(Format::Text, "text", "as Clang prints it (default)"),
          clEnumValN(Format::Sarif, "sarif", "SARIF 2.1.0")),
      cl::cat(Own)};
  cl::opt<unsigned> Threads{
      "j", cl::desc("Analyse N files at a time (default: one a core)"),
      cl::value_desc("N"), cl::Prefix, cl::cat(Own)};
  cl::opt<unsigned> Timeout{
      "timeout",
      cl::desc(
          "Give up on a file after this CPU time (default: 120; 0: never)"),
      cl::value_desc("SECONDS"), cl::init(120), cl::cat(Own)};
  cl::list<std::string> ExtraArgs{
      "extra-arg", cl::desc("Add a flag to each compile command"),
      cl::value_desc("FLAG"), cl::cat(Own)};
  cl::opt<bool> ParseAll{
      "parse-all", cl::desc("With -p, parse files without offload code too"),
      cl::cat(Own)};
  cl::opt<bool> AllowUnchecked{
      "allow-unchecked",
      cl::desc("List code that this build can't read, but don't fail for it"),
      cl::cat(Own)};
  cl::opt<bool> SkipHostOnly{
      "skip-host-only",
      cl::desc("Pass over files without offload code that don't parse"),
      cl::cat(Own)};
  /// For 'rowmap verify', which must not edit the user's own files, and
  /// which reads the report as data.
  cl::opt<std::string> EditOnlyIn{"edit-only-in", cl::ReallyHidden,
                                  cl::cat(Own)};
  cl::opt<std::string> PackedReport{"pack-report", cl::ReallyHidden,
                                    cl::cat(Own)};
  cl::opt<bool> WriteHeader{"write-header", cl::desc("Write or renew rowmap.h"),
                            cl::cat(Own)};
  cl::opt<bool> ListChecks{"list-checks", cl::desc("List the checks"),
                           cl::cat(Own)};
  cl::opt<std::string> Explain{"explain", cl::desc("Describe a check"),
                               cl::value_desc("CHECK"), cl::cat(Own)};
};

std::string spelling(const cl::Option &Option) {
  return (Option.ArgStr.size() == 1 ? "-" : "--") + Option.ArgStr.str();
}

Error chooseAction(const Options &Given, Request &R) {
  const struct {
    const cl::Option &Option;
    Action Do;
    bool IsSet;
    std::string Operand;
  } Actions[] = {
      {Given.Fix, Action::Fix, Given.Fix},
      {Given.Copy, Action::Copy, !Given.Copy.empty(), Given.Copy},
      {Given.Diff, Action::Diff, Given.Diff},
      {Given.ExportFixes, Action::ExportFixes, !Given.ExportFixes.empty(),
       Given.ExportFixes},
      {Given.ListChecks, Action::ListChecks, Given.ListChecks},
      {Given.Explain, Action::Explain, !Given.Explain.empty(), Given.Explain}};
  const cl::Option *Chosen = nullptr;
  for (const auto &A : Actions) {
    if (!A.IsSet)
      continue;
    if (Chosen)
      return createStringError(spelling(*Chosen) + " and " +
                               spelling(A.Option) + " can't be combined");
    Chosen = &A.Option;
    R.Do = A.Do;
    R.Operand = A.Operand;
  }
  if (Given.WriteHeader && !Chosen && R.Paths.empty() && R.BuildDir.empty())
    R.Do = Action::WriteHeader;
  else
    R.AlsoWriteHeader = Given.WriteHeader;
  return Error::success();
}

Error checkInputs(const Request &R) {
  if (R.Do == Action::WriteHeader || R.Do == Action::ListChecks ||
      R.Do == Action::Explain)
    return Error::success();
  if (R.Paths.empty() && R.BuildDir.empty())
    return createStringError("no input files; see 'rowmap --help'");
  if (R.Do == Action::Copy && R.Paths.size() != 1)
    return createStringError("-o needs exactly one input file");
  if (R.OutputFormat == Format::Sarif && R.takesOutput())
    return createStringError(
        "--format=sarif needs the standard output for itself");
  return Error::success();
}

/// Exits after --help and --version, and if the arguments are wrong.
Request parseCommandLine(ArrayRef<const char *> Args) {
  ArrayRef<const char *> Own =
      Args.take_until([](StringRef Arg) { return Arg == "--"; });
  Options Given;
  cl::HideUnrelatedOptions(Given.Own);
  cl::SetVersionPrinter([](raw_ostream &OS) {
    OS << "rowmap " ROWMAP_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  if (!cl::ParseCommandLineOptions(Own.size(), Own.data(), Overview, &errs()))
    ExitOnErr(createStringError(
        "wrong arguments: see --help; flags for the compiler go after '--'"));
  for (const cl::opt<std::string> *Option :
       {&Given.BuildDir, &Given.Copy, &Given.ExportFixes, &Given.HeaderDir,
        &Given.Explain})
    if (Option->getNumOccurrences() && Option->empty())
      ExitOnErr(createStringError(spelling(*Option) + " needs a value"));

  Request R;
  R.Paths.assign(Given.Paths.begin(), Given.Paths.end());
  R.ExtraArgs.assign(Given.ExtraArgs.begin(), Given.ExtraArgs.end());
  if (Own.size() < Args.size())
    R.CompilerFlags.emplace(Args.begin() + Own.size() + 1, Args.end());
  R.BuildDir = Given.BuildDir;
  if (Given.Strategy.getNumOccurrences())
    R.Options.CheckOptions["rowmap.Strategy"] =
        rowmap::spelling(Given.Strategy.getValue());
  if (Given.CudaStrategy.getNumOccurrences())
    R.Options.CheckOptions["rowmap.CudaStrategy"] =
        rowmap::spelling(Given.CudaStrategy.getValue());
  R.Options.Checks = Given.Checks;
  R.HeaderDir = Given.HeaderDir;
  R.OutputFormat = Given.OutputFormat;
  R.Options.Threads = Given.Threads;
  R.Options.Timeout = Given.Timeout;
  R.Options.ParseAll = Given.ParseAll;
  R.Options.AllowUnchecked = Given.AllowUnchecked;
  R.Options.SkipHostOnly = Given.SkipHostOnly;
  R.EditOnlyIn = Given.EditOnlyIn;
  R.PackedReport = Given.PackedReport;
  ExitOnErr(chooseAction(Given, R));
  ExitOnErr(checkInputs(R));
  return R;
}

void listChecks(const Request &R) {
  ExitOnErr(validateChecks(R.Options.Checks));
  for (const std::string &Check : selectChecks("", R.Options.Checks))
    outs() << Check << "\n    " << checkSummary(Check) << "\n";
}

void explain(const std::string &Name) {
  std::string Check = Name.starts_with("rowmap-") ? Name : "rowmap-" + Name;
  if (!is_contained(allChecks(), Check))
    ExitOnErr(createStringError("there is no check '" + Name +
                                "'; see 'rowmap --list-checks'"));
  outs() << checkPage(Check);
}

void writeHeaderOnly(const Request &R) {
  HeaderPlace Place{absolutePath(HeaderName, R.HeaderDir)};
  ExitOnErr(writeHeaders(planHeader(Place, HeaderGoal::Pristine), Place.Path));
}

ExitStatus statusOf(const Request &R, const Proposal &Made) {
  const Report &Found = Made.Found;
  if (Made.HadTrouble)
    return Trouble;
  bool AllFixed = all_of(Found.Findings, [&](const Diagnostic &D) {
    return R.editsFiles() && D.hasFix();
  });
  return AllFixed ? NothingLeft : FindingsRemain;
}

ExitStatus checkFiles(const Request &R) {
  ExitOnErr(validateChecks(R.Options.Checks));
  Project P = ExitOnErr(loadProject(R));
  Proposal Made = ExitOnErr(propose(R, P));
  ExitOnErr(checkDelivery(R, P, Made));
  deliver(R, Made);
  printReport(R, P, Made);
  ExitOnErr(flushOutput());
  if (!R.PackedReport.empty())
    ExitOnErr(savePacked(R.PackedReport, Made.Found));
  return statusOf(R, Made);
}

/// Makes a write past `ulimit -f` fail like one to a full disk.
void blockFileSizeSignal() {
  sigset_t Signals;
  sigemptyset(&Signals);
  sigaddset(&Signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &Signals, nullptr);
}

ExitStatus run(const Request &R) {
  blockFileSizeSignal();
  if (R.Do == Action::ListChecks)
    listChecks(R);
  else if (R.Do == Action::Explain)
    explain(R.Operand);
  else if (R.Do == Action::WriteHeader)
    writeHeaderOnly(R);
  else
    return checkFiles(R);
  ExitOnErr(flushOutput());
  return NothingLeft;
}

} // namespace
} // namespace rowmap::cli

int main(int Argc, const char **Argv) {
  InitLLVM Init(Argc, Argv);
  ArrayRef Args(Argv, Argc);
  if (Argc > 1 && Args[1] == StringRef("verify"))
    return rowmap::verify::run(Args.drop_front(2));
  return rowmap::cli::run(rowmap::cli::parseCommandLine(Args));
}

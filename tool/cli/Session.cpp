//===- Session.cpp - One run of the command over some files ---------------===//

#include "tool/cli/Session.h"
#include "rules/core/Paths.h"
#include "tool/driver/ProjectAnalysis.h"
#include "tool/driver/Recheck.h"
#include "tool/output/Diff.h"
#include "tool/output/Export.h"
#include "tool/output/Header.h"
#include "tool/output/HeaderPlan.h"
#include "tool/output/Outputs.h"
#include "tool/output/TextReport.h"
#include "tool/project/TidyOptions.h"
#include "tool/support/WriteFile.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

Error writeHeaders(const HeaderPlan &Plan, StringRef Path) {
  if (Plan.Obstacle)
    return createStringError(Plan.Obstacle->Reason + "; " +
                             Plan.Obstacle->Remedy);
  if (Plan.Writes.empty())
    errs() << "rowmap: '" << displayPath(Path)
           << "' is of this version or a newer one, and stays\n";
  for (const HeaderWrite &Write : Plan.Writes) {
    if (Error E = Write.perform())
      return E;
    errs() << "rowmap: " << (Write.Old ? "renewed '" : "wrote '")
           << displayPath(Write.Path) << "'\n";
  }
  return Error::success();
}

class Session {
public:
  Session(const Request &R, Project P);
  ExitStatus run();

private:
  bool editsFiles() const {
    return R.Do == Action::Fix || R.Do == Action::Copy;
  }
  std::string copiedFile() const { return realPath(R.Paths.front()); }

  bool givesFixes() const {
    return R.Do != Action::Report || R.OutputFormat == Format::Sarif;
  }
  /// The edited files whose fixes call the header.
  std::set<std::string> headerUsers() const;

  void placeHeader();
  Error analyzeProject();
  /// Returns whether the project has its header in another place than assumed.
  bool findHeader();

  void keepToCopiedFile();
  void keepToUnicode();
  void vetFixes();
  Error vetOutput();
  void deliver();
  void supplyHeader();
  void editInPlace();
  void writeCopy();
  void printPatch();
  void printReport();
  /// Reports that a write failed, and withholds the fixes of \p Files.
  void writeFailed(Error E, const std::set<std::string> &Files);

  const Request &R;
  Project P;
  Settings S;
  std::optional<ProjectAnalysis> Analysed;
  Report Found;
  HeaderPlace Header;
  /// A copy is analysed in the place of its original. If it goes to another
  /// directory, this is where the analysis looks for its header.
  std::optional<std::string> StandInHeader;
  /// What is to be done about the header, for the fixes or for --write-header.
  HeaderPlan Plan;
  /// What -o writes.
  std::string CopyText;
  bool HadTrouble = false;
};

Session::Session(const Request &R, Project P) : R(R), P(std::move(P)) {
  S.Checks = R.Checks;
  S.ParseAll = R.ParseAll;
  S.SkipHostOnly = R.SkipHostOnly;
  S.Threads = R.Threads;
  S.Timeout = R.Timeout;
  for (const Job &J : concat<Job>(this->P.Jobs, this->P.Others))
    if (languageOf(J) == Language::Fortran)
      S.FortranJobs.push_back(J);
  if (!R.Strategy.empty())
    S.CheckOptions["rowmap.Strategy"] = R.Strategy;
  if (!R.CudaStrategy.empty())
    S.CheckOptions["rowmap.CudaStrategy"] = R.CudaStrategy;
  S.CheckOptions["rowmap.SuppliesHeader"] = "true";
  placeHeader();
}

void Session::placeHeader() {
  auto HomeOf = [](StringRef File) {
    return sys::path::parent_path(absolutePath(File)).str();
  };
  std::string Home = P.Root;
  if (R.Do == Action::Copy) {
    // A stream has no directory.
    bool IsStream = R.Operand == "-" || (sys::fs::exists(R.Operand) &&
                                         !sys::fs::is_regular_file(R.Operand));
    Home = HomeOf(IsStream ? R.Paths.front() : R.Operand);
  }
  Header.IsChosen = !R.HeaderDir.empty();
  Header.Path =
      joinPath(Header.IsChosen ? realPath(R.HeaderDir) : Home, HeaderName);
  if (R.Do != Action::Copy || Home == HomeOf(R.Paths.front()))
    return;
  std::string Spelling = relativePath(Header.Path, Home);
  S.CheckOptions["rowmap.Header"] = Spelling;
  StandInHeader = absolutePath(Spelling, HomeOf(R.Paths.front()));
}

Error Session::analyzeProject() {
  S.CheckOptions["rowmap.HeaderPath"] = StandInHeader ? "" : Header.Path;
  if (Error E = Analysed.emplace(P, S).run().moveInto(Found))
    return E;
  if (!R.BuildDir.empty())
    Found.setInactiveAside();
  HadTrouble = !Found.Errors.empty();
  if (R.Do == Action::Copy)
    keepToCopiedFile();
  if (R.Do == Action::ExportFixes)
    keepToUnicode();
  return Error::success();
}

std::set<std::string> Session::headerUsers() const {
  std::set<std::string> Users;
  for (const Finding &F : Found.Findings)
    for (const Edit &E : F.Edits)
      if (!Users.contains(E.File) && usesHeader(E.Text))
        Users.insert(E.File);
  return Users;
}

bool Session::findHeader() {
  std::set<std::string> Users = headerUsers();
  if (Users.empty() && !R.AlsoWriteHeader)
    return false;
  std::set<unsigned> Affected;
  for (const std::string &File : Users)
    set_union(Affected, Found.Readers.at(File));
  // Of several copies, one that the edited files read already is the best.
  for (const auto &[File, Readers] : Found.Readers)
    if (set_intersects(Readers, Affected))
      Header.addIncluded({File});
  Header.addIncluded(Analysed->files());
  if (StandInHeader)
    return false;

  std::vector<Job> Jobs;
  Jobs.reserve(Affected.size());
  for (unsigned Index : Affected)
    Jobs.push_back(Analysed->jobs()[Index]);
  std::string Assumed = Header.Path;
  Header.preferExisting(Jobs, S);
  if (!R.EditOnlyIn.empty()) {
    const auto IsOutside = [&](StringRef File) {
      return !isWithin(File, R.EditOnlyIn);
    };
    erase_if(Header.Included, IsOutside);
    if (IsOutside(Header.Path))
      Header.Path = Assumed;
  }
  return Header.Path != Assumed && !Users.empty();
}

void Session::keepToCopiedFile() {
  std::map<std::string, Refusal> Elsewhere;
  for (const auto &[File, Text] : Found.Texts)
    if (File != copiedFile())
      Elsewhere[File] = {"-o writes one file, and this fix edits '" +
                             displayPath(File) + "'",
                         "use --fix or --diff"};
  Found.withhold(std::move(Elsewhere));
}

void Session::keepToUnicode() {
  std::map<std::string, Refusal> Unfit;
  for (const Finding &F : Found.Findings)
    for (const Edit &E : F.Edits)
      if (!json::isUTF8(E.File) || !json::isUTF8(E.Text))
        Unfit[E.File] = {
            "YAML holds only UTF-8, which the name or the fix of '" +
                displayPath(E.File) + "' is not",
            "use --fix or --diff"};
  Found.withhold(std::move(Unfit));
}

void Session::vetFixes() {
  std::set<std::string> Users = headerUsers();
  if (!Users.empty() || R.AlsoWriteHeader)
    Plan = planHeader(Header, R.AlsoWriteHeader ? HeaderGoal::Pristine
                                                : HeaderGoal::Sufficient);
  if (Plan.Obstacle) {
    std::map<std::string, Refusal> Withheld;
    for (const std::string &File : Users)
      Withheld[File] = *Plan.Obstacle;
    Found.withhold(std::move(Withheld));
    // The user asked for a place that can't have the header.
    HadTrouble |= R.Do == Action::Copy && isForeignHeader(Header.Path);
  }
  if (!givesFixes())
    return;

  Overlay Headers;
  for (const HeaderWrite &Write : Plan.Writes)
    (Write.Old ? Headers.Edited : Headers.Created)[Write.Path] = Write.New;
  if (StandInHeader && !Users.empty())
    Headers.Created[*StandInHeader] = headerText();
  recheck(Found, Headers, Analysed->pool(),
          [&](unsigned Index, const Overlay &Files) {
            return Analysed->analyzeJob(Index, Files);
          });
  if (!R.AlsoWriteHeader && headerUsers().empty())
    Plan = {};
}

Error Session::vetOutput() {
  std::vector<std::string> Inputs = R.Paths;
  Inputs.push_back(Header.Path);
  if (R.Do == Action::ExportFixes) {
    append_range(Inputs, make_first_range(Found.Readers));
    for (const Job &J : concat<Job>(P.Jobs, P.Others))
      Inputs.push_back(J.File);
    return checkFixesOutput(R.Operand, Inputs);
  }
  if (R.Do != Action::Copy || HadTrouble)
    return Error::success();
  std::string File = copiedFile();
  if (realPath(R.Operand) == File)
    return Error::success();
  if (!sys::fs::is_directory(sys::path::parent_path(absolutePath(R.Operand))))
    return createStringError("can't write '" + R.Operand +
                             "': its directory doesn't exist");

  // Not the files of other jobs: a project may well compile the copy.
  for (const auto &[Read, Readers] : Found.Readers)
    if (any_of(Readers, [&](unsigned Index) {
          return realPath(Analysed->jobs()[Index].File) == File;
        }))
      Inputs.push_back(Read);
  auto Original = MemoryBuffer::getFile(File);
  if (!Original)
    return createFileError(displayPath(File), Original.getError());
  StringRef Text = (*Original)->getBuffer();
  CopyText = Found.fixedTexts().try_emplace(File, Text).first->second;
  return checkCopyOutput(R.Operand, Inputs, Text, CopyText);
}

void Session::writeFailed(Error E, const std::set<std::string> &Files) {
  std::string Problem = toString(std::move(E));
  std::map<std::string, Refusal> Withheld;
  for (const std::string &File : Files)
    Withheld[File] = {Problem, "run rowmap again once that is put right"};
  Found.withhold(std::move(Withheld));
  fail(createStringError(Problem));
  HadTrouble = true;
}

void Session::supplyHeader() {
  if (Error E = writeHeaders(Plan, Header.Path))
    writeFailed(std::move(E), headerUsers());
}

void Session::editInPlace() {
  for (const auto &[File, Text] : Found.fixedTexts()) {
    if (Error E = replaceFile(File, Found.Texts.at(File), Text))
      writeFailed(std::move(E), {File});
    else if (auto Mode = sys::fs::getPermissions(File);
             Mode && !(*Mode & sys::fs::all_write))
      errs() << "rowmap: note: '" << displayPath(File)
             << "' is read-only; it was edited, and keeps its mode\n";
  }
}

void Session::writeCopy() {
  std::string File = copiedFile();
  if (realPath(R.Operand) == File)
    return editInPlace();
  if (Error E = writeFixedCopy(R.Operand, File, CopyText))
    writeFailed(std::move(E), {File});
}

void Session::printPatch() {
  auto Edits = Found.edits();
  if (Edits.empty())
    return;
  ArrayRef<HeaderWrite> Headers;
  if (!R.AlsoWriteHeader)
    Headers = Plan.Writes;
  std::vector<std::string> Files;
  append_range(Files, make_first_range(Edits));
  for (const HeaderWrite &Write : Headers)
    Files.push_back(Write.Path);
  std::string Root = patchRoot(Files);
  for (const auto &[File, InFile] : Edits)
    printDiff(outs(), relativePath(File, Root), Found.Texts.at(File), InFile);
  for (const auto &[Path, Old, New] : Headers)
    if (Old)
      printDiff(outs(), relativePath(Path, Root), *Old,
                {{Path, {0, static_cast<unsigned>(Old->size())}, New}});
    else
      printNewFile(outs(), relativePath(Path, Root), New);
  outs().flush();
  if (Root != realPath("."))
    errs() << "rowmap: note: apply the patch in '" << Root << "'\n";
}

void Session::deliver() {
  if (R.Do == Action::Copy && HadTrouble)
    return;
  // The header comes first, so that no file is ever left without it.
  if (R.AlsoWriteHeader ||
      (!Plan.Writes.empty() && (editsFiles() || R.Do == Action::ExportFixes)))
    supplyHeader();
  else if (!Plan.Writes.empty() && R.Do == Action::Report && givesFixes())
    errs() << "rowmap: note: the fixes need a new '"
           << displayPath(Plan.Writes.front().Path)
           << "', which --write-header writes\n";

  if (R.Do == Action::Fix)
    editInPlace();
  else if (R.Do == Action::Copy && !HadTrouble)
    writeCopy();
  else if (R.Do == Action::Diff)
    printPatch();
  else if (R.Do == Action::ExportFixes)
    if (Error E =
            writeFile(R.Operand,
                      toReplacementsYaml(Found, Analysed->jobs().front().File)))
      writeFailed(std::move(E), {});
}

void Session::printReport() {
  if (R.OutputFormat == Format::Sarif) {
    printSarif(outs(), Found, Analysed->jobs());
  } else {
    std::map<std::string, std::string> Names;
    for (const std::string &Path : R.Paths)
      Names.try_emplace(realPath(Path), Path);
    bool OutputIsTaken = R.Do == Action::Diff || R.Operand == "-";
    // Unlike errs(), this stream has a buffer.
    raw_fd_ostream Errors(2, /*shouldClose=*/false);
    printFindings(OutputIsTaken ? Errors : outs(), Found, Names);
  }
  // A fault in '.clang-tidy' is the same for many files.
  std::set<StringRef> Said;
  for (const auto &[Index, Text] : Found.Errors)
    if (Said.insert(Text).second)
      errs() << Text;
  for (const auto &[Index, Text] : Found.Remarks)
    for (StringRef Line : split(StringRef(Text).rtrim(), '\n'))
      if (Said.insert(Line).second)
        errs() << Line << "\n";
  if (!R.BuildDir.empty() || !Found.Findings.empty() || !Found.Errors.empty() ||
      !Found.Gaps.empty())
    printSummary(errs(), Found, Analysed->jobs(),
                 editsFiles() ? "fixed" : "fixable");
  if (size_t Count = P.OtherLanguages.size())
    errs() << "rowmap: " << Count
           << (Count == 1 ? " file in another language"
                          : " files in other languages")
           << " not checked, such as '"
           << displayPath(*P.OtherLanguages.begin()) << "'\n";
}

ExitStatus Session::run() {
  if (!P.Jobs.empty() &&
      all_of(P.Jobs, [&](const Job &J) { return hasAllChecksOff(J.File, S); }))
    return fail(createStringError(
        "'Checks' in '.clang-tidy' leaves no check on for any file"));
  if (Error E = analyzeProject())
    return fail(std::move(E));
  // The fixes spell the way to the header, so they are made again.
  if (findHeader() && givesFixes())
    if (Error E = analyzeProject())
      return fail(std::move(E));
  vetFixes();
  if (Error E = vetOutput())
    return fail(std::move(E));
  for (const auto &[File, Edits] : Found.edits())
    if (!R.EditOnlyIn.empty() && !isWithin(File, R.EditOnlyIn)) {
      errs() << "rowmap: error: the fix edits '" << File
             << "', which is not reached through the copy; include it by a "
                "relative name, or through -I\n";
      return Trouble;
    }
  deliver();
  printReport();
  if (HadTrouble ||
      (!R.AllowUnchecked && any_of(Found.Gaps, std::mem_fn(&Gap::failsRun))))
    return Trouble;
  bool AllFixed = all_of(Found.Findings, [&](const Finding &F) {
    return editsFiles() && F.hasFix();
  });
  return AllFixed ? NothingLeft : FindingsRemain;
}

} // namespace

ExitStatus fail(Error E) {
  errs() << "rowmap: error: " << toString(std::move(E)) << "\n";
  return Trouble;
}

ExitStatus writeHeaderOnly(const Request &R) {
  HeaderPlace Place{absolutePath(HeaderName, R.HeaderDir)};
  if (Error E =
          writeHeaders(planHeader(Place, HeaderGoal::Pristine), Place.Path))
    return fail(std::move(E));
  return NothingLeft;
}

ExitStatus runSession(const Request &R) {
  if (Error E = validateChecks(R.Checks))
    return fail(std::move(E));
  Expected<Project> P =
      loadProject({R.Paths, R.BuildDir, R.CompilerFlags, R.ExtraArgs});
  if (!P)
    return fail(P.takeError());
  return Session(R, std::move(*P)).run();
}

} // namespace rowmap::cli

//===- Proposal.cpp - The fixes that a run may deliver --------------------===//

#include "tool/output/Proposal.h"
#include "rules/core/Paths.h"
#include "tool/driver/ProjectAnalysis.h"
#include "tool/driver/Recheck.h"
#include "tool/project/TidyOptions.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

class Proposer {
public:
  Proposer(const Request &R, const Project &P);
  Expected<Proposal> run() &&;

private:
  void placeHeader();
  Error analyzeProject();
  /// Returns whether the project has its header in another place than assumed.
  bool findHeader();
  /// These withhold the fixes that -o and --export-fixes can't hold.
  void keepToCopiedFile();
  void keepToUnicode();
  /// Plans the header, and withholds the fixes that lack it or fail a recheck.
  void vetFixes();

  const Request &R;
  const Project &P;
  Settings S;
  std::optional<ProjectAnalysis> Analysed;
  Proposal Result;
  Report &Found = Result.Found;
  HeaderPlace Header;
  /// A copy is analysed in the place of its original. If it goes to another
  /// directory, this is where the analysis looks for its header.
  std::optional<std::string> StandInHeader;
};

Proposer::Proposer(const Request &R, const Project &P)
    : R(R), P(P), S(R.Options) {
  for (const Job &J : concat<const Job>(P.Jobs, P.Others))
    if (languageOf(J) == Language::Fortran)
      S.FortranJobs.push_back(J);
  S.CheckOptions["rowmap.SuppliesHeader"] = "true";
  placeHeader();
}

void Proposer::placeHeader() {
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

Error Proposer::analyzeProject() {
  S.CheckOptions["rowmap.HeaderPath"] = StandInHeader ? "" : Header.Path;
  if (Error E = Analysed.emplace(P, S).run().moveInto(Found))
    return E;
  if (!R.BuildDir.empty())
    Found.setInactiveAside();
  Result.HadTrouble = !Found.Errors.empty();
  if (R.Do == Action::Copy)
    keepToCopiedFile();
  if (R.Do == Action::ExportFixes)
    keepToUnicode();
  return Error::success();
}

bool Proposer::findHeader() {
  std::set<std::string> Users = Result.headerUsers();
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

void Proposer::keepToCopiedFile() {
  std::map<std::string, Refusal> Elsewhere;
  for (const auto &[File, Text] : Found.Texts)
    if (File != realPath(R.Paths.front()))
      Elsewhere[File] = {"-o writes one file, and this fix edits '" +
                             displayPath(File) + "'",
                         "use --fix or --diff"};
  Found.withhold(std::move(Elsewhere));
}

void Proposer::keepToUnicode() {
  std::map<std::string, Refusal> Unfit;
  for (const Diagnostic &F : Found.Findings)
    for (const Edit &E : F.Edits)
      if (!json::isUTF8(E.File) || !json::isUTF8(E.Text))
        Unfit[E.File] = {
            "YAML holds only UTF-8, which the name or the fix of '" +
                displayPath(E.File) + "' is not",
            "use --fix or --diff"};
  Found.withhold(std::move(Unfit));
}

void Proposer::vetFixes() {
  std::set<std::string> Users = Result.headerUsers();
  HeaderPlan &Plan = Result.Header;
  if (!Users.empty() || R.AlsoWriteHeader)
    Plan = planHeader(Header, R.AlsoWriteHeader ? HeaderGoal::Pristine
                                                : HeaderGoal::Sufficient);
  if (Plan.Obstacle) {
    Result.withhold(Users, *Plan.Obstacle);
    // The user asked for a place that can't have the header.
    Result.HadTrouble |= R.Do == Action::Copy && isForeignHeader(Header.Path);
  }
  if (!R.givesFixes())
    return;

  Overlay Headers;
  for (const HeaderWrite &Write : Plan.Writes)
    (Write.Old ? Headers.Edited : Headers.Created)[Write.Path] = Write.New;
  if (StandInHeader && !Users.empty())
    Headers.Created[*StandInHeader] = headerText();
  recheck(Found, Headers, *Analysed);
  if (!R.AlsoWriteHeader && Result.headerUsers().empty())
    Plan = {};
}

Expected<Proposal> Proposer::run() && {
  if (!P.Jobs.empty() &&
      all_of(P.Jobs, [&](const Job &J) { return hasAllChecksOff(J.File, S); }))
    return createStringError(
        "'Checks' in '.clang-tidy' leaves no check on for any file");
  if (Error E = analyzeProject())
    return E;
  // The fixes spell the way to the header, so they are made again.
  if (findHeader() && R.givesFixes())
    if (Error E = analyzeProject())
      return E;
  vetFixes();
  Result.Jobs = Analysed->jobs();
  Result.HeaderPath = Header.Path;
  return std::move(Result);
}

} // namespace

std::set<std::string> Proposal::headerUsers() const {
  std::set<std::string> Users;
  for (const Diagnostic &F : Found.Findings)
    for (const Edit &E : F.Edits)
      if (!Users.contains(E.File) && usesHeader(E.Text))
        Users.insert(E.File);
  return Users;
}

void Proposal::withhold(const std::set<std::string> &Files,
                        const Refusal &Why) {
  std::map<std::string, Refusal> Withheld;
  for (const std::string &File : Files)
    Withheld[File] = Why;
  Found.withhold(std::move(Withheld));
}

Expected<Proposal> propose(const Request &R, const Project &P) {
  return Proposer(R, P).run();
}

} // namespace rowmap::cli

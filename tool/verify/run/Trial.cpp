//===- Trial.cpp - Runs the programs of a plan ----------------------------===//

#include "tool/verify/run/Trial.h"
#include "tool/support/Files.h"
#include "tool/verify/run/FileLog.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
#include <dlfcn.h>

using namespace llvm;

namespace rowmap::verify {
namespace {

/// What rewritten code prints after FILE:LINE, before it stops the program.
constexpr char StopMark[] = ": rowmap: error: ";

template <typename... Arguments>
bool callDriver(void *Driver, const char *Name, Arguments... Args) {
  auto *Function = reinterpret_cast<int (*)(Arguments...)>(dlsym(Driver, Name));
  return Function && Function(Args...) == 0;
}

std::optional<std::string> askDrivers() {
  void *Driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int Device = 0;
  char Name[256] = {};
  if (Driver && callDriver(Driver, "cuInit", 0U) &&
      callDriver(Driver, "cuDeviceGet", &Device, 0) &&
      callDriver(Driver, "cuDeviceGetName", &Name[0], int(sizeof Name), Device))
    return Name;
  if (sys::fs::can_write("/dev/kfd"))
    return "AMD GPU";
  return std::nullopt;
}

enum class Placement { Host, Device, DeviceWithoutFence };

Command commandFor(const Plan &P, StringRef Name, const Folders &Where,
                   const std::string &Results) {
  std::string Home = joinPath(Where.Programs, Name);
  Command C;
  if (P.Run.ShellCommand.empty()) {
    C.Args = {joinPath(Home, ExecutableFile)};
    C.Alias = ExecutableFile; // the same for all, since they may print it
    append_range(C.Args, P.Run.Args);
  } else {
    C.Args = {"/bin/sh", "-c", P.Run.ShellCommand};
    C.Directory = joinPath(Home, CopyFolder) + P.ProjectRoot;
  }
  if (std::string Input = joinPath(Where.Programs, InputFile);
      sys::fs::exists(Input))
    C.Input = Input;
  C.Activity = ("running '" + Name + "'").str();
  C.Output = joinPath(Results, "stdout.txt");
  C.Errors = joinPath(Results, "stderr.txt");
  C.TimeLimit = P.Run.TimeLimit;
  for (const std::string &Folder :
       {Where.Runtime, joinPath(Home, LibraryFolder)})
    if (sys::fs::is_directory(Folder))
      C.prepend("LD_LIBRARY_PATH", Folder);
  return C;
}

void keepOnHost(Command &C) {
  C.Environment["OMP_TARGET_OFFLOAD"] = "DISABLED";
  C.Environment["ACC_DEVICE_TYPE"] = "host";
}

Error attachProbe(Command &C, const Plan &P, const Folders &Where,
                  const std::string &Report) {
  if (Error E = C.preload(Where.Probes, P.Probe))
    return E;
  C.Environment["ROWMAP_REPORT"] = Report;
  C.Environment["OMP_TARGET_OFFLOAD"] = "MANDATORY";
  // With MANDATORY, GCC 13 and later find no default device for a first kernel
  // that stands in a parallel region.
  if (!getenv("OMP_DEFAULT_DEVICE"))
    C.Environment["OMP_DEFAULT_DEVICE"] = "0";
  C.Environment["OMP_TOOL"] = "enabled";
  return writeText(Report, "");
}

/// What a program with the folder \p Home wrote, going by its \p Log.
std::map<std::string, std::string> writtenFiles(const std::string &Log,
                                                const std::string &Home) {
  std::map<std::string, std::string> Files;
  for (const std::string &Path : readOpenedFiles(Log)) {
    StringRef Name = Path;
    if (Name.consume_front(Home + "/") && !Name.consume_front(CopyFolder))
      Name = StringRef(Path).substr(Home.size());
    if (sys::fs::is_regular_file(Path))
      Files[Name.str()] = textOrEmpty(Path);
  }
  return Files;
}

void readComplaint(StringRef Errors, Outcome &O) {
  size_t Stop = Errors.find(StopMark);
  O.IsStopped = Stop != StringRef::npos;
  if (O.IsStopped)
    O.Complaint =
        Errors.slice(Errors.rfind('\n', Stop) + 1, Errors.find('\n', Stop));
  else if (!O.End->succeeded())
    O.Complaint = mainComplaint(Errors);
  O.Complaint = withUsersLines(O.Complaint, O.What.Edited);
}

Expected<Products> runProgram(const Plan &P, Outcome &O, Placement On,
                              const Folders &Where) {
  bool IsUnfenced = On == Placement::DeviceWithoutFence;
  std::string Results =
      joinPath(Where.Results, O.What.Name + (IsUnfenced ? "-unfenced" : ""));
  std::string Report = joinPath(Results, "report.json");
  std::string Written = joinPath(Results, "written.log");
  Command C = commandFor(P, O.What.Name, Where, Results);
  if (Error E = logOpenedFiles(C, Access::Write, Where.Probes, Written))
    return E;
  if (On == Placement::Host)
    keepOnHost(C);
  else if (Error E = attachProbe(C, P, Where, Report))
    return E;
  if (IsUnfenced || P.SharesMemory)
    C.Environment["ROWMAP_GUARD_NO_FENCE"] = "1";

  Expected<std::string> Journal = keepJournal(C, Where.Results);
  if (!Journal)
    return Journal.takeError();
  Error Failure = execute(C).moveInto(O.End);
  auto Files = writtenFiles(Written, joinPath(Where.Programs, O.What.Name));
  if (Error E = joinErrors(undoChanges(*Journal), std::move(Failure)))
    return E;
  readComplaint(textOrEmpty(C.Errors), O);
  std::string Lines = textOrEmpty(Report);
  if (On != Placement::Host && (!Lines.empty() || O.End->How == Ending::Exited))
    O.Counts = readMeasurement(Lines, O.What);
  if (O.End->How != Ending::Exited)
    return Products();
  return Products{textOrEmpty(C.Output), std::move(Files),
                  textOrEmpty(C.Errors), O.What.Edited};
}

void compare(Outcome &O, const Products &Wanted, const Products &Got,
             const RunSettings &Settings) {
  O.IsCompared =
      O.End->How == Ending::Exited && (!O.Counts || O.Counts->Fault.empty());
  if (O.IsCompared)
    O.Differs = firstDifference(Wanted, Got, Settings);
}

/// Whether a judged program would be blamed for its results or its status,
/// though the fault may be the reference's.
bool needsSecondOpinion(const Trial &T) {
  const Outcome *Reference = T.find(ReferenceName);
  if (!Reference || !Reference->End || Reference->End->How == Ending::TimedOut)
    return false;
  return !Reference->ranWell() || any_of(T.judged(), [](const Outcome &O) {
    return O.ranWell() && O.Differs;
  });
}

/// Runs the serial build. \p Made has the products of the plan's programs.
Error askSerialBuild(Trial &T, ArrayRef<Products> Made, const Folders &Where) {
  Outcome &Serial = T.Serial.emplace(Outcome{{SerialName, /*Built=*/true}});
  Expected<Products> BySerial =
      runProgram(T.Setup, Serial, Placement::Host, Where);
  if (!BySerial || !Serial.ranWell() || !T.Outcomes.front().ranWell())
    return BySerial.takeError();
  compare(Serial, Made.front(), *BySerial, T.Setup.Run);
  for (auto [O, Got] : zip(T.Outcomes, Made)) {
    if (!O.Differs)
      continue;
    auto Own = firstDifference(Made.front(), Got, T.Setup.Run, &*BySerial);
    O.IsExcused = !Own;
    O.Differs = Own.value_or(*O.Differs);
  }
  return Error::success();
}

/// An original that faults doesn't get to release its memory. On the CPU device
/// it does once the fence is gone, since it can then use the host's rows.
Error findLeakBaseline(Trial &T, const Folders &Where) {
  auto HasEnded = [](const Outcome &O) {
    return O.Counts && O.Counts->Fault.empty() && O.End->How == Ending::Exited;
  };
  Outcome Original = *T.find(OriginalName);
  if (!HasEnded(Original) && Original.End &&
      T.Setup.Target == Device::Guarded) {
    Original = {Original.What};
    if (Error E =
            runProgram(T.Setup, Original, Placement::DeviceWithoutFence, Where)
                .takeError())
      return E;
  }
  if (HasEnded(Original))
    T.LeakBaseline = std::move(Original);
  return Error::success();
}

} // namespace

std::optional<std::string> findGpu() {
  static const std::optional<std::string> Gpu = askDrivers();
  return Gpu;
}

const Outcome *Trial::find(StringRef Name) const {
  auto Found =
      find_if(Outcomes, [&](const Outcome &O) { return O.What.Name == Name; });
  return Found == Outcomes.end() ? nullptr : &*Found;
}

ArrayRef<Outcome> Trial::judged() const {
  const Outcome *Original = find(OriginalName), *Last = &Outcomes.back();
  return {Original == Last ? Original : Original + 1, Last + 1};
}

Expected<Trial> runTrial(Plan Setup, const Folders &Where,
                         function_ref<Expected<bool>()> SupplySerial) {
  Trial T{std::move(Setup)};
  if (T.Setup.Target == Device::Gpu)
    T.Gpu = findGpu();
  std::optional<Products> Wanted;
  if (std::string File = joinPath(Where.Programs, ExpectedOutputFile);
      sys::fs::exists(File))
    Wanted = Products{textOrEmpty(File)};

  std::vector<Products> Made(T.Setup.Programs.size());
  for (auto [P, Got] : zip(T.Setup.Programs, Made)) {
    Outcome &O = T.Outcomes.emplace_back(Outcome{P});
    if (!P.Built || (T.Setup.NeedsGpu && !T.Gpu))
      continue;
    bool IsReference = P.Name == ReferenceName;
    Placement On =
        T.hasDevice() && !IsReference ? Placement::Device : Placement::Host;
    if (Error E = runProgram(T.Setup, O, On, Where).moveInto(Got))
      return E;
    if (IsReference && O.ranWell())
      Wanted = Got;
    else if (!IsReference && Wanted)
      compare(O, *Wanted, Got, T.Setup.Run);
  }
  T.ExpectsSilence = Wanted && Wanted->Files.empty() &&
                     StringRef(Wanted->Printed).trim().empty() &&
                     Wanted->Errors.value_or("").empty();

  if (needsSecondOpinion(T)) {
    Expected<bool> IsThere = SupplySerial();
    if (!IsThere)
      return IsThere.takeError();
    if (*IsThere)
      if (Error E = askSerialBuild(T, Made, Where))
        return E;
  }
  if (any_of(T.judged(), [](const Outcome &O) {
        return O.ranWell() && O.Counts && O.Counts->LeakedBlocks;
      }))
    if (Error E = findLeakBaseline(T, Where))
      return E;
  return T;
}

std::string mainComplaint(StringRef Log) {
  // Not just "error", since 'make' echoes '-Werror'.
  static const Regex Complaint(
      "(^|[ :])error[ :]|undefined reference|cannot find", Regex::IgnoreCase);
  StringRef Chosen;
  for (StringRef Line : split(Log.take_back(1 << 20).trim(), '\n')) {
    Chosen = Line;
    if (Complaint.match(Line))
      break;
  }
  return Chosen.trim().take_front(400).str();
}

} // namespace rowmap::verify

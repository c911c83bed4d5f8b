//===- Verdict.cpp - Decides whether a fix works --------------------------===//

#include "tool/verify/run/Verdict.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rowmap::verify {
namespace {

/// What LLVM's runtime calls its CPU device.
constexpr char CpuDeviceType[] = "generic-64bit";

struct Ruling {
  Verdict Result;
  std::string Reason;
};

Ruling doubt(const Twine &Reason) {
  return {Verdict::CouldNotTell, Reason.str()};
}

Ruling reject(const Twine &Reason) {
  return {Verdict::NotVerified, Reason.str()};
}

std::string describeEnding(const Ending &E) {
  switch (E.How) {
  case Ending::Exited:
    return formatv("exited with status {0}", E.Code);
  case Ending::Signalled:
    return formatv("died of signal {0} ({1})", E.Code, strsignal(E.Code));
  case Ending::TimedOut:
    return "was stopped at the time limit (--timeout)";
  case Ending::Flooded:
    return "was stopped after printing 1 GiB";
  }
  llvm_unreachable("unknown ending");
}

/// Without a device, only a failure that the reference lacks means something.
Ruling judgeWithoutDevice(const Trial &T, const Outcome &O) {
  if (!O.End)
    return doubt("it builds, but can't run without a GPU");
  const Outcome *Reference = T.find(ReferenceName);
  if (!failureOf(O).empty() && (!Reference || failureOf(*Reference).empty()))
    return reject("it fails even on the host");
  return doubt("it builds, but ran on the host for want of a device");
}

/// For a program that ran well, but whose output nothing confirms.
Ruling judgeWithoutReference(const Trial &T, const Outcome &O) {
  if (T.find(ReferenceName))
    return doubt("it passes, but the reference doesn't, so its output can't "
                 "be checked (see --expect-output)");
  const Outcome &Original = *T.find(OriginalName);
  if (Original.End && &Original != &O && !failureOf(Original).empty())
    return {Verdict::Verified, "ran on the device without the original's "
                               "failure; no output was compared"};
  return doubt("it passes, but its kernels have no host version to compare its "
               "output with (see --expect-output)");
}

/// For a program that is right but for what it leaves on the device. One that
/// enters its data for good leaves that with or without a fix.
std::optional<Ruling> judgeLeak(const Trial &T, const Outcome &O) {
  if (!O.Counts->LeakedBlocks || O.What.Name == OriginalName)
    return std::nullopt;
  const std::optional<Outcome> &Original = T.LeakBaseline;
  if (Original && !Original->Counts->LeakedBlocks)
    return reject("it leaves memory on the device, and the original doesn't");
  if (!Original || !Original->ranWell())
    return doubt("it passes, but leaves memory on the device, and the original "
                 "doesn't get far enough to show whether it would too");
  // Where the original keeps a table, the fix leaves its rows as well.
  if (O.Counts->LeakedBytes > Original->Counts->LeakedBytes &&
      !Original->Counts->KeepsData)
    return doubt("it passes, but leaves more on the device than the original");
  return std::nullopt;
}

/// Why the reference is no measure for \p O; empty if it is one.
std::string flawOfReference(const Trial &T, const Outcome &O) {
  const Outcome *Reference = T.find(ReferenceName);
  if (!Reference || !Reference->End)
    return "";
  if (Reference->End->How == Ending::TimedOut)
    return "the reference was stopped at the time limit (see --timeout)";
  if (O.IsStopped || (O.Counts && !O.Counts->Fault.empty()) || !T.Serial ||
      !T.Serial->ranWell())
    return "";
  if (!Reference->ranWell() || (O.ranWell() && O.IsExcused))
    return "the reference disagrees with a serial build, so the program's "
           "results vary without any fix";
  return "";
}

/// Whether the shell said, for each program that ran, that there is no such
/// command.
bool isRunCommandMissing(const Trial &T) {
  return !T.Setup.Run.ShellCommand.empty() &&
         all_of(T.Outcomes, [](const Outcome &O) {
           return !O.End ||
                  (O.End->How == Ending::Exited && O.End->Code == 127);
         });
}

/// Whether the run shows no trace of the fix in \p O.
bool isFixIdle(const Trial &T, const Outcome &O) {
  const Outcome &Original = *T.find(OriginalName);
  auto WorkOf = [](const Measurement &M) {
    return std::tie(M.Kernels, M.CopiesTo, M.BytesTo, M.CopiesFrom, M.BytesFrom,
                    M.LeakedBytes);
  };
  return &O != &Original && Original.Counts && failureOf(Original).empty() &&
         WorkOf(*Original.Counts) == WorkOf(*O.Counts);
}

Ruling judgeProgram(const Trial &T, const Outcome &O) {
  if (!O.What.Built) {
    if (none_of(T.Outcomes, [](const Outcome &O) { return O.What.Built; }))
      return doubt("nothing could be built");
    return reject("it doesn't build");
  }
  if (O.End && isRunCommandMissing(T))
    return doubt("the command of --run was not found");
  if (std::string Flaw = flawOfReference(T, O); !Flaw.empty())
    return doubt(Flaw);
  if (!T.hasDevice())
    return judgeWithoutDevice(T, O);
  if (O.Counts && !O.Counts->BlindSpot.empty())
    return doubt(O.Counts->BlindSpot);
  if (O.IsStopped)
    return reject("the rewritten code stops it");
  if (!O.ranWell())
    return reject("it fails on the device");
  if (O.Differs && O.Differs->isCertain())
    return reject("its output differs from the reference's");
  if (!O.Counts->Kernels)
    return reject("it ran no kernel on the device");
  bool OnCpu = T.Setup.Target == Device::Guarded;
  if (!OnCpu && O.Counts->DeviceType == CpuDeviceType)
    return reject("it ran on the host's processor, not on the GPU");
  if (std::optional<Ruling> Leak = judgeLeak(T, O))
    return *Leak;
  if (O.Differs)
    return doubt("it passes, but " + O.Differs->Doubt);
  if (isFixIdle(T, O))
    return doubt("it passes, but so does the original, with the same work on "
                 "the device, so the fixed code may never have run there");
  if (OnCpu && !O.What.FindingsLeft.empty())
    return doubt("it passes, but findings remain that the guard may not see");
  if (!O.IsCompared)
    return judgeWithoutReference(T, O);
  return {Verdict::Verified, "ran on the device, with the reference's output"};
}

void addNotes(const Outcome &O, Strings &Notes) {
  auto Add = [&](const Twine &Text) {
    Notes.push_back((O.What.Name + ": " + Text).str());
  };
  for (const std::string &Left : O.What.FindingsLeft)
    Add("not fixed: " + Left);
  if (std::string Failure = failureOf(O); !Failure.empty())
    return Add(Failure);
  if (O.Counts && O.Counts->LeakedBlocks)
    Add("ends with memory still on the device");
  if (O.Counts && O.Counts->GuardGaps)
    Add(formatv("the guard let go during {0} of its kernels, for a host "
                "thread that needed the heap",
                O.Counts->GuardGaps));
}

} // namespace

Verdict worse(Verdict A, Verdict B) {
  return A == Verdict::NotVerified || B == Verdict::Verified ? A : B;
}

std::string failureOf(const Outcome &O) {
  if (!O.What.Built)
    return "not built: " + (O.What.BuildError.empty()
                                ? "the build failed in silence"
                                : O.What.BuildError);
  if (O.IsStopped)
    return "stopped: " + O.Complaint;
  if (O.Counts && !O.Counts->Fault.empty())
    return O.Counts->Fault;
  if (O.End && !O.End->succeeded())
    return describeEnding(*O.End) +
           (O.Complaint.empty() ? "" : ": " + O.Complaint);
  return O.Differs ? O.Differs->Text : "";
}

Judgement judge(const Trial &T) {
  Judgement J;
  J.Notes = T.Setup.Notes;
  for (const Outcome &O : T.Outcomes)
    addNotes(O, J.Notes);
  if (T.Serial && T.Serial->Differs)
    addNotes(*T.Serial, J.Notes);

  const Outcome *Original = T.find(OriginalName);
  ArrayRef<Outcome> Judged = T.judged();
  if (Judged.begin() != Original && Original->Counts &&
      failureOf(*Original).empty())
    J.Notes.push_back("original: passes too, so this run doesn't show that "
                      "the fix is needed");
  if (any_of(Judged, [](const Outcome &O) { return O.Differs && O.ranWell(); }))
    J.Notes.push_back("note: --tolerance allows for rounding, and "
                      "--ignore-lines for timings");

  std::vector<Ruling> Rulings;
  for (const Outcome &O : Judged) {
    Rulings.push_back(judgeProgram(T, O));
    J.Result = worse(J.Result, Rulings.back().Result);
  }
  const Ruling &Decisive =
      *find_if(Rulings, [&](const Ruling &F) { return F.Result == J.Result; });
  Strings Names;
  for (const auto &[O, F] : zip(Judged, Rulings))
    if (F.Reason == Decisive.Reason)
      Names.push_back(O.What.Name);
  if (J.Result == Verdict::Verified && T.ExpectsSilence)
    J.Notes.push_back("note: the program prints nothing, so only its exit "
                      "status vouches for its results");
  J.Reason = join(Names, ", ") + ": " + Decisive.Reason;
  return J;
}

} // namespace rowmap::verify

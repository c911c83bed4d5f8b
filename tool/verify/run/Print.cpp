//===- Print.cpp - Shows a trial and its verdict --------------------------===//

#include "tool/support/Files.h"
#include "tool/support/Json.h"
#include "tool/verify/run/Verdict.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rowmap::verify {
namespace {

constexpr char GuardLimits[] =
    "the guarded device can't see a kernel's use of the host's stack or "
    "globals, the host's use of device memory, or a GPU's races and limits";

StringRef spelling(Verdict V) {
  constexpr StringLiteral Words[] = {"verified", "not verified",
                                     "could not tell"};
  return Words[static_cast<int>(V)];
}

std::string deviceName(const Trial &T) {
  if (T.Setup.Target == Device::Guarded)
    return "guarded CPU device";
  return T.Gpu.value_or("none");
}

std::string showBytes(uint64_t Bytes) {
  if (Bytes < 10000)
    return formatv("{0} B", Bytes);
  double Amount = Bytes / 1024.0;
  const char *Prefix = "KMGTPE";
  while (Amount >= 1000) {
    Amount /= 1024;
    ++Prefix;
  }
  return formatv("{0:f1} {1}iB", Amount, *Prefix);
}

std::string showVolume(uint64_t Count, uint64_t Bytes) {
  return Count ? formatv("{0} ({1})", Count, showBytes(Bytes)).str() : "0";
}

std::string showExit(const Ending &E) {
  if (E.How == Ending::Exited)
    return std::to_string(E.Code);
  if (E.How == Ending::Signalled)
    return formatv("signal {0}", E.Code);
  return E.How == Ending::TimedOut ? "timeout" : "stopped";
}

Strings rowOf(const Trial &T, const Outcome &O) {
  Strings Row = {O.What.Name, O.What.Built ? "yes" : "no"};
  Row.push_back(O.End ? showExit(*O.End) : "-");
  Row.emplace_back(!O.IsCompared ? "-" : O.Differs ? "differs" : "same");
  if (const auto &M = O.Counts) {
    Row.insert(Row.end(),
               {std::to_string(M->Kernels), showVolume(M->CopiesTo, M->BytesTo),
                showVolume(M->CopiesFrom, M->BytesFrom),
                showVolume(M->LeakedBlocks, M->LeakedBytes)});
  } else {
    bool Lost = O.End && T.hasDevice() && O.What.Name != ReferenceName;
    Row.insert(Row.end(), 4, Lost ? "unknown" : "-");
  }
  Row.push_back(O.End ? formatv("{0:f2} s", O.End->Seconds).str() : "-");
  return Row;
}

void printTable(const Trial &T, const Judgement &J) {
  std::vector<Strings> Rows = {{"program", "built", "exit", "output", "kernels",
                                "copies in", "copies out", "left", "time"}};
  for (const Outcome &O : T.Outcomes)
    Rows.push_back(rowOf(T, O));
  std::vector<size_t> Widths(Rows.front().size());
  for (const Strings &Row : Rows)
    for (auto [Cell, Width] : zip(Row, Widths))
      Width = std::max(Width, Cell.size());

  outs() << "device: " << deviceName(T) << "; compiler: " << T.Setup.Compiler
         << "\n\n";
  for (const Strings &Row : Rows) {
    for (auto [Cell, Width] : zip(drop_end(Row), Widths))
      (outs() << Cell).indent(Width - Cell.size() + 2);
    outs() << Row.back() << "\n";
  }
  outs() << "\n";
  for (const std::string &Note : J.Notes)
    outs() << Note << "\n";
  outs() << spelling(J.Result) << " (" << J.Reason << ")\n";
}

json::Value toJson(const Outcome &O) {
  auto Ended = [&](auto How) -> json::Value {
    return O.End && O.End->How == How ? json::Value(O.End->Code) : nullptr;
  };
  std::string Failure = failureOf(O);
  json::Object Result{
      {"name", O.What.Name},
      {"built", O.What.Built},
      {"exit_status", Ended(Ending::Exited)},
      {"signal", Ended(Ending::Signalled)},
      {"timed_out", O.End && O.End->How == Ending::TimedOut},
      {"same_output", O.IsCompared ? json::Value(!O.Differs) : nullptr},
      {"seconds", O.End ? json::Value(O.End->Seconds) : nullptr},
      {"failure", Failure.empty() ? nullptr : json::Value(jsonText(Failure))},
      {"findings_left", jsonTexts(O.What.FindingsLeft)}};
  for (auto [Key, Count] : CountKeys)
    Result[Key] = O.Counts ? json::Value(*O.Counts.*Count) : nullptr;
  return Result;
}

void printJson(const Trial &T, const Judgement &J) {
  outs() << json::Value(json::Object{
                {"verdict", spelling(J.Result)},
                {"reason", jsonText(J.Reason)},
                {"device", jsonText(deviceName(T))},
                {"compiler", jsonText(T.Setup.Compiler)},
                {"programs", json::Array(map_range(T.Outcomes, toJson))},
                {"notes", jsonTexts(J.Notes)}})
         << "\n";
}

} // namespace

Verdict conclude(const Trial &T, Format As) {
  Judgement J = judge(T);
  if (T.Setup.Target == Device::Guarded)
    J.Notes.push_back(std::string("note: ") + GuardLimits);
  (As == Format::Json ? printJson : printTable)(T, J);
  if (Error E = flushOutput())
    return giveUp(std::move(E));
  return J.Result;
}

Verdict giveUp(Error E) {
  errs() << "rowmap verify: error: " << toString(std::move(E)) << "\n";
  return Verdict::CouldNotTell;
}

} // namespace rowmap::verify

//===- Plan.cpp - What was built, and how to run it -----------------------===//

#include "tool/verify/run/Plan.h"
#include "tool/support/Files.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rowmap::verify {

static constexpr char PlanFile[] = "plan.json";

json::Value jsonText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

json::Array jsonTexts(ArrayRef<std::string> Texts) {
  return json::Array(map_range(Texts, jsonText));
}

static json::Value toJSON(const Program &P) {
  json::Object Edited;
  for (const auto &[File, Lines] : P.Edited)
    Edited[json::isUTF8(File) ? File : json::fixUTF8(File)] = Lines;
  return json::Object{{"name", P.Name},
                      {"edited", std::move(Edited)},
                      {"built", P.Built},
                      {"build_error", jsonText(P.BuildError)},
                      {"findings_left", jsonTexts(P.FindingsLeft)}};
}

static bool fromJSON(const json::Value &V, Program &P, json::Path Where) {
  json::ObjectMapper M(V, Where);
  return M && M.map("name", P.Name) && M.map("built", P.Built) &&
         M.map("build_error", P.BuildError) && M.map("edited", P.Edited) &&
         M.map("findings_left", P.FindingsLeft);
}

static bool fromJSON(const json::Value &V, Plan &P, json::Path Where) {
  json::ObjectMapper M(V, Where);
  int Target = 0;
  bool Complete =
      M && M.map("device", Target) && M.map("compiler", P.Compiler) &&
      M.map("probe", P.Probe) && M.map("runtime", P.Runtime) &&
      M.map("project", P.ProjectRoot) && M.map("needs_gpu", P.NeedsGpu) &&
      M.map("shares_memory", P.SharesMemory) && M.map("args", P.Run.Args) &&
      M.map("command", P.Run.ShellCommand) &&
      M.map("timeout", P.Run.TimeLimit) &&
      M.map("tolerance", P.Run.Tolerance) &&
      M.map("ignore_lines", P.Run.IgnoredLines) &&
      M.map("programs", P.Programs) && M.map("notes", P.Notes);
  P.Target = static_cast<Device>(Target);
  return Complete && !P.Programs.empty();
}

Error savePlan(const Plan &P, StringRef Folder) {
  // These must arrive byte for byte.
  for (StringRef Text : concat<const std::string>(
           P.Run.Args, P.Run.IgnoredLines, ArrayRef(P.Run.ShellCommand),
           ArrayRef(P.ProjectRoot)))
    if (!json::isUTF8(Text))
      return createStringError("a bundle can't hold '" + Text +
                               "', which is not UTF-8");
  json::Value V = json::Object{
      {"device", static_cast<int>(P.Target)},
      {"compiler", jsonText(P.Compiler)},
      {"probe", P.Probe},
      {"runtime", jsonText(P.Runtime)},
      {"project", P.ProjectRoot},
      {"needs_gpu", P.NeedsGpu},
      {"shares_memory", P.SharesMemory},
      {"args", P.Run.Args},
      {"command", P.Run.ShellCommand},
      {"timeout", P.Run.TimeLimit},
      {"tolerance", P.Run.Tolerance},
      {"ignore_lines", P.Run.IgnoredLines},
      {"programs", json::Array(map_range(
                       P.Programs, [](const auto &P) { return toJSON(P); }))},
      {"notes", jsonTexts(P.Notes)}};
  return writeText(joinPath(Folder, PlanFile), formatv("{0:2}\n", V).str());
}

Expected<Plan> loadPlan(StringRef Folder) {
  std::string File = joinPath(Folder, PlanFile);
  Expected<Plan> P = json::parse<Plan>(textOrEmpty(File));
  if (!P)
    return createFileError(File, P.takeError());
  return P;
}

} // namespace rowmap::verify

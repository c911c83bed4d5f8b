//===- Measurement.cpp - Reads what the probes reported -------------------===//

#include "tool/verify/run/Measurement.h"
#include "tool/support/Files.h"
#include "tool/support/Json.h"
#include "tool/support/LlvmPaths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rowmap::verify {
namespace {

uint64_t number(const json::Object &O, StringRef Key) {
  return O.getInteger(Key).value_or(0);
}

/// "file:line" for an instruction, then for each call that it is inlined at.
/// Empty without a symbolizer or debug information.
Strings symbolize(const json::Object &Site) {
  StringRef Object = Site.getString("object").value_or("");
  uint64_t Offset = number(Site, "offset");
  for (const std::string &Tool :
       Strings{llvmTool("llvm-addr2line"), "llvm-addr2line", "addr2line"}) {
    auto Answer = expectedToOptional(
        capture({{Tool, "-i", "-e", Object.str(), "0x" + utohexstr(Offset)}}));
    if (!Answer || !Answer->Succeeded)
      continue;
    Strings Places;
    for (StringRef Line : split(StringRef(Answer->Text).trim(), '\n')) {
      Line = Line.split(" (discriminator").first;
      if (Line.starts_with("/") && !Line.ends_with(":0") &&
          isDigit(Line.back()))
        Places.push_back(Line.str());
    }
    return Places;
  }
  return {};
}

std::string showPlace(StringRef Place, const Program &Of) {
  std::string Marker = "/" + Of.Name + "/" + CopyFolder;
  if (size_t At = Place.find(Marker + "/"); At != StringRef::npos)
    Place = Place.substr(At + Marker.size());
  return cli::displayPath(withUsersLines(Place, Of.Edited));
}

/// The allocation and its caller, passing over the standard library's code.
Strings allocationPlaces(const json::Array &Chain) {
  Strings Places;
  for (const json::Value &Call : Chain) {
    const json::Object *Site = Call.getAsObject();
    if (!Site || Places.size() >= 2)
      break;
    for (std::string &Place : symbolize(*Site))
      if (!StringRef(Place).contains("/include/c++/") && Places.size() < 2)
        Places.push_back(std::move(Place));
  }
  return Places;
}

/// Empty if there is no debug information.
std::string kernelPlace(const json::Object &Fault) {
  if (uint64_t Line = number(Fault, "line"))
    return formatv("{0}:{1}", Fault.getString("file").value_or(""), Line);
  const json::Object *Code = Fault.getObject("kernel");
  Strings Places = Code ? symbolize(*Code) : Strings();
  return Places.empty() ? "" : Places.back();
}

std::string describeFault(const json::Object &Fault, const Program &Of) {
  std::string Place = kernelPlace(Fault);
  std::string Text = formatv(
      "{0} {1}",
      Place.empty() ? "a kernel" : "the kernel at " + showPlace(Place, Of),
      Fault.getString("what").value_or(""));
  const char *Link = " allocated at ";
  if (const json::Array *Chain = Fault.getArray("allocated_by"))
    for (const std::string &Place : allocationPlaces(*Chain))
      Text += std::exchange(Link, ", called from ") + showPlace(Place, Of);
  return Text;
}

} // namespace

Measurement readMeasurement(StringRef Report, const Program &Of) {
  Measurement M;
  for (StringRef Line : split(Report, '\n')) {
    auto Parsed = expectedToOptional(json::parse(jsonText(Line)));
    const json::Object *O = Parsed ? Parsed->getAsObject() : nullptr;
    if (!O)
      continue;
    M.DeviceType = O->getString("device").value_or("");
    for (auto [Key, Count] : CountKeys)
      M.*Count += number(*O, Key);
    M.GuardGaps += number(*O, "guard_gaps");
    M.KeepsData |= O->getBoolean("keeps_data") == true;
    M.BlindSpot = O->getString("blind_spot").value_or(M.BlindSpot).str();
    if (const json::Object *Fault = O->getObject("fault"))
      M.Fault = describeFault(*Fault, Of);
    else if (uint64_t Code = number(*O, "device_error"))
      M.Fault =
          formatv("a kernel {0} (CUDA error {1})",
                  Code == 700 ? "touched an illegal address" : "failed", Code);
  }
  return M;
}

} // namespace rowmap::verify

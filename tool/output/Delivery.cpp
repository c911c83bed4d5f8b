//===- Delivery.cpp - Writes fixes in the form asked for ------------------===//

#include "tool/output/Delivery.h"
#include "tool/output/Diff.h"
#include "tool/output/Formats.h"
#include "tool/output/Outputs.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

/// Whether the request is an -o onto another file than its input.
bool writesCopy(const Request &R) {
  return R.Do == Action::Copy &&
         realPath(R.Operand) != realPath(R.Paths.front());
}

/// The text of \p File with its fixes, of which there may be none.
Expected<std::string> fixedText(const Report &Found, const std::string &File) {
  auto Original = MemoryBuffer::getFile(File);
  if (!Original)
    return createFileError(displayPath(File), Original.getError());
  return Found.fixedTexts()
      .try_emplace(File, (*Original)->getBuffer())
      .first->second;
}

Error checkCopy(const Request &R, const Proposal &Made,
                std::vector<std::string> Inputs) {
  if (!sys::fs::is_directory(sys::path::parent_path(absolutePath(R.Operand))))
    return createStringError("can't write '" + R.Operand +
                             "': its directory doesn't exist");
  std::string File = realPath(R.Paths.front());
  // Not the files of other jobs: a project may well compile the copy.
  for (const auto &[Read, Readers] : Made.Found.Readers)
    if (any_of(Readers, [&](unsigned Index) {
          return realPath(Made.Jobs[Index].File) == File;
        }))
      Inputs.push_back(Read);
  Expected<std::string> Fixed = fixedText(Made.Found, File);
  if (!Fixed)
    return Fixed.takeError();
  return checkCopyOutput(R.Operand, Inputs, textOrEmpty(File), *Fixed);
}

/// Reports that a write failed, and withholds the fixes of \p Files.
void writeFailed(Error E, const std::set<std::string> &Files, Proposal &Made) {
  std::string Problem = toString(std::move(E));
  errs() << "rowmap: error: " << Problem << "\n";
  Made.withhold(Files, {Problem, "run rowmap again once that is put right"});
  Made.HadTrouble = true;
}

void editInPlace(Proposal &Made) {
  for (const auto &[File, Text] : Made.Found.fixedTexts()) {
    if (Error E = replaceFile(File, Made.Found.Texts.at(File), Text))
      writeFailed(std::move(E), {File}, Made);
    else if (auto Mode = sys::fs::getPermissions(File);
             Mode && !(*Mode & sys::fs::all_write))
      errs() << "rowmap: note: '" << displayPath(File)
             << "' is read-only; it was edited, and keeps its mode\n";
  }
}

void writeCopy(const Request &R, Proposal &Made) {
  std::string File = realPath(R.Paths.front());
  Expected<std::string> Text = fixedText(Made.Found, File);
  if (Error E =
          Text ? writeFixedCopy(R.Operand, File, *Text) : Text.takeError())
    writeFailed(std::move(E), {File}, Made);
}

void printPatch(const Report &Found, ArrayRef<HeaderWrite> Headers) {
  auto Edits = Found.edits();
  if (Edits.empty())
    return;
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

void supplyHeader(const Request &R, Proposal &Made) {
  ArrayRef<HeaderWrite> Writes = Made.Header.Writes;
  if (R.AlsoWriteHeader ||
      (!Writes.empty() && (R.editsFiles() || R.Do == Action::ExportFixes))) {
    if (Error E = writeHeaders(Made.Header, Made.HeaderPath))
      writeFailed(std::move(E), Made.headerUsers(), Made);
  } else if (!Writes.empty() && R.Do == Action::Report && R.givesFixes()) {
    errs() << "rowmap: note: the fixes need a new '"
           << displayPath(Writes.front().Path)
           << "', which --write-header writes\n";
  }
}

} // namespace

Error checkDelivery(const Request &R, const Project &P, const Proposal &Made) {
  for (const auto &[File, Edits] : Made.Found.edits())
    if (!R.EditOnlyIn.empty() && !isWithin(File, R.EditOnlyIn))
      return createStringError("the fix edits '" + File +
                               "', which is not reached through the copy; "
                               "include it by a relative name, or through -I");
  std::vector<std::string> Inputs = R.Paths;
  Inputs.push_back(Made.HeaderPath);
  if (writesCopy(R) && !Made.HadTrouble)
    return checkCopy(R, Made, std::move(Inputs));
  if (R.Do != Action::ExportFixes)
    return Error::success();
  append_range(Inputs, make_first_range(Made.Found.Readers));
  for (const Job &J : concat<const Job>(P.Jobs, P.Others))
    Inputs.push_back(J.File);
  return checkOutput("--export-fixes", R.Operand, Inputs, "a file of fixes",
                     [](const std::string &File) {
                       return textOrEmpty(File).starts_with(
                           "---\nMainSourceFile:");
                     });
}

void deliver(const Request &R, Proposal &Made) {
  auto IsStopped = [&] { return R.Do == Action::Copy && Made.HadTrouble; };
  // The header comes first, so that no file is ever left without it.
  if (!IsStopped())
    supplyHeader(R, Made);
  if (IsStopped())
    return;
  if (writesCopy(R))
    writeCopy(R, Made);
  else if (R.editsFiles())
    editInPlace(Made);
  else if (R.Do == Action::Diff)
    printPatch(Made.Found, R.AlsoWriteHeader ? ArrayRef<HeaderWrite>()
                                             : ArrayRef(Made.Header.Writes));
  else if (R.Do == Action::ExportFixes)
    if (Error E = writeFile(
            R.Operand, toReplacementsYaml(Made.Found, Made.Jobs.front().File)))
      writeFailed(std::move(E), {}, Made);
}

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

} // namespace rowmap::cli

//===- QuickFixes.cpp - Makes a quick fix bring rowmap.h ------------------===//

#include "tool/clangd/QuickFixes.h"
#include "rules/core/Paths.h"
#include "tool/clangd/Workspace.h"
#include "tool/support/Json.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace rowmap::clangd {

namespace {

/// clangd's command that has the editor apply the edit in its argument.
constexpr StringLiteral ApplyFix = "clangd.applyFix";

/// A field that is added to that argument: the file that needs a header.
constexpr StringLiteral HeaderRequest = "rowmapHeaderFor";

std::string uriOf(StringRef Path) {
  return "file://" + cli::percentEncoded(Path);
}

std::string pathOf(StringRef Uri) {
  Uri.consume_front("file://");
  std::string Path;
  while (!Uri.empty()) {
    uint8_t Byte = Uri.front();
    bool IsEscape = Byte == '%' && Uri.size() >= 3 &&
                    tryGetHexFromNibbles(Uri[1], Uri[2], Byte);
    Path += static_cast<char>(Byte);
    Uri = Uri.drop_front(IsEscape ? 3 : 1);
  }
  return Path;
}

/// A `TextDocumentEdit` for whichever version the editor has.
Object documentEdit(StringRef Uri, Array Edits) {
  return Object{
      {"textDocument", Object{{"uri", Uri.str()}, {"version", nullptr}}},
      {"edits", std::move(Edits)}};
}

/// The `documentChanges` of a `WorkspaceEdit` of clangd's, in either form.
Array documentChanges(const Object &Edit) {
  if (const Array *Changes = Edit.getArray("documentChanges"))
    return *Changes;
  Array Changes;
  if (const Object *ByFile = Edit.getObject("changes"))
    for (const auto &[Uri, Edits] : *ByFile)
      Changes.push_back(documentEdit(Uri, *Edits.getAsArray()));
  return Changes;
}

/// The file in which \p Edit adds calls of the header, if there is one.
std::optional<std::string> headerUser(const Object &Edit) {
  for (const json::Value &Change : documentChanges(Edit))
    for (const json::Value &Text : *Change.getAsObject()->getArray("edits"))
      if (cli::usesHeader(*Text.getAsObject()->getString("newText")))
        return pathOf(
            *Change.getAsObject()->getObject("textDocument")->getString("uri"));
  return std::nullopt;
}

cli::HeaderPlan planFor(StringRef User, const cli::FileTexts &Unsaved) {
  cli::HeaderPlace Place = headerPlaceOf(User);
  if (Place.Path.empty())
    return {};
  return planHeader(Place, cli::HeaderGoal::Sufficient, Unsaved);
}

/// The `TextEdit` that turns the text \p Old of a header into \p New. The top,
/// which may be in any encoding, is the same in both, and is left alone.
Object replacement(StringRef Old, StringRef New) {
  size_t Same = std::ranges::mismatch(Old, New).in1 - Old.begin();
  size_t Start = Old.take_front(Same).rfind('\n') + 1;
  StringRef Text = New.substr(Start);
  Text.consume_front("\xEF\xBB\xBF");
  auto Position = [&](size_t Offset) {
    StringRef Before = Old.take_front(Offset);
    return Object{{"line", Before.count('\n')},
                  {"character", Offset - (Before.rfind('\n') + 1)}};
  };
  return Object{{"range", Object{{"start", Position(Start)},
                                 {"end", Position(Old.size())}}},
                {"newText", jsonText(Text)}};
}

Object withWrites(const Object &Edit, ArrayRef<cli::HeaderWrite> Writes) {
  Array Changes;
  for (const auto &[Path, Old, New] : Writes) {
    if (!Old)
      Changes.push_back(Object{{"kind", "create"}, {"uri", uriOf(Path)}});
    Changes.push_back(
        documentEdit(uriOf(Path), Array{replacement(Old.value_or(""), New)}));
  }
  for (json::Value &Change : documentChanges(Edit))
    Changes.push_back(std::move(Change));
  return Object{{"documentChanges", std::move(Changes)}};
}

std::string refusalText(const cli::Refusal &Why) {
  return jsonText(RefusalLead + Why.Reason + "; " + Why.Remedy);
}

void supplyToAction(Object &Action, Object &Edit, bool EditorCreatesFiles) {
  std::optional<std::string> User = headerUser(Edit);
  if (!User)
    return;
  cli::HeaderPlan Plan =
      planFor(*User, EditorCreatesFiles ? openHeaders() : cli::FileTexts());
  if (Plan.Obstacle) {
    Action.erase("edit");
    Action.erase("isPreferred");
    Action["title"] = refusalText(*Plan.Obstacle);
    Action["disabled"] = Object{{"reason", refusalText(*Plan.Obstacle)}};
  } else if (!Plan.Writes.empty() && EditorCreatesFiles) {
    Edit = withWrites(Edit, Plan.Writes);
  } else if (!Plan.Writes.empty()) {
    Object Request{{"changes", Object()}, {HeaderRequest, uriOf(*User)}};
    Action["command"] = Object{{"title", "write rowmap.h"},
                               {"command", ApplyFix},
                               {"arguments", Array{std::move(Request)}}};
  }
}

/// An editor without `CodeAction`s gets each quick fix as a command.
void supplyToCommand(Object &Command) {
  Object &Edit = *Command.getArray("arguments")->front().getAsObject();
  std::optional<std::string> User = headerUser(Edit);
  if (!User)
    return;
  if (cli::HeaderPlan Plan = planFor(*User, {}); Plan.Obstacle) {
    Edit = Object{{"changes", Object()}};
    Command["title"] = refusalText(*Plan.Obstacle);
  } else {
    Edit[HeaderRequest] = uriOf(*User);
  }
}

} // namespace

bool editorCreatesFiles(const Object &Initialize) {
  const Object *Abilities = &Initialize;
  for (StringRef Key : {"capabilities", "workspace", "workspaceEdit"})
    if (Abilities = Abilities->getObject(Key); !Abilities)
      return false;
  const Array *Operations = Abilities->getArray("resourceOperations");
  return Operations && is_contained(*Operations, json::Value("create"));
}

void supplyHeader(Object &Action, bool EditorCreatesFiles) {
  if (Action.getString("command") == ApplyFix)
    supplyToCommand(Action);
  else if (Object *Edit = Action.getObject("edit");
           Edit && Action.getString("kind") == "quickfix")
    supplyToAction(Action, *Edit, EditorCreatesFiles);
}

Error writeRequestedHeader(const Object &Command) {
  const Array *Arguments = Command.getArray("arguments");
  if (!Arguments || Arguments->empty() || !Arguments->front().getAsObject())
    return Error::success();
  std::optional<StringRef> User =
      Arguments->front().getAsObject()->getString(HeaderRequest);
  if (!User)
    return Error::success();
  cli::HeaderPlan Plan = planFor(pathOf(*User), {});
  if (Plan.Obstacle)
    return createStringError(refusalText(*Plan.Obstacle));
  for (const cli::HeaderWrite &Write : Plan.Writes)
    if (Error E = Write.perform())
      return E;
  return Error::success();
}

} // namespace rowmap::clangd

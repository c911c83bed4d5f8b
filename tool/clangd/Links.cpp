//===- Links.cpp - Links each finding to its check's page -----------------===//
//
// clangd takes every clang-tidy check for one of LLVM's, with a page there.
//
//===----------------------------------------------------------------------===//

#include "rules/core/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::clangd {

struct PublishDiagnosticsParams;
using ToJSON = json::Value(const PublishDiagnosticsParams &);

ToJSON realToJSON asm("__real_" ROWMAP_DIAGNOSTICS_TO_JSON);
ToJSON withOwnLinks asm("__wrap_" ROWMAP_DIAGNOSTICS_TO_JSON);

static std::string pageOf(StringRef Check) {
  std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  return cli::realPath(("../" ROWMAP_DOC_DIR "/checks/" + Check + ".md").str(),
                       sys::path::parent_path(Self));
}

json::Value withOwnLinks(const PublishDiagnosticsParams &Params) {
  json::Value Message = realToJSON(Params);
  for (json::Value &Entry : *Message.getAsObject()->getArray("diagnostics")) {
    json::Object &Diagnostic = *Entry.getAsObject();
    StringRef Check = Diagnostic.getString("code").value_or("");
    if (json::Object *Link = Diagnostic.getObject("codeDescription");
        Link && Check.starts_with("rowmap-"))
      (*Link)["href"] = "file://" + cli::percentEncoded(pageOf(Check));
  }
  return Message;
}

} // namespace rowmap::clangd

//===- Links.cpp - Links each finding to its check's page -----------------===//
//
// clangd takes every clang-tidy check for one of LLVM's, with a page there.
//
//===----------------------------------------------------------------------===//

#include "tool/support/Files.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace rowmap::clangd {

struct PublishDiagnosticsParams;
using ToJSON = json::Value(const PublishDiagnosticsParams &);

ToJSON realToJSON asm("__real_" ROWMAP_DIAGNOSTICS_TO_JSON);
ToJSON withOwnLinks asm("__wrap_" ROWMAP_DIAGNOSTICS_TO_JSON);

json::Value withOwnLinks(const PublishDiagnosticsParams &Params) {
  json::Value Message = realToJSON(Params);
  for (json::Value &Entry : *Message.getAsObject()->getArray("diagnostics")) {
    json::Object &Diagnostic = *Entry.getAsObject();
    StringRef Check = Diagnostic.getString("code").value_or("");
    if (json::Object *Link = Diagnostic.getObject("codeDescription");
        Link && Check.starts_with("rowmap-"))
      (*Link)["href"] =
          "file://" + cli::percentEncoded(installedPath(
                          ROWMAP_DOC_DIR "/checks/" + Check + ".md"));
  }
  return Message;
}

} // namespace rowmap::clangd

//===- Messages.cpp - Stands between clangd and the editor ----------------===//
//
// Passes all messages on. It links each finding to its check's page, and shows
// QuickFixes.h the messages that concern it.
//
//===----------------------------------------------------------------------===//

#include "tool/clangd/QuickFixes.h"
#include "tool/support/Files.h"
#include <mutex>

using namespace llvm;

// clangd's headers are not packaged. This is the interface of its Transport.h.
namespace clang::clangd {
class Transport {
public:
  class MessageHandler {
  public:
    virtual ~MessageHandler() = default;
    virtual bool onNotify(StringRef Method, json::Value Params) = 0;
    virtual bool onCall(StringRef Method, json::Value Params,
                        json::Value ID) = 0;
    virtual bool onReply(json::Value ID, Expected<json::Value> Result) = 0;
  };

  virtual ~Transport() = default;
  virtual void notify(StringRef Method, json::Value Params) = 0;
  virtual void call(StringRef Method, json::Value Params, json::Value ID) = 0;
  virtual void reply(json::Value ID, Expected<json::Value> Result) = 0;
  virtual Error loop(MessageHandler &Server) = 0;
};
} // namespace clang::clangd

namespace rowmap::clangd {

using clang::clangd::Transport;
using NewTransport = std::unique_ptr<Transport>(FILE *, raw_ostream &,
                                                raw_ostream *, bool, int);

NewTransport realNewTransport asm("__real_" ROWMAP_NEW_TRANSPORT);
NewTransport newTransport asm("__wrap_" ROWMAP_NEW_TRANSPORT);

namespace {

/// clangd takes every clang-tidy check for one of LLVM's, with a page there.
void linkToOwnPage(json::Object &Diagnostic) {
  StringRef Check = Diagnostic.getString("code").value_or("");
  if (json::Object *Link = Diagnostic.getObject("codeDescription");
      Link && Check.starts_with("rowmap-"))
    (*Link)["href"] =
        "file://" + cli::percentEncoded(installedPath(
                        ROWMAP_DOC_DIR "/checks/" + Check + ".md"));
}

class Relay : public Transport, Transport::MessageHandler {
public:
  explicit Relay(std::unique_ptr<Transport> Editor)
      : Editor(std::move(Editor)) {}

  Error loop(MessageHandler &Handler) override {
    Server = &Handler;
    return Editor->loop(*this);
  }

  void notify(StringRef Method, json::Value Params) override {
    std::scoped_lock Guard(Lock);
    if (Method == "textDocument/publishDiagnostics")
      for (json::Value &Found :
           *Params.getAsObject()->getArray("diagnostics")) {
        linkToOwnPage(*Found.getAsObject());
        // Some editors have the quick fixes sent along with the findings.
        supplyHeaders(Found.getAsObject()->getArray("codeActions"));
      }
    Editor->notify(Method, std::move(Params));
  }

  void call(StringRef Method, json::Value Params, json::Value ID) override {
    std::scoped_lock Guard(Lock);
    Editor->call(Method, std::move(Params), std::move(ID));
  }

  void reply(json::Value ID, Expected<json::Value> Result) override {
    std::scoped_lock Guard(Lock);
    if (std::erase(ActionRequests, ID) && Result)
      supplyHeaders(Result->getAsArray());
    Editor->reply(std::move(ID), std::move(Result));
  }

private:
  bool onNotify(StringRef Method, json::Value Params) override {
    return Server->onNotify(Method, std::move(Params));
  }

  bool onCall(StringRef Method, json::Value Params, json::Value ID) override {
    if (const json::Object *Fields = Params.getAsObject())
      if (Error E = inspect(Method, *Fields, ID)) {
        reply(std::move(ID), std::move(E));
        return true;
      }
    return Server->onCall(Method, std::move(Params), std::move(ID));
  }

  bool onReply(json::Value ID, Expected<json::Value> Result) override {
    return Server->onReply(std::move(ID), std::move(Result));
  }

  Error inspect(StringRef Method, const json::Object &Params,
                const json::Value &ID) {
    std::scoped_lock Guard(Lock);
    if (Method == "initialize")
      CreatesFiles = editorCreatesFiles(Params);
    else if (Method == "textDocument/codeAction")
      ActionRequests.push_back(ID);
    else if (Method == "workspace/executeCommand")
      return writeRequestedHeader(Params);
    return Error::success();
  }

  void supplyHeaders(json::Array *Actions) const {
    if (Actions)
      for (json::Value &Action : *Actions)
        supplyHeader(*Action.getAsObject(), CreatesFiles);
  }

  std::unique_ptr<Transport> Editor;
  MessageHandler *Server = nullptr;
  std::mutex Lock;
  bool CreatesFiles = false;
  /// The IDs of the requests for code actions that have no reply yet.
  std::vector<json::Value> ActionRequests;
};

} // namespace

std::unique_ptr<Transport> newTransport(FILE *In, raw_ostream &Out,
                                        raw_ostream *Mirror, bool IsPretty,
                                        int Style) {
  return std::make_unique<Relay>(
      realNewTransport(In, Out, Mirror, IsPretty, Style));
}

} // namespace rowmap::clangd

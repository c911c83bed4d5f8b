//===- PragmaRecorder.cpp - What only the preprocessor sees ---------------===//

#include "rules/model/parse/PragmaRecorder.h"
#include "rules/model/parse/ContainerSections.h"
#include "rules/model/parse/HiddenLengths.h"
#include "rules/model/parse/PragmaTokens.h"
#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace rowmap {

/// Takes the place of the diagnostics engine's client for as long as it lives,
/// and passes on all but the errors that the recorder holds back.
class PragmaRecorder::ErrorFilter : public DiagnosticConsumer {
public:
  explicit ErrorFilter(PragmaRecorder &Recorder)
      : Recorder(Recorder), Engine(Recorder.PP.getDiagnostics()),
        Client(*Engine.getClient()), OwnedClient(Engine.takeClient()) {
    Engine.setClient(this, /*ShouldOwnClient=*/false);
  }

  ~ErrorFilter() override {
    if (Engine.getClient() == this)
      Engine.setClient(&Client, OwnedClient.release() != nullptr);
  }

  void BeginSourceFile(const LangOptions &Options,
                       const Preprocessor *Source) override {
    Client.BeginSourceFile(Options, Source);
  }
  void EndSourceFile() override { Client.EndSourceFile(); }
  bool IncludeInDiagnosticCounts() const override {
    return Client.IncludeInDiagnosticCounts();
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level != DiagnosticsEngine::Note) {
      const SourceLocation Pragma = Level == DiagnosticsEngine::Error
                                        ? Recorder.pragmaToHold(Info)
                                        : SourceLocation();
      IsHolding = Pragma.isValid();
      if (IsHolding)
        Recorder.Held.push_back({Pragma});
    }
    if (IsHolding) {
      Recorder.Held.back().Messages.emplace_back(Level, Info);
      return;
    }
    DiagnosticConsumer::HandleDiagnostic(Level, Info);
    Client.HandleDiagnostic(Level, Info);
  }

private:
  PragmaRecorder &Recorder;
  DiagnosticsEngine &Engine;
  DiagnosticConsumer &Client;
  std::unique_ptr<DiagnosticConsumer> OwnedClient;
  bool IsHolding = false;
};

/// Clang's parser knows the names of these clauses but has no code for them,
/// and never returns from one. It goes by the spelling, so without its last
/// letter such a clause is reported as unknown.
static void disguiseEndlessClauses(MutableArrayRef<Token> Directive) {
  static constexpr StringRef Endless[] = {
      "adjust_args",   "append_args",
      "apply",         "cancellation_construct_type",
      "collector",     "combiner",
      "counts",        "device_safesync",
      "graph_id",      "graph_reset",
      "inbranch",      "indirect",
      "induction",     "inductor",
      "init_complete", "initializer",
      "interop",       "link",
      "local",         "memory_order",
      "memscope",      "notinbranch",
      "otherwise",     "replayable",
      "safesync",      "transparent",
      "when"};
  // These directives have parsers of their own.
  if (llvm::is_contained({"begin", "declare", "metadirective"},
                         nameOf(Directive.front())))
    return;
  int Depth = 0;
  for (Token &Next : Directive.drop_front()) {
    Depth += Next.is(tok::l_paren) - Next.is(tok::r_paren);
    if (Depth == 0 && llvm::is_contained(Endless, nameOf(Next)))
      Next.setLength(Next.getLength() - 1);
  }
}

/// Hands the parser a directive between the markers that it expects.
class PragmaRecorder::Handler : public PragmaHandler {
public:
  Handler(StringRef Name, PragmaRecorder &Recorder)
      : PragmaHandler(Name), Recorder(Recorder) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &) override {
    const bool IsOpenMP = getName() == "omp";
    std::vector<Token> Tokens = takeLine(PP);
    Tokens.back() = makeToken(IsOpenMP ? tok::annot_pragma_openmp_end
                                       : tok::annot_pragma_openacc_end,
                              Tokens.back().getLocation());
    Tokens.insert(Tokens.begin(),
                  makeToken(IsOpenMP ? tok::annot_pragma_openmp
                                     : tok::annot_pragma_openacc,
                            Introducer.Loc));
    hideSubscripts(Tokens, PP);
    if (IsOpenMP)
      prepareOpenMP(Tokens, PP);
    else
      hideLowerBounds(Tokens, PP);
    putBack(PP, Tokens, /*ExpandsMacros=*/true);
  }

private:
  void prepareOpenMP(std::vector<Token> &Tokens, Preprocessor &PP) {
    disguiseEndlessClauses(MutableArrayRef(Tokens).drop_front());
    if (nameOf(Tokens[1]) != "target")
      return;
    const SourceLocation Pragma = Tokens.front().getLocation();
    if (const unsigned Hidden = hideOuterLengths(Tokens, PP)) {
      Recorder.HiddenLengths[Pragma] = Hidden;
      for (const Token &Part : Tokens)
        Recorder.PragmaOfToken[Part.getLocation()] = Pragma;
    }
  }

  PragmaRecorder &Recorder;
};

PragmaRecorder::PragmaRecorder(Preprocessor &PP) : PP(PP) {}
PragmaRecorder::~PragmaRecorder() = default;

PragmaRecorder &PragmaRecorder::attach(Preprocessor &PP) {
  auto *Recorder = new PragmaRecorder(PP);
  PP.addPPCallbacks(std::unique_ptr<PragmaRecorder>(Recorder));
  return *Recorder;
}

void PragmaRecorder::PragmaDirective(SourceLocation Loc, PragmaIntroducerKind) {
  if (PP.getSourceManager().isInSystemHeader(Loc))
    return;
  Pragmas.push_back(Loc);
  const LangOptions &Language = PP.getLangOpts();
  if (Pragmas.size() > 1 || !(Language.OpenMP || Language.OpenACC))
    return;
  // The parser adds its handler after the checks are made, and removes
  // whichever has that name when it is done.
  const auto Replace = [&](StringRef Name) {
    Handlers.push_back(std::make_unique<Handler>(Name, *this));
    PP.RemovePragmaHandler(Handlers.back().get());
    PP.AddPragmaHandler(Handlers.back().get());
  };
  if (Language.OpenMP)
    Replace("omp");
  if (Language.OpenACC)
    Replace("acc");
  Filter = std::make_unique<ErrorFilter>(*this);
  // Held errors count toward the limit, and reaching it loses instantiations.
  PP.getDiagnostics().setErrorLimit(0);
}

SourceLocation PragmaRecorder::pragmaToHold(const Diagnostic &Error) const {
  const SourceLocation At = Error.getLocation();
  if (At.isInvalid())
    return {};
  if (Error.getID() != diag::err_acc_typecheck_subarray_value &&
      Error.getID() != diag::err_acc_construct_one_clause_of)
    return PragmaOfToken.lookup(At);
  for (const SourceLocation Pragma : llvm::reverse(Pragmas))
    if (!(At < Pragma) && PP.getSourceManager().isWrittenInSameFile(Pragma, At))
      return Pragma;
  return {};
}

void PragmaRecorder::SourceRangeSkipped(SourceRange Range, SourceLocation) {
  if (!PP.getSourceManager().isInSystemHeader(Range.getBegin()))
    Skipped.push_back(Range);
}

void PragmaRecorder::releaseErrors() {
  Filter.reset();
  for (HeldError &Error : Held)
    if (!std::exchange(Error.IsExplained, true))
      for (const StoredDiagnostic &Message : Error.Messages)
        PP.getDiagnostics().Report(Message);
}

} // namespace rowmap

//===- TidyOptions.cpp - The checks, and which of them run ----------------===//

#include "tool/project/TidyOptions.h"
#include "clang-tidy/ClangTidy.h"
#include "clang-tidy/ClangTidyModule.h"
#include "clang-tidy/GlobList.h"
#include "rules/core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace clang::tidy;

namespace rowmap::cli {

/// The keys of the StringMap \p Named that start with \p Prefix, sorted.
static std::vector<std::string> namesIn(const auto &Named, StringRef Prefix) {
  std::vector<std::string> Names;
  for (const auto &Entry : Named)
    if (Entry.getKey().starts_with(Prefix))
      Names.push_back(Entry.getKey().str());
  sort(Names);
  return Names;
}

const std::vector<std::string> &allChecks() {
  static const std::vector<std::string> Names = [] {
    ClangTidyCheckFactories Factories;
    for (const auto &Module : ClangTidyModuleRegistry::entries())
      Module.instantiate()->addCheckFactories(Factories);
    return namesIn(Factories, "rowmap-");
  }();
  return Names;
}

StringRef checkPage(StringRef Check) {
  static const StringMap<StringRef> Pages = {
#include "tool/project/CheckPages.inc"
  };
  return Pages.lookup(Check.str() + ".md");
}

std::string checkSummary(StringRef Check) {
  StringRef AfterTitle = checkPage(Check).split('\n').second.ltrim();
  SmallVector<StringRef> Words;
  SplitString(AfterTitle.split("\n\n").first, Words);
  return join(Words, " ");
}

static SmallVector<StringRef> splitGlobs(StringRef List) {
  SmallVector<StringRef> Globs;
  SplitString(List, Globs, ", \t\r\n");
  return Globs;
}

/// The options that the checks store, sorted.
static const std::vector<std::string> &allOptions() {
  static const std::vector<std::string> Names = [] {
    ClangTidyOptions Defaults;
    Defaults.Checks = "-*,rowmap-*";
    ClangTidyOptions::OptionMap Stored =
        getCheckOptions(Defaults, /*AllowEnablingAnalyzerAlphaCheckers=*/false,
                        /*ExperimentalCustomChecks=*/false);
    return namesIn(Stored, "rowmap");
  }();
  return Names;
}

/// The checks that the list \p Globs turns on.
static std::vector<std::string> checksIn(StringRef Globs) {
  GlobList Filter(Globs);
  std::vector<std::string> Checks = allChecks();
  erase_if(Checks, [&](StringRef Name) { return !Filter.contains(Name); });
  return Checks;
}

std::vector<std::string> selectChecks(StringRef Configured,
                                      StringRef Requested) {
  // A list that turns checks on by name means those alone. One that names none
  // was written for other checks, and its `-*` doesn't count.
  SmallVector<StringRef> Globs = splitGlobs(Configured);
  if (none_of(Globs, [](StringRef G) {
        return G.starts_with("rowmap") && !checksIn(G).empty();
      })) {
    erase_if(Globs, [](StringRef G) { return !G.starts_with("-rowmap"); });
    Globs.insert(Globs.begin(), "*");
  }
  SmallVector<StringRef> Overrides = splitGlobs(Requested);
  if (!Overrides.empty() && !Overrides.front().starts_with("-"))
    Globs.clear();
  append_range(Globs, Overrides);
  return checksIn(join(Globs, ","));
}

Error validateChecks(StringRef Requested) {
  for (StringRef Glob : splitGlobs(Requested)) {
    Glob.consume_front("-");
    if (checksIn(Glob).empty())
      return createStringError("no check matches '" + Glob +
                               "'; see 'rowmap --list-checks'");
  }
  if (!Requested.empty() && selectChecks("", Requested).empty())
    return createStringError("--checks leaves no check on");
  return Error::success();
}

/// Whether \p Name is meant for rowmap: it has that word, or starts nearly so.
static bool isMeantForRowmap(StringRef Name) {
  return Name.contains_insensitive("rowmap") ||
         Name.starts_with_insensitive("row-map") ||
         Name.take_until([](char C) {
               return C == '-' || C == '.';
             }).edit_distance_insensitive("rowmap") <= 2;
}

/// The question whether the name most like \p Wrong was meant.
static std::string didYouMean(StringRef Wrong, ArrayRef<std::string> Names) {
  const auto *Best = min_element(Names, [&](StringRef A, StringRef B) {
    return Wrong.edit_distance_insensitive(A) <
           Wrong.edit_distance_insensitive(B);
  });
  return "; did you mean '" + *Best + "'?";
}

/// Fails for a name that would turn a check off, or be ignored, by mistake.
static Error checkSpelling(const ClangTidyOptions &Options) {
  std::string Checks = Options.Checks.value_or("");
  for (StringRef Glob : splitGlobs(Checks)) {
    Glob.consume_front("-");
    bool LacksPrefix = is_contained(allChecks(), "rowmap-" + Glob.lower());
    if ((isMeantForRowmap(Glob) || LacksPrefix) && checksIn(Glob).empty())
      return createStringError("no check matches '" + Glob + "'" +
                               didYouMean(Glob, allChecks()));
  }
  for (StringRef Name : Options.CheckOptions.keys()) {
    // As in 'rowmap-pointer-section.Strategy', or plain 'Strategy'.
    std::string Prefixed = ("rowmap." + Name.substr(Name.rfind('.') + 1)).str();
    bool LacksPrefix = is_contained(allOptions(), ("rowmap." + Name).str());
    if ((isMeantForRowmap(Name) || LacksPrefix) &&
        !is_contained(allOptions(), Name))
      return createStringError("there is no option '" + Name + "'" +
                               didYouMean(Prefixed, allOptions()));
  }
  return Error::success();
}

namespace {
/// Finds `.clang-tidy` files as clang-tidy does, but leaves parsing to the
/// caller.
struct ConfigReader : FileOptionsProvider {
  explicit ConfigReader(ConfigFileHandler::second_type Parse)
      : FileOptionsProvider({}, {}, {}) {
    ConfigHandlers = {{".clang-tidy", std::move(Parse)}};
  }
};
} // namespace

Expected<ClangTidyOptions> tidyOptions(StringRef File, const Settings &S) {
  std::string Problem;
  auto Parse = [&](MemoryBufferRef Text) -> ErrorOr<ClangTidyOptions> {
    std::string Detail;
    ErrorOr<ClangTidyOptions> Parsed =
        parseConfigurationWithDiags(Text, [&](const SMDiagnostic &D) {
          if (Detail.empty())
            Detail =
                ", line " + itostr(D.getLineNo()) + ": " + D.getMessage().str();
        });
    std::string Name = "'" + displayPath(Text.getBufferIdentifier()) + "'";
    if (!Parsed)
      Problem = "can't parse " + Name + Detail;
    else if (Error E = checkSpelling(*Parsed))
      Problem = "in " + Name + ", " + toString(std::move(E));
    else
      return Parsed;
    return ClangTidyOptions();
  };
  ClangTidyOptions Options = ConfigReader(Parse).getOptions(File);
  if (!Problem.empty())
    return createStringError(Problem);

  Options.Checks =
      "-*,clang-diagnostic-error,clang-tidy-*," +
      join(selectChecks(Options.Checks.value_or(""), S.Checks), ",");
  Options.WarningsAsErrors = "";
  Options.HeaderFilterRegex = ".*";
  Options.SystemHeaders = false;
  for (const auto &[Name, Value] : S.CheckOptions)
    Options.CheckOptions[Name] = {Value, /*Priority=*/1U << 16};
  return Options;
}

bool hasAllChecksOff(StringRef File, const Settings &S) {
  auto Options = expectedToOptional(tidyOptions(File, S));
  return Options && checksIn(*Options->Checks).empty();
}

bool namesCheck(StringRef File, const Settings &S, StringRef Check) {
  std::string Configured =
      ConfigReader(parseConfiguration).getOptions(File).Checks.value_or("");
  return is_contained(splitGlobs(Configured + "," + S.Checks), Check);
}

} // namespace rowmap::cli

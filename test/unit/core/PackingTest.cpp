//===- PackingTest.cpp - Data as bytes, and as text for clang-tidy --------===//

#include "rules/core/Diagnostic.h"
#include "rules/core/TableFact.h"
#include "rules/core/TidyText.h"
#include "clang/Basic/Diagnostic.h"
#include <gmock/gmock.h>

namespace rowmap {
namespace {

struct Sample {
  int Signed = 0;
  uint64_t Large = 0;
  double Fraction = 0;
  bool Flag = true;
  std::string Bytes;
  std::optional<Strategy> Present, Absent;
  std::map<std::string, std::set<cli::Span>> Nested;

  bool operator==(const Sample &) const = default;
};

const Sample Full{-7,
                  ~0ULL,
                  0.1,
                  false,
                  {"\0caf\xe9", 5},
                  Strategy::Table,
                  {},
                  {{"a", {{1, 2}, {300, 4}}}, {"", {}}}};

TEST(Packing, EveryKindOfFieldComesBack) {
  EXPECT_EQ(unpack<Sample>(pack(Full)), Full);
}

TEST(Packing, BytesThatAreCutShortGiveNothing) {
  const std::string Bytes = pack(Full);
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_EQ(unpack<Sample>(Bytes.substr(0, Size)), std::nullopt) << Size;
}

TEST(Packing, BytesOfAnotherTypeGiveNothing) {
  EXPECT_FALSE(unpack<cli::Span>(pack(Full)));
  EXPECT_FALSE(unpack<FixState>(pack(cli::Span{1, 2})));
}

TEST(TidyText, FactsSurviveAsAnOption) {
  const std::vector<TableFact> Facts = {{.Role = TableRole::Exit,
                                         .Holder = "caf\xe9",
                                         .RewrittenWith = Strategy::Rows,
                                         .File = "/a \"b\".c",
                                         .Offset = 40}};
  const auto Read = fromTidyText<std::vector<TableFact>>(toTidyText(Facts));
  ASSERT_TRUE(Read);
  EXPECT_EQ(Read->at(0).kind(), Facts[0].kind());
  EXPECT_EQ(Read->at(0).File, Facts[0].File);
  EXPECT_EQ(Read->at(0).Offset, 40U);
  EXPECT_FALSE(fromTidyText<std::vector<TableFact>>("[]"));
}

/// The text of a message, as Clang formats it.
std::string formatted(llvm::StringRef Format, llvm::StringRef Argument) {
  clang::DiagnosticOptions Options;
  const clang::DiagnosticsEngine Engine(clang::DiagnosticIDs::create(),
                                        Options);
  clang::DiagnosticStorage Arguments{};
  Arguments.NumDiagArgs = 1;
  Arguments.DiagArgumentsKind[0] = clang::DiagnosticsEngine::ak_std_string;
  Arguments.DiagArgumentsStr[0] = Argument;
  llvm::SmallString<64> Text;
  clang::Diagnostic(&Engine, {}, 0, Arguments, "")
      .FormatDiagnostic(Format.begin(), Format.end(), Text);
  return Text.str().str();
}

TEST(TidyText, StateSurvivesAsAMessageAndCannotBeForged) {
  for (const FixState &State : {FixState{},
                                {FixState::Fixed},
                                {FixState::Refused, "100% '\n\xe9"},
                                {FixState::NotParsed, "inactive"}}) {
    const std::string Message = formatted(DataMessage, toTidyText(State));
    EXPECT_EQ(dataIn<FixState>(Message), State);
    // clang-tidy puts the check's name after each format, and later cuts it
    // off.
    const std::string Forged = formatted("%0 [check]", Message);
    EXPECT_FALSE(dataIn<FixState>(llvm::StringRef(Forged).rsplit(' ').first));
  }
}

} // namespace
} // namespace rowmap

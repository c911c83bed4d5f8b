//===- Compare.cpp - Compares what two programs produced ------------------===//

#include "tool/verify/run/Compare.h"
#include "rules/core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"
#include <cmath>

using namespace llvm;

namespace rowmap::verify {
namespace {

constexpr StringRef FilesDoubt =
    "its files can't be matched with the reference's";
constexpr StringRef ErrorsDoubt =
    "its standard error is not the reference's (see --ignore-lines)";
constexpr StringRef LineNumberDoubt =
    "it seems to print line numbers, which the fix moves (see --ignore-lines)";

/// What the runtimes add to a program's standard error.
constexpr char RuntimeMessages[] =
    "^(OMP: |libgomp: |(Lib)?omptarget |\"?PluginInterface|"
    "Note: The following floating-point exceptions)";

/// Walks over the lines that count.
struct Lines {
  StringRef Rest;
  StringRef Current = {};
  unsigned Number = 0;

  /// Leaves Current empty at the end.
  void advance(ArrayRef<Regex> Ignored) {
    while (!Rest.empty()) {
      std::tie(Current, Rest) = Rest.split('\n');
      ++Number;
      if (!Current.trim().empty() &&
          none_of(Ignored, [&](const Regex &R) { return R.match(Current); }))
        return;
    }
    Current = {};
  }
};

/// Removes the decimal number at the start of \p Text. Fortran's 'D' may mark
/// the exponent.
std::optional<long double> takeNumber(StringRef &Text) {
  auto SkipSign = [](StringRef S) {
    return S.drop_front(S.starts_with("-") || S.starts_with("+"));
  };
  StringRef Digits = SkipSign(Text), Rest = Digits.drop_while(isDigit);
  if (Rest.size() > 1 && Rest[0] == '.' && isDigit(Rest[1]))
    Rest = Rest.drop_front().drop_while(isDigit);
  if (Rest.size() == Digits.size())
    return std::nullopt;
  std::string Spelling = Text.drop_back(Rest.size()).str();
  if (!Rest.empty() && StringRef("eEdD").contains(Rest[0])) {
    StringRef Signed = Rest.drop_front(), Unsigned = SkipSign(Signed);
    if (!Unsigned.empty() && isDigit(Unsigned[0])) {
      Rest = Unsigned.drop_while(isDigit);
      Spelling += "e" + Signed.drop_back(Rest.size()).str();
    }
  }
  Text = Rest;
  return strtold(Spelling.c_str(), nullptr);
}

/// Whether a fix has moved line \p Old of some file to line \p New.
bool isMovedLine(long double Old, long double New, const LineMaps &Edited) {
  return any_of(make_second_range(Edited), [&](const LineMap &Map) {
    return New >= 1 && New <= Map.size() && New == std::floor(New) &&
           Map[static_cast<size_t>(New) - 1] == Old;
  });
}

/// A number in \p B may also be where \p Edited has moved the line in \p A.
bool isSameLine(StringRef A, StringRef B, double Tolerance,
                const LineMaps &Edited = {}) {
  while (A != B) {
    A = A.ltrim();
    B = B.ltrim();
    if (A.empty() || B.empty())
      return A == B;
    StringRef RestA = A, RestB = B;
    auto X = takeNumber(RestA), Y = takeNumber(RestB);
    if (!X && !Y && A[0] == B[0]) {
      // A word is taken whole: the digits in a name or a hash are no number.
      size_t Length = isAlpha(A[0]) ? A.take_while(isAlnum).size() : 1;
      if (!B.consume_front(A.take_front(Length)))
        return false;
      A = A.drop_front(Length);
      continue;
    }
    if (!X || !Y)
      return false;
    long double Scale = std::max({1.0L, std::abs(*X), std::abs(*Y)});
    bool Close = std::isfinite(Scale) && std::abs(*X - *Y) <= Tolerance * Scale;
    if (!Close && !isMovedLine(*X, *Y, Edited) &&
        A.drop_back(RestA.size()) != B.drop_back(RestB.size()))
      return false;
    A = RestA;
    B = RestB;
  }
  return true;
}

std::string show(StringRef Line) {
  constexpr size_t Width = 100;
  if (Line.empty())
    return "nothing";
  Line = Line.trim();
  return ("'" + Line.take_front(Width) + (Line.size() > Width ? "...'" : "'"))
      .str();
}

/// \p Serial is \p Expected itself if there is none.
std::optional<Difference> compareTexts(StringRef Expected, StringRef Actual,
                                       StringRef Serial, StringRef Whose,
                                       const RunSettings &Settings,
                                       const LineMaps &Edited) {
  if (Expected == Actual)
    return std::nullopt;
  std::vector<Regex> Ignored(Settings.IgnoredLines.begin(),
                             Settings.IgnoredLines.end());
  Lines Wanted{Expected}, Got{Actual}, Seen{Serial};
  std::optional<Difference> Found;
  do {
    for (Lines *Side : {&Wanted, &Got, &Seen})
      Side->advance(Ignored);
    if (isSameLine(Wanted.Current, Got.Current, Settings.Tolerance) ||
        !isSameLine(Wanted.Current, Seen.Current, Settings.Tolerance))
      continue;
    Difference Here{formatv("line {0}{1} has {2} where the reference has {3}",
                            Got.Number + Got.Current.empty(), Whose,
                            show(Got.Current), show(Wanted.Current))};
    if (!isSameLine(Wanted.Current, Got.Current, Settings.Tolerance, Edited))
      return Here;
    if (!Found)
      Found = {Here.Text, LineNumberDoubt};
  } while (!Wanted.Current.empty());
  return Found;
}

std::optional<Difference> compareFile(const std::string &Path,
                                      const Products &Reference,
                                      const Products &Other,
                                      const Products &Serial,
                                      const RunSettings &Settings) {
  std::string Name = "'" + cli::displayPath(Path) + "'";
  if (!Serial.Files.contains(Path))
    return std::nullopt;
  if (!Other.Files.contains(Path))
    return Difference{"writes no " + Name + ", as the reference does",
                      FilesDoubt};
  StringRef Expected = Reference.Files.at(Path), Actual = Other.Files.at(Path),
            Seen = Serial.Files.at(Path);
  if (!Expected.contains('\0') && json::isUTF8(Expected))
    return compareTexts(Expected, Actual, Seen, " of " + Name, Settings,
                        Other.Edited);
  if (Expected == Actual || Expected != Seen)
    return std::nullopt;
  size_t Same = std::ranges::mismatch(Expected, Actual).in1 - Expected.begin();
  return Difference{formatv("byte {0} of the binary file {1} is not the "
                            "reference's",
                            Same + 1, Name),
                    Settings.Tolerance == 0 ? StringRef() : FilesDoubt};
}

} // namespace

std::optional<Difference> firstDifference(const Products &Wanted,
                                          const Products &Got,
                                          const RunSettings &Settings,
                                          const Products *Serial) {
  const Products &Seen = Serial ? *Serial : Wanted;
  std::optional<Difference> Found = compareTexts(
      Wanted.Printed, Got.Printed, Seen.Printed, "", Settings, Got.Edited);
  for (const std::string &Path : make_first_range(Wanted.Files)) {
    if (Found && Found->isCertain())
      break;
    if (auto InFile = compareFile(Path, Wanted, Got, Seen, Settings))
      Found = InFile;
  }
  if (Found || !Wanted.Errors)
    return Found;
  // It may hold results, but as often holds timings and other chatter.
  RunSettings ForErrors = Settings;
  ForErrors.IgnoredLines.emplace_back(RuntimeMessages);
  Found = compareTexts(*Wanted.Errors, Got.Errors.value_or(""),
                       Seen.Errors.value_or(""), " of the standard error",
                       ForErrors, Got.Edited);
  if (Found && Found->isCertain())
    Found->Doubt = ErrorsDoubt;
  return Found;
}

} // namespace rowmap::verify

//===- CodeCursorTest.cpp - Matching source text against patterns ---------===//

#include "rules/fix/directives/convert/CodeCursor.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include <gmock/gmock.h>

using namespace clang;

namespace rowmap {
namespace {

class Matching : public testing::Test {
protected:
  /// A cursor over \p Code, which needn't compile.
  CodeCursor over(const std::string &Code) {
    constexpr StringRef Start = "#if 0\n";
    Parsed = tooling::buildASTFromCode(Start.str() + Code + "\n#endif\n");
    const SourceManager &Sources = Parsed->getSourceManager();
    const SourceLocation Begin =
        Sources.getComposedLoc(Sources.getMainFileID(), Start.size());
    return {CharSourceRange::getCharRange(
                Begin, Begin.getLocWithOffset(int(Code.size()))),
            Parsed->getASTContext()};
  }

  std::unique_ptr<ASTUnit> Parsed;
};

TEST_F(Matching, LayoutDoesNotCount) {
  CodeCursor At = over("#  pragma x(a, \\\r\n b)\r\n\tf(\"one \"\n \"two\");");
  EXPECT_FALSE(At.accept("#pragma x(a, b) f"));
  EXPECT_TRUE(At.accept("#pragma x(a, b)\n f(\"one two\");"));
  EXPECT_TRUE(At.atEnd());
}

TEST_F(Matching, ARunIsBalancedAndStaysInItsStatement) {
  CodeCursor At = over("f(a[g(i)]); h();");
  EXPECT_FALSE(At.accept("@@all h();"));
  ASSERT_TRUE(At.accept("f(@@argument)"));
  EXPECT_EQ(At["argument"], "a[g(i)]");
}

TEST_F(Matching, ANameMatchesTheSameCodeEachTime) {
  CodeCursor At = over("x = y + y;");
  EXPECT_FALSE(At.accept("@a = @a + @_;"));
  EXPECT_TRUE(At.accept("@_ = `(long)` @a `+ @a`;"));
}

} // namespace
} // namespace rowmap

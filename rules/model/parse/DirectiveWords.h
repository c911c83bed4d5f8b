//===- DirectiveWords.h - What in a directive bears on data -----*- C++ -*-===//
//
// Other compilers take directives that Clang rejects. The checks need only the
// words that say which data is where, and when; the others can be left out.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_PARSE_DIRECTIVEWORDS_H
#define ROWMAP_MODEL_PARSE_DIRECTIVEWORDS_H

#include "rules/model/parse/PragmaTokens.h"

namespace rowmap {

/// How much of a directive is left out. Each step includes the ones before.
enum class Trim {
  Nothing,
  /// Clauses such as `num_gangs` and `bind`, and unknown ones.
  Tuning,
  /// What demands a loop, as `target teams loop` becomes `target teams`.
  Loops,
  /// The whole directive, if it has no bearing on data.
  Directive,
};

/// The tokens of a directive after `omp` or `acc`, split into words.
class DirectiveWords {
public:
  /// \p Tokens must outlive this.
  DirectiveWords(llvm::ArrayRef<clang::Token> Tokens, bool IsOpenMP);

  bool bearsOnData() const;
  bool demandsLoop() const;
  /// Whether another directive that follows at once may be its statement.
  bool mayGovernDirective() const;

  /// The words that remain, each with its arguments.
  std::vector<llvm::ArrayRef<clang::Token>> trimmed(Trim How) const;

private:
  enum class Role {
    Data,      ///< Is never left out, and so neither is its directive.
    Qualifier, ///< Stays for as long as its directive does.
    Loop,
    Tuning,
  };
  struct Word {
    llvm::ArrayRef<clang::Token> Tokens;
    Role Is;
  };

  static Role roleOf(llvm::ArrayRef<clang::Token> Word, bool IsOpenMP);

  std::vector<Word> Words;
};

} // namespace rowmap

#endif

//===- Strategy.h - The two ways to rewrite a section -----------*- C++ -*-===//

#ifndef ROWMAP_CORE_STRATEGY_H
#define ROWMAP_CORE_STRATEGY_H

namespace rowmap {

enum class Strategy {
  Rows,  ///< Loops of directives over the rows.
  Table, ///< Macros of rowmap.h.
};

inline const char *spelling(Strategy Chosen) {
  return Chosen == Strategy::Rows ? "rows" : "table";
}

} // namespace rowmap

#endif

//===- Strategy.h - The ways to rewrite a table -----------------*- C++ -*-===//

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

enum class CudaStrategy {
  Staged,  ///< The host fills a table of its own, and copies it over.
  Managed, ///< The host fills the device's table, in managed memory.
};

inline const char *spelling(CudaStrategy Chosen) {
  return Chosen == CudaStrategy::Staged ? "staged" : "managed";
}

} // namespace rowmap

#endif

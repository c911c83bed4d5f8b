# Needs no Clang. Whoever links it supplies LLVM's Support and BinaryFormat.
add_library(rowmap_core STATIC
  Bound.cpp
  CudaNames.cpp
  Diagnostic.cpp
  Formula.cpp
  MapLifetime.cpp
  Routines.cpp
  Paths.cpp
  Shape.cpp
  TableFact.cpp
  timeline/Faults.cpp
  timeline/Ledger.cpp
  timeline/Mappings.cpp
  timeline/Outline.cpp
  timeline/Reach.cpp
  timeline/Region.cpp
  timeline/Replay.cpp
  timeline/Stores.cpp
  timeline/Wording.cpp
)
target_link_libraries(rowmap_core PUBLIC rowmap_options)
target_precompile_headers(rowmap_core PRIVATE
  <llvm/ADT/StringExtras.h>
  <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h>
  <llvm/Support/Path.h>
  <map>
  <set>)

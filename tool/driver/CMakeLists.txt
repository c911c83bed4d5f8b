add_library(rowmap_driver STATIC
  Analysis.cpp
  Batches.cpp
  ClangAnalysis.cpp
  Converter.cpp
  Followers.cpp
  FortranAnalysis.cpp
  Grouping.cpp
  Processes.cpp
  ProjectAnalysis.cpp
  Recheck.cpp
  Report.cpp
  RunChecks.cpp
  SharedTables.cpp
)
target_link_libraries(rowmap_driver PUBLIC rowmap_project)
target_precompile_headers(rowmap_driver REUSE_FROM rowmap_rules)

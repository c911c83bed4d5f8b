add_library(rowmap_output STATIC
  CheckPages.cpp
  Delivery.cpp
  Diff.cpp
  ExportSarif.cpp
  ExportYaml.cpp
  Header.cpp
  HeaderPlan.cpp
  Outputs.cpp
  Proposal.cpp
  TextReport.cpp
)
target_link_libraries(rowmap_output PUBLIC rowmap_driver)
target_precompile_headers(rowmap_output REUSE_FROM rowmap_rules)

rowmap_embed_all(CheckPages ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
rowmap_embed(RowmapHeader ${ROWMAP_HEADER})

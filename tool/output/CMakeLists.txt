add_library(rowmap_output STATIC
  Delivery.cpp
  Diff.cpp
  ExportSarif.cpp
  ExportYaml.cpp
  Header.cpp
  Outputs.cpp
  Proposal.cpp
  TextReport.cpp
)
target_link_libraries(rowmap_output PUBLIC rowmap_driver)
target_precompile_headers(rowmap_output REUSE_FROM rowmap_rules)

rowmap_embed(RowmapHeader ${ROWMAP_HEADER})

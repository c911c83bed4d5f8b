# Needs no Clang, so that a bundle's runner can link it.
add_library(rowmap_support STATIC
  Files.cpp
  Workers.cpp
)
target_link_libraries(rowmap_support PUBLIC rowmap_core)
target_precompile_headers(rowmap_support REUSE_FROM rowmap_core)

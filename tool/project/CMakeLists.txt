add_library(rowmap_project STATIC
  Cuda.cpp
  Database.cpp
  FileScan.cpp
  Flags.cpp
  Invocation.cpp
  Outline.cpp
  Project.cpp
  Scanner.cpp
  TidyOptions.cpp
  Tokens.cpp
  Wrappers.cpp
)
target_link_libraries(rowmap_project PUBLIC
  rowmap_support ${ROWMAP_CLANG_TIDY} ${ROWMAP_CLANG_CPP} LLVM)
target_compile_definitions(rowmap_project PUBLIC
  ROWMAP_VERSION="${PROJECT_VERSION}"
  ROWMAP_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang"
  ROWMAP_FORTRAN_DIR="${ROWMAP_FORTRAN_DIR}"
  ROWMAP_RESOURCE_DIR="${ROWMAP_RESOURCE_DIR}")
target_precompile_headers(rowmap_project REUSE_FROM rowmap_rules)

rowmap_embed_all(CheckPages ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
rowmap_embed_all(FallbackHeaders ${CMAKE_CURRENT_SOURCE_DIR}/fallback/*)

# clangd and clang-tidy read the fallback headers from the disk.
file(GLOB fallbacks RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fallback fallback/*)
foreach(header ${fallbacks})
  configure_file(fallback/${header}
    ${PROJECT_BINARY_DIR}/${ROWMAP_FALLBACK_DIR}/${header} COPYONLY)
endforeach()
install(DIRECTORY fallback/ DESTINATION ${ROWMAP_FALLBACK_DIR})

# Needs no Clang, so that a bundle's runner can link it.
add_library(rowmap_support STATIC
  Files.cpp
  LlvmPaths.cpp
  Workers.cpp
)
target_link_libraries(rowmap_support PUBLIC rowmap_core)
target_precompile_headers(rowmap_support REUSE_FROM rowmap_core)
set_property(SOURCE LlvmPaths.cpp PROPERTY COMPILE_DEFINITIONS
  ROWMAP_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}" ROWMAP_LLVM_LIBRARIES="${LLVM_LIBRARY_DIR}")

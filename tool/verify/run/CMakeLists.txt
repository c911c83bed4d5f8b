# Runs and judges built programs. It needs no Clang, as a bundle carries it.
add_library(rowmap_verify_run STATIC
  Compare.cpp
  Gpu.cpp
  LineMap.cpp
  Measurement.cpp
  OpenedFiles.cpp
  Plan.cpp
  Print.cpp
  Trial.cpp
  Undo.cpp
  Verdict.cpp
)
target_link_libraries(rowmap_verify_run PUBLIC rowmap_support ${CMAKE_DL_LIBS})
target_compile_definitions(rowmap_verify_run PUBLIC
  ROWMAP_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
target_precompile_headers(rowmap_verify_run REUSE_FROM rowmap_core)

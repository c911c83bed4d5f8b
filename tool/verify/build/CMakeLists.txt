add_library(rowmap_verify_build STATIC
  Build.cpp
  CompilerScript.cpp
  OffloadFlags.cpp
  Options.cpp
  Rewrite.cpp
  Sources.cpp
  Toolchain.cpp
)
target_link_libraries(rowmap_verify_build PUBLIC rowmap_verify_run rowmap_output)
target_precompile_headers(rowmap_verify_build REUSE_FROM rowmap_core)
rowmap_embed(HostRuntime ${CMAKE_CURRENT_SOURCE_DIR}/host_runtime.h)

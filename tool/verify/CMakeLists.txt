# The runner and the probes lie in ../lib, seen from the rowmap executable.
add_subdirectory(guard)
add_subdirectory(run)
add_subdirectory(build)

add_library(rowmap_verify STATIC Bundle.cpp Verify.cpp)
target_link_libraries(rowmap_verify PUBLIC rowmap_verify_build)
target_precompile_headers(rowmap_verify REUSE_FROM rowmap_core)

add_dependencies(rowmap_verify
  rowmap-guard rowmap-count-cuda rowmap-count-ompt rowmap-file-log rowmap-run)

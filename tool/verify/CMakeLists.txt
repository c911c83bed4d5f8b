# The runner and the probes lie in ../lib, seen from the rowmap executable.
add_subdirectory(guard)
add_subdirectory(run)
add_subdirectory(build)

add_library(rowmap_verify STATIC Verify.cpp)
target_link_libraries(rowmap_verify PUBLIC rowmap_verify_build)
target_precompile_headers(rowmap_verify REUSE_FROM rowmap_core)

# By file, since LLVM's own targets would bring shared libraries along.
add_executable(rowmap-run Runner.cpp)
target_link_libraries(rowmap-run PRIVATE rowmap_verify_run
  ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
target_link_options(rowmap-run PRIVATE -static-libstdc++ -static-libgcc -s)
set_target_properties(rowmap-run PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS rowmap-run RUNTIME DESTINATION lib)

add_dependencies(rowmap_verify
  rowmap-guard rowmap-count-cuda rowmap-count-ompt rowmap-file-log rowmap-run)

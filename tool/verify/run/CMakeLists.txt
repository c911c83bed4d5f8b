# Runs and judges built programs. It needs no Clang, as a bundle carries it.
add_library(rowmap_verify_run STATIC
  Compare.cpp
  FileLog.cpp
  LineMap.cpp
  Measurement.cpp
  Print.cpp
  Process.cpp
  Trial.cpp
  Verdict.cpp
)
target_link_libraries(rowmap_verify_run PUBLIC rowmap_support ${CMAKE_DL_LIBS})
target_precompile_headers(rowmap_verify_run REUSE_FROM rowmap_core)

# By file, since LLVM's own targets would bring shared libraries along.
add_executable(rowmap-run Runner.cpp)
target_link_libraries(rowmap-run PRIVATE rowmap_verify_run
  ${LLVM_LIBRARY_DIR}/libLLVMBinaryFormat.a
  ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
target_link_options(rowmap-run PRIVATE -static-libstdc++ -static-libgcc -s)
set_target_properties(rowmap-run PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS rowmap-run RUNTIME DESTINATION lib)

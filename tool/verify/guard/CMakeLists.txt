# The probes: libraries that 'rowmap verify' preloads into the user's program.

find_path(ROWMAP_OMPT_INCLUDE omp-tools.h
  HINTS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include ${LLVM_INCLUDE_DIRS})
if(NOT ROWMAP_OMPT_INCLUDE)
  message(FATAL_ERROR "rowmap needs LLVM's OpenMP headers. On Debian:\n"
    "  apt-get install libomp-22-dev liboffload-22-dev")
endif()

# The user's program has no sanitizer's runtime.
if(ROWMAP_SANITIZE)
  add_compile_options(-fno-sanitize=all)
  add_link_options(-fno-sanitize=all)
endif()

# They stand in for malloc, so they are optimised in every kind of build, and
# their thread-local variables must not allocate.
function(rowmap_probe name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE rowmap_options ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE
    -O2 -fno-builtin -fvisibility=hidden -ftls-model=initial-exec
    "SHELL:-idirafter ${ROWMAP_OMPT_INCLUDE}")
  install(TARGETS ${name} LIBRARY DESTINATION lib)
endfunction()

rowmap_probe(rowmap-guard DeviceMemory.cpp GccDevice.cpp GccDeviceList.cpp
  Guard.cpp Heap.cpp LlvmDevice.cpp Malloc.cpp Ompt.cpp Report.cpp)
# GccDevice.cpp says why.
target_link_options(rowmap-guard PRIVATE
  LINKER:-soname,libgomp-plugin-nvptx.so.1)
rowmap_probe(rowmap-count-ompt Ompt.cpp Report.cpp)
rowmap_probe(rowmap-count-cuda CudaDriver.cpp HipRuntime.cpp Report.cpp)
rowmap_probe(rowmap-file-log FileLog.cpp)

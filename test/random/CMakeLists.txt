# A fixed batch of each family of random programs.
foreach(batch "sections;1-24" "openacc;1-12" "dataflow;1-41"
    "dataflow-split;1-41;--once" "nested;1-50;--once"
    "stale;1-56"
    "nested-gcc;1-20;--once;--only;twin;table"
    "nested-openacc;1-20;--once;--only;twin;table")
  list(GET batch 0 family)
  if(NOT ROWMAP_OMPTARGET)
    rowmap_skipped_test(random.${family} "these need compilers that were built with offload")
    continue()
  endif()
  add_test(NAME random.${family}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${batch}
      --rowmap $<TARGET_FILE:rowmap> --clang ${LLVM_TOOLS_BINARY_DIR}/clang)
endforeach()

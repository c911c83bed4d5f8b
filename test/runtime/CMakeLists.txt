# Tests of rowmap.h, the header that the table strategy's output calls.

foreach(suite Batches Behaviour Benchmark Costs Failures Lifecycle Objects Sanitizers Dialects)
  add_test(NAME runtime.${suite}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_header.py -v ${suite})
  set_tests_properties(runtime.${suite} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/test;ROWMAP=$<TARGET_FILE:rowmap>;ROWMAP_LLVM_BIN=${LLVM_TOOLS_BINARY_DIR};ROWMAP_GUARD=$<TARGET_FILE:rowmap-guard>"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()

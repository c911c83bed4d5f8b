# Unit tests, executed cases and end-to-end tests, all run by CTest.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

function(rowmap_skipped_test name reason)
  add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_subdirectory(layers)
add_subdirectory(unit)
add_subdirectory(cases)
add_subdirectory(frontends)
add_subdirectory(verify)
add_subdirectory(runtime)
add_subdirectory(random)

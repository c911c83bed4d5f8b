# One test for each topic folder. Topics differ in size, so each takes all cores.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
set(extent "")
if(NOT ROWMAP_OMPTARGET)
  rowmap_left_out("the execution of the test cases, which needs LLVM's CPU device"
    "Their messages and fixes are still compared")
  set(extent --text-only)
endif()
foreach(topic ${topics})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${topic})
    add_test(NAME cases.${topic}
      COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/test/run_cases.py
        --rowmap $<TARGET_FILE:rowmap> -j ${cores} ${extent} ${topic})
    set_tests_properties(cases.${topic} PROPERTIES
      SKIP_RETURN_CODE 77 PROCESSORS ${cores})
  endif()
endforeach()

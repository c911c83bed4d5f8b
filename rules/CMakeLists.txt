add_subdirectory(runtime)
add_subdirectory(core)

# All that needs Clang. It is an object library, so that the module's static
# registration is never dropped. The front ends supply Clang's symbols.
add_library(rowmap_rules OBJECT)
target_link_libraries(rowmap_rules PUBLIC rowmap_core)
target_precompile_headers(rowmap_rules PRIVATE <rules/Precompiled.h>)

add_subdirectory(model)
add_subdirectory(analysis)
add_subdirectory(edit)
add_subdirectory(fix)
add_subdirectory(checks)
add_subdirectory(fortran)

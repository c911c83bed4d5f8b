# The plugin is the checks and nothing else: clang-tidy supplies every library.
add_library(rowmap-tidy MODULE $<TARGET_OBJECTS:rowmap_rules>)
target_link_libraries(rowmap-tidy PRIVATE rowmap_core)
install(TARGETS rowmap-tidy LIBRARY DESTINATION lib)

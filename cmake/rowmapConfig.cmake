# What find_package(rowmap) gives a project:
#
#   rowmap::rowmap   the command
#   rowmap::header   puts rowmap.h on a target's include path
#   rowmap_add_targets([PATHS path...] [OPTIONS option...])
#                    adds the targets rowmap-check and rowmap-fix

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(rowmap_FOUND FALSE)
  set(rowmap_NOT_FOUND_MESSAGE "rowmap's package needs CMake 3.20")
  return()
endif()
cmake_policy(VERSION 3.20...4.0)
include(${CMAKE_CURRENT_LIST_DIR}/rowmapTargets.cmake)

# Puts the targets of DIRECTORY, and of those below it, into compile_commands.json.
# Projects that were fetched into the build folder are not the user's to fix.
function(_rowmap_export_commands directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${child}" is_fetched)
    if(NOT is_fetched OR CMAKE_BINARY_DIR STREQUAL CMAKE_SOURCE_DIR)
      _rowmap_export_commands("${child}")
    endif()
  endforeach()
endfunction()

# PATHS, by default the calling directory, hold the sources to check and fix.
function(rowmap_add_targets)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "PATHS;OPTIONS")
  if(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "rowmap_add_targets takes PATHS and OPTIONS, and not '${given_UNPARSED_ARGUMENTS}'")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
    message(FATAL_ERROR "rowmap_add_targets needs a generator for Make or Ninja")
  endif()
  if(NOT given_PATHS)
    set(given_PATHS .)
  endif()
  # At the end, so that targets which are defined after this call count too.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
    CALL _rowmap_export_commands "${CMAKE_SOURCE_DIR}")

  set(command rowmap::rowmap -p "${CMAKE_BINARY_DIR}" ${given_OPTIONS} ${given_PATHS})
  set(how WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
  add_custom_target(rowmap-check COMMAND ${command} ${how})
  add_custom_target(rowmap-fix COMMAND ${command} --fix ${how})
endfunction()

# The man page and the shells' completions, made from the command's own --help.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  rowmap_left_out("the man page and the completions" "They need Python 3.10")
  return()
endif()

set(outputs "")
function(rowmap_describe template path)
  set(output ${PROJECT_BINARY_DIR}/${path})
  add_custom_command(OUTPUT ${output}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/describe.py
      $<TARGET_FILE:rowmap> ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${output}
    DEPENDS rowmap describe.py ${template}
    VERBATIM)
  get_filename_component(folder ${path} DIRECTORY)
  install(FILES ${output} DESTINATION ${folder})
  set(outputs ${outputs} ${output} PARENT_SCOPE)
endfunction()

rowmap_describe(template.man share/man/man1/rowmap.1)
rowmap_describe(template.bash share/bash-completion/completions/rowmap)
rowmap_describe(template.zsh share/zsh/site-functions/_rowmap)
rowmap_describe(template.fish share/fish/vendor_completions.d/rowmap.fish)
add_custom_target(rowmap-manual ALL DEPENDS ${outputs})

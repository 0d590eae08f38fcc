# tosaic_compile_model(<name> <model> [CPUS <cpu>...] [OPTIONS <option>...])
#
# Makes the static library <name> from a model. Linking it provides <name>.h.
# The code is for the architecture that CMake builds for, and by default for its
# baseline CPU. The options go to tosaic-compile.
function(tosaic_compile_model name model)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "CPUS;OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tosaic_compile_model: unexpected ${ARG_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH model BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  list(TRANSFORM ARG_CPUS PREPEND --cpu=)

  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  else()
    message(FATAL_ERROR "tosaic_compile_model: the project must enable C or CXX")
  endif()

  if(NOT ARG_OPTIONS MATCHES "(^|;)--?(triple|target)")
    if(CMAKE_${language}_COMPILER_TARGET)
      set(triple ${CMAKE_${language}_COMPILER_TARGET})
    else()
      execute_process(COMMAND "${CMAKE_${language}_COMPILER}" -dumpmachine
        OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE
        COMMAND_ERROR_IS_FATAL ANY)
    endif()
    list(APPEND ARG_OPTIONS --triple=${triple})
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.tosaic")
  add_custom_command(OUTPUT "${folder}/${name}.o" "${folder}/${name}.h"
    COMMAND Tosaic::tosaic-compile "${model}" -o "${folder}/${name}" ${ARG_CPUS} ${ARG_OPTIONS}
    DEPENDS "${model}" Tosaic::tosaic-compile
    VERBATIM)
  add_library(${name} STATIC "${folder}/${name}.o")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${language})
  target_include_directories(${name} INTERFACE "${folder}")
endfunction()

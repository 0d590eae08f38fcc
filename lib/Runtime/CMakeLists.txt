find_library(TOSAIC_PTHREADPOOL pthreadpool REQUIRED)

# The harness is built for the host, and for each other architecture that has a
# cross compiler. Those are static, so that QEMU needs no libraries for them.
set(harnesses)
foreach(arch aarch64 x86_64)
  if(arch STREQUAL CMAKE_SYSTEM_PROCESSOR)
    set(compiler ${CMAKE_C_COMPILER})
  else()
    find_program(TOSAIC_CC_${arch} ${arch}-linux-gnu-gcc)
    if(NOT TOSAIC_CC_${arch})
      message(WARNING "Without ${arch}-linux-gnu-gcc, code for ${arch} compiles but cannot be run")
      continue()
    endif()
    set(compiler ${TOSAIC_CC_${arch}} -static)
  endif()
  set(harness ${CMAKE_CURRENT_BINARY_DIR}/harness.${arch})
  add_custom_command(OUTPUT ${harness}
    COMMAND ${compiler} -O2 -Wall -no-pie -Wl,--discard-all -o ${harness}
            ${CMAKE_CURRENT_SOURCE_DIR}/Harness/Harness.c
    DEPENDS Harness/Harness.c Harness/Job.h
    VERBATIM)
  list(APPEND harnesses ${harness})
endforeach()

# They are embedded, so that the library works wherever it is linked or copied.
add_custom_command(OUTPUT Harnesses.inc
  COMMAND ${CMAKE_COMMAND} "-DHARNESSES=${harnesses}" -DOUTPUT=Harnesses.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/Harness/Embed.cmake
  DEPENDS ${harnesses} Harness/Embed.cmake
  VERBATIM)
add_custom_target(tosaic-harnesses DEPENDS Harnesses.inc)
add_dependencies(tosaic-headers tosaic-harnesses)

add_tosaic_library(TosaicRuntime
  ChildExecutor.cpp
  Emulator.cpp
  InProcessExecutor.cpp
  Linker.cpp
  Model.cpp
  ThreadPool.cpp

  LINK_LIBS
  TosaicEmit
  ${TOSAIC_PTHREADPOOL}
)
target_include_directories(TosaicRuntime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

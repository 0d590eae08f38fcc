# Writes each of the files HARNESSES, named harness.<arch>, to OUTPUT as a string.

file(WRITE ${OUTPUT} "")
foreach(harness IN LISTS HARNESSES)
  string(REGEX MATCH "[^.]+$" arch ${harness})
  file(READ ${harness} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  file(APPEND ${OUTPUT} "TOSAIC_HARNESS(${arch}, \"${bytes}\")\n")
endforeach()

# Each target runs some of the steps in Steps.cmake, and writes reports/<target>.json.

option(VERIFY_ALLOW_SKIPS "Exit with 0 when a step is skipped because its tool is missing" ON)

function(add_verify_target name)
  list(JOIN ARGN "," steps)
  add_custom_target(${name}
    COMMAND "${CMAKE_COMMAND}"
      "-DNAME=${name}"
      "-DSTEPS=${steps}"
      "-DBUILD_DIR=${PROJECT_BINARY_DIR}"
      "-DCONFIG=$<CONFIG>"
      "-DGENERATOR=${CMAKE_GENERATOR}"
      "-DCOMPILER=${CMAKE_CXX_COMPILER}"
      -P "${PROJECT_SOURCE_DIR}/cmake/Verify.cmake"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
endfunction()

add_verify_target(verify build test)
add_verify_target(verify-full build test format-check tidy cppcheck sanitizers docs)
foreach(step format format-check tidy cppcheck sanitizers docs)
  add_verify_target(${step} ${step})
endforeach()

cmake_minimum_required(VERSION 3.25)
project(myproject VERSION 0.1.0 LANGUAGES CXX)

option(ENABLE_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ENABLE_SANITIZER "Build with the address and undefined-behaviour sanitizers" OFF)

# Keeps the build folder out of git, whatever it is called.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(WRITE "${PROJECT_BINARY_DIR}/.gitignore" "*\n")
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(cmake/CompilerFlags.cmake)

add_library(myproject_lib src/version.cpp)
add_library(myproject::myproject ALIAS myproject_lib)
set_target_properties(myproject_lib PROPERTIES OUTPUT_NAME myproject)
target_include_directories(myproject_lib PUBLIC include)
target_compile_features(myproject_lib PUBLIC cxx_std_23)
enable_warnings(myproject_lib)

if(ENABLE_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/VerifyTargets.cmake)
endif()

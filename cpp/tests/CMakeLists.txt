include(FetchContent)
set(INSTALL_GTEST OFF)
set(BUILD_GMOCK OFF)
set(gtest_force_shared_crt ON CACHE BOOL "Use the same C runtime as the project")
# FIND_PACKAGE_ARGS takes the system's copy when there is one.
FetchContent_Declare(googletest
  GIT_REPOSITORY https://github.com/google/googletest.git
  GIT_TAG v1.15.2
  GIT_SHALLOW ON
  SYSTEM
  FIND_PACKAGE_ARGS NAMES GTest)
FetchContent_MakeAvailable(googletest)

add_executable(myproject_tests version_test.cpp)
target_link_libraries(myproject_tests PRIVATE myproject::myproject GTest::gtest_main)
enable_warnings(myproject_tests)

include(GoogleTest)
gtest_discover_tests(myproject_tests DISCOVERY_TIMEOUT 60)

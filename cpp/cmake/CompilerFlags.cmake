function(enable_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /permissive- /utf-8)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
  endif()
endfunction()

# clang-tidy and clangd read GCC's command lines, and before version 17 know C++23 only by this name.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(CMAKE_CXX23_STANDARD_COMPILE_OPTION -std=c++2b)
endif()

if(MSVC)
  set(sanitizer_flags /fsanitize=address)
  set(sanitizer_link_flags /INCREMENTAL:NO)
else()
  # Without -fno-sanitize-recover, undefined behaviour is printed and the test still passes.
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  set(sanitizer_link_flags -fsanitize=address,undefined)
endif()

include(CheckCXXSourceCompiles)
block()
  list(JOIN sanitizer_flags " " CMAKE_REQUIRED_FLAGS)
  set(CMAKE_REQUIRED_LINK_OPTIONS ${sanitizer_link_flags})
  check_cxx_source_compiles("int main() {}" HAVE_SANITIZERS)
endblock()

if(ENABLE_SANITIZER)
  add_compile_options(${sanitizer_flags})
  add_link_options(${sanitizer_link_flags})
endif()

cmake_minimum_required(VERSION 3.18...3.31)
project(truepos LANGUAGES NONE)

option(TRUEPOS_REQUIRE_COMPILED "Fail, rather than fall back to NumPy, without a compiler" OFF)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(NOT Python_FOUND)
  set(missing "No C++ compiler, or no Python headers, were found")
  if(TRUEPOS_REQUIRE_COMPILED)
    message(FATAL_ERROR "${missing}.")
  endif()
  message(WARNING "${missing}: truepos will use its slower NumPy kernels. "
                  "`truepos --version` says which are in use.")
  return()
endif()

execute_process(
  COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

nanobind_add_module(_native NOMINSIZE src/truepos/_kernels/cpp/module.cpp)
target_link_libraries(_native PRIVATE Threads::Threads)
if(NOT MSVC)
  # Fused multiply-adds would make the last digit depend on the processor. Traps, which nothing
  # turns on, would keep loops that choose between two floats from using vectors.
  target_compile_options(_native PRIVATE -Wall -Wextra -ffp-contract=off -fno-trapping-math)
endif()
install(TARGETS _native LIBRARY DESTINATION truepos/_kernels)

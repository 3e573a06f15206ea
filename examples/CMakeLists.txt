# A standalone project, built against an installed gpdial: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(gpdial_examples LANGUAGES C CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(gpdial 0.1 REQUIRED COMPONENTS gp)  # The bots need no component.

add_executable(bot bot.cpp)
target_compile_features(bot PRIVATE cxx_std_23)
target_link_libraries(bot PRIVATE gpdial::gpdial)

add_executable(c_bot bot.c)
target_compile_features(c_bot PRIVATE c_std_23)
target_link_libraries(c_bot PRIVATE gpdial::gpdial)

add_executable(regression regression.cpp)
target_link_libraries(regression PRIVATE gpdial::gp)

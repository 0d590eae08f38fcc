# A compiler built on Tosaic's libraries, with a pass and an operator of its own.

cmake_minimum_required(VERSION 4.4)
project(Extend C CXX)

find_package(Tosaic REQUIRED)

add_executable(extended-run extended-run.cpp)
target_link_libraries(extended-run PRIVATE Tosaic::Pipeline)

# A C program with a model compiled into it. It needs only Tosaic's tools, and
# only while it is built.

cmake_minimum_required(VERSION 4.4)
project(Deploy C)

find_package(Tosaic REQUIRED COMPONENTS Tools)
tosaic_compile_model(orientation ../orientation-i8/graph.mlir)

add_executable(stripes stripes.c)
target_link_libraries(stripes PRIVATE orientation)

# Builds the examples against an installed Knoll.
cmake_minimum_required(VERSION 4.4)
project(knoll_examples C)
find_package(knoll 0.1 REQUIRED)

foreach(name bake compress masks)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE knoll::knoll)
endforeach()

# A project of its own, which uses the installed package as any application would.
cmake_minimum_required(VERSION 3.21)
project(subspacenet_examples LANGUAGES CXX)

if(NOT TARGET subspacenet::subspacenet)
  find_package(subspacenet 0.2 REQUIRED)
endif()

foreach(example classify latency)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE subspacenet::subspacenet)
endforeach()

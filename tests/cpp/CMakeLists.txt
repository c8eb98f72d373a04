foreach(name network models threads)
  add_executable(test_${name} test_${name}.cpp)
  subspacenet_configure(test_${name})
  target_link_libraries(test_${name} PRIVATE subspacenet::subspacenet)
  add_test(NAME ${name} COMMAND test_${name} "${PROJECT_SOURCE_DIR}/tests/models")
endforeach()
add_subdirectory(kernels)

# Needs Clang, with -fsanitize=fuzzer-no-link in CMAKE_CXX_FLAGS.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_executable(fuzz_model fuzz_model.cpp)
  target_link_libraries(fuzz_model PRIVATE subspacenet::subspacenet)
  target_link_options(fuzz_model PRIVATE -fsanitize=fuzzer)
endif()

# The settings of everything that is compiled here. None of them reaches a consumer.
function(subspacenet_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_options(${target} PRIVATE -Wall -Wextra -fno-math-errno $<$<BOOL:${SUBSPACENET_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "kernels/target.cpp$")
add_library(subspacenet STATIC ${sources})
add_library(subspacenet::subspacenet ALIAS subspacenet)
subspacenet_configure(subspacenet)
target_include_directories(subspacenet PRIVATE src
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(subspacenet PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> Threads::Threads)
# Renaming Eigen's namespace keeps the linker from merging our instances of its templates with an
# application's, which may come from another version or other flags.
target_compile_definitions(subspacenet PRIVATE Eigen=subspacenet_eigen EIGEN_MPL2_ONLY EIGEN_DONT_PARALLELIZE)
# An application that sets no build type would otherwise get an engine that is many times slower.
target_compile_options(subspacenet PRIVATE "$<$<CONFIG:>:-O3;-DNDEBUG>")

# One kernel source, compiled for each instruction set. Nothing else gets these flags.
function(subspacenet_add_kernels name)
  set(target subspacenet_${name})
  add_library(${target} OBJECT src/kernels/target.cpp)
  subspacenet_configure(${target})
  target_include_directories(${target} PRIVATE src)
  target_compile_definitions(${target} PRIVATE SUBSPACENET_TARGET=${name})
  target_compile_options(${target} PRIVATE -O3 -ffp-contract=fast ${ARGN})
  target_sources(subspacenet PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

subspacenet_add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" SUBSPACENET_X86)
if(SUBSPACENET_X86)
  set(avx2_flags -mavx2 -mfma -mbmi -mpopcnt)
  subspacenet_add_kernels(avx2 ${avx2_flags})
  subspacenet_add_kernels(avx512 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  set_source_files_properties(src/kernels/dispatch.cpp PROPERTIES COMPILE_DEFINITIONS SUBSPACENET_X86)
endif()

if(SUBSPACENET_PYTHON)
  find_package(pybind11 3 CONFIG REQUIRED)
  file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
  pybind11_add_module(_engine NO_EXTRAS ${bindings})
  subspacenet_configure(_engine)
  target_link_libraries(_engine PRIVATE subspacenet)
  target_include_directories(_engine PRIVATE src)
  install(TARGETS _engine DESTINATION subspacenet)
else()
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/subspacenet)
  write_basic_package_version_file(subspacenetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(TARGETS subspacenet EXPORT subspacenetTargets)
  install(DIRECTORY include/ DESTINATION include)
  install(EXPORT subspacenetTargets NAMESPACE subspacenet:: DESTINATION ${package_folder})
  install(FILES subspacenetConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/subspacenetConfigVersion.cmake
          DESTINATION ${package_folder})
  install(FILES ../LICENSE ../third_party/NOTICE.md TYPE DOC)
endif()

find_package(GTest CONFIG REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PRIVATE CHAINSIFT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC chainsift_base GTest::gmock GTest::gtest_main
                                          nlohmann_json::nlohmann_json)
include(support/services/anvil.cmake)

# One program for each layer. tests/cli runs the real binary.
add_custom_target(unit_tests)
foreach(layer base output ledger ingest nn learn features detect evaluate investigate simulate server
              cli)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(test_${layer} ${sources})
  target_link_libraries(test_${layer} PRIVATE test_support chainsift_${layer})
  if(NOT CHAINSIFT_SANITIZE)
    target_compile_options(test_${layer} PRIVATE -O1)
  endif()
  if(NOT layer STREQUAL cli)
    add_dependencies(unit_tests test_${layer})
  endif()
  add_test(NAME ${layer} COMMAND test_${layer} --gtest_brief=1)
endforeach()

# These write or read real Parquet and compressed files.
foreach(target test_output test_ingest)
  target_link_libraries(${target} PRIVATE Arrow::arrow_shared Parquet::parquet_shared)
endforeach()
target_link_libraries(test_server PRIVATE chainsift_simulate)
target_link_libraries(test_ingest PRIVATE test_services)
target_link_libraries(test_cli PRIVATE test_services)
target_link_libraries(test_nn PRIVATE hwy::hwy)
add_dependencies(test_cli chainsift)
target_compile_definitions(test_cli PRIVATE CHAINSIFT_BINARY="$<TARGET_FILE:chainsift>")

# A subfolder of python/tests with an environment of its own holds slow tests.
if(TARGET python_module)
  add_test(NAME python COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-python)
  file(GLOB environments CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/tests/*/environment.yml)
  foreach(environment ${environments})
    cmake_path(GET environment PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-python ${folder})
    set_tests_properties(${name} PROPERTIES LABELS slow)
  endforeach()
endif()

cmake_minimum_required(VERSION 3.28)
project(chainsift VERSION 0.1.0 LANGUAGES CXX)
set(CMAKE_MESSAGE_LOG_LEVEL WARNING)

option(CHAINSIFT_TESTS "Build the tests" ON)
option(CHAINSIFT_PYTHON "Build the Python module" ON)
option(CHAINSIFT_SANITIZE "Build with ASan and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-maybe-uninitialized
                    -fno-math-errno
                    -fno-semantic-interposition -fopenmp-simd)
add_link_options(LINKER:--as-needed)
if(CHAINSIFT_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  # With these on, GCC cannot compile Abseil's hash tables. ASan still catches null pointers.
  add_compile_options(-fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
  # Without the second, Abseil's headers lay out hash tables otherwise than its prebuilt library.
  add_compile_definitions(_GLIBCXX_ASSERTIONS NDEBUG_SANITIZER)
  add_link_options(-fsanitize=address,undefined)
endif()

set(packages absl Arrow Parquet CLI11 Crc32c Eigen3 fmt hwy nlohmann_json simdjson TBB yaml-cpp)
foreach(package ${packages})
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_library(LIGHTGBM_LIBRARY _lightgbm REQUIRED)
find_library(XGBOOST_LIBRARY xgboost REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

# One library for each folder of src/, which uses only the layers before it.
function(add_layer name)
  cmake_parse_arguments(LAYER "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(chainsift_${name} STATIC ${sources})
  list(TRANSFORM LAYER_USES PREPEND chainsift_)
  target_include_directories(chainsift_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(chainsift_${name} PUBLIC ${LAYER_USES} fmt::fmt PRIVATE ${LAYER_LIBRARIES})
  set(layers ${layers} ${name} PARENT_SCOPE)
endfunction()

add_layer(base LIBRARIES TBB::tbb hwy::hwy hwy::hwy_contrib Crc32c::crc32c absl::strings)
add_layer(output USES base
  LIBRARIES Arrow::arrow_shared Parquet::parquet_shared nlohmann_json::nlohmann_json absl::strings)
add_layer(ledger USES base LIBRARIES absl::flat_hash_map absl::strings absl::time hwy::hwy crypto)
add_layer(ingest USES ledger
  LIBRARIES Arrow::arrow_shared Parquet::parquet_shared simdjson::simdjson yaml-cpp::yaml-cpp
            absl::flat_hash_map absl::hash absl::strings TBB::tbb iconv curl
            nlohmann_json::nlohmann_json)
add_layer(nn USES base LIBRARIES hwy::hwy)
add_layer(learn USES nn
  LIBRARIES ${LIGHTGBM_LIBRARY} ${XGBOOST_LIBRARY} ${SVM_LIBRARY} Eigen3::Eigen hwy::hwy
            simdjson::simdjson absl::strings)
add_layer(features USES ledger learn LIBRARIES absl::flat_hash_map absl::strings)
add_layer(detect USES features output LIBRARIES absl::strings)
set(builtin_model ${PROJECT_SOURCE_DIR}/models/ethereum.model)
set_source_files_properties(src/detect/builtin.cpp PROPERTIES OBJECT_DEPENDS ${builtin_model}
  COMPILE_DEFINITIONS CHAINSIFT_BUILTIN_MODEL="${builtin_model}")
add_layer(distribute USES ingest detect LIBRARIES absl::flat_hash_map absl::strings)
target_compile_definitions(chainsift_distribute PRIVATE CHAINSIFT_VERSION="${PROJECT_VERSION}")
add_layer(evaluate USES detect LIBRARIES nlohmann_json::nlohmann_json absl::strings)
add_layer(investigate USES ingest detect
  LIBRARIES nlohmann_json::nlohmann_json absl::flat_hash_map)
add_layer(simulate USES ledger output)
add_layer(jobs USES evaluate investigate LIBRARIES absl::strings)
set_source_files_properties(src/jobs/inquiry.cpp PROPERTIES
  COMPILE_DEFINITIONS CHAINSIFT_VERSION="${PROJECT_VERSION}")
add_layer(server USES investigate
  LIBRARIES nlohmann_json::nlohmann_json absl::strings absl::cleanup crypto)
include(web/page.cmake)
set(openapi ${PROJECT_SOURCE_DIR}/src/server/openapi.json)
set_source_files_properties(src/server/files.cpp PROPERTIES
  OBJECT_DEPENDS "${page_files};${openapi}"
  COMPILE_DEFINITIONS "CHAINSIFT_PAGE=\"${page_folder}\";CHAINSIFT_OPENAPI=\"${openapi}\"")
add_layer(watch USES server LIBRARIES nlohmann_json::nlohmann_json absl::strings crypto)
target_link_libraries(chainsift_watch PUBLIC absl::flat_hash_map absl::flat_hash_set)
add_layer(cli USES jobs simulate watch
  LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json absl::strings)

target_compile_definitions(chainsift_cli PRIVATE CHAINSIFT_VERSION="${PROJECT_VERSION}")
add_executable(chainsift src/cli/main.cpp)
target_link_libraries(chainsift PRIVATE chainsift_cli)

if(CHAINSIFT_PYTHON AND NOT CHAINSIFT_SANITIZE)
  add_subdirectory(python)
endif()

if(NOT CHAINSIFT_SANITIZE)
  include(packaging/install.cmake)
endif()

if(CHAINSIFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Each bench/NAME.cpp times one kernel for the scripts beside it. Built only when asked for.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
foreach(source ${benchmarks})
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE chainsift_features chainsift_ingest)
endforeach()

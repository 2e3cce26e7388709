# The module chainsift._core. With PYTHONPATH=BUILD/python, the package works from the build tree.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB}/nanobind/cmake)

file(GLOB bindings CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(python_module STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS
                    NB_DOMAIN chainsift ${bindings})
target_compile_options(nanobind-static-abi3 PRIVATE -w)
list(TRANSFORM layers PREPEND chainsift_ OUTPUT_VARIABLE libraries)
list(REMOVE_ITEM libraries chainsift_cli chainsift_server chainsift_watch)
target_include_directories(python_module PRIVATE .)
target_compile_definitions(python_module PRIVATE CHAINSIFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(python_module PRIVATE ${libraries} Arrow::arrow_shared)
# Only the entry point is exported, so that no other module's C++ binds to ours.
target_link_options(python_module PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)

set(package ${CMAKE_CURRENT_BINARY_DIR}/chainsift)
set_target_properties(python_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/chainsift chainsift/*)
list(REMOVE_ITEM files __pycache__)
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/chainsift/${file} ${package}/${file} SYMBOLIC)
endforeach()

set(destination lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/chainsift)
if(SKBUILD)
  set(destination chainsift)
endif()
install(TARGETS python_module DESTINATION ${destination} COMPONENT python)
install(DIRECTORY chainsift/ DESTINATION ${destination} COMPONENT python PATTERN __pycache__ EXCLUDE)

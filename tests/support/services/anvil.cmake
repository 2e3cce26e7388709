# Installs Foundry's anvil, the node that the tests run, into the build folder.
set(anvil_work ${PROJECT_BINARY_DIR}/anvil)
set(anvil_packages package.json package-lock.json .npmrc)
list(TRANSFORM anvil_packages PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
file(MAKE_DIRECTORY ${anvil_work})
add_custom_command(OUTPUT ${anvil_work}/installed
  COMMAND ${CMAKE_COMMAND} -E copy ${anvil_packages} .
  COMMAND ${NPM} ci --loglevel=error > install.log
  COMMAND ${CMAKE_COMMAND} -E touch installed
  DEPENDS ${anvil_packages} WORKING_DIRECTORY ${anvil_work} VERBATIM
  COMMENT "Installing anvil")
add_custom_target(anvil DEPENDS ${anvil_work}/installed)

# Nodes and servers on loopback, for the tests that link it.
file(GLOB services CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(test_services STATIC ${services})
add_dependencies(test_services anvil)
target_link_libraries(test_services PUBLIC test_support chainsift_ingest)
target_compile_options(test_services PRIVATE -O1)
target_compile_definitions(test_services PRIVATE
  CHAINSIFT_FOUNDRY="${anvil_work}/node_modules/@foundry-rs")

# What `cmake --install` installs, in three components: command, python and development.
# pip installs the first two, and passes the wheel's folders as SKBUILD_*.
if(SKBUILD)
  set(command_folder ${SKBUILD_SCRIPTS_DIR})
  set(share ${SKBUILD_DATA_DIR}/share)
else()
  set(command_folder bin)
  set(share share)
endif()

install(TARGETS chainsift DESTINATION ${command_folder} COMPONENT command)
foreach(file bash-completion/completions/chainsift zsh/site-functions/_chainsift
             fish/vendor_completions.d/chainsift.fish)
  string(REGEX MATCH "^[a-z]+" shell ${file})
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  add_custom_command(OUTPUT completions.${shell} DEPENDS chainsift
    COMMAND chainsift completions ${shell} > completions.${shell})
  add_custom_target(completions_${shell} ALL DEPENDS completions.${shell})
  install(FILES ${PROJECT_BINARY_DIR}/completions.${shell} DESTINATION ${share}/${folder}
          RENAME ${name} COMPONENT command)
endforeach()

# Every layer but the command line, with its headers, as chainsift::chainsift.
set(public_layers ${layers})
list(REMOVE_ITEM public_layers cli)
add_library(chainsift_all INTERFACE)
set_target_properties(chainsift_all PROPERTIES EXPORT_NAME chainsift)
target_compile_features(chainsift_all INTERFACE cxx_std_20)
install(TARGETS chainsift_all EXPORT chainsift COMPONENT development)
foreach(layer ${public_layers})
  target_link_libraries(chainsift_all INTERFACE chainsift_${layer})
  set_target_properties(chainsift_${layer} PROPERTIES EXPORT_NAME ${layer})
  install(TARGETS chainsift_${layer} EXPORT chainsift COMPONENT development
          ARCHIVE DESTINATION lib INCLUDES DESTINATION include/chainsift)
  install(DIRECTORY src/${layer} DESTINATION include/chainsift COMPONENT development
          FILES_MATCHING PATTERN *.h)
endforeach()
install(EXPORT chainsift NAMESPACE chainsift:: FILE targets.cmake DESTINATION lib/cmake/chainsift
        COMPONENT development)

include(CMakePackageConfigHelpers)
configure_file(packaging/chainsift-config.cmake.in chainsift-config.cmake @ONLY)
write_basic_package_version_file(chainsift-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/chainsift-config.cmake
              ${PROJECT_BINARY_DIR}/chainsift-config-version.cmake
        DESTINATION lib/cmake/chainsift COMPONENT development)

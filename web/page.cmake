# Builds the review page into page_files, in a copy under the build folder. It installs only what
# the page is built with: the linters and the browser tests are for scripts/test-page.
find_program(NPM npm REQUIRED)
set(page_source ${CMAKE_CURRENT_LIST_DIR})
set(page_work ${PROJECT_BINARY_DIR}/web)
set(page_folder ${page_work}/dist)
set(page_files ${page_folder}/index.html ${page_folder}/app.js ${page_folder}/app.css)
set(page_packages ${page_source}/package.json ${page_source}/package-lock.json ${page_source}/.npmrc)
set(page_top ${page_source}/index.html ${page_source}/tsconfig.json ${page_source}/vite.config.ts)
file(GLOB_RECURSE page_code CONFIGURE_DEPENDS ${page_source}/src/*)
file(MAKE_DIRECTORY ${page_work})

add_custom_command(OUTPUT ${page_work}/installed
  COMMAND ${CMAKE_COMMAND} -E copy ${page_packages} .
  COMMAND ${NPM} ci --omit=dev --loglevel=error > install.log
  COMMAND ${CMAKE_COMMAND} -E touch installed
  DEPENDS ${page_packages} WORKING_DIRECTORY ${page_work} VERBATIM
  COMMENT "Installing the page's packages")
add_custom_command(OUTPUT ${page_files}
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${page_source}/src src
  COMMAND ${CMAKE_COMMAND} -E copy ${page_top} .
  COMMAND ${NPM} run --silent build
  DEPENDS ${page_work}/installed ${page_top} ${page_code} WORKING_DIRECTORY ${page_work} VERBATIM
  COMMENT "Building the page")

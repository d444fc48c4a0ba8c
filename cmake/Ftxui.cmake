# Makes the target `ftxui`: the system's FTXUI, or else the one that ./run has put among its tools.
#
# The latter's libraries are copied beside the programs. Their own folder must stay out of the
# search path, as it holds another libstdc++ and OpenSSL.
add_library(ftxui INTERFACE)
find_package(ftxui 6 QUIET NO_SYSTEM_ENVIRONMENT_PATH)
if(ftxui_FOUND)
  target_link_libraries(ftxui INTERFACE ftxui::dom ftxui::screen)
  return()
endif()

set(tools "$ENV{XDG_CACHE_HOME}")
if(NOT tools)
  set(tools "$ENV{HOME}/.cache")
endif()
string(APPEND tools "/hpcdeck/tools")
file(GLOB found "${tools}/lib/libftxui-dom.so.6.*" "${tools}/lib/libftxui-screen.so.6.*")
if(NOT found)
  message(FATAL_ERROR "FTXUI 6 is missing. Install it, or run ./run build.")
endif()

file(COPY ${found} DESTINATION "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lib")
file(COPY "${tools}/include/ftxui" DESTINATION "${PROJECT_BINARY_DIR}/include/outside")
list(TRANSFORM found REPLACE "^.*/" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lib/"
  OUTPUT_VARIABLE bundled_libraries)
target_include_directories(ftxui SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/include/outside")
target_link_libraries(ftxui INTERFACE ${bundled_libraries})

# Its licence goes where its libraries go.
file(GLOB record "${tools}/conda-meta/ftxui-*.json")
file(READ "${record}" record)
string(JSON unpacked ERROR_VARIABLE unknown GET "${record}" extracted_package_dir)
set(bundled_licence "${unpacked}/info/licenses/LICENSE")

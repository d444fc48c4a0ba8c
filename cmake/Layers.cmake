# hpcdeck_layer(TARGET FOLDER) makes a static library of every source under FOLDER.
#
# A layer's headers are included by their path from the project's root, but only through an include
# folder that holds that layer alone. Including a layer that the target does not link fails the build.
function(hpcdeck_layer target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    "${PROJECT_SOURCE_DIR}/${folder}/*.cpp" "${PROJECT_SOURCE_DIR}/${folder}/*.h")
  add_library(${target} STATIC ${sources})

  set(include_root "${PROJECT_BINARY_DIR}/include/${target}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${include_root}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${include_root}/${folder}" SYMBOLIC)
  target_include_directories(${target} PUBLIC "${include_root}")

  # Qt's headers cost more than our code, so each folder is compiled as one unit.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

option(HPCDECK_REQUIRE_SHARED "Fail where the outside test data in ../shared is missing" OFF)
set(shared "${PROJECT_SOURCE_DIR}/../shared")
if(HPCDECK_REQUIRE_SHARED AND NOT EXISTS "${shared}/data")
  message(FATAL_ERROR "The outside test data is missing from ${shared}.")
endif()

hpcdeck_layer(test_support tests/support)
target_link_libraries(test_support PUBLIC models Qt6::Test Qt6::Network)
target_compile_options(test_support PRIVATE -O0)
target_compile_definitions(test_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

# One program per folder. Each file NAME_test.cpp in it holds one suite, which CTest runs as FOLDER.NAME.
# Those that read ../shared are named shared_*, and are registered only where it exists.
function(hpcdeck_suites folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.h")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  add_executable(${folder}_tests ${sources})
  set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  target_include_directories(${folder}_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  add_dependencies(${folder}_tests hpcdeck)
  foreach(source IN LISTS sources)
    if(source MATCHES "/([a-z_]+)_test\\.cpp$")
      set(suite "${CMAKE_MATCH_1}")
      # moc misreads raw string literals, and then drops test functions without a word. It is given the file without them.
      set(stem "${CMAKE_CURRENT_BINARY_DIR}/${folder}/${suite}_test")
      add_custom_command(OUTPUT "${stem}.moc" DEPENDS "${source}" VERBATIM
        COMMAND perl -0777 -pe [[s/\bR"(\w*)\(.*?\)\1"/""/gs]] "${source}" > "${stem}.plain"
        COMMAND Qt6::moc -i "${stem}.plain" -o "${stem}.moc")
      target_sources(${folder}_tests PRIVATE "${stem}.moc")
      if(EXISTS "${shared}/data" OR NOT suite MATCHES "^shared_")
        add_test(NAME ${folder}.${suite} COMMAND ${folder}_tests ${suite})
        set_tests_properties(${folder}.${suite} PROPERTIES TIMEOUT 1500)
      endif()
    endif()
  endforeach()
endfunction()

hpcdeck_suites(unit terminal)
hpcdeck_suites(system)
hpcdeck_suites(ui desktop)
add_dependencies(system_tests hpcdeck-gui manual)
add_dependencies(ui_tests hpcdeck-gui)

# Whoever is not root runs every test as an ordinary user already.
execute_process(COMMAND id -u OUTPUT_VARIABLE uid OUTPUT_STRIP_TRAILING_WHITESPACE)
if(uid EQUAL 0)
  add_test(NAME ui.main_job_as_ordinary_user
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/support/as_ordinary_user.sh" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" ui_tests main_job)
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp bench/*.h)
add_executable(bench ${bench_sources})
set_target_properties(bench PROPERTIES UNITY_BUILD ON)
target_link_libraries(bench PRIVATE test_support desktop)
add_dependencies(bench hpcdeck)

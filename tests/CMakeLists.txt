option(HPCDECK_REQUIRE_SHARED "Fail where the outside test data in ../shared is missing" OFF)
set(shared "${PROJECT_SOURCE_DIR}/../shared")
if(HPCDECK_REQUIRE_SHARED AND NOT EXISTS "${shared}/data")
  message(FATAL_ERROR "The outside test data is missing from ${shared}.")
endif()

hpcdeck_layer(test_support tests/support)
target_link_libraries(test_support PUBLIC models Qt6::Test Qt6::Network)
target_compile_options(test_support PRIVATE -O0)
target_compile_definitions(test_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

include(ci_parts.cmake)

# One program per folder. Each file NAME_test.cpp in it holds one suite, which CTest runs as FOLDER.NAME.
# Those that read ../shared are named shared_*, and are registered only where it exists.
# Those that match `registered_elsewhere` are left to hpcdeck_on_cloud.
set(registered_elsewhere "^(contract_.*|entry_.*|real_.*|aws|aws_machines|openstack)$")
function(hpcdeck_suites folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.h")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  add_executable(${folder}_tests ${sources})
  set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  target_include_directories(${folder}_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  foreach(source IN LISTS sources)
    if(source MATCHES "/([a-z_]+)_test\\.cpp$")
      set(suite "${CMAKE_MATCH_1}")
      # moc misreads raw string literals, and then drops test functions without a word.
      # It is given the file without them.
      set(stem "${CMAKE_CURRENT_BINARY_DIR}/${folder}/${suite}_test")
      add_custom_command(OUTPUT "${stem}.moc" DEPENDS "${source}" VERBATIM
        COMMAND perl -0777 -pe [[s/\bR"(\w*)\(.*?\)\1"/""/gs]] "${source}" > "${stem}.plain"
        COMMAND Qt6::moc -i "${stem}.plain" -o "${stem}.moc")
      target_sources(${folder}_tests PRIVATE "${stem}.moc")
      if(NOT suite MATCHES "${registered_elsewhere}" AND (EXISTS "${shared}/data" OR NOT suite MATCHES "^shared_"))
        set(command ${launcher} $<TARGET_FILE:${folder}_tests> ${suite})
        add_test(NAME ${folder}.${suite} COMMAND ${command} ${ci_part_of_${suite}})
        set_tests_properties(${folder}.${suite} PROPERTIES TIMEOUT ${seconds})
        if(DEFINED ci_part_of_${suite})
          add_test(NAME long.${suite}_whole COMMAND ${command})
          set_tests_properties(long.${suite}_whole PROPERTIES TIMEOUT ${seconds})
        endif()
      endif()
    endif()
  endforeach()
endfunction()

set(seconds 1500)
hpcdeck_suites(unit terminal)
add_test(NAME unit.ledger COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/unit/ledger_test.py")
hpcdeck_suites(threads)
hpcdeck_suites(system)
# These boot virtual machines.
set(launcher "${CMAKE_CURRENT_SOURCE_DIR}/support/isolated.sh")
hpcdeck_suites(machines)
# Without KVM, a machine that shares its core does not boot within the module's ten minutes.
set_tests_properties(machines.user_data PROPERTIES RUN_SERIAL ON)
# These need OVH's provider, and run only as `./run test cloud`.
set(launcher "${CMAKE_CURRENT_SOURCE_DIR}/cloud/with_provider.sh")
set(seconds 5400)
hpcdeck_suites(cloud)
set_tests_properties(cloud.ovh_upgrade PROPERTIES RUN_SERIAL ON)

# Registers a suite of the folder cloud for one cloud, on light or virtual machines. More arguments choose its tests.
function(hpcdeck_on_cloud name suite cloud machines)
  if(NOT cloud STREQUAL ovh)
    set(launcher "${CMAKE_CURRENT_SOURCE_DIR}/support/isolated.sh")
  endif()
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:cloud_tests> ${suite} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT ${seconds} ENVIRONMENT "HPCDECK_TEST_CLOUD=${cloud};HPCDECK_TEST_MACHINES=${machines}")
  if(machines STREQUAL virtual)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
endfunction()

hpcdeck_on_cloud(cloud.ovh_life contract_life ovh virtual)
hpcdeck_on_cloud(cloud.ovh_interruptions contract_interruptions ovh light)
foreach(cloud aws openstack)
  hpcdeck_on_cloud(contract.${cloud}_life contract_life ${cloud} light ${ci_part_of_contract_life})
  hpcdeck_on_cloud(long.${cloud}_life_whole contract_life ${cloud} light)
  hpcdeck_on_cloud(long.${cloud} ${cloud} ${cloud} light)
  hpcdeck_on_cloud(long.${cloud}_example contract_example ${cloud} light)
  hpcdeck_on_cloud(long.${cloud}_interruptions contract_interruptions ${cloud} light)
  hpcdeck_on_cloud(long.${cloud}_life contract_life ${cloud} virtual)
endforeach()
hpcdeck_on_cloud(contract.aws_account aws aws light
  wrongKeysAreNamedAndNotShown eachMissingRightIsNamed theListsArePagedToTheirEndThroughThrottling)
hpcdeck_on_cloud(long.aws_machines aws_machines aws virtual)
hpcdeck_on_cloud(contract.entry_google entry_google google records)
hpcdeck_on_cloud(contract.entry_kubernetes entry_kubernetes azure records)
# These need other people's modules, in the folder that HPCDECK_TEST_SOURCES names.
hpcdeck_on_cloud(cloud.hpcc real_hpcc azure records)
hpcdeck_on_cloud(cloud.magic_castle real_magic_castle openstack light)
hpcdeck_on_cloud(cloud.toolkit real_toolkit google records)
unset(launcher)
set(seconds 1500)
hpcdeck_suites(long)
set_tests_properties(long.archive PROPERTIES TIMEOUT 3600)
# Two halves, which run side by side.
add_test(NAME long.rounds_second_half COMMAND long_tests rounds)
set_tests_properties(long.rounds PROPERTIES TIMEOUT 7200 ENVIRONMENT HPCDECK_ROUNDS=1-150)
set_tests_properties(long.rounds_second_half PROPERTIES TIMEOUT 7200 ENVIRONMENT HPCDECK_ROUNDS=151-300)
hpcdeck_suites(ui desktop)
add_dependencies(unit_tests hpcdeck)
add_dependencies(machines_tests hpcdeck)
add_dependencies(cloud_tests hpcdeck)
add_dependencies(long_tests hpcdeck)
add_dependencies(system_tests hpcdeck hpcdeck-gui manual)
add_dependencies(ui_tests hpcdeck hpcdeck-gui)

# These system suites run in this order on one cluster. The first that runs makes it, and each leaves it fit
# for the next. The home is ended beforehand too, as an interrupted run leaves it behind.
function(hpcdeck_share_cluster fixture)
  string(MD5 checkout "${PROJECT_BINARY_DIR}")
  string(SUBSTRING ${checkout} 0 6 checkout)
  set(home "HPCDECK_SHARED_HOME=/tmp/hpcdeck ${fixture}-${checkout}")
  foreach(role IN ITEMS SETUP CLEANUP)
    string(TOLOWER fixture.${fixture}_${role} name)
    add_test(NAME ${name} COMMAND system_tests --end-shared-home)
    set_tests_properties(${name} PROPERTIES FIXTURES_${role} ${fixture} ENVIRONMENT "${home}")
  endforeach()
  set(earlier)
  foreach(suite IN LISTS ARGN)
    set_tests_properties(system.${suite} PROPERTIES
      FIXTURES_REQUIRED ${fixture} ENVIRONMENT "${home}" DEPENDS "${earlier}")
    list(APPEND earlier system.${suite})
  endforeach()
endfunction()

hpcdeck_share_cluster(plain faults work changes)
hpcdeck_share_cluster(site site_ssh logins)

# CTest starts the longest suites first, so that none is left to run alone at the end.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS suite_seconds.txt)
file(STRINGS suite_seconds.txt recorded)
foreach(line IN LISTS recorded)
  if(line MATCHES "^([^ ]+) ([0-9]+)$")
    if(TEST ${CMAKE_MATCH_1})
      set_tests_properties(${CMAKE_MATCH_1} PROPERTIES COST ${CMAKE_MATCH_2})
    endif()
  endif()
endforeach()

# Runs a suite on the Slurm of another Debian release.
function(hpcdeck_on_release program suite release)
  add_test(NAME long.${suite}_on_${release} COMMAND ${program} ${suite})
  set_tests_properties(long.${suite}_on_${release} PROPERTIES
    TIMEOUT ${seconds} ENVIRONMENT HPCDECK_NODE_RELEASE=${release})
  # The index of Debian testing expires within a week, and a caching mirror may hold an older one.
  # Its signature is still checked.
  if(release STREQUAL forky)
    set_property(TEST long.${suite}_on_${release} APPEND PROPERTY
      ENVIRONMENT "HPCDECK_NODE_APT_OPTION=Acquire::Check-Valid-Until \"false\"")
  endif()
endfunction()

foreach(release trixie forky)
  hpcdeck_on_release(long_tests month ${release})
  hpcdeck_on_release(long_tests elastic_faults ${release})
  hpcdeck_on_release(ui_tests people_page ${release})
  foreach(suite slurm faults work changes keys people policy undo maintenance history groups home elastic)
    hpcdeck_on_release(system_tests ${suite} ${release})
  endforeach()
endforeach()

add_test(NAME long.keys_with_every_fault COMMAND system_tests keys aFaultNeverLocksTheAdminOut)
add_test(NAME long.renewal_with_every_fault COMMAND system_tests renewal aFaultNeverLocksAnyoneOut)
set_tests_properties(long.keys_with_every_fault long.renewal_with_every_fault PROPERTIES
  TIMEOUT 3000 ENVIRONMENT HPCDECK_EVERY_FAULT=1)

# Each Qt function that threads/thread_sanitizer.cpp wraps, by its name in Qt 6.4.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  file(READ threads/thread_sanitizer.cpp wrappers)
  string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" wrapped "${wrappers}")
  list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")
  target_link_options(threads_tests PRIVATE ${wrapped})
endif()

# Whoever is not root runs every test as an ordinary user already.
execute_process(COMMAND id -u OUTPUT_VARIABLE uid OUTPUT_STRIP_TRAILING_WHITESPACE)
if(uid EQUAL 0)
  add_test(NAME long.main_job_as_ordinary_user
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/support/as_ordinary_user.sh"
      "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" ui_tests main_job)
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp bench/*.h)
add_executable(bench ${bench_sources})
set_target_properties(bench PROPERTIES UNITY_BUILD ON)
target_link_libraries(bench PRIVATE test_support desktop)
add_dependencies(bench hpcdeck)

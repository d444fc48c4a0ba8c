# Each folder is a library that can include only those that it links.
hpcdeck_layer(core services/core)
target_link_libraries(core PUBLIC Qt6::Core Qt6::Concurrent Qt6::Network PRIVATE PkgConfig::yaml)
target_precompile_headers(core PRIVATE <QtCore> <QtConcurrent>)

function(hpcdeck_service name)
  hpcdeck_layer(${name} services/${name})
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_precompile_headers(${name} REUSE_FROM core)
endfunction()

hpcdeck_service(ssh core PRIVATE PkgConfig::libssh)
if(Qt6Keychain_FOUND)
  hpcdeck_service(vault core PRIVATE Qt6Keychain::Qt6Keychain)
  set_source_files_properties(vault/keychain_libsecret.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  hpcdeck_service(vault core PRIVATE PkgConfig::libsecret)
  set_source_files_properties(vault/keychain.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
hpcdeck_service(tofu core)
hpcdeck_service(kubernetes core)
hpcdeck_service(slurm ssh)
hpcdeck_service(store slurm vault PRIVATE Qt6::Sql)
hpcdeck_service(catalog store tofu)
hpcdeck_service(cloud catalog kubernetes PRIVATE PkgConfig::crypto)
hpcdeck_service(local catalog)
hpcdeck_service(cluster cloud local)
hpcdeck_service(backup store)
hpcdeck_service(deploy cluster backup)
hpcdeck_service(credentials deploy)
hpcdeck_service(jobs store)
hpcdeck_service(monitor credentials jobs)
hpcdeck_service(report monitor)
hpcdeck_service(workflows report)
hpcdeck_service(maintenance workflows)

# A cloud with an adapter has a folder NAME, whose NAME.cpp defines NAME().
file(GLOB adapters CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cloud" cloud/*/adapter.h)
list(TRANSFORM adapters REPLACE "(.+)/adapter.h" "ADAPTER(\\1)\n")
list(JOIN adapters "" adapters)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/cloud/adapters.inc" CONTENT "${adapters}")

file(GLOB_RECURSE modules CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/resources/modules/*" "${PROJECT_SOURCE_DIR}/resources/catalog/*"
  "${PROJECT_SOURCE_DIR}/resources/scripts/*" "${PROJECT_SOURCE_DIR}/resources/completion/*"
  "${PROJECT_SOURCE_DIR}/resources/providers.json" "${PROJECT_SOURCE_DIR}/resources/report/*"
  "${PROJECT_SOURCE_DIR}/resources/systemd/hpcdeck-watch.service")
list(FILTER modules EXCLUDE REGEX "/(tests|\\.terraform)/")
qt_add_resources(catalog modules PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${modules})

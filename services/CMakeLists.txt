hpcdeck_layer(services services)
target_link_libraries(services PUBLIC Qt6::Core Qt6::Concurrent PRIVATE Qt6::Network Qt6::Sql Qt6Keychain::Qt6Keychain PkgConfig::libssh PkgConfig::yaml)
target_precompile_headers(services PRIVATE <QtCore>)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/modules/*" "${PROJECT_SOURCE_DIR}/resources/catalog/*"
  "${PROJECT_SOURCE_DIR}/resources/scripts/*" "${PROJECT_SOURCE_DIR}/resources/completion/*")
list(FILTER modules EXCLUDE REGEX "/(tests|\\.terraform)/")
qt_add_resources(services modules PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${modules})

cmake_minimum_required(VERSION 3.24)
project(hpcdeck VERSION 0.3.0 DESCRIPTION "An operator's console for HPC clusters" LANGUAGES CXX)

include(cmake/Settings.cmake)
include(cmake/Layers.cmake)
include(cmake/Ftxui.cmake)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Network Concurrent Sql Widgets Svg DBus Test)
if(Qt6_VERSION VERSION_GREATER_EQUAL 6.5)
  # What later releases deprecate often has no replacement in 6.4.
  add_compile_definitions(QT_WARN_DEPRECATED_UP_TO=0x060400)
endif()
find_package(Qt6Keychain REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libssh REQUIRED IMPORTED_TARGET libssh>=0.10)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

add_subdirectory(services)
add_subdirectory(models)
add_subdirectory(ui)
add_subdirectory(app)
include(cmake/Package.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

# What `cmake --install` puts in place, and its two Debian packages: hpcdeck, which needs no GUI library,
# and hpcdeck-gui.
include(GNUInstallDirs)
set(resources "${PROJECT_SOURCE_DIR}/resources")
set(data "${CMAKE_INSTALL_DATADIR}")

# The page is made from the commands' own help.
add_custom_command(OUTPUT hpcdeck.1.gz DEPENDS hpcdeck VERBATIM
  COMMAND hpcdeck __manual > hpcdeck.1
  COMMAND gzip -9nf hpcdeck.1)
add_custom_target(manual ALL DEPENDS hpcdeck.1.gz)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME terminal)
install(TARGETS hpcdeck)
install(FILES "${PROJECT_BINARY_DIR}/hpcdeck.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" OPTIONAL)
install(FILES "${resources}/completion/hpcdeck.bash" DESTINATION "${data}/bash-completion/completions"
  RENAME hpcdeck)
install(FILES "${resources}/completion/hpcdeck.zsh" DESTINATION "${data}/zsh/vendor-completions"
  RENAME _hpcdeck)
install(DIRECTORY "${resources}/systemd/" DESTINATION lib/systemd/user)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(bundled_libraries)
  install(FILES ${bundled_libraries} DESTINATION lib/hpcdeck)
  install(FILES "${bundled_licence}" TYPE DOC RENAME copyright.ftxui OPTIONAL)
  set_target_properties(hpcdeck PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/hpcdeck")
endif()

install(TARGETS hpcdeck-gui COMPONENT gui)
install(FILES "${resources}/desktop/hpcdeck.desktop" DESTINATION "${data}/applications" COMPONENT gui)
install(FILES "${resources}/icons/hpcdeck.svg" DESTINATION "${data}/icons/hicolor/scalable/apps"
  COMPONENT gui)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_CONTACT "The hpcdeck project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Libraries are found by dpkg-shlibdeps. These are Qt's plugins, and the programs that hpcdeck runs.
set(CPACK_DEBIAN_TERMINAL_PACKAGE_NAME hpcdeck)
set(CPACK_DEBIAN_TERMINAL_DESCRIPTION "The commands and the terminal console. \
OpenTofu and Vault are not in Debian:\n`hpcdeck setup` installs them for one user.")
set(CPACK_DEBIAN_TERMINAL_PACKAGE_DEPENDS "libqt6sql6-sqlite, openssh-client, ca-certificates, gpg, curl")
set(CPACK_DEBIAN_TERMINAL_PACKAGE_RECOMMENDS
  "git, mmdebstrap, debian-archive-keyring, uidmap, iproute2, socat")
set(CPACK_DEBIAN_TERMINAL_PACKAGE_SUGGESTS hpcdeck-gui)
set(CPACK_DEBIAN_GUI_PACKAGE_NAME hpcdeck-gui)
set(CPACK_DEBIAN_GUI_DESCRIPTION "The desktop window.")
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "hpcdeck (= ${PROJECT_VERSION}), qt6-qpa-plugins, libqt6svg6")
set(CPACK_DEBIAN_GUI_PACKAGE_RECOMMENDS "fonts-dejavu-core, fonts-material-design-icons-iconfont, qt6-wayland")
include(CPack)

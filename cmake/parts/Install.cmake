# What `cmake --install` and `cpack` deliver: the command, the shared library and how to find it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Hidden visibility leaves only the KNOLL_API functions exported.
file(CONFIGURE OUTPUT shared.c CONTENT "")
add_library(knoll_shared SHARED ${PROJECT_BINARY_DIR}/shared.c)
target_link_libraries(knoll_shared PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,knoll_library>)
target_include_directories(knoll_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(knoll_shared PROPERTIES
  OUTPUT_NAME knoll EXPORT_NAME knoll VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/knoll)
install(TARGETS knoll)
install(TARGETS knoll_shared EXPORT knoll)
install(DIRECTORY include/knoll TYPE INCLUDE)
install(EXPORT knoll NAMESPACE knoll:: FILE knoll-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(knoll-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/knoll-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH up_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(packaging/knoll.pc.in knoll.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/knoll.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT knoll.1 DEPENDS knoll scripts/manual
                     COMMAND ${PROJECT_SOURCE_DIR}/scripts/manual $<TARGET_FILE:knoll> > knoll.1)
  add_custom_target(manual ALL DEPENDS knoll.1)
  install(FILES ${PROJECT_BINARY_DIR}/knoll.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES packaging/completion.bash RENAME knoll DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md LICENSE NOTICES.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# dpkg-shlibdeps finds the linked libraries, and dpkg names those that are loaded on demand.
get_property(CPACK_KNOLL_ON_DEMAND_FILES GLOBAL PROPERTY KNOLL_ON_DEMAND_FILES)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/packaging/Depends.cmake)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Knoll authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${PROJECT_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-libopencl1)
include(CPack)

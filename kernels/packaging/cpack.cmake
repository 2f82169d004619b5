# The targets `package` (a .deb) and `package_source` (a .tar.gz).
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The polymac project")
set(CPACK_PACKAGE_VENDOR "The polymac project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "perl (>= 5.26)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openssl)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The provider module, libpolymac, and the tools polymac-sum, -config, -check and -bench.
Installing it does not change openssl.cnf.")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME polymac-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?^$()|\\]" "\\\\\\0" source_pattern ${PROJECT_SOURCE_DIR})
string(REGEX REPLACE "[][+.*?^$()|\\]" "\\\\\\0" binary_pattern ${PROJECT_BINARY_DIR})
set(CPACK_SOURCE_IGNORE_FILES
    "^${source_pattern}/(\\.git|build[^/]*)(/|$)" "^${binary_pattern}(/|$)"
    "/_CPack_Packages(/|$)" "\\.(deb|tar\\.gz)$")

include(CPack)

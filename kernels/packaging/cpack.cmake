# The targets `package` (a .deb) and `package_source` (a .tar.gz).
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The polymac project")
set(CPACK_PACKAGE_VENDOR "The polymac project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
# The library, the module and polymac-sum need only the C library. polymac-config needs Perl, and
# the other tools need the libraries that `openssl` brings.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc})")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openssl (>= 3.0), perl (>= 5.26)")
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

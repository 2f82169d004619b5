# shellcheck shell=sh
# Sourced by the scripts that build and test polymac.

# need_packages PACKAGE[:COMMAND]...
# On Debian and Ubuntu, names the packages that are missing and then installs them. One whose
# COMMAND is on the PATH is not missing. Elsewhere it only names what is needed.
need_packages() {
    missing=
    for wanted; do
        package=${wanted%%:*}
        if [ "$package" != "$wanted" ] && command -v "${wanted#*:}" >/dev/null; then
            continue
        fi
        case $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) in
        installed* | *' installed'*) ;;
        *) missing="$missing $package" ;;
        esac
    done
    [ -n "$missing" ] || return 0

    if ! command -v apt-get >/dev/null; then
        echo "If the build fails, install your system's equivalents of these packages:$missing"
        return 0
    fi
    as_root=
    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing. As root, run: apt-get install$missing" >&2
            return 1
        fi
        as_root=sudo
    fi
    echo "Installing missing packages with ${as_root:+sudo }apt-get:$missing"
    # One unreachable source need not stop the install.
    $as_root apt-get -qq update || true
    # shellcheck disable=SC2086 # a list of words
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -y --no-install-recommends install $missing
}

# shellcheck disable=SC2120 # further packages are optional
need_build_packages() {
    need_packages gcc:cc libc6-dev make:make cmake:cmake perl libssl-dev openssl:openssl "$@"
}

processor_count() {
    getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1
}

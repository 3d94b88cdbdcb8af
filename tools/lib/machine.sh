# shellcheck shell=bash
# Prepares a Debian or Ubuntu machine: installs missing packages, and chooses which PostgreSQL to use.
#
#   PG_MAJOR    the packaged version (default 15, or else the newest that apt offers)
#   PG_CONFIG   another installation to use instead; no PostgreSQL package is installed then

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() { printf '== %s\n' "$*" >&2; }
die() { printf '%s: %s\n' "${0##*/}" "$*" >&2; exit 1; }

# Runs PREFIX_NAME for each name, goes on after a failure, and dies at the end if any failed.
run_each() {
    local prefix=$1 name status broken=()
    shift
    for name in "$@"; do
        declare -F "${prefix}_$name" >/dev/null || die "no such $prefix: $name"
        say "$name"
        # The call must not be part of a condition, because bash would then ignore "set -e" inside it.
        set +e
        (set -e; "${prefix}_$name")
        status=$?
        set -e
        ((status == 0)) || broken+=("$name")
    done
    ((${#broken[@]} == 0)) || die "failed: ${broken[*]}"
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "this needs root or sudo: $*"
    fi
}

refresh_apt() {
    [[ -n ${apt_is_fresh:-} ]] && return
    as_root apt-get update -qq
    apt_is_fresh=1
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

need_packages() {
    local package missing=()
    command -v dpkg-query >/dev/null || die "this sets up Debian and Ubuntu only; elsewhere, see docs/install.md"
    for package in "$@"; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]} == 0)) && return
    say "installing ${missing[*]}"
    refresh_apt
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing[@]}" >/dev/null
}

# Prints the major version to use: one that is installed, or else one that apt offers.
packaged_major() {
    local major
    for major in 15 18 17 16; do
        is_installed "postgresql-$major" && echo "$major" && return
    done
    refresh_apt >&2
    for major in 15 18 17 16; do
        [[ -n $(apt-cache madison "postgresql-$major") ]] && echo "$major" && return
    done
    die "apt offers no PostgreSQL from 15 to 18; add the PostgreSQL project's apt repository, or set PG_CONFIG"
}

# Installs PostgreSQL and the build's dependencies, and sets system_pg_config.  The arguments name extensions to
# install too, such as "cron".
# shellcheck disable=SC2034 # for the scripts that call it
need_postgres() {
    local packages=(build-essential rsync libpq-dev libcurl4-openssl-dev libjson-c-dev libyaml-dev zlib1g-dev
        libicu-dev libmicrohttpd-dev libgnutls28-dev)
    if [[ -n ${PG_CONFIG:-} ]]; then
        system_pg_config=$(command -v "$PG_CONFIG") || die "PG_CONFIG is no program: $PG_CONFIG"
    else
        local major=${PG_MAJOR:-}
        [[ -n $major ]] || major=$(packaged_major)
        packages+=("postgresql-$major" "postgresql-server-dev-$major" "${@/#/postgresql-$major-}")
        system_pg_config=/usr/lib/postgresql/$major/bin/pg_config
    fi
    need_packages "${packages[@]}"
}

# Installs Node and the npm packages of a folder, by default test/node.
# shellcheck disable=SC2120 # the scripts that source this pass one
need_node() {
    local folder=${1:-test/node}
    if ! command -v node >/dev/null || ! command -v npm >/dev/null; then need_packages nodejs npm; fi
    [[ $root/$folder/node_modules/.package-lock.json -nt $root/$folder/package-lock.json ]] && return
    say "installing the JavaScript of $folder"
    npm ci --prefix "$root/$folder" --no-audit --no-fund --silent
}

# Installs clang with its sanitizers and libFuzzer.
need_sanitizers() {
    need_packages clang libclang-rt-dev
}

# Prints a free port.  The twenty ports after it are free too, because trino-up uses some of them.
free_ports() {
    local port
    while port=$((20000 + RANDOM % 10000)); do
        [[ -z $(ss -Hltn "sport >= :$port and sport <= :$((port + 20))") ]] && echo "$port" && return
    done
}

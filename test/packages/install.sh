#!/usr/bin/env bash
# Tests the three ways to install the last commit: from the PGXN archive, the Debian package and a clone.
# Each is installed into a private copy of PostgreSQL, where it must then scan and fetch a table.
set -euo pipefail

# shellcheck source=tools/lib/private.sh
source "$(dirname "$0")/../../tools/lib/private.sh"

build_and_install() {
    chown -R "$runner" "$1"
    as_runner env -u MAKEFLAGS -u MAKELEVEL make -s -j"$(nproc)" -C "$1" PG_CONFIG="$bin/pg_config" install
}

has_portal() { [[ -s $("$bin/pg_config" --sharedir)/extension/catalog_web/index.html ]]; }

from_archive() {
    unzip -q "$("$root/tools/dist")" -d "$work/source"
    perl -MJSON::PP -0777 -ne 'my $meta = decode_json($_); $ARGV =~ m{/catalog-\Q$meta->{version}\E/} or die "META.json has another version\n"' \
        "$work"/source/catalog-*/META.json
    build_and_install "$work"/source/catalog-*
    has_portal
}

# apt only checks that the package's dependencies can be met here.  dpkg then unpacks it into the private copy.
from_package() {
    local package
    package=$("$root/tools/deb")
    apt-get install --simulate -qq "$package"
    mkdir "$work/source"
    dpkg --instdir="$work/postgres" --admindir="$work/source" --log=/dev/null --force-depends,not-root --install "$package" 2>/dev/null
    has_portal
}

from_clone() {
    git clone -q "file://$root" "$work/source"
    build_and_install "$work/source"
}

scans_and_fetches() {
    start_cluster "$work/data" "shared_preload_libraries = 'catalog'"
    trap 'stop_cluster "$work/data"' EXIT
    as_runner "$bin/psql" -XqAt -v ON_ERROR_STOP=1 <<'SQL' | tail -n 1 | grep -x total
CREATE EXTENSION catalog;
CREATE TABLE orders (total numeric);
SELECT catalog_add_connection('here', 'postgres');
SELECT status FROM catalog_scan();
SELECT catalog_fetch('mcp:dataset:(postgres,here,postgres.public.orders)') #>> '{columns,0,name}';
SQL
}

install_from() {
    rm -rf "$work/origin" "$work/source"
    copy_postgres
    "from_$1"
    scans_and_fetches
}

way_archive() { install_from archive; }
way_package() { install_from package; }
way_clone() { install_from clone; }

# shellcheck disable=SC2119 # it needs no extensions
need_postgres
need_packages unzip git
locate_work packages
claim_work
cd "$work"
run_each way archive package clone
echo "3 passed, 0 failed"

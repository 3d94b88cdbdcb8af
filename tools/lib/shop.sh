# shellcheck shell=bash
# Loads the sample shop of examples/ into a catalog and serves it with the portal, for the demo and the browser tests.

# shellcheck source=tools/lib/private.sh
source "$(dirname "${BASH_SOURCE[0]}")/private.sh"

shop_sql() { as_runner psql -Xq -v ON_ERROR_STOP=1 -P pager=off -d shop "$@"; }

install_portal() {
    "$root/tools/portal"
    copy_to_work --delete "$root/src/web/dist/" "$work/tree/src/web/dist/"
    private_make install-portal
}

# Waits up to two minutes for a command to succeed.
await() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || die "timed out waiting for $1; see $PGHOST.log"
        sleep 0.1
    done
}

portal_answers() { curl -sf --noproxy '*' -o /dev/null "$portal_url/readyz"; }

scans_are_done() {
    [[ $(shop_sql -Atc "SELECT name FROM catalog.connections WHERE next_scan_at IS NOT NULL
                        EXCEPT SELECT connection FROM catalog.scans") == '' ]]
}

# Starts a new cluster in the given folder, loads the shop, and sets portal_url.  Further arguments are lines for
# its postgresql.conf.
# Call build_private first.
serve_shop() {
    local address failures
    need_packages curl iproute2
    install_portal
    address=127.0.0.1:$(free_ports)
    portal_url=http://$address

    say "starting PostgreSQL and loading the shop"
    start_cluster "$@" "shared_preload_libraries = 'catalog'" 'max_worker_processes = 16' \
        "catalog.http_listen = '$address'" "catalog.http_database = 'shop'"
    as_runner createdb shop
    shop_sql -f examples/shop.sql -f examples/catalog.sql >/dev/null
    await scans_are_done
    failures=$(shop_sql -Atc "SELECT connection, error, unread FROM catalog.scans WHERE status <> 'ok'")
    [[ -z $failures ]] || die "a scan failed: $failures"
    shop_sql -c 'SET client_min_messages = warning' -f examples/curation.sql -f examples/import.sql >/dev/null
    await portal_answers
}

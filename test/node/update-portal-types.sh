#!/usr/bin/env bash
# Builds the extension, serves its /openapi.json from an empty database, and writes src/web/api/generated.ts from it.
set -euo pipefail

# shellcheck source=tools/lib/shop.sh
source "$(dirname "$0")/../../tools/lib/shop.sh"

need_postgres
need_packages curl iproute2
need_node
build_private types

address=127.0.0.1:$(free_ports)
portal_url=http://$address
trap 'stop_cluster "$work/data"' EXIT
start_cluster "$work/data" "shared_preload_libraries = 'catalog'" "catalog.http_listen = '$address'"
as_runner psql -Xq -c 'CREATE EXTENSION catalog'
await portal_answers

types=$(curl -sSf --noproxy '*' "$portal_url/openapi.json" | node "$root/test/node/portal-types.mjs")
echo "$types" >"$root/src/web/api/generated.ts"
say "wrote src/web/api/generated.ts"

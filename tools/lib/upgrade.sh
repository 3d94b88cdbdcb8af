# shellcheck shell=bash
# Prepares the upgrade tests: builds earlier commits, and installs a newer PostgreSQL.  Call these after build_private.
#
#   UPGRADE_FROM   commits to update from (default: those of sql/updates/releases.txt)
# shellcheck disable=SC2154 # root, work and bin are private.sh's

# shellcheck source=tools/lib/conda.sh
source "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

NEWEST_MAJOR=18

# Builds the commits to update from, and exports their folders in CATALOG_EARLIER.
need_earlier_commits() {
    local commits commit folder
    export CATALOG_EARLIER=
    if [[ ! -e $root/.git ]]; then
        say "SKIPPED: updates from earlier commits, as this is no git checkout"
        return
    fi
    commits=${UPGRADE_FROM:-$(awk '!/^#/ { print $2 }' "$root/sql/updates/releases.txt")}
    for commit in $commits; do
        if [[ $(git -C "$root" rev-parse --is-shallow-repository) == true ]] && ! git -C "$root" cat-file -e "$commit" 2>/dev/null; then
            say "SKIPPED: the update from $commit, which this shallow clone lacks"
            continue
        fi
        commit=$(git -C "$root" rev-parse --short --verify "$commit^{commit}") || die "this clone lacks a commit to update from"
        folder=$work/earlier/$commit
        if [[ ! -f $folder/.built ]]; then
            rm -rf "$folder"
            as_runner mkdir -p "$folder"
            git -C "$root" archive "$commit" | as_runner tar -x -C "$folder"
            # This build only fills a small database, so it is compiled without optimization to save time.
            as_runner env -u MAKEFLAGS -u MAKELEVEL make -s -j"$(nproc)" -C "$folder" PG_CONFIG="$bin/pg_config" COPT='-O0 -g0'
            as_runner touch "$folder/.built"
        fi
        CATALOG_EARLIER+=" $folder"
    done
}

# Installs the newest PostgreSQL, builds this checkout into it, and exports its folder in CATALOG_NEWER.
# Does nothing if the tests already run on that version.
need_newer_postgres() {
    [[ $(pg_config --version) != "PostgreSQL $NEWEST_MAJOR"* ]] || return 0
    if ! command -v micromamba >/dev/null && [[ -z ${CI:-} ]]; then
        say "SKIPPED: pg_upgrade, as installing a newer PostgreSQL takes micromamba"
        return
    fi
    need_conda_postgres "$NEWEST_MAJOR"
    (system_pg_config=$conda_pg_config STRICT_CFLAGS='' build_private newer)
    export CATALOG_NEWER=$conda_prefix
}

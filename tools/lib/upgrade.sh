# shellcheck shell=bash
# What the tests of upgrades need: earlier commits, and a newer PostgreSQL.  Call these after build_private.
#
#   UPGRADE_FROM   commits to update from (default: those of sql/updates/releases.txt)
# shellcheck disable=SC2154 # root, work and runner are private.sh's

# shellcheck source=tools/lib/conda.sh
source "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

NEWEST_MAJOR=18

# Exports CATALOG_EARLIER, the folders of their sources.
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
        rm -rf "$folder" "$work/earlier/exported"
        mkdir -p "$work/earlier/exported"
        git -C "$root" archive "$commit" | tar -xm -C "$work/earlier/exported"

        # Over this build, so that only what differs is compiled.
        copy_to_work --exclude tmp_check --exclude node_modules --exclude /build ./ "$folder/"
        rsync -rlc --chown "$runner" --delete --exclude '*.[od]' --exclude '*.so' "$work/earlier/exported/" "$folder/"
        CATALOG_EARLIER+=" $folder"
    done
}

# Exports CATALOG_NEWER, an installation with this checkout built into it, if there can be one.
need_newer_postgres() {
    [[ $(pg_config --version) != "PostgreSQL $NEWEST_MAJOR"* ]] || return 0
    if ! command -v micromamba >/dev/null && [[ -z ${CI:-} ]]; then
        say "SKIPPED: pg_upgrade, as installing a newer PostgreSQL takes micromamba"
        return
    fi
    need_conda_postgres "$NEWEST_MAJOR"
    (system_pg_config=$conda_pg_config build_private newer)
    export CATALOG_NEWER=$conda_prefix
}

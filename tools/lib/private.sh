# shellcheck shell=bash
# Makes a private copy of PostgreSQL, builds the extension into it, and runs clusters from it.
# Nothing is installed into the system's PostgreSQL, and its clusters are never touched.
#
#   CATALOG_WORK   where all of that lives (default: a folder under /var/tmp for this checkout)

# shellcheck source=tools/lib/machine.sh
source "$(dirname "${BASH_SOURCE[0]}")/machine.sh"

# Runs a command as the user who runs the server: the caller, or postgres if the caller is root, because PostgreSQL
# refuses to run as root.  That user may be unable to read the checkout, which is why it is copied to $work.
as_runner() {
    if ((EUID == 0)); then
        setpriv --reuid postgres --regid postgres --init-groups env HOME="$work" USER=postgres LOGNAME=postgres "$@"
    else
        "$@"
    fi
}

# Sets work to the work folder of a purpose (test, demo, ...).  Each has its own, so that one never disturbs another.
locate_work() {
    work=${CATALOG_WORK:-/var/tmp/catalog-$EUID-$(cksum <<<"$root" | cut -d' ' -f1)}-$1
}

# Sets runner to the user who runs the server, and creates the work folder or checks that this user owns it.
claim_work() {
    runner=$(id -un)
    ((EUID != 0)) || runner=postgres
    id "$runner" >/dev/null 2>&1 || die "there is no user postgres to run the server; run this as an ordinary user"
    if mkdir -m 700 "$work" 2>/dev/null; then chown "$runner" "$work"; fi
    [[ -d $work && ! -L $work && $(stat -c %U "$work") == "$runner" ]] ||
        die "$work is not a folder of $runner's; remove it or set CATALOG_WORK"
}

copy_to_work() { rsync -rlpt --chown "$runner" --mkpath "$@"; }

# Prints "libdir" for an installation that has a library folder of its own.  Debian's shares the system's.
own_libdir() {
    if [[ $("$system_pg_config" --libdir) == "$(dirname "$bin")"/* ]]; then echo libdir; fi
}

# Copies PostgreSQL into the work folder and sets bin.  PostgreSQL finds its files relative to its programs, so a
# copy of its folders is a complete installation.
copy_postgres() {
    local option folder
    if [[ $(cat "$work/origin" 2>/dev/null) != "$system_pg_config" ]]; then rm -rf "$work/postgres" "$work/tree" "$work/earlier"; fi
    as_runner tee "$work/origin" <<<"$system_pg_config" >/dev/null

    # An installation from conda.sh cannot be moved.  It is already private, so it is used where it is.
    bin=$("$system_pg_config" --bindir)
    if [[ -f $bin/../.whole ]]; then
        chown "$runner" "$("$system_pg_config" --pkglibdir)" "$("$system_pg_config" --sharedir)/extension"
        return
    fi

    as_runner mkdir -p "$work/postgres"
    for option in bindir pkglibdir sharedir includedir $(own_libdir); do
        folder=$("$system_pg_config" "--$option")
        as_runner mkdir -p "$work/postgres$folder"
        copy_to_work --copy-unsafe-links --exclude /bitcode --exclude catalog.so --exclude '/extension/catalog[._-]*' \
            "$folder/" "$work/postgres$folder/"
    done
    bin=$work/postgres$bin
    [[ $("$bin/pg_config" --pkglibdir) == "$work"/* ]] || die "a copy of $system_pg_config's installation would still use the original"
}

private_make() {
    as_runner env -u MAKEFLAGS -u MAKELEVEL make -s -C "$work/tree" PG_CONFIG="$bin/pg_config" \
        STRICT_CFLAGS="${STRICT_CFLAGS:-}" "$@"
}

# Copies the checkout to the work folder, builds and installs it, and changes to that copy.  Sets work and bin.
# Call need_postgres first.
build_private() {
    locate_work "$1"
    claim_work
    say "building in $work"
    cd "$work" || die "cannot enter $work"
    copy_postgres
    copy_to_work --delete --exclude /.git --exclude '*.[od]' --exclude '*.so' --exclude /build \
        --exclude '/catalog--*.sql' --exclude /src/web/node_modules "$root/" "$work/tree/"
    private_make -j"$(nproc)" install
    cd "$work/tree" || die "cannot enter $work/tree"
    unset "${!PG@}"
    export PATH=$bin:$PATH LC_ALL=C.UTF-8
}

# Copies the named extensions from Debian's packages of the same major version into an installation that was
# built from source.
# Call it after build_private.
borrow_extensions() {
    local major name file
    [[ ! -f $bin/../.whole ]] || return 0
    major=$("$bin/pg_config" --version | grep -oE '[0-9]+' | head -n 1)
    for name in "$@"; do
        need_packages "postgresql-$major-$name"
        dpkg-query -L "postgresql-$major-$name" | while read -r file; do
            case $file in
            "/usr/share/postgresql/$major/extension/"*) copy_to_work -L "$file" "$("$bin/pg_config" --sharedir)/extension/" ;;
            "/usr/lib/postgresql/$major/lib/"*.so) copy_to_work -L "$file" "$("$bin/pg_config" --pkglibdir)/" ;;
            esac
        done
    done
}

cluster_runs() { [[ -f $1/postmaster.pid ]] && as_runner "$bin/pg_ctl" -D "$1" status >/dev/null; }

stop_cluster() {
    if cluster_runs "$1"; then as_runner "$bin/pg_ctl" -D "$1" -s -m fast stop; fi
}

# Creates and starts a cluster in the given folder, and points PGHOST and PGUSER at it.  It listens only on a
# socket in that folder.  Further arguments are lines for its postgresql.conf.
start_cluster() {
    local data=$1
    shift
    stop_cluster "$data"
    rm -rf "$data" "$data.log"
    as_runner "$bin/initdb" -D "$data" -U postgres -A trust -E UTF8 --locale C.UTF-8 --no-sync >/dev/null
    printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$data'" "$@" |
        as_runner tee -a "$data/postgresql.conf" >/dev/null
    as_runner "$bin/pg_ctl" -D "$data" -l "$data.log" -s start || die "the server did not start; see $data.log"
    export PGHOST=$data PGUSER=postgres
}

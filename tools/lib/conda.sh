# shellcheck shell=bash
# Installs other major versions of PostgreSQL from conda-forge.  Source it after machine.sh.
#
#   CATALOG_CONDA   where they are kept (default: a folder under /var/tmp)

conda_home=${CATALOG_CONDA:-/var/tmp/catalog-conda-$EUID}

# Installs a package, such as "postgresql=17", unless it is there already, and sets conda_prefix to its folder.
# The file .whole marks an installation that was completed.
need_conda() {
    conda_prefix=$conda_home/${1/=/-}
    [[ -O $conda_home || ! -e $conda_home ]] || die "$conda_home is another user's; remove it or set CATALOG_CONDA"
    [[ -f $conda_prefix/.whole ]] && return
    command -v micromamba >/dev/null || die "installing $1 takes micromamba"
    say "installing $1 from conda-forge"
    rm -rf "$conda_prefix"
    micromamba create -y -q -p "$conda_prefix" --override-channels -c conda-forge "$1" >/dev/null
    touch "$conda_prefix/.whole"
}

# Installs PostgreSQL $1 and sets conda_pg_config.  conda-forge's builds expect conda's compiler, so this points
# them at gcc.  They also lack pgTAP and the TAP modules, which this copies from the packaged PostgreSQL.
# Call "need_postgres pgtap" first.
# shellcheck disable=SC2034,SC2154 # the calling script sets and reads these variables
need_conda_postgres() {
    need_conda "postgresql=$1"
    conda_pg_config=$conda_prefix/bin/pg_config

    local pgxs pgtap=(/usr/share/postgresql/*/extension/pgtap.control)
    pgxs=$(dirname "$("$conda_pg_config" --pgxs)")/..
    printf '%s\n' 'CC = gcc' 'CFLAGS = -O2 -g -Wall -fno-strict-aliasing -fwrapv -fexcess-precision=standard' >"$pgxs/Makefile.custom"
    echo '#include <locale.h>' >"$("$conda_pg_config" --includedir-server)/xlocale.h"
    rsync -rt --mkpath "$(dirname "$("$system_pg_config" --pgxs)")/../test/perl/" "$pgxs/test/perl/"
    rsync -tL "${pgtap[0]%.control}"* "$("$conda_pg_config" --sharedir)/extension/"
}

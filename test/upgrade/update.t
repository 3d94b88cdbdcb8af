# A database that an earlier build filled is, after ALTER EXTENSION catalog UPDATE, as a fresh one would be.
# CATALOG_EARLIER names the earlier builds' folders.  Each is installed over this one for a while.

use strict;
use warnings;

use CatalogTest;
use Everything;
use File::Basename          qw(basename);
use File::Temp              ();
use PostgreSQL::Test::Utils qw(append_to_file run_command slurp_file system_or_bail);
use Test::More;

sub install {
    my ($tree) = @_;
    system_or_bail(qw(make -s -j2 PG_CONFIG=pg_config install -C), $tree);
    return;
}

sub objects {
    my ($node) = @_;
    return $node->json(slurp_file('test/upgrade/objects.sql'));
}

sub lacking {
    my ($wanted, $found) = @_;
    my %found = map { $_ => 1 } @$found;
    return [ grep { !$found{$_} } @$wanted ];
}

sub filled_by {
    my ($tree, $name) = @_;
    install($tree);
    my $node = CatalogTest->launch($name);
    Everything::load($node, $tree);
    return $node;
}

sub check_update {
    my ($node, $fresh, $before) = @_;
    $node->query('SET client_min_messages = warning; ALTER EXTENSION catalog UPDATE');
    is_deeply(lacking(objects($fresh), objects($node)), [], 'it has every object of a fresh installation');
    is_deeply(lacking(objects($node), objects($fresh)), [], 'and no other');
    is_deeply(Everything::row_counts($node), Everything::row_counts($fresh), 'and as many rows in each table');
    Everything::is_whole($node, $before);
    Everything::goes_on($node);
    $_->verify_and_stop for $node, $fresh;
    return;
}

for my $tree (split ' ', $ENV{CATALOG_EARLIER}) {
    my $commit = basename($tree);
    subtest "from $commit" => sub {
        my $node   = filled_by($tree, "old_$commit");
        my $before = Everything::seen($node);
        $node->stop;

        install('.');
        $node->start;
        my $fresh = CatalogTest->launch("fresh_$commit");
        Everything::load($fresh, $tree);
        check_update($node, $fresh, $before);
    };
}

# This build under a later number, with one more column.
sub next_version {
    my ($version) = @_;
    my $tree      = File::Temp::tempdir(CLEANUP => 1);
    my $change    = "ALTER TABLE catalog_store.changeset ADD rehearsed boolean;\n";
    system_or_bail(qw(rsync -a --exclude tmp_check --exclude node_modules --exclude /build ./), $tree);
    system_or_bail('sed', '-i', "s/^default_version = .*/default_version = '$version.next'/", "$tree/catalog.control");
    append_to_file("$tree/sql/install/890_next.sql",                    $change);
    append_to_file("$tree/sql/updates/catalog--$version--$version.next.sql", $change);
    return $tree;
}

subtest 'to a version that is yet to come' => sub {
    my $node    = filled_by('.', 'present');
    my $version = $node->query(q{SELECT extversion FROM pg_extension WHERE extname = 'catalog'});
    my $before  = Everything::seen($node);
    my $next    = next_version($version);
    install($next);

    like($node->error($_), qr/^55000: the catalog library is version \Q$version.next\E, but .* \Q$version\E\n.*ALTER EXTENSION/, $_)
      for "SELECT catalog_fetch('$Everything::ORDERS')", 'TABLE catalog.datasets', 'SELECT catalog_scan()', 'CALL catalog_run_due()',
      q{SELECT catalog_search('orders')}, q{SELECT catalog_define('tag', '{"name": "t"}')}, 'SELECT catalog_health()';
    like((run_command([ 'pg_dump', $node->connstr('postgres') ]))[0], qr/\Q$Everything::ORDERS/, 'a dump can still be taken');

    my $fresh = CatalogTest->launch('fresh');
    Everything::load($fresh);
    like("@{ lacking(objects($fresh), objects($node)) }", qr/changeset: column \d+ rehearsed/, 'the comparison notices a difference');
    check_update($node, $fresh, $before);

    system_or_bail(qw(make -s PG_CONFIG=pg_config uninstall -C), $next);
    install('.');
    $node->start;
    like($node->error('TABLE catalog.datasets'), qr/^55000: the catalog library is version \Q$version\E, /, 'an older library refuses too');
    $node->stop;
};

done_testing();

# What an earlier release stored opens whole in this build: after ALTER EXTENSION catalog UPDATE, and from its dump.
# CATALOG_EARLIER names the earlier builds' folders.  Each is installed in place of this one for a while.

use strict;
use warnings;

use CatalogServer;
use CatalogTest;
use Everything;
use File::Basename          qw(basename);
use File::Temp              ();
use PostgreSQL::Test::Utils qw(append_to_file run_command slurp_file system_or_bail);
use Test::More;

my $installed = '.';

# Leaves the server with this build alone: no script or library of another version stays.
sub install {
    my ($tree) = @_;
    system_or_bail(qw(make -s PG_CONFIG=pg_config uninstall -C), $installed);
    system_or_bail(qw(make -s -j2 PG_CONFIG=pg_config install -C), $tree);
    $installed = $tree;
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

# A node of the installed build, filled by that tree's everything.sql and by this tree's additions.
sub filled_node {
    my ($tree, $name) = @_;
    my $node = CatalogTest->launch($name);
    Everything::load($node, $tree);
    $node->query(slurp_file('test/upgrade/additions.sql'));
    return $node;
}

# Tests what additions.sql made.
sub check_additions {
    my ($node) = @_;
    is($node->query(q{SELECT ref FROM own.described WHERE name = 'orders' AND mcp_ref_connection(ref) = 'here' AND document ? 'columns'}),
        $Everything::ORDERS, "a user's view on our view and function works");
    like($node->error(q{SET ROLE analyst; SELECT catalog_may('curate')}), qr/^42501: permission denied for function/,
        'a privilege that the administrator revoked stays revoked');
    is($node->query('SELECT count(*), sum(changed), sum(removed) FROM unnest($1::text[]) c, catalog_scan(c)', '{here,notes,queries}'),
        '3|0|0', 'a scan finds unchanged sources unchanged');
    is($node->query(q{SELECT max(version) FROM catalog.documents}), 1, 'and their documents too');
    $node->query(q{SELECT catalog_apply($1, '{"change_type": "add_tag", "detail": "équipe i̇ς"}')}, $Everything::ORDERS);
    is($node->query(q{SELECT name FROM catalog.definitions WHERE name LIKE '_quipe%' OR name LIKE '_QUIPE%'}),
        'ÉQUIPE İΣ', 'a stored name still matches in another letter case');
    return;
}

# An OID is unique only within one system catalog.  After pg_upgrade, or once the counter has wrapped, a user's view can
# have the OID of one of our functions.  This makes such views in the stopped node, for old and for future functions.
sub make_views_with_oids_of_functions {
    my ($node, $old_function) = @_;
    my $unused = 1_000_000;
    for my $oid ($old_function, $unused) {
        system_or_bail('pg_resetwal', '--next-oid', $oid, $node->data_dir);
        $node->start;
        $node->query(join ';', map { "CREATE VIEW own.private_${oid}_$_ AS SELECT 1 AS n" } 1 .. 500);
        $node->stop;
    }
    system_or_bail('pg_resetwal', '--next-oid', $unused, $node->data_dir);
    return;
}

sub check_views_with_oids_of_functions {
    my ($node) = @_;
    is($node->query(<<~'SQL'), '2|0', "users' views that share an OID with an old or a new function of ours are untouched");
        SELECT count(DISTINCT split_part(relname, '_', 2)), count(*) FILTER (WHERE relacl IS NOT NULL OR pg_get_viewdef(c.oid) !~ '1 AS n')
        FROM pg_class c JOIN pg_proc p USING (oid) WHERE relname LIKE 'private%'
        SQL
    return;
}

# Tests a node that has a newer library than its database.
sub check_before_update {
    my ($node) = @_;
    my ($library, $database) = split /[|]/, $node->query(q{SELECT default_version, installed_version FROM pg_available_extensions WHERE name = 'catalog'});
    like($node->error($_), qr/^55000: the catalog library is version \Q$library\E, but .* \Q$database\E\n.*ALTER EXTENSION/, $_)
      for "SELECT catalog_fetch('$Everything::ORDERS')", 'TABLE catalog.datasets', 'TABLE catalog.jobs', 'SELECT catalog_scan()',
      'CALL catalog_run_due()', q{SELECT catalog_search('orders')}, q{SELECT catalog_define('tag', '{"name": "t"}')},
      q{SELECT catalog_set_persona('p', '{}', '{}')}, 'SELECT catalog_health()';
    like((run_command([ 'pg_dump', $node->connstr('postgres') ]))[0], qr/\Q$Everything::ORDERS/, 'a dump can still be taken');
    return;
}

# Updates the node as a superuser who is not the extension's owner, and compares it with a fresh installation.
sub check_update {
    my ($node, $fresh, $before) = @_;
    $node->query(<<~'SQL');
        SET client_min_messages = warning;
        CREATE ROLE updater SUPERUSER;
        ALTER DEFAULT PRIVILEGES FOR ROLE updater GRANT ALL ON TABLES TO analyst;
        ALTER DEFAULT PRIVILEGES FOR ROLE updater GRANT ALL ON FUNCTIONS TO analyst;
        SET ROLE updater;
        ALTER EXTENSION catalog UPDATE;
        SQL
    is(join("\n", @{ lacking(objects($fresh), objects($node)) }), '', 'it has every object of a fresh installation');
    is(join("\n", @{ lacking(objects($node),  objects($fresh)) }), '', 'and no other');

    # An earlier release may lack these tables, which only the next scan or change fills.
    my @counts = map { Everything::row_counts($_) } $node, $fresh;
    delete @{$_}{qw(dependency dependency_reading space_comment event past_link)} for @counts;
    is_deeply($counts[0], $counts[1], 'and as many rows in each table');
    like((run_command([ qw(pg_dump --schema-only), $node->connstr('postgres') ]))[0],
        qr/^GRANT SELECT ON TABLE catalog_store.audit TO steward;/m, "the administrator's own grant is still dumped");
    Everything::is_whole($node, $before);
    Everything::check_writes_continue($node);
    check_additions($node);
    return;
}

# Returns a stopped node of the installed 0.1.0 that holds oversized values, and a dump from before it got the largest.
sub oversized_node {
    my $node = CatalogTest->launch('oversized');
    my $dump = $node->basedir . '/dump.sql';
    $node->add('lake', 'registered');
    $node->query("\\set copies 20\n" . slurp_file('test/upgrade/oversized.sql'));
    system_or_bail('pg_dump', '-f', $dump, $node->connstr('postgres'));
    $node->query("\\set copies 8300\n" . slurp_file('test/upgrade/oversized.sql'));
    $node->stop;
    return ($node, $dump);
}

# Starts a node and updates it.  Its dump is restored into the database "restored".
sub update_and_restore {
    my ($node, $dump) = @_;
    $node->start;
    $node->query('ALTER EXTENSION catalog UPDATE');
    $node->query('CREATE DATABASE restored');
    system_or_bail(qw(psql -Xq -v ON_ERROR_STOP=1 -o /dev/null -f), $dump, '-d', $node->connstr('restored'));
    $node->safe_psql('restored', 'SELECT catalog_resume()');
    return;
}

sub check_oversized {
    my ($node, $dump) = @_;
    update_and_restore($node, $dump);
    for ([ restored => 1 ], [ postgres => 2 ]) {
        my ($database, $runs) = @$_;
        is($node->safe_psql($database, q{SELECT catalog_clear_oversized() -> 'cleared'}), 7 * $runs, "$database: they are there, and are cleared");
        is($node->safe_psql($database, 'SELECT DISTINCT value FROM catalog.aspects; SELECT catalog_verify()'), '{"kept": [1], "later": [2]}',
            "$database: the rest is intact");
        cmp_ok(length((run_command([ 'pg_dump', $node->connstr($database) ]))[0]), '<', 100_000, "$database: its dump is small");
        system_or_bail(qw(pg_dump -f /dev/null), $node->connstr($database));
    }
    $node->verify_and_stop;
    return;
}

# Returns a stopped node of the installed 0.1.0 that holds the values of a restricted column's copy, and its dump.
sub restricted_node {
    my $node = CatalogTest->launch('restricted');
    my $dump = $node->basedir . '/dump.sql';
    $node->query(slurp_file('test/upgrade/restricted.sql'));
    system_or_bail('pg_dump', '-f', $dump, $node->connstr('postgres'));
    $node->stop;
    return ($node, $dump);
}

sub check_restricted {
    my ($node, $dump) = @_;
    like(slurp_file($dump), qr/SECRET WORDS/, 'the release stored the values');
    update_and_restore($node, $dump);
    for my $database (qw(restored postgres)) {
        is($node->safe_psql($database, 'SELECT mcp_ref_column(ref), inherited FROM catalog.sensitive_columns ORDER BY ref'),
            "reason|t\nillness|f", "$database: the copy is listed");
        is($node->safe_psql($database, q{SELECT count(*) FROM catalog_export() line WHERE line::text ILIKE '%secret words%'}), 0,
            "$database: the values are erased");
        is($node->safe_psql($database, 'SELECT mcp_ref_column(refs[1]) FROM catalog.insights'), 'loud', "$database: the computed column is proposed");
    }
    $node->verify_and_stop;
    return;
}

for my $tree (split ' ', $ENV{CATALOG_EARLIER}) {
    my $commit = basename($tree);
    install($tree);
    my $node = filled_node($tree, "old_$commit");
    my $dump = Everything::take_dump($node);
    $node->query('CREATE DATABASE other');
    $node->safe_psql('other', 'CREATE SCHEMA "My tools"; CREATE EXTENSION catalog SCHEMA "My tools"');
    my $function = $node->query(q{SELECT 'catalog_fetch'::regproc::oid});
    my $served   = CatalogServer->launch("served_$commit");
    $served->add('here', 'postgres');
    my @oversized = $node->query(q{SELECT extversion FROM pg_extension WHERE extname = 'catalog'}) eq '0.1.0' ? oversized_node() : ();
    my @restricted = @oversized ? restricted_node() : ();
    $_->stop for $node, $served;
    install('.');

    subtest 'oversized values of 0.1.0' => sub { check_oversized(@oversized) } if @oversized;
    subtest 'restricted values of 0.1.0' => sub { check_restricted(@restricted) } if @restricted;

    subtest "a preloaded server, during its update from $commit" => sub {
        $served->start;
        $served->await_status('/healthz', 200);
        like($served->request(undef, GET => '/readyz')->{content}, qr/"status": 503.*ALTER EXTENSION/, 'is not ready before the update');
        ok(CatalogTest::comes_true(sub { slurp_file($served->logfile) =~ /background work in database "postgres" waits for ALTER/ }),
            'and its log says why no scan runs');
        unlike(slurp_file($served->logfile), qr/ERROR: +the catalog library is version/, 'with no error of the scheduler');

        $served->query('ALTER EXTENSION catalog UPDATE');
        is($served->request(undef, GET => '/readyz')->{status}, 200, 'it is ready after the update, with no restart');
        my $job = $served->json(q{SELECT catalog_request_scan('here')})->{job};
        ok($served->await(q{SELECT status = 'succeeded' FROM catalog.jobs WHERE id = $1}, $job), 'and runs scans');
        $served->verify_and_stop;
    };
    subtest "an update from $commit" => sub {
        make_views_with_oids_of_functions($node, $function);
        $node->start;
        check_before_update($node);
        my $fresh = filled_node($tree, "fresh_$commit");
        is($node->query('SELECT count(*) FROM pg_available_extension_versions WHERE name = $1 AND version = (SELECT extversion FROM pg_extension WHERE extname = $1)', 'catalog'),
            0, 'the earlier release is no longer installed');
        check_update($node, $fresh, $dump->{seen});
        check_views_with_oids_of_functions($node);
        is($node->safe_psql('other', q{ALTER EXTENSION catalog UPDATE; SELECT "My tools".catalog_health() -> 'ready'}),
            'true', 'an extension in a schema of its own updates');
        $_->verify_and_stop for $node, $fresh;
    };
    subtest "a dump of $commit" => sub { Everything::restore_each_way($dump, \&check_additions) };
}

# This build under a later number.  Its migration adds a column and a table, and make finds the rest:
# a new public view, a new public function, and an internal function that is gone.
sub next_version {
    my ($version) = @_;
    my $tree      = File::Temp::tempdir(CLEANUP => 1);
    my $migration = <<~'SQL';
        ALTER TABLE catalog_store.changeset ADD rehearsed boolean;
        CREATE TABLE catalog_store.rehearsal (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
        SQL
    system_or_bail(qw(rsync -a --exclude node_modules --exclude /build ./), $tree);
    system_or_bail('sed', '-i', "s/^default_version = .*/default_version = '$version.next'/", "$tree/catalog.control");
    append_to_file("$tree/sql/updates/releases.txt",       "$version HEAD\n");
    append_to_file("$tree/sql/updates/from-$version.sql",  $migration);
    append_to_file("$tree/sql/install/import/tables.sql", $migration);
    append_to_file("$tree/sql/install/import/next.sql",    <<~'SQL');
        CREATE VIEW catalog.rehearsals AS SELECT id FROM catalog_store.rehearsal;
        CREATE FUNCTION @extschema@.catalog_rehearse() RETURNS integer LANGUAGE sql RETURN 1;
        SQL
    return $tree;
}

subtest 'an update to a version that is yet to come' => sub {
    my $node    = filled_node('.', 'present');
    my $version = $node->query(q{SELECT extversion FROM pg_extension WHERE extname = 'catalog'});
    my $before  = Everything::seen($node);
    $node->query('CREATE FUNCTION catalog_store.gone() RETURNS integer RETURN 1; ALTER EXTENSION catalog ADD FUNCTION catalog_store.gone');
    install(next_version($version));

    check_before_update($node);
    like($node->error('BEGIN; CREATE VIEW own.inner_parts AS SELECT catalog_store.gone(); ALTER EXTENSION catalog UPDATE'),
        qr/^2BP01: .*view own.inner_parts depends on/s, "a user's view on an internal function stops the update, and is not dropped");

    my $fresh = filled_node('.', 'fresh');
    like("@{ lacking(objects($fresh), objects($node)) }", qr/changeset: column \d+ rehearsed/, 'the comparison notices a difference');
    check_update($node, $fresh, $before);
    $_->verify_and_stop for $node, $fresh;

    install('.');
    $node->start;
    like($node->error('TABLE catalog.datasets'), qr/^55000: the catalog library is version \Q$version\E, /, 'an older library refuses too');
    $node->stop;
};

done_testing();

# Partitioning, location and format of real Hive and Iceberg tables, and when they are asked for.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoServer;

my $trino = TrinoServer->with_extras;
my $node  = CatalogTest->launch('trino_lake');
my $hive  = 'file:' . $trino->file('warehouse/hive/lake');

$trino->fresh_schemas(qw(hive.lake iceberg.lake));
$trino->run(
    q{CREATE TABLE hive.lake.visits WITH (format = 'PARQUET', partitioned_by = ARRAY['region', 'day'])
      AS SELECT 1 AS id, 'a/b=c' AS region, DATE '2024-01-31' AS day},
    qq{CREATE TABLE hive.lake.outside (id integer) WITH (format = 'JSON', external_location = '$hive/visits')},
    q{CREATE TABLE hive.lake.empty (id integer COMMENT ' format = ''CSV''')},
    q{CREATE TABLE iceberg.lake.events (id bigint, "a, b" varchar, ts timestamp(6)) COMMENT 'not this:
WITH (
   location = ''elsewhere'')'
      WITH (format = 'ORC', partitioning = ARRAY['day(ts)', 'bucket(id, 4)', '"a, b"'])},
    q{CREATE MATERIALIZED VIEW iceberg.lake.recent COMMENT 'kept warm' AS SELECT id FROM iceberg.lake.events});

my $others = $trino->all_but(qw(hive.lake iceberg.lake));
my $scans  = 0;

sub add {
    my ($name, %options) = @_;
    $node->add($name, 'trino', { url => $trino->url, %options });
    return $node->exclude($name, $others);
}

# Runs a scan, and also returns the tables that it described.  A new user for each scan identifies its queries in Trino.
sub scan_asking {
    my ($name, %options) = @_;
    my $user = "details-$$-" . ++$scans;
    $node->alter($name, { user => $user, %options });
    my $scan = $node->scan($name);
    return ($scan, join ' ', sort map { $_->[0] =~ /^SHOW CREATE TABLE .*"(\w+)"$/ } @{ $trino->queries_of($user) });
}

sub structure {
    my ($path) = @_;
    return $node->fetch("mcp:dataset:(trino,w,$path)")->{structure};
}

subtest 'without a budget' => sub {
    add('w');
    my ($scan, $asked) = scan_asking('w', detail_budget => '0s');
    is("$scan->{status} $scan->{written} [$asked]", 'ok 5 []', 'the listing is whole, and no table is asked for');
    like("@{ $scan->{warnings} }", qr/^the location and format of 4 tables did not fit into detail_budget/, 'a warning counts them');
    is_deeply(structure('hive.lake.visits')->{partitioning}, { columns => [qw(region day)] }, 'Hive\'s partition columns cost nothing');
};

subtest 'Hive' => sub {
    my ($scan, $asked) = scan_asking('w', detail_budget => '5min');
    is($asked, 'empty events outside visits', 'the next scan asks for what was left');
    is_deeply($scan->{warnings}, [], 'without a warning');

    my $of = sub { [ map { defined ? s{^file:/+}{file:/}r : undef } @{ structure($_[0]) }{qw(format location)} ] };
    is_deeply($of->('hive.lake.visits'),  [ 'PARQUET', "$hive/visits" ], 'a managed table is found by one of its files');
    is_deeply($of->('hive.lake.outside'), [ 'JSON',    "$hive/visits" ], 'an external table');
    is_deeply($of->('hive.lake.empty'),   [ 'ORC',     undef ],          'a managed table without a file has no location');
};

subtest 'Iceberg' => sub {
    my $events = structure('iceberg.lake.events');
    is($events->{format}, 'ORC', 'the format');
    like($events->{location}, qr{^file:/.*/warehouse/iceberg/lake/events-\w+$}, 'the location');
    is_deeply($events->{partitioning},
        { columns => [ 'ts', 'id', 'a, b' ], transforms => [ 'day(ts)', 'bucket(id, 4)', '"a, b"' ] }, 'the partitioning');

    my $view = $node->fetch('mcp:dataset:(trino,w,iceberg.lake.recent)');
    is_deeply([ @{$view}{qw(type comment)}, $view->{columns}[0]{name} ], [ 'materialized_view', 'kept warm', 'id' ], 'a materialized view');
    like($view->{structure}{definition}, qr/FROM\s+iceberg\.lake\.events/, 'its definition');
};

subtest 'only new and changed tables' => sub {
    is((scan_asking('w'))[1], '', 'an unchanged estate costs no query for a table');
    $trino->run(
        'ALTER TABLE iceberg.lake.events ADD COLUMN note varchar',
        q{ALTER TABLE iceberg.lake.events SET PROPERTIES format = 'PARQUET'},
        'CREATE TABLE hive.lake.fresh (id integer)');
    is((scan_asking('w'))[1], 'events fresh', 'a changed one and a new one');
    is(structure('iceberg.lake.events')->{format}, 'PARQUET', 'the new answer replaces the old');
};

$node->verify_and_stop;
done_testing;

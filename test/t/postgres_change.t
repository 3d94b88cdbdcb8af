# Scans of PostgreSQL after its privileges, settings or tables change, or the connection points at another cluster.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $node = CatalogTest->launch('catalog');

sub scan_summary {
    my ($name) = @_;
    my $scan = $node->scan($name);
    return [ @$scan{qw(status removed)}, map { "$_->{path}: $_->{error}" } @{ $scan->{unread} } ];
}

sub fetch_table {
    my ($name, $path) = @_;
    return $node->fetch("mcp:dataset:(postgres,$name,postgres.$path)");
}

$node->query(<<~'SQL');
    CREATE ROLE reader; CREATE SCHEMA s; CREATE SCHEMA hr; GRANT USAGE ON SCHEMA s TO reader;
    ALTER DEFAULT PRIVILEGES IN SCHEMA s GRANT SELECT ON TABLES TO reader;
    CREATE TYPE s.mood AS ENUM ('ok');
    CREATE TABLE s.orders (id int); CREATE TABLE s.moods (mood s.mood);
    CREATE TABLE hr.layoffs (ssn int PRIMARY KEY);
    SQL
$node->add('here', 'postgres', { role => 'reader' });

subtest 'what the role may no longer read is reported as unread, and not removed' => sub {
    is_deeply(scan_summary('here'), [ 'ok', 0 ], 'what it never could read is not listed');
    $node->query('REVOKE USAGE ON SCHEMA s FROM reader');
    is_deeply(scan_summary('here'), [ 'partial', 0, 'postgres.s: role reader has no USAGE on this schema' ], 'a schema');
    $node->query('GRANT USAGE ON SCHEMA s TO reader; REVOKE SELECT ON s.orders FROM reader');
    is_deeply(scan_summary('here'), [ 'partial', 0, 'postgres.s.orders: role reader has no privilege to use it' ], 'a table');
    $node->query('GRANT SELECT ON s.orders TO reader');
    is_deeply(scan_summary('here'), [ 'ok', 0 ], 'until it may again');
};

subtest "what was replaced since the scan's snapshot is unread" => sub {
    my $swap = 'CREATE TABLE s.next (id int); DROP TABLE s.orders; ALTER TABLE s.next RENAME TO orders; '
      . 'ALTER TABLE s.moods ALTER mood TYPE text; DROP TYPE s.mood';
    is($node->query(<<~"SQL"), '0|postgres.s.moods postgres.s.orders', 'a swapped table and a dropped type');
        BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT WHERE false;
        \\! psql -Xq -d "${\ $node->connstr('postgres')}" -c '$swap'
        SELECT removed, (SELECT string_agg(u ->> 'path', ' ') FROM jsonb_array_elements(unread) u) FROM catalog_scan('here');
        COMMIT
        SQL
    is(fetch_table('here', 's.moods')->{columns}[0]{type}, 's.mood', 'the old type stays');
    is_deeply(scan_summary('here'), [ 'ok', 0 ], 'the next scan reads both');
    is(fetch_table('here', 's.moods')->{columns}[0]{type}, 'text', 'as they are now');
};

subtest 'keys and nullability' => sub {
    $node->query(<<~'SQL');
        CREATE TABLE s.staff (id int PRIMARY KEY, ssn int UNIQUE REFERENCES hr.layoffs, desk int UNIQUE);
        REVOKE SELECT ON s.staff FROM reader; GRANT SELECT (desk) ON s.staff TO reader;
        CREATE DOMAIN s.required AS int NOT NULL;
        CREATE TABLE s.parts (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE s.rest PARTITION OF s.parts DEFAULT;
        CREATE TABLE s.uses (part s.required REFERENCES s.rest, ssn int REFERENCES hr.layoffs);
        SQL
    $node->scan('here');
    is_deeply([ @{ fetch_table('here', 's.staff')->{structure} }{qw(primary_key unique_keys foreign_keys)} ],
        [ [], [ ['desk'] ], [] ], 'a key names no hidden column');
    my $uses = fetch_table('here', 's.uses');
    is_deeply([ map { $_->{references} } @{ $uses->{structure}{foreign_keys} } ],
        ['mcp:dataset:(postgres,here,postgres.s.parts)'], 'nor a hidden table, and a partition by its parent');
    is_deeply([ map { 0 + $_->{nullable} } @{ $uses->{columns} } ], [ 0, 1 ], "a domain's NOT NULL counts");
};

subtest 'an exclusion that matches nothing is a warning' => sub {
    $node->query(q{SELECT catalog_update_settings('{"exclusions": {"here": "s, postgres.hr, postgres.hr.layoffs"}}')});
    is_deeply($node->scan('here')->{warnings},
        ["the exclusion s matches nothing; it must be the start of a dataset's path"], 'for that one alone');
};

subtest 'another server' => sub {
    my ($first, $rebuilt) = map { CatalogTest->launch($_) } qw(first rebuilt);
    my $options = { conninfo => $first->connstr('postgres') . ' user=postgres' };
    $first->query(q{CREATE TABLE customers (id int);
                    CREATE VIEW v AS SELECT timestamptz '2026-01-02 03:04+00' AS at, bytea 'ab', interval '1 day'});
    $rebuilt->query('CREATE TABLE invoices (id int)');
    is($rebuilt->query(q{SELECT 'invoices'::regclass::oid}), $first->query(q{SELECT 'customers'::regclass::oid}),
        'two clusters give out the same OID');

    $node->add('far', 'postgres', $options);
    $node->scan('far');
    $first->query("ALTER DATABASE postgres SET $_")
      for "timezone = 'Asia/Tokyo'", 'bytea_output = escape', 'datestyle = German', 'intervalstyle = iso_8601';
    is($node->scan('far')->{changed}, 0, 'its settings do not change a definition');

    $_->stop for $first, $rebuilt;
    $rebuilt->append_conf('postgresql.conf', 'port = ' . $first->port);
    $rebuilt->start;
    is($node->scan('far')->{removed}, 2, 'it is rebuilt at the same address');
    is(fetch_table('far', 'public.customers')->{renamed_to}, undef, 'which is no rename');
    $rebuilt->stop;
};

$node->verify_and_stop;
done_testing();

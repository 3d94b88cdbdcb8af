# Profiles and checks on a real Trino.

use strict;
use warnings;
use utf8;

use CatalogTest;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use TrinoServer;

my $trino = TrinoServer->new;
my $node  = CatalogTest->launch('trino_profiles');
my $width = 120;

$trino->fresh_schemas(qw(memory.lab hive.lab iceberg.lab));
$trino->run(<<~'SQL', <<~'SQL', <<~'SQL', <<~'SQL');
    CREATE TABLE iceberg.lab.plain AS
    SELECT n AS id, CAST(n * n % 997 AS decimal(8, 2)) AS price, IF(n % 10 > 0, sqrt(n)) AS root, n % 3 AS grade,
           DATE '2024-01-01' + n * INTERVAL '1' DAY AS day, TIMESTAMP '2024-01-01 00:00:00 +02:00' + n * INTERVAL '1.5' SECOND AS at,
           ARRAY['red', 'red', 'green', 'ünï', NULL][n % 5 + 1] AS colour, n % 4 = 0 AS flag,
           ARRAY['a@example.com', '4111 1111 1111 1111', '4111 1111 1111 1112', 'GB82 WEST 1234 5698 7654 32', 'GB82WEST12345698765433',
                 '078-05-1120', '+44 20 7946 0958', '2001:db8::1', 'https://example.com/', '6ba7b810-9dad-11d1-80b4-00c04fd430c8'][n % 10 + 1] AS mixed
    FROM UNNEST(sequence(1, 1000)) AS t (n)
    SQL
    CREATE TABLE memory.lab.odd ("select", "a""b, %d", far, ids, small, nothing, doc, list, pair, bytes, zero, blobs, pad, at, day) AS VALUES
    (nan(), DECIMAL '99999999999999999999999999999999999999', 1.7e308, 9000000000000000003, REAL '1.1', CAST(NULL AS integer), JSON '{"a": 1}', ARRAY[1],
     CAST(ROW(1, 'b') AS row(a integer, b varchar)), X'00', 'a' || chr(0), ARRAY[X'00'], CAST('a' AS char(5)), TIMESTAMP '2024-01-01 10:00:00.500', DATE '2026-01-01'),
    (infinity(), 1, -1.7e308, 9000000000000000001, REAL '1.3', NULL, JSON '{"a": 1}', ARRAY[], NULL, X'01', NULL, NULL, NULL, NULL, DATE '20260-01-01'),
    (2e0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DATE '-0044-03-15')
    SQL
    CREATE TABLE hive.lab.orders AS
    SELECT n AS id, CAST(IF(n > 2, n, -n) AS decimal(10, 2)) AS amount, nullif(n, 10) AS customer, 'c' || CAST(n AS varchar) AS code, n < 4 AS paid,
           DATE '2024-01-01' + n * INTERVAL '1' DAY AS day
    FROM UNNEST(sequence(1, 10)) AS t (n)
    SQL
    CREATE VIEW hive.lab.flawed AS SELECT id, CAST(code AS integer) AS parsed FROM hive.lab.orders
    SQL
$trino->run('CREATE TABLE memory.lab.empty (id integer, name varchar)',
    'CREATE TABLE memory.lab.wide AS SELECT ' . join(', ', map { "n + $_ AS c$_" } 1 .. $width) . ' FROM UNNEST(sequence(1, 3)) AS t (n)');

$node->add('lake', 'trino', { url => $trino->url, user => 'profiler', detail_budget => '0s' });
$node->exclude('lake', $trino->all_but(qw(memory.lab hive.lab iceberg.lab)));
$node->scan('lake');

sub profile {
    my ($ref, $options) = @_;
    my $profile = $node->json('SELECT catalog_profile($1, $2)', $ref =~ /^mcp:/ ? $ref : "mcp:dataset:(trino,lake,$ref)", $options // {});
    return { %{$profile}, of => { map { $_->{name} => $_ } @{ $profile->{columns} } } };
}

sub has_members {
    my ($got, $expected, $title) = @_;
    return is_deeply({ map { $_ => $got->{$_} } keys %{$expected} }, $expected, $title);
}

subtest 'both engines agree' => sub {
    my $rows = $trino->run('SELECT json_format(CAST(CAST(ROW(id, price, root, grade, CAST(day AS varchar), to_iso8601(at), colour, flag, mixed) AS '
          . 'row(id bigint, price decimal(8, 2), root double, grade bigint, day varchar, at varchar, colour varchar, flag boolean, mixed varchar)) AS JSON)) FROM iceberg.lab.plain');
    $node->query('CREATE TABLE plain AS SELECT * FROM json_to_recordset($1) AS '
          . 't (id int, price numeric, root float8, grade int, day date, at timestamptz, colour text, flag boolean, mixed text)',
        '[' . join(',', map { $_->[0] } @{$rows}) . ']');
    $node->add('here', 'postgres');
    $node->scan('here');

    my ($there, $here) = map { profile($_) } 'iceberg.lab.plain', 'mcp:dataset:(postgres,here,postgres.public.plain)';
    for my $column (map { @{ $_->{columns} } } $there, $here) {
        delete $column->{type};
        $column->{$_} &&= sprintf '%.10g', $column->{$_} for qw(mean stddev);
    }
    is_deeply($there->{of}{$_}, $here->{of}{$_}, $_) for sort keys %{ $here->{of} };
    is_deeply({ map { $_->{pattern} => $_->{count} } @{ $there->{of}{mixed}{patterns} } },
        { map { $_ => 100 } qw(email card_number iban ssn phone ip_address url uuid) }, 'each pattern, with its checksum');
    is(scalar(grep { !defined $_->{value} } @{ $there->{of}{mixed}{top_values} }), 5, 'sensitive top values are withheld');
    ok($there->{row_count} == 1000 && $there->{size_bytes} > 0 && $there->{last_modified}, 'Iceberg tells its size and last change');
};

subtest 'odd columns' => sub {
    my $odd = profile('memory.lab.odd');
    has_members($odd, { row_count => 3, size_bytes => undef, last_modified => undef }, 'what is not known is null');
    my %expected = (
        select    => { distinct_count => 3, non_finite_count => 2, min => 2, mean => 2 },
        'a"b, %d' => { min => 1, null_count => 1 },
        far       => { mean => 0, non_finite_count => undef },
        small     => { min => 1.1, max => 1.3 },
        ids       => { min => 9_000_000_000_000_000_001, max => 9_000_000_000_000_000_003, stddev => undef, histogram => undef },
        nothing   => { null_count => 3, distinct_count => 0, min => undef, histogram => undef },
        doc       => { null_count => 1, distinct_count => 1, top_values => undef },
        zero      => { top_values => [ { value => "a\x{FFFD}", count => 1 } ] },
        pad       => { max_length => 1 },
        at        => { min => '2024-01-01T10:00:00.5' },
        day       => { min => '-0044-03-15', max => '20260-01-01' },
        list      => { distinct_count => 2 },
        pair      => { distinct_count => 1 },
        bytes     => { distinct_count => 2 },
        blobs     => { null_count => 2, distinct_count => undef });
    has_members($odd->{of}{$_}, { error => undef, %{ $expected{$_} } }, $_) for sort keys %expected;
    has_members(profile('memory.lab.empty')->{of}{name}, { null_count => 0, distinct_count => 0, top_values => [] }, 'an empty table');
    is_deeply([ map { $_->{max} } @{ profile('memory.lab.wide')->{columns} } ], [ 4 .. $width + 3 ], 'more columns than one pass takes');

    my $flawed = profile('hive.lab.flawed')->{of};
    like($flawed->{parsed}{error}, qr/^INVALID_CAST_ARGUMENT \(/, 'a failing column has its error, without the value');
    is($flawed->{id}{max}, 10, 'and fails alone');
};

subtest 'a sample' => sub {
    my $sampled = profile('iceberg.lab.plain', { exact_rows => 0, sample_rows => 400 });
    has_members($sampled, { row_count => 1000, sampled => JSON::PP::true, estimated => [] }, 'the rows are counted');
    cmp_ok(abs($sampled->{of}{colour}{null_ratio} - 0.2), '<', 3 * $sampled->{sample}{ratio_margin}, 'a ratio is within its margin');
    like($node->error(q{SELECT catalog_profile('mcp:dataset:(trino,lake,iceberg.lab.plain)', '{"timeout": "1ms"}')}), qr/^54000: .*timed out/, 'a timeout');
};

subtest 'rules' => sub {
    $node->query('CREATE TABLE examples (rule text, failing int); ' . slurp_file('test/pgtap/lib/rules.psql'));
    $node->query(<<~'SQL');
        SELECT catalog_define('data_product', jsonb_build_object('name', 'Sales', 'assets', ARRAY['mcp:dataset:(trino,lake,hive.lab.orders)'],
                                                                 'sla', '{"freshness": "1d"}'::jsonb, 'quality_checks', jsonb_agg(rule)))
        FROM examples
        SQL
    my $report = $node->json(q{SELECT catalog_run_checks('mcp:data_product:sales')});
    is_deeply({ map { $_->{rule} => $_->{error} // $_->{failing_rows} } @{ $report->{checks} } },
        $node->json('SELECT jsonb_object_agg(rule, failing) FROM examples'), 'give the counts that they give on PostgreSQL');
    ok($report->{health}{sla}{freshness}{met}, "Hive's files tell the freshness");
};

subtest 'after a scan' => sub {
    $node->exclude('lake', $trino->all_but(qw(hive.lab iceberg.lab)) . ', hive.lab.flawed');
    $node->query(q{SELECT catalog_alter_connection('lake', '{"profile": true}')});
    my $sweep = sub {
        $node->scan('lake');
        $node->query('CALL catalog_run_due()');
        return $node->json(q{SELECT result FROM catalog.jobs WHERE target = 'lake' ORDER BY id DESC LIMIT 1});
    };
    has_members($sweep->(), { profiled => 1, unchanged => 1, failed => 0, checked => 1 }, 'an unchanged Iceberg table is skipped');
    $trino->run('INSERT INTO iceberg.lab.plain (id) VALUES 1001');
    has_members($sweep->(), { profiled => 1, unchanged => 1 }, 'and an unchanged Hive table');
    is($node->fetch('mcp:dataset:(trino,lake,iceberg.lab.plain)')->{profile}{row_count}, 1001, 'but not a changed one');
};

$node->verify_and_stop;
done_testing();

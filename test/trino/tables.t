# What a scan reads from a real Trino, and how it follows changes there.

use strict;
use warnings;
use utf8;

use CatalogTest;
use Test::More;
use TrinoServer;

my $trino = TrinoServer->new;
my $node  = CatalogTest->launch('trino_tables');

my $create_orders = <<~'SQL';
    CREATE TABLE iceberg.shop.orders (
        id bigint NOT NULL COMMENT 'the buyer''s number', total decimal(12, 2), placed timestamp(6) with time zone,
        lines array(row(sku varchar, "unit price" double)), labels map(varchar, varchar))
    COMMENT 'one row for each order ✓'
    SQL
$trino->fresh_schemas(qw(iceberg.shop iceberg.shop2));
$trino->run(
    $create_orders,
    q{CREATE VIEW iceberg.shop.totals COMMENT 'what is owed' AS SELECT id, total FROM iceberg.shop.orders},
    'CREATE TABLE iceberg.shop2.stock (sku varchar)');

$node->add('w', 'trino', { url => $trino->url });
my $others = $trino->all_but(qw(iceberg.shop iceberg.shop2));

sub scan_without {
    my @exclusions = @_;
    $node->exclude('w', join ', ', @exclusions);
    my $scan = $node->scan('w');
    return "$scan->{status}, $scan->{changed} changed, $scan->{removed} removed";
}

sub dataset {
    my ($path) = @_;
    return $node->fetch("mcp:dataset:(trino,w,$path)");
}

sub columns {
    my ($path) = @_;
    return [ map { [ $_->{name}, $_->{type}, $_->{nullable} ? 'null' : 'not null', $_->{comment} ] } @{ dataset($path)->{columns} } ];
}

subtest 'tables and views' => sub {
    like($node->json(q{SELECT catalog_test_connection('w')})->{detail}, qr/^Trino \d+/, 'a test names the version');
    is(scan_without($others), 'ok, 3 changed, 0 removed', 'the first scan');
    is_deeply($node->datasets('w'), [qw(iceberg.shop.orders iceberg.shop.totals iceberg.shop2.stock)],
        'system and information_schema are left out');

    is_deeply([ @{ dataset('iceberg.shop.orders') }{qw(type comment)} ], [ 'table', 'one row for each order ✓' ], 'a table');
    is_deeply(
        columns('iceberg.shop.orders'),
        [   [ 'id',     'bigint',                                        'not null', q{the buyer's number} ],
            [ 'total',  'decimal(12,2)',                                 'null',     undef ],
            [ 'placed', 'timestamp(6) with time zone',                   'null',     undef ],
            [ 'lines',  'array(row(sku varchar, unit price double))',    'null',     undef ],
            [ 'labels', 'map(varchar, varchar)',                         'null',     undef ] ],
        'its columns');

    my $view = dataset('iceberg.shop.totals');
    is_deeply([ @{$view}{qw(type comment)}, map { $_->{name} } @{ $view->{columns} } ], [ 'view', 'what is owed', 'id', 'total' ], 'a view');
    like($view->{structure}{definition}, qr/^SELECT\s+id\s*, total\s+FROM\s+iceberg\.shop\.orders\s*$/, 'its definition');
    is(scan_without($others), 'ok, 0 changed, 0 removed', 'a second scan changes nothing');
};

subtest 'changes, removal and return' => sub {
    $trino->run(q{COMMENT ON TABLE iceberg.shop.orders IS 'reworded'});
    is(scan_without($others), 'ok, 1 changed, 0 removed', 'a new comment');
    is(dataset('iceberg.shop.orders')->{comment}, 'reworded', 'shows');

    my $before = columns('iceberg.shop.orders');
    $trino->run('DROP TABLE iceberg.shop.orders');
    is(scan_without($others), 'ok, 0 changed, 1 removed', 'a dropped table is removed, and the view on it is not');
    is(dataset('iceberg.shop.orders')->{removed_reason}, 'gone', 'as gone');
    is_deeply(columns('iceberg.shop.orders'), $before, 'it keeps its columns');

    $trino->run($create_orders =~ s/decimal\(12, 2\)/double/r);
    is(scan_without($others), 'ok, 1 changed, 0 removed', 'it returns');
    is($node->query(q{SELECT change_type, column_name, new_type FROM catalog_schema_history('mcp:dataset:(trino,w,iceberg.shop.orders)')
                      WHERE version > 1 ORDER BY version, column_name NULLS FIRST}),
        "DATASET_REMOVED||\nDATASET_RETURNED||\nCOLUMN_TYPE_CHANGED|total|double", 'with its history');
};

subtest 'exclusions' => sub {
    is(scan_without($others, 'Iceberg.SHOP'), 'ok, 0 changed, 2 removed', 'a schema, in any letter case');
    is_deeply($node->datasets('w'), ['iceberg.shop2.stock'], 'a longer name stays');
    is(dataset('iceberg.shop.orders')->{removed_reason}, 'excluded', 'the reason');
    is(scan_without($others, 'iceberg.shop.totals'), 'ok, 1 changed, 0 removed', 'one table');
    is(scan_without($others), 'ok, 1 changed, 0 removed', 'and none');
};

subtest 'a dropped schema' => sub {
    $trino->run('DROP SCHEMA iceberg.shop2 CASCADE');
    is(scan_without($others), 'ok, 0 changed, 1 removed', 'takes its tables along');
    is($node->query(q{SELECT name FROM catalog_browse('w', '{iceberg}')}), 'shop', 'and leaves browse');
};

subtest 'odd names' => sub {
    $trino->fresh_schemas('memory."a.b"', 'memory.a');
    $trino->run(
        map { "CREATE TABLE memory.$_" } '"a.b".c (first date)', 'a."b.c" (second date)', 'a."Users" ("ID" date)',
        q{a." it's (1), ""x"" $ " ("say ""hi"", (x)" date)}, 'a."İß.ΣΑΣ" ("日本語" date)');
    is(scan_without($trino->all_but(qw(iceberg.shop memory.a memory.a.b))), 'ok, 5 changed, 0 removed', 'are all read');

    my %column_of = (
        'memory."a.b".c'                   => 'first',
        'memory.a."b.c"'                   => 'second',
        'MEMORY.A.Users'                   => 'id',
        q{memory.a." it's (1), ""x"" $ "} => 'say "hi", (x)',
        'memory.a."İß.ΣΑΣ"'                => '日本語');
    is_deeply({ map { $_ => columns($_)->[0][0] } keys %column_of }, \%column_of, 'each is fetched by the name it was given');
    is($node->fetch('mcp:column:(trino,w,memory.a." it\'s (1), ""x"" $ ","say ""hi"", (x)")')->{type}, 'date', 'and so is a column');
    $trino->run('DROP SCHEMA memory."a.b" CASCADE', 'DROP SCHEMA memory.a CASCADE');
};

subtest 'a large catalog' => sub {
    scan_without($trino->all_but('tpcds'));
    my $theirs = $trino->run(<<~'SQL');
        SELECT count(DISTINCT (table_schema, table_name)), count(*), sum(ordinal_position * length(column_name))
        FROM tpcds.information_schema.columns WHERE table_schema <> 'information_schema'
        SQL
    is($node->query('SELECT count(DISTINCT dataset), count(*), sum(position * length(name)) FROM catalog.columns WHERE NOT removed'),
        join('|', @{ $theirs->[0] }), 'has the tables and columns that Trino counts');
};

$node->verify_and_stop;
done_testing;

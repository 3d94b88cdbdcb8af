# Imports the DataHub contents in test/import/datahub-estate.json from a mock server, with and without server
# faults, and compares the catalog with datahub-expected.json.  DATAHUB_STANDIN may name another program that
# serves such a file; the import is then tested against that too.

use strict;
use warnings;

use CatalogTest;
use DataHubMock;
use IPC::Open2 qw(open2);
use JSON::PP;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $ESTATE   = 'test/import/datahub-estate.json';
my $expected = decode_json(slurp_file('test/import/datahub-expected.json'));
my $node     = CatalogTest->launch('estate');
my $mock     = DataHubMock->new;
$mock->configure(entities => decode_json(slurp_file($ESTATE))->{entities});

sub sorted { my @items = @_; return [ sort @items ] }
sub ref_of { my ($name) = @_; return "mcp:dataset:(trino,lake,$name)" }

sub new_catalog {
    $node->query('DROP EXTENSION catalog; CREATE EXTENSION catalog');
    $node->add('lake', 'trino', { url => 'http://127.0.0.1:9', paused => \1 });
    $node->query('SELECT catalog_register($1, $2)', 'lake',
        [ map { { path => $_->{path}, columns => [ map { { name => $_, type => 'varchar' } } @{ $_->{columns} } ] } } @{ $expected->{tables} } ]);
    return;
}

sub import_from {
    my ($url, %options) = @_;
    return $node->json('SELECT catalog_import_datahub($1, $2, $3)', $url, 'secret', { %{ $expected->{options} }, %options });
}

# The sorted items of a fetched entity's aspect, or one member of each item.
sub field_of {
    my ($entity, $aspect, $key) = @_;
    return sorted(map { $key ? $_->{$key} : $_ } @{ $entity->{aspects}{$aspect}{value} // [] });
}

sub labels_of {
    my ($entity) = @_;
    return (description => $entity->{aspects}{description}{value}, tags => field_of($entity, 'tags'), terms => field_of($entity, 'glossary_terms', 'name'));
}

sub check_tables {
    my ($wanted, $has_documents) = @_;
    my $fetched = $node->json('SELECT jsonb_object_agg(ref, catalog_fetch(ref)) FROM catalog.datasets');
    for my $name (sort keys %{$wanted}) {
        my $table = $fetched->{ ref_of($name) };
        my %want  = %{ $wanted->{$name} };
        delete @want{qw(covers choices)};
        $want{$_} = sorted(@{ $want{$_} }) for qw(tags terms owners links);
        $want{documents} *= $has_documents;
        is_deeply(
            {
                labels_of($table),
                owners  => field_of($table, 'owners', 'id'),
                links   => field_of($table, 'documentation', 'url'),
                domain  => $table->{aspects}{domain}{value}{name},
                columns => { map { $_->{name} => { labels_of($_) } } @{ $table->{columns} } },
                (map { $_ => $table->{aspects}{$_}{value} // {} } qw(custom_properties structured_properties)),
                queries   => scalar @{ field_of($table, 'curated_queries', 'id') },
                incidents => scalar @{ field_of($table, 'incidents', 'id') },
                documents => scalar @{ field_of($table, 'context_documents', 'id') },
            },
            \%want, $name =~ s{[^ -~]}{?}gr);
    }
    return;
}

sub check_lineage {
    my $edges = $node->json(<<~'SQL');
        SELECT jsonb_agg(concat_ws(' ', catalog_store.subject_of(from_ref), mcp_ref_column(from_ref),
                                        catalog_store.subject_of(to_ref), mcp_ref_column(to_ref), origin))
        FROM catalog.lineage
        SQL
    is_deeply(
        sorted(@{$edges}),
        sorted(
            (map { join ' ', (map { ref_of($_) } @{$_}), 'datahub' } @{ $expected->{lineage} }),
            (map { join ' ', (map { (ref_of($_->[0]), $_->[1]) } @{$_}), 'datahub' } @{ $expected->{column_lineage} })),
        'lineage');
    return;
}

sub check_definitions {
    my $stored = $node->json(<<~'SQL');
        WITH RECURSIVE placed AS (
            SELECT ref, name, '{}'::text[] AS under FROM catalog.definitions WHERE parent IS NULL
            UNION ALL SELECT d.ref, d.name, p.under || p.name FROM catalog.definitions d JOIN placed p ON d.parent = p.ref)
        SELECT jsonb_agg(jsonb_build_object(
            'entity', entity, 'name', d.name, 'description', description, 'owners', owners, 'under', under,
            'links', ARRAY(SELECT jsonb_array_elements(value) ->> 'url' FROM catalog.aspects a WHERE a.ref = d.ref AND aspect = 'documentation'),
            'assets', ARRAY(SELECT jsonb_array_elements(value) ->> 'ref' FROM catalog.aspects a WHERE a.ref = d.ref AND aspect = 'assets')))
        FROM catalog.definitions d JOIN placed USING (ref)
        SQL
    for my $kind (sort keys %{ $expected->{definitions} }) {
        my @keys = grep { $_ ne 'urn' } sort keys %{ $expected->{definitions}{$kind}[0] };
        my $line = sub { my (%one) = @_; JSON::PP->new->encode([ @one{@keys} ]) };
        is_deeply(
            sorted(map { $line->(%{$_}) } grep { "$_->{entity}s" eq $kind } @{$stored}),
            sorted(map { $line->(%{$_}, assets => sorted(map { ref_of($_) } @{ $_->{assets} // [] })) } @{ $expected->{definitions}{$kind} }),
            $kind);
    }
    return;
}

# Imports into a new catalog, checks all that was imported, and returns the report.
sub check_import {
    my ($what, $url, $has_documents) = @_;
    new_catalog();
    my $report = import_from($url);
    subtest $what => sub {
        check_tables($expected->{expect}, $has_documents);
        check_lineage();
        check_definitions();
        is_deeply(sorted(@{ $report->{took_from_removed} }), sorted(map { ref_of($_) } @{ $expected->{took_from_removed} }), 'the datasets that took something from a removed record');
        my %listed = map { $_->{urn} => 1 } @{ $report->{not_imported} };
        my @unread = ('dashboard', $has_documents ? () : 'document');
        for my $urn (map { $_->{urn} } @{ $expected->{not_imported} }) {
            ok($listed{$urn}, "lists $urn") if !grep { $urn =~ /^urn:li:$_:/ } @unread;
        }
        is($node->query('SELECT * FROM catalog_verify()'), '', 'no integrity problem');
    };
    return $report;
}

my $STATE = <<~'SQL';
    SELECT (SELECT count(*) FROM catalog.aspects), (SELECT count(*) FROM catalog.lineage),
           (SELECT count(*) FROM catalog.definitions), (SELECT count(*) FROM catalog.changesets)
    SQL

new_catalog();
my $dry_report = import_from($mock->url, dry_run => \1);
is($node->query($STATE), '0|0|0|0', 'a dry run writes nothing');

my $report = check_import('a server without faults', $mock->url, 1);
my @own    = qw(import_id dry_run changesets);
is_deeply({ %{$dry_report}, %{$report}{@own} }, $report, 'the dry run gave the same report');
is_deeply([ @{$report}{qw(definitions datasets datasets_from_removed lineage_edges column_edges aspects_kept)} ], [ 19, 18, 4, 9, 6, 0 ], 'the counts');
is($report->{aspects_written}, $node->query('SELECT count(*) FROM catalog.changes'), 'every change is counted');

my $state = $node->query($STATE);
my $again = import_from($mock->url . '/api/graphql/');
is_deeply([ @{$again}{qw(aspects_written aspects_unchanged edges_added changesets)} ], [ 0, $report->{aspects_written}, 0, [] ], 'a second import writes nothing');

my $refs = $node->query('SELECT ref, name FROM catalog.definitions ORDER BY ref');
$node->query('SELECT catalog_rollback_import($1)', $report->{import_id});
like($node->query($STATE), qr/^0\|0\|1\|/, 'a rollback leaves only the tag that has no entity in DataHub');
is(import_from($mock->url)->{aspects_written}, $report->{aspects_written}, 'and the next import brings it all back');
is($node->query('SELECT ref, name FROM catalog.definitions ORDER BY ref'), $refs, 'under the same references');

import_from($mock->url, %{ $expected->{other_platform_run}{options} });
check_tables({ %{ $expected->{expect} }, %{ $expected->{other_platform_run}{expect} } }, 1);
check_definitions();

$mock->configure(page_limit => 4, fail_every => 5);
check_import('short pages and transient failures', $mock->url . '/api/gms', 1);
for my $status (400, 500) {
    $mock->configure(fail_every => 0, faults => [ { type => 'document', status => $status, body => 'not in EntityRegistry' } ]);
    check_import("a server that answers $status for documents", $mock->url, 0);
}

for my $flags ($ENV{DATAHUB_STANDIN} ? ('', '--page-limit 1', '--page-limit 4 --fail-every 3', '--old-server --fail-every 2', '--old-server --explain-errors') : ()) {
    my $pid = open2(my $from, my $to, $ENV{DATAHUB_STANDIN}, qw(--port 0 --token secret), split(' ', $flags), $ESTATE);
    my ($url) = <$from> =~ /(http:\S+)/;
    check_import("the other server with '$flags'", $url, $flags =~ /old/ ? 0 : 1);
    kill 'TERM', $pid;
    waitpid $pid, 0;
}

$node->verify_and_stop;
done_testing();

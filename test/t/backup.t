# Tests that a catalog with every feature used survives pg_dump and a restore into a cluster whose worker is running,
# and that catalog_export() covers every dumped table.

use strict;
use warnings;

use CatalogTest;
use Everything;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $old = CatalogTest->launch('old');
Everything::load($old);
my $before = Everything::seen($old);
my $rows   = Everything::row_counts($old);

is_deeply([ grep { !$rows->{$_} } sort keys %$rows ], [], 'each dumped table has rows');

subtest 'the export' => sub {
    # Each dumped table either has a kind of record of its own, is exported inside other records, or is left out.
    my %record_of = (
        access_grant => 'grant', dataset_use => 'use', dataset_version => 'schema_version', lineage_edge => 'edge', profile_history => 'size',
        map { $_ => $_ } qw(access_request audit call change changeset check_run connection dataset definition delivery document event import job notifier persona pipeline_run profile read_mark removed_edge rename scan token watch),
    );
    my @within_others = qw(aspect capture dataset_detail dataset_estimate dataset_quality import_changeset import_definition principal profile_column retention scan_interval token_revocation);
    my @working_state = qw(body_reading dataset_health dependency dependency_reading event_expiry feed import_target label_mark lineage_node link member_count openlineage_run past_link scan_request space_comment subject unmatched_edge view_reading);
    is_deeply([ sort keys %$rows ], [ sort 'secret', keys %record_of, @within_others, @working_state ], 'takes account of every table');

    my %count;
    $count{ $_->{record} }++ for @{ $before->{export} };
    is($count{ $record_of{$_} },          $rows->{$_},                                      "has each $_") for sort keys %record_of;
    is($count{insight} + $count{memory}, $rows->{capture},                                 'each insight and memory');
    is($count{aspect},                    $old->query('SELECT count(*) FROM catalog.aspects'), 'and each aspect');

    my $manual = slurp_file('docs/export.md');
    for my $record (@{ $before->{export} }) {
        my ($row) = $manual =~ /^([|][^|]*`$record->{record}`.*)/m;
        fail("the manual has the key $_ of $record->{record}") for grep { ($row // '') !~ /`$_`/ } grep { $_ ne 'record' } keys %$record;
    }

    my $hash = $old->query(q{SELECT encode(hash, 'hex') FROM catalog_store.token});
    unlike($old->query('SELECT catalog_export()'), qr/t0ken|whsec_|$hash/, 'holds no secret');
    like($old->error('SET ROLE steward; SELECT catalog_export()'), qr/^42501: /, 'is for administrators');
    is($old->query(<<~'SQL'), 'header|1', "an administrator who is no superuser gets no other role's memory");
        BEGIN; CREATE ROLE keeper; SELECT FROM catalog_set_persona('keepers', '{keeper}', '{}', '{}', '{admin}') \g /dev/null
        SET ROLE keeper;
        SELECT e ->> 'record', e ->> 'memories_withheld' FROM catalog_export() e WHERE e ->> 'record' IN ('header', 'memory')
        SQL
};

Everything::restore_each_way(Everything::take_dump($old));

$old->verify_and_stop;
done_testing();

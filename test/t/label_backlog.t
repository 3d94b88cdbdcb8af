# Tests the work on labels that is put off: to background work after a locked profile or PREPARE, and else to the commit.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $node = CatalogTest->launch('label_backlog', conf => "catalog.worker = off\nmax_prepared_transactions = 2\nclient_min_messages = warning");
$node->query(q{
    CREATE TABLE origin AS SELECT 'secret words' AS x, 'other words' AS y;
    CREATE VIEW copied AS SELECT x FROM origin;
    CREATE TABLE loaded AS SELECT y FROM origin;
    CREATE FUNCTION restrict_column(name text) RETURNS jsonb LANGUAGE sql
    RETURN catalog_apply(mcp_column(catalog_resolve('public.origin'), name), '{"change_type": "set_classification", "detail": "RESTRICTED"}');
    SELECT catalog_add_connection('here', 'postgres');
    SELECT catalog_scan('here');
    SELECT catalog_profile(catalog_resolve('public.copied')), catalog_profile(catalog_resolve('public.loaded'));
});

sub stored
{
    return $node->query(q{SELECT string_agg(name, ' ' ORDER BY name) FROM catalog_store.profile_column WHERE data IS NOT NULL});
}

subtest 'a profile that is locked when its column is restricted' => sub {
    $node->query(q{BEGIN; SELECT catalog_profile(catalog_resolve('public.copied')); PREPARE TRANSACTION 'profile'});
    $node->query(q{SELECT restrict_column('x'); CALL catalog_run_due()});
    $node->query(q{ROLLBACK PREPARED 'profile'});
    is(stored(), 'x y', 'holds up nothing, and keeps its values if the holder rolls back');
    my $export = $node->query('SELECT * FROM catalog_export()');
    ok($export !~ /secret words/ && $export =~ /other words/, 'the export leaves them out');
    $node->query('CALL catalog_run_due()');
    is(stored(), 'y', 'and background work erases them');
};

subtest 'a copy that is prepared before its source is restricted' => sub {
    $node->query(q{BEGIN; SELECT catalog_record_call('here', 'INSERT INTO public.loaded SELECT y FROM public.origin'); PREPARE TRANSACTION 'copy'});
    $node->query(q{SELECT restrict_column('y'); COMMIT PREPARED 'copy'; CALL catalog_run_due()});
    is($node->query(q{SELECT classification FROM catalog.sensitive_columns WHERE ref = mcp_column(catalog_resolve('public.loaded'), 'y')}),
        'RESTRICTED', 'is listed');
    is(stored(), '', 'and loses its values');
};

subtest 'a copy that the curator of its source may not curate' => sub {
    $node->query(q{
        CREATE ROLE curator;
        ALTER TABLE origin ADD z text DEFAULT 'more words';
        CREATE VIEW foreign_copy AS SELECT z, upper(z) AS loud FROM origin;
        SELECT catalog_scan('here');
        SELECT catalog_profile(catalog_resolve('public.foreign_copy')), catalog_alter_connection('here', '{"governed": true}');
        SELECT catalog_set_persona('curators', '{curator}', '{*}', capabilities => '{curate}');
        SELECT catalog_grant(catalog_resolve('public.origin'), 'curator', 'curate');
    });
    my $state = q{SELECT count(data), (SELECT count(*) FROM catalog.insights WHERE author = 'lineage') FROM catalog_store.profile_column};
    is($node->query(qq{BEGIN; SET ROLE curator; DO 'BEGIN PERFORM restrict_column(''z''); END'; RESET ROLE; $state; COMMIT}),
        '2|0', 'is not written, and so not locked, while the transaction is open');
    is($node->query($state), '0|1', 'its commit erases the values and makes the proposal');
};

is($node->query('SELECT count(*) FROM catalog_store.label_backlog'), 0, 'the backlog is empty');
is($node->query('SELECT * FROM catalog_verify()'), '', 'catalog_verify() finds nothing');

done_testing();

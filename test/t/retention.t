# Tests the setting "retention": what background work deletes, what it leaves, and that the manual accounts for every table.

use strict;
use warnings;

use CatalogTest;
use Everything;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = CatalogTest->launch('retention');
Everything::load($node);

sub retain {
    my ($retention) = @_;
    return $node->json('SELECT catalog_update_settings($1)', { retention => $retention })->{retention};
}

sub run_due {
    return $node->query('SET client_min_messages = error; CALL catalog_run_due()');
}

subtest 'the manual' => sub {
    my ($section) = slurp_file('docs/retention.md') =~ /^## What grows(.*)/ms;
    my @listed = map { /`(\w+)`/g } $section =~ /^[|]([^|]*)[|][^|]+[|][^|]+[|]$/mg;
    is(join(' ', sort @listed), $node->query(<<~'SQL'), 'says of every table what limits it, or why nothing does');
        SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class WHERE relnamespace = 'catalog_store'::regnamespace AND relkind = 'r'
        SQL
};

subtest 'the setting' => sub {
    is_deeply(retain(undef), {}, 'null keeps everything');
    retain({ audit => '2w', tokens => '30d' });
    is_deeply(retain({ tokens => undef, imports => '1d' }), { audit => '2w', imports => '1d' }, 'an update changes only the keys that it names');
    is($node->query('SELECT catalog_update_settings(catalog_settings()) = catalog_settings()'), 't', 'what is read can be written back');
    my $update = 'SELECT catalog_update_settings($1)';
    like($node->error($update, { retention => { audit => '23h' } }), qr/^22023: "audit" must be at least 1d/,   'less than a day is refused');
    like($node->error($update, { retention => { audti => '2d' } }),  qr/^22023: unknown .*did you mean "audit"/, 'as is an unknown kind');
    like($node->error($update, { retention => '2d' }),               qr/^22023: /,                               'and a duration without a kind');
    retain(undef);
};

# Each kind gets records that are a year old and records that are new.  Their names say which should remain.
$node->query(<<~'SQL', $Everything::ORDERS);
    SET client_min_messages = error;
    SELECT catalog_alter_connection(name, '{"paused": true}') FROM catalog.connections WHERE name <> 'lake';
    DELETE FROM catalog_store.scan_request;
    DELETE FROM catalog_store.capture;
    CREATE FUNCTION insight(text text, decision text, category text DEFAULT NULL) RETURNS bigint LANGUAGE plpgsql AS $$
    DECLARE
        ref mcp_ref := catalog_capture(jsonb_strip_nulls(jsonb_build_object('text', text, 'category', category)));
    BEGIN
        PERFORM catalog_review(ref, decision) WHERE decision IS NOT NULL;
        RETURN mcp_ref_name(ref);
    END $$;
    CREATE FUNCTION apply(ref mcp_ref, text text, tag text) RETURNS jsonb LANGUAGE sql
    RETURN catalog_apply(ref, jsonb_build_object('change_type', 'add_tag', 'detail', tag),
                         jsonb_build_object('insight_ids', ARRAY[insight(text, 'approve')], 'note', text));

    SELECT insight('kept pending', NULL), insight('kept approved', 'approve'), insight('gone rejected', 'reject'),
           insight('kept sensitive', 'reject', 'sensitive_data');
    SELECT apply($1, 'gone applied', 'first');
    SELECT apply($1, 'kept without changes', 'first');
    SELECT catalog_capture('{"entity": "memory", "text": "gone memory"}');
    SELECT insight('kept as applied lately', 'approve') AS late \gset
    SELECT catalog_create_token('analyst', name) FROM unnest('{gone parent,gone child,gone while locked,kept active}'::text[]) AS name;
    SELECT catalog_create_token('analyst', 'gone expired', '1 day');
    SELECT catalog_revoke_token('gone parent');
    INSERT INTO catalog_store.token_revocation SELECT id, now() - interval '1 year' FROM catalog_store.token WHERE name = 'gone while locked';
    UPDATE catalog_store.token t SET parent_id = p.id FROM catalog_store.token p WHERE t.name = replace(p.name, 'parent', 'child') AND t.id <> p.id;
    SET ROLE analyst;
    SELECT catalog_request_access('mcp:dataset:(trino,lake,lake.area_0.table_0)', 'manage', 'gone decided');
    RESET ROLE;
    SELECT catalog_decide_access(id, false) FROM catalog_store.access_request WHERE reason = 'gone decided';
    SELECT catalog_import_dbt('here', '{"metadata": {"project_name": "idle"}, "nodes": {}}');
    INSERT INTO catalog_store.audit (actor, action) SELECT 'postgres', 'grant' FROM generate_series(1, 11000);

    UPDATE catalog_store.audit SET at = at - interval '1 year';
    UPDATE catalog_store.capture SET created_at = created_at - interval '1 year', reviewed_at = reviewed_at - interval '1 year';
    UPDATE catalog_store.changeset SET written_at = written_at - interval '1 year';
    UPDATE catalog_store.token
    SET created_at = created_at - interval '1 year', revoked_at = revoked_at - interval '1 year', expires_at = expires_at - interval '1 year';
    UPDATE catalog_store.access_request SET requested_at = requested_at - interval '1 year', decided_at = decided_at - interval '1 year';
    UPDATE catalog_store.import SET finished_at = finished_at - interval '1 year';

    SELECT insight('kept new', 'reject'), catalog_capture('{"entity": "memory", "text": "kept memory"}');
    SELECT catalog_apply($1, '{"change_type": "add_owner", "detail": "late"}', jsonb_build_object('insight_ids', ARRAY[:late]));
    SELECT catalog_create_token('analyst', 'kept new');
    SELECT catalog_revoke_token('kept new');
    SQL

sub counts {
    my $counts = Everything::row_counts($node);
    return { %$counts{qw(capture token access_request import)}, audit => $node->query(q{SELECT count(*) FROM catalog.audit WHERE at < now() - interval '1d'}) };
}

my @kinds  = qw(audit insights memories access_requests tokens imports);
my $before = counts();
run_due();
is_deeply(counts(), $before, 'by default, nothing is deleted');
retain({ map { $_ => '400d' } @kinds });
run_due();
is_deeply(counts(), $before, 'nor is what is newer than its retention');

retain({ map { $_ => '300d' } @kinds });
is($node->query('BEGIN; SELECT catalog_store.expire_audit(now(), 10), (SELECT count(*) FROM catalog.audit) AS n \gset' . "\n"
        . 'SELECT :n - count(*) FROM catalog.audit; ROLLBACK'), 10, 'one batch deletes no more than its size');
run_due();
is($node->query(q{SELECT string_agg(text, ', ' ORDER BY text COLLATE "C") FROM catalog_store.capture}),
    'kept approved, kept as applied lately, kept memory, kept new, kept pending, kept sensitive, kept without changes',
    'old memories and decided insights are deleted');
is($node->query(q{SELECT string_agg(name, ', ' ORDER BY name COLLATE "C") FROM catalog.tokens}),
    'dashboard, kept active, kept new', 'old revoked and expired tokens, with those that were made with them');
is($node->query('SELECT count(*) FROM catalog_store.token_revocation WHERE token_id NOT IN (SELECT id FROM catalog_store.token)'),
    0, 'and their revocations');
is($node->query('SELECT reason FROM catalog_store.access_request'), 'To describe it', 'decided requests, but no pending one');
is($node->query('SELECT count(*), count(report) FROM catalog.imports'), '2|2', 'the import that changed nothing');
is($node->query(<<~'SQL'), 't|t', 'and all old entries of the audit, in several batches, but for those that changed its retention');
    SELECT bool_and(before #> '{retention,audit}' IS DISTINCT FROM after #> '{retention,audit}'), count(*) > 0
    FROM catalog.audit WHERE at < now() - interval '1d'
    SQL
is($node->query(q{SELECT count(*) FROM catalog.audit WHERE object = 'kept new'}), 2, 'new entries remain');

$node->query(q{SELECT catalog_rollback(id) FROM catalog.changesets WHERE note = 'gone applied'});
is($node->query(q{SELECT count(*) FROM catalog.aspects WHERE aspect = 'tags' AND value ? 'first'}), 0, 'the changes of a deleted insight roll back');
$node->query(q{SELECT catalog_rollback(id) FROM catalog.changesets WHERE note = 'kept without changes'});
is($node->query(q{SELECT status FROM catalog.insights WHERE text = 'kept without changes'}), 'pending', 'as does an apply that changed no aspect');

$node->query(<<~'SQL');
    SELECT catalog_record_call('lake', format('CREATE TEMPORARY TABLE lake.pg_temp.%s AS SELECT 1', name)) FROM unnest('{gone,kept}'::text[]) AS name;
    UPDATE catalog_store.temporary_table SET written_at = now() - interval '8 days' WHERE lower_name = 'gone';
    SQL
run_due();
is($node->query('SELECT lower_name FROM catalog_store.temporary_table'), 'kept', "a session's temporary table is forgotten after a week");

$node->verify_and_stop;
done_testing();

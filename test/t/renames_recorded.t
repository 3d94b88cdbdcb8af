# For a source other than PostgreSQL, a rename is known from a recorded ALTER ... RENAME.

use strict;
use warnings;

use CatalogTest;
use Renames qw(descriptions new_events renames);
use Test::More;
use TrinoMock qw(table);

my $node  = CatalogTest->launch('catalog');
my $trino = TrinoMock->new(catalogs => { lake => 'memory' }, tables => []);

# Gives the source these tables, each written as "name" or "name:column:column", and scans it.
sub scan {
    my @tables = @_;
    my @parts  = map { [ split /:/ ] } @tables;
    $trino->configure(tables => [ map { table($_->[0] =~ /[.]/ ? "lake.$_->[0]" : "lake.s.$_->[0]", columns => [ map { [ $_, 'bigint' ] } 'id', @$_[ 1 .. $#$_ ] ]) } @parts ]);
    return $node->scan('c');
}

sub connect_anew {
    my @connection = @_;
    $node->forget('c') if $node->query('SELECT count(*) FROM catalog.connections');
    return $node->add('c', @connection);
}

sub start {
    my @tables = @_;
    connect_anew('trino', { url => $trino->url });
    return scan(@tables);
}

sub call_of {
    my ($sql, %options) = @_;
    return CatalogTest::bound(q{SELECT catalog_record_call('c', $1, $2)}, $sql, { catalog => 'lake', schema => 's', %options });
}

sub run {
    my @statements = @_;
    return $node->query(join '; ', map { call_of($_) } @statements);
}

subtest 'a table and columns' => sub {
    start(qw(a:x t:p:q));
    $node->alter('c', { follow_renames => \1 });
    $node->query(q{SELECT catalog_apply('mcp:column:(trino,c,lake.s.a,x)', '{"change_type": "update_description", "detail": "kept"}')});
    run('ALTER TABLE a RENAME TO b', 'ALTER TABLE b RENAME COLUMN x TO y', 'alter table lake.s.T rename column "P" to R');
    is(renames($node), '', 'are not listed while the catalog lacks the new names');
    new_events($node);
    scan(qw(b:y t:r:q));
    is(new_events($node), 'column.renamed a.x b.y, column.renamed t.p t.r, dataset.renamed a b', 'each is one event');
    is(renames($node), 'a.x>b.y followed, a>b followed, t.p>t.r followed', 'but by the next scan');
    is(descriptions($node), 'b.y kept', 'and can be followed');
    is($node->fetch('mcp:dataset:(trino,c,lake.s.a)')->{renamed_to}, 'mcp:dataset:(trino,c,lake.s.b)', 'the old dataset names the new one');
};

subtest 'a statement that is recorded after the scan' => sub {
    start(qw(a t:p));
    scan(qw(b t:q));
    is(renames($node), '', 'a scan alone guesses nothing');
    new_events($node);
    run(('ALTER TABLE a RENAME TO b', 'ALTER TABLE t RENAME COLUMN p TO q') x 2);
    is(new_events($node), 'column.renamed t.p t.q, dataset.renamed a b', 'has its events');
    is(renames($node), 'a>b, t.p>t.q', 'is listed at once, and only once');
    is($node->fetch('mcp:dataset:(trino,c,lake.s.a)')->{renamed_to}, 'mcp:dataset:(trino,c,lake.s.b)', 'also in renamed_to');
};

subtest 'several statements count by their result' => sub {
    start(qw(a b t:p:q back m));
    run('ALTER TABLE a RENAME TO tmp; ALTER TABLE b RENAME TO a; ALTER TABLE tmp RENAME TO b');
    run(map { "ALTER TABLE t RENAME COLUMN $_" } 'p TO tmp', 'q TO p', 'tmp TO q');
    run('ALTER TABLE back RENAME TO away', 'ALTER TABLE away RENAME TO back');
    run('CREATE TABLE m__dbt_tmp AS SELECT 1 AS id', 'ALTER TABLE m RENAME TO m__dbt_backup', 'ALTER TABLE m__dbt_tmp RENAME TO m', 'DROP TABLE m__dbt_backup');
    scan(qw(a b t:p:q back away m m__dbt_backup));
    is(renames($node), 'a>b reused, b>a reused, t.p>t.q reused, t.q>t.p reused', 'swaps are listed; a way back and a dbt rebuild are not');
};

subtest 'a classification is passed on, although no dataset is written' => sub {
    my $sensitive = q{SELECT string_agg(mcp_ref_path(ref)::text, ' ' ORDER BY ref) FROM catalog.sensitive_columns};
    start(qw(a p q));
    $node->query('SELECT catalog_apply($1, $2)', "mcp:column:(trino,c,lake.s.$_,id)", { change_type => 'set_classification', detail => 'RESTRICTED' }) for qw(a p);
    run('ALTER TABLE p RENAME TO tmp; ALTER TABLE q RENAME TO p; ALTER TABLE tmp RENAME TO q');
    scan(qw(a p q));
    like($node->query($sensitive), qr/,q}/, 'by a swap of equal tables');
    scan(qw(b p q));
    run('ALTER TABLE a RENAME TO b');
    like($node->query($sensitive), qr/,b}/, 'and by a statement that comes after its scan');
};

subtest 'a schema' => sub {
    start(qw(a b));
    run('ALTER TABLE b RENAME TO d', 'ALTER SCHEMA s RENAME TO other');
    scan(qw(other.a other.d));
    is(renames($node), 'a>other.a, b>other.d', 'renames each of its tables');
};

subtest 'what may not have happened is no rename' => sub {
    start(qw(failed undone old older lost));
    $node->query(call_of('ALTER TABLE failed RENAME TO n1', error => 'no'));
    run('ALTER TABLE undone RENAME TO n2; ROLLBACK');
    $node->query(call_of('ALTER TABLE older RENAME TO old', called_at => '2020-01-01'));
    run('ALTER TABLE lost RENAME TO n3', 'ALTER TABLE old RENAME COLUMN', 'ALTER TABLE old RENAME COLUMN nothing TO id');
    scan(qw(n1 n2 old older));
    scan(qw(n1 n2 n3 old older));
    is(renames($node), '', 'one that failed, was rolled back, is from an old log, or that the next scan does not show');
};

subtest 'a recorder who may not see the old name or the new one' => sub {
    start(qw(a mine));
    $node->alter('c', { governed => \1 });
    $node->query(q{CREATE ROLE etl; SELECT catalog_set_persona('loaders', '{etl}', '{*}', '{}', '{ingest}')});
    $node->query(q{SELECT catalog_grant('mcp:dataset:(trino,c,lake.s.mine)', 'etl', 'curate')});
    $node->query('SET ROLE etl; ' . call_of('ALTER TABLE a RENAME TO b; ALTER TABLE mine RENAME TO theirs'));
    scan(qw(b theirs));
    is(renames($node), '', 'cannot rename it');
};

subtest 'other ways to record' => sub {
    start(qw(a b v));
    $trino->faults({ sql => '^ALTER', body => '{"id": "q", "stats": {"state": "FINISHED"}}' });
    $node->query(q{SELECT catalog_execute('c', 'ALTER VIEW lake.s.v RENAME TO lake.s.v2')});
    $node->query(q{SELECT catalog_record_trino_event('c', $1)}, {
        metadata => { queryId => 'q1', query => 'ALTER TABLE lake.s.a RENAME TO lake.s.a2', queryState => 'FINISHED' }, context => { user => 'ann' },
        ioMetadata => { inputs => [] }, createTime => '2024-01-01T00:00:00Z', endTime => '2024-01-01T00:00:01Z' });
    $node->query('SELECT catalog_record_script_run($1)',
        { script => 'move', status => 'succeeded', queries => [ { connection => 'c', sql => 'ALTER TABLE lake.s.b RENAME TO lake.s.b2' } ] });
    scan(qw(a2 b2 v2));
    is(renames($node), 'a>a2, b>b2, v>v2', "catalog_execute, Trino's events and script runs count");
};

subtest 'a connection that is not scanned' => sub {
    connect_anew('registered');
    $node->register('c', { path => [qw(lake s a)] });
    run('ALTER TABLE a RENAME TO b');
    $node->register('c', { path => [qw(lake s b)] });
    is(renames($node), 'a>b reused', 'lists the rename when the new name is registered');
    $node->query(q{SELECT catalog_unregister('mcp:dataset:(registered,c,lake.s.a)')});
    is(renames($node), 'a>b', 'and frees the old name when that is unregistered');
    is($node->fetch('mcp:dataset:(registered,c,lake.s.a)')->{renamed_to}, 'mcp:dataset:(registered,c,lake.s.b)', 'which then names the new one');
};

subtest 'PostgreSQL' => sub {
    connect_anew('postgres');
    $node->query(q{CREATE TABLE a (); SELECT catalog_scan('c'); DROP TABLE a; CREATE TABLE b ()});
    $node->query(q{SELECT catalog_record_call('c', 'ALTER TABLE public.a RENAME TO b'); SELECT catalog_scan('c')});
    is(renames($node), '', 'goes by its OIDs, whatever is recorded');
};

$node->verify_and_stop;
done_testing();

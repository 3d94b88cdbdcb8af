# Scans of PostgreSQL list the tables and columns that were renamed, and nothing else.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(system_or_bail);
use Renames qw(new_events ref_of renames short);
use Test::More;

my $node   = CatalogTest->launch('catalog');
my $source = CatalogTest->launch('source', init => { allows_streaming => 1 });
$source->query('CREATE ROLE reader LOGIN');

# Changes the source, and scans it.
sub change {
    my ($sql) = @_;
    $source->query("SET search_path = s; $sql");
    return $node->scan('c');
}

sub start {
    my ($sql, $user) = @_;
    $node->forget('c') if $node->query('SELECT count(*) FROM catalog.connections');
    $node->add('c', 'postgres', { conninfo => $source->connstr('postgres') . ' user=' . ($user // 'postgres') });
    return change("SET client_min_messages = warning; DROP SCHEMA IF EXISTS s, other CASCADE; CREATE SCHEMA s; $sql");
}

sub former_columns {
    my ($table) = @_;
    return join ', ', sort split /\n/, short($node->query(<<~'SQL', ref_of($table)));
        SELECT column_name || '<' || catalog_store.ref_at(former_id, former_column)
        FROM catalog_store.dataset d, catalog_store.former_columns(d.id) WHERE ref = $1
        SQL
}

subtest 'a table, a view and a column' => sub {
    start('CREATE TABLE a (id int, gap int, mail text); ALTER TABLE a DROP gap; CREATE VIEW v AS SELECT 1 AS one; CREATE TABLE moved ()');
    is(renames($node), '', 'a first scan finds none');
    change('ALTER TABLE a RENAME mail TO email; ALTER VIEW v RENAME TO w; CREATE SCHEMA other; ALTER TABLE moved SET SCHEMA other');
    is(renames($node), 'a.mail>a.email, moved>other.moved, v>w', 'each is listed');
    change('ALTER TABLE a RENAME TO b; ALTER TABLE b RENAME email TO contact; ALTER TABLE b ADD email text');
    is(renames($node), 'a.email>b.contact, a.mail>a.email, a>b, moved>other.moved, v>w', 'also a table and its column at once');
    is($node->fetch(ref_of('a'))->{renamed_to}, ref_of('b'), 'the old dataset names the new one');
    is(former_columns('b'), '<a, contact<a.email, contact<a.mail, id<a.id', 'the new column that took a name has no earlier self');

    my $written = q{SELECT md5(string_agg(xmin::text, ',' ORDER BY xmin::text)) FROM (
        SELECT xmin FROM catalog_store.rename UNION ALL SELECT xmin FROM catalog_store.dataset
        UNION ALL SELECT xmin FROM catalog_store.dataset_estimate) rows};
    my $before = $node->query($written);
    $node->scan('c');
    is($node->query($written), $before, 'a rescan writes nothing');
};

subtest 'the events of a rename' => sub {
    start('CREATE TABLE a (x int); CREATE TABLE t (p int, q int, r int); CREATE VIEW v AS SELECT p FROM t, a; CREATE TABLE m ()');
    my $events = sub { new_events($node); change(@_); return new_events($node) =~ s/dataset.redefined v, //r };
    is($events->('ALTER TABLE a RENAME TO b; ALTER TABLE b RENAME x TO y'), 'column.renamed a.x b.y, dataset.renamed a b breaking',
        'replace the removal and the creation of a table');
    is($events->('ALTER TABLE t RENAME p TO p2; ALTER TABLE t RENAME q TO q2; ALTER TABLE t DROP r, ADD z int; ALTER VIEW v RENAME TO w'),
        'column.added t.z, column.removed t.r, column.renamed t.p t.p2 breaking, column.renamed t.q t.q2, dataset.renamed v w',
        'and of a column, but of no other');
    is($events->('ALTER TABLE m RENAME TO m_old; CREATE TABLE m ()'), 'dataset.renamed m m_old', 'also if the old name is in use again');
};

subtest 'a schema' => sub {
    start('CREATE TABLE a (id int); CREATE TABLE b (id int)');
    change('ALTER SCHEMA s RENAME TO other');
    is(renames($node), 'a>other.a, b>other.b', 'renames each of its tables');
};

subtest 'a drop and a creation are no rename' => sub {
    start('CREATE TABLE a (id int); CREATE TABLE t (id int, x text, y text)');
    change('DROP TABLE a; CREATE TABLE b (id int); ALTER TABLE t DROP y, ADD z text');
    change('DROP TABLE t; CREATE TABLE t (x text, id int, w text)');
    is(renames($node), '', 'of a table, of a column, or of a table under its old name');
    change('ALTER TABLE t DROP w, ADD w text');
    change('ALTER TABLE t RENAME w TO v');
    is(renames($node), 't.w>t.v', 'a column that was added again is known by its new number');
};

subtest 'a table keeps its identity when it is rewritten' => sub {
    start('CREATE TABLE a (id int)');
    change('TRUNCATE a; ALTER TABLE a ALTER id TYPE bigint, OWNER TO reader; VACUUM (FULL, FREEZE) a, pg_depend; ALTER TABLE a RENAME TO b');
    is(renames($node), 'a>b', 'and when the catalogs of its server are');
};

subtest 'the old name is in use again' => sub {
    start('CREATE TABLE a (x int, y int); CREATE TABLE b (x int, y int); CREATE TABLE t (p int, q int, mail text)');
    change(<<~'SQL');
        ALTER TABLE a RENAME TO tmp; ALTER TABLE b RENAME TO a; ALTER TABLE tmp RENAME TO b;
        ALTER TABLE t RENAME p TO tmp; ALTER TABLE t RENAME q TO p; ALTER TABLE t RENAME tmp TO q;
        ALTER TABLE t RENAME mail TO notes; ALTER TABLE t ADD mail text
        SQL
    is(renames($node), 'a>b reused, b>a reused, t.mail>t.notes reused, t.p>t.q reused, t.q>t.p reused', 'in a swap, or by a new column');
    is($node->fetch(ref_of('a'))->{renamed_to}, undef, 'a live dataset has no renamed_to');

    start('CREATE TABLE a (id int); CREATE TABLE t (x int)');
    change('ALTER TABLE a RENAME TO b; ALTER TABLE t RENAME x TO y');
    change('CREATE TABLE a (id int); ALTER TABLE t ADD x int');
    change('DROP TABLE a; ALTER TABLE t DROP x');
    is(renames($node), 'a>b reused, t.x>t.y reused', 'or was so after a later scan');

    start('CREATE TABLE a (id int); GRANT USAGE ON SCHEMA s TO reader; GRANT SELECT ON a TO reader', 'reader');
    change('ALTER TABLE a RENAME TO b; CREATE TABLE a (id int)');
    change('ALTER TABLE b RENAME TO d');
    is(renames($node), 'a>b reused, b>d', 'or by a table that the scan may not read');
};

subtest 'a dbt rebuild' => sub {
    my $rebuild = 'CREATE TABLE m__dbt_tmp (total int, id int); ALTER TABLE m RENAME TO m__dbt_backup; ALTER TABLE m__dbt_tmp RENAME TO m';
    start('CREATE TABLE m (id int, amount int)');
    change("$rebuild; DROP TABLE m__dbt_backup");
    is(renames($node), '', 'is no rename, even with other columns');
    change($rebuild);
    is(renames($node), 'm>m__dbt_backup reused', 'unless the scan sees the backup');
};

subtest 'datasets that version 0.1.0 stored' => sub {
    start('CREATE TABLE a (x int); CREATE TABLE t (gap int, x int, y int); ALTER TABLE t DROP gap');
    $node->query('UPDATE catalog_store.dataset SET column_numbers = NULL, hash = 0; UPDATE catalog_store.dataset_estimate SET source_birth = NULL');
    change('ALTER TABLE a RENAME TO b; ALTER TABLE b RENAME x TO z; ALTER TABLE t DROP x, ADD z int');
    is(renames($node), 'a>b', 'have an OID, but no column numbers to go by');
    change('ALTER TABLE t RENAME y TO w');
    is(renames($node), 'a>b, t.y>t.w', 'until they have been scanned once');
    $node->query('DELETE FROM catalog_store.rename; SELECT catalog_resume(); SELECT catalog_resume()');
    is(renames($node), 'a>b', 'their renamed_to is listed, once');
};

subtest 'a source that was dumped and restored' => sub {
    start('CREATE TABLE t (gap int, x int, y int); ALTER TABLE t DROP gap; CREATE TABLE u (x int)');
    my $dump = $source->basedir . '/s.dump';
    system_or_bail(qw(pg_dump -Fc -n s -f), $dump, $source->connstr('postgres'));
    system_or_bail(qw(pg_restore --clean -d), $source->connstr('postgres'), $dump);
    is($node->scan('c')->{changed}, 0, 'is unchanged');
    is(renames($node), '', 'although its OIDs and column numbers are others');
    change('ALTER TABLE t RENAME y TO z; ALTER TABLE u RENAME TO v');
    is(renames($node), 't.y>t.z, u>v', 'and the new ones count from then on');
};

subtest 'a source that was restored from a copy of its files' => sub {
    my $oids = q{SELECT string_agg(oid::text, ' ' ORDER BY oid) FROM pg_class WHERE relnamespace = 's'::regnamespace};
    start('');
    $source->stop;
    $source->backup_fs_cold('empty');
    $source->start;
    change('CREATE TABLE customers (id int); CREATE TABLE t (x int); CREATE TABLE staff (id int)');
    my $given = $source->query($oids);
    $source->stop;

    my $copy = bless PostgreSQL::Test::Cluster->new('copy'), 'CatalogTest';
    $copy->init_from_backup($source, 'empty');
    $copy->start;

    # The first two tables also get the same transaction ids as before.  The third is altered, and has another one.
    $copy->query('CREATE TABLE s.invoices (id int); CREATE TABLE s.t (y int); SELECT txid_current(); CREATE TABLE s.pay (id int); GRANT ALL ON s.pay TO reader');
    is($copy->query($oids), $given, 'gives out the same OIDs again');
    $node->alter('c', { conninfo => $copy->connstr('postgres') . ' user=postgres' });
    is($node->scan('c')->{removed}, 2, 'to other tables');
    is(renames($node), '', 'which is no rename');
    is($node->fetch(ref_of('customers'))->{renamed_to}, undef, 'in renamed_to either');
    $copy->stop;
};

subtest 'this database, within one transaction' => sub {
    $node->forget('c');
    $node->add('c', 'postgres');
    $node->query(<<~'SQL');
        BEGIN; CREATE SCHEMA s CREATE TABLE a (x int); SELECT catalog_scan('c');
        ALTER TABLE s.a RENAME TO b; ALTER TABLE s.b RENAME x TO y; SELECT catalog_scan('c'); COMMIT
        SQL
    is(renames($node), 'a.x>b.y, a>b', 'is no exception');
};

$node->verify_and_stop;
done_testing();

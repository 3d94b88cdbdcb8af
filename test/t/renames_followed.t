# catalog_follow_renames() and the option follow_renames move what belongs to the old names of listed renames.

use strict;
use warnings;

use CatalogTest;
use Renames qw(describe descriptions ref_of renames short);
use Test::More;

my $node = CatalogTest->launch('catalog');
$node->query(q{CREATE ROLE ann; CREATE ROLE bob; SELECT catalog_set_persona('all', '{ann,bob}', '{*}', '{}', '{curate}')});

# Changes the source, and scans it.
sub change {
    my ($sql) = @_;
    $node->query("SET search_path = s; $sql");
    return $node->scan('c');
}

sub start {
    my ($sql, @described) = @_;
    $node->forget('c') if $node->query('SELECT count(*) FROM catalog.connections');
    $node->add('c', 'postgres', { governed => \1 });
    change("SET client_min_messages = warning; DROP SCHEMA IF EXISTS s CASCADE; CREATE SCHEMA s; $sql");
    return describe($node, @described);
}

sub follow {
    my (%options) = @_;
    return $node->json(q{SELECT catalog_follow_renames('c', $1)}, \%options);
}

sub roll_back {
    my ($result) = @_;
    return $node->json('SELECT catalog_rollback($1)', $result->{changeset_id});
}

sub grant {
    my ($table, $role, $level) = @_;
    return $node->query('SELECT catalog_grant($1, $2, $3)', ref_of($table), $role, $level);
}

sub grants { return short($node->query(q{SELECT string_agg(ref || ' ' || grantee, ', ' ORDER BY ref, grantee) FROM catalog.grants})) }

sub edges {
    return short($node->query(q{SELECT string_agg(from_ref || '>' || to_ref, ', ' ORDER BY from_ref, to_ref) FROM catalog_store.named_edge}));
}

sub history {
    my ($name, $role) = @_;
    return short($node->query(<<~"SQL", ref_of($name)));
        SET ROLE @{[ $role // 'NONE' ]};
        SELECT string_agg(ref || '=' || coalesce(value #>> '{}', ''), ', ' ORDER BY changeset_id, ref) FROM catalog_history(\$1)
        SQL
}

my $swap = 'ALTER TABLE a RENAME TO tmp; ALTER TABLE b RENAME TO a; ALTER TABLE tmp RENAME TO b';

subtest 'a table whose columns were renamed with it' => sub {
    start('CREATE TABLE a (id int, x int, y int, old int, new int); CREATE TABLE sink (n int)', qw(a a.id a.x a.y a.old a.new));
    grant('a', 'ann', 'read');
    $node->query(q{SELECT catalog_record_call('c', 'INSERT INTO s.sink SELECT x FROM s.a')});
    my $insight = $node->query('SELECT catalog_capture($1)', { text => 'Odd', refs => [ ref_of('a.x') ] });
    my $before  = descriptions($node);
    change(<<~'SQL');
        ALTER TABLE a RENAME TO b; ALTER TABLE b RENAME x TO tmp; ALTER TABLE b RENAME y TO x; ALTER TABLE b RENAME tmp TO y;
        ALTER TABLE b DROP old; ALTER TABLE b RENAME new TO old
        SQL
    is(descriptions($node), $before, 'a scan moves nothing');
    my $dry = follow(dry_run => \1);
    is_deeply([ $dry->{changeset_id}, scalar @{ $dry->{followed} }, descriptions($node) ], [ undef, 4, $before ], 'nor does a dry run');

    my $result = follow(note => 'Migration 7');
    my $after  = 'a.old was a.old, b was a, b.id was a.id, b.old was a.new, b.x was a.y, b.y was a.x';
    is(descriptions($node), $after, 'columns are matched by identity, and a dropped one stays behind');
    is(edges(),  'b.y>sink.n, b>sink', 'lineage too');
    is(grants(), 'b ann', 'grants move');
    is(short($node->query('SELECT refs[1] FROM catalog.insights WHERE ref = $1', $insight)), 'b.y', 'and insights');
    is(renames($node), 'a.new>b.old followed, a.x>b.y followed, a.y>b.x followed, a>b followed', 'all are marked');
    is($node->query('SELECT DISTINCT action, note FROM catalog.changesets s JOIN catalog.renames r ON r.changeset_id = s.id'),
        'follow_renames|Migration 7', 'with their one changeset');
    is(history('b.y'), 'a.x=was a.x, a.x=, b.y=was a.x', "a column's history includes its old name's");
    like(history('b'), qr/^a[.]id=was a[.]id, .* a=was a, /, "as does the table's");
    is($node->query(<<~'SQL', ref_of('b')), 't', 'also page by page');
        WITH RECURSIVE page (id) AS (
            SELECT change_id FROM catalog_history_page($1, NULL, 1)
            UNION ALL SELECT h.change_id FROM page, catalog_history_page($1, page.id, 1) h)
        SELECT ARRAY(TABLE page) = ARRAY(SELECT change_id FROM catalog_history($1))
        SQL
    is(history('b.y', 'ann'), 'b.y=was a.x', 'but not for one who may not see the old name');
    is(follow()->{changeset_id}, undef, 'a second call has nothing to do');

    my $undone = roll_back($result);
    is_deeply([ descriptions($node), edges(), grants() ], [ $before, 'a.x>sink.n, a>sink', 'a ann' ], 'a rollback restores all');
    unlike(renames($node), qr/followed/, 'and lists the renames as open');
    roll_back($undone);
    is_deeply([ descriptions($node), renames($node) =~ /followed/g ], [ $after, ('followed') x 4 ], 'until it is rolled back itself');
};

subtest 'one rename of several' => sub {
    start('CREATE TABLE a (); CREATE TABLE t (x int); CREATE TABLE bare (); CREATE TABLE m ()', qw(a t.x m));
    change('ALTER TABLE a RENAME TO b; ALTER TABLE t RENAME x TO y; ALTER TABLE bare RENAME TO plain; ALTER TABLE m RENAME TO n');
    is_deeply(follow(from_ref => ref_of('t.x'))->{followed}, [ { from_ref => ref_of('t.x'), to_ref => ref_of('t.y') } ], 'by its old name');
    is(descriptions($node), 'a was a, m was m, t.y was t.x', 'moves only that');
    my $result = follow(to_ref => ref_of('plain'));
    like(renames($node), qr/plain followed/, 'by its new name, with nothing to move');
    roll_back($result);
    like($node->error('SELECT catalog_rollback($1)', $result->{changeset_id}), qr/^55000.*already rolled back/, 'which can be undone once');

    $result = $node->json('SELECT catalog_move($1, $2)', ref_of('m'), ref_of('n'));
    is(renames($node), 'a>b, bare>plain, m>n followed, t.x>t.y followed', 'catalog_move follows one too');
    roll_back($result);
    like(renames($node), qr/m>n,/, 'until it is rolled back');

    like($node->error(q{SELECT catalog_follow_renames('c', $1)}, { from_ref => ref_of('t') }), qr/^42704: rename from .* does not exist/, 'an unknown rename');
    like($node->error(q{SELECT catalog_follow_renames('d')}),                     qr/^42704/, 'an unknown connection');
    like($node->error(q{SELECT catalog_follow_renames('c', '{"form_ref": "x"}')}), qr/^22023/, 'an unknown option');
};

subtest 'renames over several scans' => sub {
    for my $first ('a.x', 'a', 'b', 'b.y') {
        start('CREATE TABLE a (x int)', qw(a a.x));
        change($_) for 'ALTER TABLE a RENAME x TO w', 'ALTER TABLE a RENAME TO b', 'ALTER TABLE b RENAME w TO y', 'ALTER TABLE b RENAME y TO z; ALTER TABLE b RENAME TO d';
        follow(from_ref => ref_of($first));
        is(descriptions($node), 'd was a, d.z was a.x', "lead to the present name, beginning with $first");
    }
    start('CREATE TABLE a (x int); CREATE TABLE gone ()', qw(a a.x gone));
    change('ALTER TABLE a RENAME TO b; ALTER TABLE gone RENAME TO going');
    change('ALTER TABLE b RENAME TO a; DROP TABLE going');
    is_deeply([ map { short($_->{from_ref}) } @{ follow()->{skipped} } ], ['gone'], 'a new name that is gone is skipped');
    is(descriptions($node), 'a was a, a.x was a.x, gone was gone', 'and a table that has its first name again keeps its curation');
};

subtest 'a reused name keeps its curation, unless a person says otherwise' => sub {
    start('CREATE TABLE a (x int); CREATE TABLE b (x int); CREATE VIEW v AS SELECT x FROM a', qw(a b a.x));
    grant('a', 'ann', 'read');
    change($swap);
    my @state = (edges(), grants());
    is(follow()->{changeset_id}, undef, 'a swap is not among all renames');
    my $result = follow(from_ref => ref_of('a'));
    is(descriptions($node), 'a was b, b was a, b.x was a.x', 'naming one half swaps both');
    is_deeply([ edges(), grants() ], \@state, 'lineage and grants stay with the names');
    is(follow(from_ref => ref_of('b'))->{changeset_id}, undef, 'naming the other does not swap them back');
    roll_back($result);
    is(descriptions($node), 'a was a, a.x was a.x, b was b', 'a rollback does');

    start('CREATE TABLE t (mail text)', 't.mail');
    change('ALTER TABLE t RENAME mail TO notes; ALTER TABLE t ADD mail text');
    change('ALTER TABLE t RENAME TO u');
    follow();
    is(descriptions($node), 'u.mail was t.mail', 'a reused column name goes along with its table');
    follow(from_ref => ref_of('t.mail'));
    is(descriptions($node), 'u.notes was t.mail', 'and can be followed from there');
};

subtest 'a conflict' => sub {
    start('CREATE TABLE a ()', 'a');
    change('ALTER TABLE a RENAME TO b');
    describe($node, 'b');
    like($node->error(q{SELECT catalog_follow_renames('c')}), qr/^55000.*already has another value/, 'is refused');
    follow(on_conflict => 'keep');
    is(descriptions($node), 'b was b', 'unless on_conflict decides');
};

subtest 'rights' => sub {
    my $as = sub { my ($role) = @_; return $node->error("SET ROLE $role; SELECT catalog_follow_renames('c')") };
    start('CREATE TABLE a (); CREATE TABLE t (x int)', qw(a t.x));
    change('ALTER TABLE a RENAME TO b; ALTER TABLE t RENAME x TO y');
    grant('b', 'ann', 'curate');
    is($node->query('SET ROLE ann; SELECT count(*) FROM catalog.renames'), 0, 'a rename with a hidden name is not listed');
    is($as->('ann') . renames($node), 'a>b, t.x>t.y', 'or followed');
    like($node->error(q{SET ROLE ann; SELECT catalog_follow_renames('c', $1)}, { to_ref => ref_of('b') }), qr/^42704/, 'even if it is named');

    grant('a', 'ann', 'read');
    like($as->('ann'), qr/^42501.*curate/, 'following takes the right to curate both names');
    grant('a', 'ann', 'curate');
    like($as->('ann'), qr/^42501/, 'and to manage both, if a grant moves');
    grant($_, 'ann', 'manage') for qw(a b);
    is($as->('ann') . descriptions($node), 'b was a, t.x was t.x', 'with those it is followed');
    grant('t', 'bob', 'curate');
    is($as->('bob') . descriptions($node), 'b was a, t.y was t.x', "a column's takes only the right to curate");
};

subtest 'two people follow a swap at once' => sub {
    start('CREATE TABLE a (); CREATE TABLE b ()', qw(a b));
    change($swap);
    my $call = CatalogTest::bound(q{SELECT catalog_follow_renames('c', $1)}, { from_ref => ref_of('a') });
    my $release = $node->hold(CatalogTest::bound(q{SELECT catalog_apply($1, '{"change_type": "add_owner", "detail": "x"}')}, ref_of('a')));
    my @calls   = map { [ $node->start_query($call) ] } 1, 2;
    $node->await(q{SELECT count(*) = 2 FROM pg_stat_activity WHERE wait_event_type = 'Lock'});
    $release->();
    $_->[0]->finish for @calls;
    is(scalar(grep { ${ $_->[1] } =~ /55000: another transaction/ } @calls), 1, 'one is refused');
    is(descriptions($node), 'a was b, b was a', 'so it is followed once');
};

subtest 'the option follow_renames' => sub {
    start('CREATE TABLE a (x int); CREATE TABLE m (); CREATE TABLE p (); CREATE TABLE q (); CREATE TABLE held ()', qw(a a.x m p held));
    grant('a', 'ann', 'read');
    change('ALTER TABLE p RENAME TO p2');
    describe($node, 'p2');
    $node->alter('c', { follow_renames => \1 });
    $node->query('SET search_path = s; ALTER TABLE a RENAME TO b; ALTER TABLE b RENAME x TO y; ALTER TABLE m RENAME TO m_old; CREATE TABLE m ()');
    my (undef, undef, $warnings) = $node->psql('postgres', q{SELECT catalog_scan('c')});
    is(descriptions($node), 'b was a, b.y was a.x, held was held, m was m, p was p, p2 was p2', 'follows after a scan, but not from a reused name');
    like($warnings, qr/a rename was not followed: .*p2.* already has another value/, 'a conflict is reported, and holds up no other');
    is(grants(), 'a ann', 'no grant moves');

    $node->query('SELECT catalog_rollback(max(changeset_id)) FROM catalog.renames');
    my $changesets = $node->query('SELECT count(*) FROM catalog.changesets');
    $node->scan('c');
    is($node->query('SELECT count(*) FROM catalog.changesets'), $changesets, 'what a person has undone stays so');

    my $release = $node->hold(CatalogTest::bound(q{SELECT catalog_apply($1, '{"change_type": "add_owner", "detail": "x"}')}, ref_of('held')));
    is(change('ALTER TABLE held RENAME TO kept')->{status}, 'ok', "a curator's open transaction does not hold up the scan");
    $release->();
    $node->query(q{SELECT catalog_request_scan('c'); CALL catalog_run_due()});
    like(descriptions($node), qr/kept was held/, 'the next one follows, also in the background');
};

$node->verify_and_stop;
done_testing();

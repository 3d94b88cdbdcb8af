# Scans of a mock Trino that fails in part, returns empty results, or sends text that cannot be stored.

use strict;
use warnings;
use utf8;

use CatalogTest;
use Test::More;
use TrinoMock qw(failure table);

my $node   = CatalogTest->launch('trino_listing');
my $mock   = TrinoMock->new(catalogs => { a => 'memory', b => 'memory' }, page_rows => 2);
my @estate = map { table($_, comment => "about $_") } qw(a.s.old a.s.t b.bad.broken b.bad.sound b.good.t);
my $view   = table('a.s.v', type => 'VIEW');
my @broken = failure('GENERIC_INTERNAL_ERROR', 'a bad record');

$node->add('w', 'trino', { url => $mock->url });

sub scan_of {
    my ($tables, @faults) = @_;
    $mock->configure(tables => $tables, faults => \@faults);
    return $node->scan('w');
}

# Returns a scan's status, its count of removals and its unread paths.
sub outcome {
    my ($scan) = @_;
    return join ' ', @{$scan}{qw(status removed)}, map { $_->{path} } @{ $scan->{unread} };
}

sub without {
    my ($pattern) = @_;
    return [ grep { join('.', @{ $_->{path} }) !~ $pattern } @estate ];
}

sub dataset {
    my ($path) = @_;
    return $node->fetch("mcp:dataset:(trino,w,$path)");
}

subtest 'a catalog that fails keeps its datasets while another loses one' => sub {
    is(outcome(scan_of(\@estate)), 'ok 0', 'the first scan');
    my $scan = scan_of(without(qr/old|^b/), { sql => '"b"', failure('JDBC_ERROR', 'Connection refused') });
    is(outcome($scan), 'partial 1 b', 'b is unread');
    is($scan->{unread}[0]{error}, 'JDBC_ERROR: Connection refused', 'with the reason');
    is_deeply($node->datasets('w'), [qw(a.s.t b.bad.broken b.bad.sound b.good.t)], 'only a.s.old is removed');
};

subtest 'one bad table leaves only itself unread' => sub {
    scan_of(\@estate);
    my $touches_it = q{table_type FROM "b".*(<> 'information_schema'|= 'bad'|= 'broken')$};
    my $scan = scan_of([ @{ without(qr/sound/) }, table('b.bad.new') ], { sql => $touches_it, @broken });
    is(outcome($scan), 'partial 1 b.bad.broken', 'its neighbours are reconciled');
    like($scan->{unread}[0]{error}, qr/a bad record/, 'the reason');
    is_deeply($node->datasets('w'), [qw(a.s.old a.s.t b.bad.broken b.bad.new b.good.t)], 'the datasets');
    is_deeply([ dataset('b.bad.broken')->{comment}, scalar @{ dataset('b.bad.broken')->{columns} } ],
        [ 'about b.bad.broken', 1 ], 'it keeps what was known');

    scan_of(\@estate);
    is(outcome(scan_of(\@estate, { sql => q{"b".information_schema.tables.*(<>|'bad')}, @broken })),
        'partial 0 b.bad', 'a schema whose tables cannot even be named');
    is(outcome(scan_of(\@estate, { sql => q{"b".*table_schema <>}, @broken }, { sql => q{'good'}, members => { data => undef } })),
        'partial 0 b.good', 'a schema that is empty when asked for by name');

    $node->exclude('w', 'b.bad');
    is(outcome(scan_of(\@estate, { sql => $touches_it, @broken })), 'ok 2', 'an excluded bad schema');
    is(scalar $mock->heard(qr/'bad'/), 0, 'is not asked for');
    $node->exclude('w', undef);
};

subtest 'rows that came before a failure are not used' => sub {
    scan_of(\@estate);
    $node->query('SELECT catalog_apply($1, $2)', 'mcp:column:(trino,w,a.s.t,id)', { change_type => 'add_tag', detail => 'pii' });
    my $wider = table('a.s.t', columns => [ map { [ "c$_", 'date' ] } 1 .. 5 ]);
    my $scan = scan_of([ $wider, @{ without(qr/^a.s.t/) } ], { sql => '"a".information_schema.columns', page => 2, @broken });
    is(outcome($scan), 'partial 0 a.s.t', 'the table is unread');
    is_deeply([ map { $_->{name} } @{ dataset('a.s.t')->{columns} } ], ['id'], 'and has its old columns');
    is_deeply(dataset('a.s.t')->{columns}[0]{aspects}{tags}{value}, ['pii'], 'with their tags');
};

subtest 'a table listed without columns' => sub {
    my $scan = scan_of([ @{ without(qr/^a.s.t/) }, map { table($_, columns => []) } qw(a.s.t a.s.unseen) ]);
    is(outcome($scan), 'partial 0 a.s.t a.s.unseen', 'is unread');
    my $kept = dataset('a.s.t');
    is_deeply([ $kept->{columns}[0]{name}, @{$kept}{qw(comment schema_version)} ], [ 'id', 'about a.s.t', 1 ], 'and unchanged');
    like($kept->{error}, qr/without columns/, 'a fetch says so');
    is_deeply(dataset('a.s.unseen')->{columns}, [], 'a new one is cataloged without any');
    is(outcome(scan_of(\@estate)), 'ok 1', 'with its columns back');
    is(dataset('a.s.t')->{error}, undef, 'the error goes');
};

subtest 'comments and definitions that cannot be read are kept' => sub {
    scan_of([ @estate, $view ]);
    my $scan = scan_of([ @estate, $view ], { sql => 'table_comments|views', @broken });
    is("$scan->{status} $scan->{changed}", 'ok 0', 'failures change nothing');
    like($scan->{warnings}[0], qr/^the comments of a could not be read: .*a bad record/, 'and are warnings');
    is(scan_of([ @estate, $view ], { sql => 'views', members => { data => undef } })->{changed}, 0, 'nor do empty views');
    is(dataset('a.s.v')->{structure}{definition}, 'SELECT 1', 'the definition');
    scan_of([ @{ without(qr/^a.s.t/) }, table('a.s.t') ]);
    is(dataset('a.s.t')->{comment}, undef, 'a comment that was deleted goes');
};

subtest 'a catalog with no schema' => sub {
    my $scan = scan_of(without(qr/^b/));
    is(outcome($scan), 'partial 0 b', 'is unread if it had datasets');
    like($scan->{unread}[0]{error}, qr/lists no schema.*exclude it/, 'the reason names the way out');
    $node->exclude('w', 'b');
    is(outcome($node->scan('w')), 'ok 3', 'an exclusion retires it');
    is(dataset('b.good.t')->{removed_reason}, 'excluded', 'as excluded');
    $node->exclude('w', undef);
    is(outcome($node->scan('w')), 'ok 0', 'with no live dataset it is just empty');
};

subtest 'catalogs that are not listed' => sub {
    scan_of(\@estate);
    $mock->configure(catalogs => {});
    like(outcome($node->scan('w')), qr/^partial 0 /, 'none at all: nothing is removed');
    $mock->configure(catalogs => { a => 'memory' });
    is(outcome($node->scan('w')), 'ok 3', 'one of two: it is gone');
};

subtest 'NUL and invalid UTF-8 are never stored' => sub {
    my %forms = (nul => "\0", stray => '<0xFF>', cut => '<0xE2>', overlong => '<0xC0><0x80>', surrogate => '<0xED><0xA0><0x80>');
    for my $form (sort keys %forms) {
        my $text = "x$forms{$form}y";
        my $scan = scan_of([ table("a.s.$form$text", comment => $text, columns => [ [ $text, $text, $text ] ]) ],
            { sql => 'materialized_views', failure('ODD', $text) });
        my $stored = $node->json(q{SELECT catalog_fetch(ref) FROM catalog.datasets WHERE NOT removed});
        my @texts  = (@{$stored}{qw(name comment)}, @{ $stored->{columns}[0] }{qw(name type comment)}, $scan->{warnings}[0]);
        is(scalar(grep { /x\x{FFFD}+y$/ } @texts), 6, "$form: replaced in names, types, comments and messages");
    }
    my $page = '{"id": "query", "stats": {"state": "FINISHED"}, "data": [["s", "t", "\ud83d\ude00 \ud83d."]]}';
    scan_of([ table('a.s.t') ], { sql => 'table_comments', body => $page });
    is(dataset('a.s.t')->{comment}, "\x{1F600} \x{FFFD}.", 'escaped surrogates, paired and alone');
};

# Plain rows are read without json-c (see test/readers/trino_page.t).  The extra value true makes a row not plain.
subtest 'a page means the same whether or not its rows are plain' => sub {
    for my $more ('', ', true') {
        my $rows = join ', ', map { qq(["s", "u", "c$_", "date", $_, "NO", null, null$more]) } 10, '9' x 18, 9, 0;
        scan_of([ table('a.s.u') ],
            { sql => 'information_schema.columns', body => qq({"id": "query", "data": [$rows], "stats": {"state": "FINISHED"}}) });
        is(join(' ', map { $_->{name} } @{ dataset('a.s.u')->{columns} }), 'c0 c9 c10 c' . '9' x 18, "columns are in order$more");
    }
};

subtest 'limits' => sub {
    my $wide = sub { table($_[0], columns => [ map { [ "c$_", 'date' ] } 1 .. $_[1] ]) };
    $mock->configure(page_rows => 5000);
    my $scan = scan_of([ $wide->('a.s.t', 20_001), $wide->('a.s.widest', 20_000), table('a.s.' . 'n' x 2000) ]);
    is_deeply([ sort map { $_->{error} =~ /(more than 20000 columns|the limit is 2000)/ } @{ $scan->{unread} } ],
        [ 'more than 20000 columns', 'the limit is 2000' ], 'too many columns and too long a name are unread');
    is($node->query('SELECT name, column_count FROM catalog.datasets WHERE NOT removed ORDER BY name'),
        "t|1\nwidest|20000", 'and the rest is read');
    is($node->query(q{SELECT count(*) FROM catalog.columns WHERE NOT removed AND name = 'c' || position}), 20_000, 'in order');

    $scan = scan_of([ table('a.' . 's' x 500_000 . '.t') ], { sql => 'schemata', act => 'endless' });
    is(outcome($scan), 'partial 0 a', 'a list of schemas without end');
    like($scan->{unread}[0]{error}, qr/larger than 16 MiB/, 'is given up');

    $mock->configure(catalogs => { 'c' x 500_000 => 'memory' });
    $scan = scan_of([], { sql => 'catalogs', act => 'endless' });
    like("$scan->{status} $scan->{removed} $scan->{error}", qr/^failed 0 .*larger than 16 MiB/, 'and so is a list of catalogs');
};

$node->verify_and_stop;
done_testing;

# The details of Trino tables (location, format, partitioning): when a scan reads them, and that their failure never affects the listing.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoMock qw(failure table);

my $node   = CatalogTest->launch('trino_details', preload => 'catalog');
my @tables = map { table("lake.s.t$_") } 1 .. 3;
my $mock   = TrinoMock->new(catalogs => { lake => 'iceberg' }, tables => \@tables);

sub add {
    my ($name, %options) = @_;
    return $node->add($name, 'trino', { url => $mock->url, paused => \1, %options });
}

# Returns the names of the tables that were described since the last call.
sub asked {
    return join ' ', map { $_->{sql} =~ /"(\w+)"$/ } grep { $_->{method} eq 'POST' } $mock->heard(qr/^SHOW CREATE/);
}

sub scan_asking {
    my ($name, %settings) = @_;
    $mock->configure(tables => \@tables, faults => [], %settings);
    my $scan = $node->scan($name);
    return ($scan, asked());
}

sub structure {
    my ($name, $table) = @_;
    return $node->fetch("mcp:dataset:(trino,$name,lake.s.$table)")->{structure};
}

subtest 'only new and changed tables' => sub {
    add('w');
    is((scan_asking('w'))[1], 't1 t2 t3', 'the first scan asks for all');
    is(structure('w', 't2')->{location}, 's3://lake/t2', 'and stores the answers');
    is((scan_asking('w'))[1], '', 'the second for none');

    my @changed = ($tables[0], table('lake.s.t2', columns => [ [ 'id', 'date' ] ]), $tables[2], table('lake.s.t4'));
    is((scan_asking('w', tables => [ @changed, table('lake.s.v', type => 'VIEW') ]))[1], 't2 t4', 'never for a view');
};

subtest 'details do not outlive their table' => sub {
    scan_asking('w', tables => [ table('lake.s.t1', type => 'VIEW'), $tables[1] ]);
    is(structure('w', 't1')->{location}, undef, 'a view that takes a table\'s name has no location');
    is(structure('w', 't3')->{location}, 's3://lake/t3', 'a removed table shows where it was');

    $node->alter('w', { detail_budget => '0s' });
    is((scan_asking('w'))[1], '', 'both come back in a scan without a budget');
    $node->alter('w', { detail_budget => undef });
    is((scan_asking('w'))[1], 't1 t3', 'and the next asks for them');
};

subtest 'a table that cannot be described' => sub {
    add('failing');
    my ($scan) = scan_asking('failing', faults => [ { sql => '"t1"', failure('ICEBERG_BAD_DATA', 'no metadata') }, { sql => '"t2"', body => '?' } ]);
    is("$scan->{status} $scan->{written}", 'ok 3', 'does not fail the listing');
    like("@{ $scan->{warnings} }", qr/2 tables could not be read.*lake\.s\.t1: ICEBERG_BAD_DATA: no metadata/, 'a warning says why');
    is(structure('failing', 't3')->{location}, 's3://lake/t3', 'the next table is described');
    is((scan_asking('failing'))[1], '', 'it is not asked for again at once');
    $node->query(q{UPDATE catalog_store.dataset_detail SET retry_at = retry_at - interval '1 day'});
    is((scan_asking('failing'))[1], 't1 t2', 'but a day later');
};

subtest 'a server that goes away after the listing' => sub {
    add('blip');
    my ($scan, $asked) = scan_asking('blip', faults => [ { after => '"t2"', status => 500, body => 'restarting' } ]);
    is("$scan->{status} $asked", 'ok t1 t2', 'ends the asking');
    like("@{ $scan->{warnings} }", qr/2 tables .*left for the next scan: .*HTTP 500: restarting/, 'with a warning');
    is((scan_asking('blip'))[1], 't2 t3', 'the next scan goes on from there');
};

subtest 'detail_budget' => sub {
    add('tight', detail_budget => '1s');
    my @hang = (faults => [ { sql => '"t2"', page => 1, act => 'hang' } ]);
    my ($scan, $asked) = scan_asking('tight', @hang);
    is("$scan->{status} $scan->{written} $asked", 'ok 3 t1 t2', 'a hang ends at the budget');
    like("@{ $scan->{warnings} }", qr/2 tables did not fit into detail_budget/, 'a warning counts the rest');

    ($scan, $asked) = scan_asking('tight', @hang);
    is($asked, 't2', 'the next scan begins with the one that was cut short');
    like($scan->{warnings}[0], qr/1 table could not be read.*lake\.s\.t2: timed out waiting for \S+ to answer$/, 'which fails');
    is((scan_asking('tight', @hang))[1], 't3', 'and then starves no other');
};

subtest 'the worker commits the listing first' => sub {
    $mock->faults({ sql => '"t2"', page => 1, act => 'hang' });
    add('background', paused => \0, detail_budget => '1h');
    $node->await(q{SELECT datasets_done = 1 FROM catalog.scan_progress WHERE phase = 'describing' AND datasets_total = 3});
    is(scalar @{ $node->datasets('background') }, 3, 'the datasets are there while a detail hangs');
    is($node->query(q{SELECT count(*) FROM pg_locks JOIN catalog.scan_progress USING (pid) WHERE relation IS NOT NULL}),
        0, 'and no table is locked');

    $node->query('SELECT pg_cancel_backend(pid) FROM catalog.scan_progress');
    $node->await('SELECT NOT EXISTS (TABLE catalog.scan_progress)');
    is($node->query(q{SELECT status, written FROM catalog.scans WHERE connection = 'background'}), 'ok|3', 'a cancel leaves the scan good');

    $mock->faults;
    $node->query(q{SELECT catalog_request_scan('background')});
    ok($node->await(q{SELECT catalog_fetch('mcp:dataset:(trino,background,lake.s.t3)') #>> '{structure,format}' = 'ORC'}),
        'and the next one reads the details');
};

$node->verify_and_stop;
done_testing;

# A Trino that is slow or hangs: timeouts, cancels and reports of progress.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoMock qw(table);

my $node = CatalogTest->launch('trino_waiting');
my $mock = TrinoMock->new(
    catalogs  => { a => 'memory', b => 'memory' },
    tables    => [ map { table($_) } qw(a.s.t1 a.s.t2 b.s.t1 b.s.t2 b.s.t3 b.s.t4) ],
    page_rows => 1);
my $tables_of_b = '"b".information_schema.tables';

$node->add('hasty', 'trino', { url => $mock->url, read_timeout => '700ms', connect_timeout => '600ms' });
$node->add('patient', 'trino', { url => $mock->url, read_timeout => '1h' });
$node->scan('hasty');

# Starts a scan that will wait in catalog b.  Returns the session and what it will print.
sub start_scan {
    my ($psql, $messages) = $node->start_query(q{SELECT catalog_scan('patient')});
    1 while $psql->pump_nb && !grep { $_->{page} == 1 } $mock->heard($tables_of_b);
    return ($psql, $messages);
}

subtest 'a hang ends at read_timeout' => sub {
    for my $act (qw(hang stall queue)) {
        $mock->faults({ sql => $tables_of_b, page => 2, act => $act });
        my $scan = $node->scan('hasty');
        is("$scan->{status} $scan->{written} $scan->{removed}", 'partial 2 0', "$act: the other catalog is read");
        like($scan->{unread}[0]{error}, qr/timed out .*read_timeout is 700ms/, 'the reason');
        cmp_ok($scan->{read_ms}, '>=', 700, 'not early');
        is($mock->cancels, 1, 'the query is cancelled');
    }

    $mock->faults({ sql => $tables_of_b, delay_ms => 200 });
    is($node->scan('hasty')->{status}, 'ok', 'rows that keep coming may take longer');
};

subtest 'rows that never stop coming' => sub {
    $mock->faults({ sql => $tables_of_b, delay_ms => 50, act => 'endless' });
    my $scan = $node->scan('hasty');
    is("$scan->{status} $scan->{written} $scan->{removed}", 'partial 2 0', 'leave their catalog unread');
    like($scan->{unread}[0]{error}, qr/timed out .*20 times read_timeout/, 'the reason');
    is($mock->cancels, 1, 'the query is cancelled');
};

subtest 'a server that stops answering fails the scan' => sub {
    $mock->faults({ after => 'schemata', act => 'hang' });
    my $scan = $node->scan('hasty');
    like("$scan->{status} $scan->{removed} $scan->{error}", qr/^failed 0 .*timed out .*read_timeout is 700ms/, 'with the first cause');
    is(scalar $mock->heard(qr/"b"/), 0, 'and no time is spent on the next catalog');
};

subtest 'a cancel is obeyed within a second' => sub {
    my %waits = (
        'a hang'                      => [ act    => 'hang' ],
        'a queue'                     => [ act    => 'queue' ],
        'a Retry-After'               => [ status => 429,    headers => { 'retry-after' => 600 } ],
        'a server deaf to the cancel' => [ act    => 'hang', deaf    => 1 ]);
    for my $title (sort keys %waits) {
        $mock->faults({ sql => $tables_of_b, page => 1, @{ $waits{$title} } });
        my ($psql, $messages) = start_scan();
        my $in_time = $node->query(<<~'SQL');
            SELECT pg_cancel_backend(pid) FROM catalog.scan_progress;
            DO $$ BEGIN
                FOR tick IN 1 .. 20 LOOP
                    PERFORM pg_sleep(0.05), pg_stat_clear_snapshot();
                    EXIT WHEN NOT EXISTS (TABLE catalog.scan_progress);
                END LOOP;
            END $$;
            SELECT NOT EXISTS (TABLE catalog.scan_progress)
            SQL
        $psql->finish;
        is($in_time, "t\nt", "in $title");
        like(${$messages}, qr/57014: canceling statement due to user request/, 'as an error');
        is($mock->cancels, 1, 'and passed on');
    }

    $mock->faults({ sql => $tables_of_b, page => 1, act => 'hang' });
    my ($psql) = start_scan();
    $node->query('SELECT pg_terminate_backend(pid) FROM catalog.scan_progress');
    $psql->finish;
    $node->await('SELECT NOT EXISTS (TABLE catalog.scan_progress)');
    is($mock->cancels, 1, 'a session that is terminated cancels its query too');
    is_deeply($node->datasets('patient'), [], 'none of these scans wrote a dataset');
};

subtest 'progress' => sub {
    $mock->faults({ sql => $tables_of_b, page => 1, delay_ms => 3000 });
    my ($psql, $messages) = start_scan();
    is($node->query('SELECT connection, phase, datasets_done, datasets_total, last_progress_at > started_at FROM catalog.scan_progress'),
        'patient|reading|2||t', 'another session sees it');
    $psql->finish;
    like(${$messages}, qr/NOTICE: .*scan of "patient": reading, 2 datasets so far/, 'the caller is told');
    is($node->query('SELECT count(*) FROM catalog.scan_progress'), 0, 'the row goes with the scan');
};

$node->verify_and_stop;
done_testing;

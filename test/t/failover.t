# Tests that a streaming standby serves reads over SQL and HTTP.  It is then promoted in the middle of a scan and of
# applies: it must run the scan again, and have all the curation that was committed.

use strict;
use warnings;

use CatalogServer;
use Everything;
use Test::More;
use TrinoMock qw(table);
use Workload;

my $primary = CatalogServer->launch('primary', init => { allows_streaming => 1 },
    conf => "$Workload::SETTINGS\ncatalog.worker = off\nshared_buffers = 32MB\nmax_connections = 50");
Everything::load($primary);
my $token   = $primary->token('analyst');
my $standby = $primary->standby(conf => 'catalog.worker = on');

Everything::is_whole($standby, Everything::seen($primary));
for (
    [ fetch   => ref   => $Everything::ORDERS ],
    [ find    => query => 'zebra' ],
    [ lineage => ref   => $Everything::ORDERS ],
    [ impact  => ref   => $Everything::ORDERS ]
  )
{
    my $answer = $standby->rpc($token, @$_);
    ok(ref $answer eq 'HASH' || @$answer, "over HTTP, $_->[0] has an answer");
    is_deeply($answer, $primary->rpc($token, @$_), "the answer equals the primary's");
}

# Replication is made synchronous, so that every acknowledged write must survive the failover.
$primary->append_conf('postgresql.conf', "catalog.worker = on\nsynchronous_standby_names = '*'");
$primary->reload;
$primary->await(q{SELECT sync_state = 'sync' FROM pg_stat_replication});

my $trino = TrinoMock->new(catalogs => { hive => 'hive' }, tables => [ table('hive.s.late') ], faults => [ { sql => 'columns', act => 'hang', times => 1 } ]);
$primary->add('slow', 'trino', { url => $trino->url });
$primary->await(q{SELECT EXISTS (SELECT FROM catalog.scan_progress WHERE connection = 'slow' AND phase = 'reading')});

$primary->query(q{SELECT catalog_drop_connection(name), catalog_purge(name) FROM unnest('{here,lake}'::text[]) AS name});
my $workload = Workload->new($primary);
$workload->start;
$primary->await(q{SELECT count(*) > 60 FROM catalog.changes WHERE mcp_ref_connection(ref) = 'trio'});
is($primary->query(q{SELECT phase FROM catalog.scan_progress WHERE connection = 'slow'}), 'reading', 'the scan is under way');
$primary->kill_all_processes;
$standby->promote;

$workload->move_to($standby);
$workload->stop;
$workload->lost_nothing('no committed curation is lost');
ok($standby->await(q{SELECT status = 'ok' AND written = 1 FROM catalog.scans WHERE connection = 'slow'}), 'the new primary takes the scan over');
like($standby->query(q{SELECT error FROM catalog.scan_history WHERE connection = 'slow'}), qr/interrupted/, 'and records the one that was cut off');
ok($standby->rpc($token, capture => record => { text => 'Still here' }), 'it takes writes over HTTP');

$standby->verify_and_stop;
done_testing();

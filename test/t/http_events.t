# Lineage events over HTTP: characters that jsonb cannot hold, Trino's large events, and the record of refused events.

use strict;
use warnings;

use CatalogServer;
use JSON::PP;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = CatalogServer->launch('events', check_responses => 1);
$node->add('lake', 'trino', { url => $node->url, paused => \1, namespaces => 'trino://t:8080' });
$node->register('lake', [ map { { path => [ 'hive', 's', $_ ] } } qw(a b c d e) ]);
my $sender = $node->user('sender', capabilities => ['ingest']);
my $admin  = $node->user('boss',   capabilities => ['admin']);

my $TRINO    = '/api/v1/lineage/trino/lake';
my $MEBIBYTE = 1024 * 1024;

# Sends a text in chunks of this size, and returns the response.
sub post_text {
    my ($path, $text, $size) = @_;
    my $sent = 0;
    return $node->request($sender, POST => $path, sub { $sent < length $text ? substr $text, ($sent += $size) - $size, $size : '' });
}

sub sources_of {
    my ($table) = @_;
    return $node->query(q{SELECT string_agg((mcp_ref_path(from_ref))[3], ' ') FROM catalog.lineage WHERE to_ref = $1::mcp_ref},
        "mcp:dataset:(trino,lake,hive.s.$table)");
}

sub refused_count {
    my ($count) = $node->request($admin, GET => '/metrics')->{content} =~ /^catalog_http_events_refused_total (\d+)$/m;
    return $count;
}

sub trino_event {
    my ($id, $sql, %metadata) = @_;
    return { metadata => { queryId => $id, queryState => 'FINISHED', query => $sql, %metadata }, context => { user => 'ann' } };
}

subtest 'characters that jsonb cannot hold' => sub {
    my $batch = <<~'JSON';
        [{"job": {"namespace": "n", "name": "nul \u0000, halves \ud83d \ude00, a pair \ud83d\ude00, no escape \\u0000"},
          "inputs": [{"namespace": "trino://t:8080", "name": "hive.s.a"}], "outputs": [{"namespace": "trino://t:8080", "name": "hive.s.b"}]}]
        JSON
    is(decode_json(post_text('/api/v1/lineage/batch', $batch, 100)->{content})->{status}, 'success', 'an OpenLineage batch is recorded');
    is($node->query(<<~'SQL'), 't', 'and only those characters are replaced');
        SELECT mcp_ref_name(recorded_by) = U&'n/nul \FFFD, halves \FFFD \FFFD, a pair \+01F600, no escape \\u0000' FROM catalog.lineage
        SQL
    $node->answer($sender, POST => $TRINO, trino_event('nul', "INSERT INTO hive.s.c SELECT * FROM hive.s.a WHERE x = '\0'"));
    is(sources_of('c'), 'a', 'so is a Trino event');
};

subtest 'large Trino events' => sub {
    my $event = trino_event('large', 'INSERT INTO hive.s.d SELECT * FROM hive.s.a', plan => '"}], \\' x $MEBIBYTE);
    $event->{statistics} = { operatorSummaries => [ ('x' x $MEBIBYTE) x 18 ] };
    is($node->request($sender, POST => $TRINO, $event)->{status}, 200, 'plans and statistics do not count');
    is(sources_of('d'), 'a', 'and the event is recorded');

    my $sql = 'INSERT INTO hive.s.e SELECT 1 AS "plan" FROM hive.s.a -- "plan": {';
    post_text($TRINO, JSON::PP->new->canonical->pretty->encode(trino_event('pieces', $sql, plan => { a => [ '\\', '"' ] })), 1);
    is($node->query(q{SELECT sql FROM catalog.calls WHERE query_id = 'pieces'}), $sql, 'the rest is kept, wherever the chunks end');
};

subtest 'refused events' => sub {
    is(refused_count(), 0, 'none so far');
    is(post_text($TRINO, '{"metadata": {"query": "' . 'x' x (17 * $MEBIBYTE) . '"}}', $MEBIBYTE)->{status}, 413, 'the parts that are read have a limit');
    is($node->request('cat_wrong', POST => '/api/v1/lineage', {})->{status}, 401, 'a wrong token is refused');
    is($node->answer($sender, POST => '/api/v1/lineage/batch', [ {}, {} ])->{summary}{failed}, 2, 'and so are two events of a batch');
    is(refused_count(), 4, 'each is counted');
    my $log = slurp_file($node->logfile);
    like($log, qr/a lineage event for \Q$TRINO\E was refused with status 413\n.*larger than 16 MiB/, 'the log has the status and the reason');
    like($log, qr/was refused in a batch\n.*the event lacks "job"/,                                  'also for a batch');
};

$node->verify_and_stop;
done_testing;

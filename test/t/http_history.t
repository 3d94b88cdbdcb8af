# Tests reading a long history over HTTP: whole, through a temporary file, and a page at a time.

use strict;
use warnings;

use CatalogServer;
use Digest::MD5;
use HTTP::Tiny;
use List::Util              qw(max);
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node  = CatalogServer->launch('http_history');
my $token = $node->user('reader');
my $ref   = 'mcp:dataset:(registered,lake,sales.orders)';
my $body  = qq({"ref": "$ref"});

# The list grows to 900 kB, so its 300 versions before and after each change come to more than one jsonb value can hold.
$node->query(<<~'SQL', $ref);
    SELECT catalog_add_connection('lake', 'registered');
    SELECT catalog_register('lake', '{"path": ["sales", "orders"], "columns": [{"name": "id", "type": "int"}]}');
    SELECT FROM generate_series(1, 300) n,
                catalog_apply($1, jsonb_build_object('change_type', 'raise_incident', 'target', 'Day ' || n, 'detail', repeat('late ', 590)));
    SQL

my @pids = split /\n/, $node->query(q{SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'catalog%'});

# The server's temporary files, including those that are deleted but still open.
sub temporary_files {
    return (glob($node->data_dir . '/base/pgsql_tmp/*'), grep { (readlink // '') =~ /pgsql_tmp/ } map { glob "/proc/$_/fd/*" } @pids);
}

subtest 'the whole history' => sub {
    my ($digest, $length) = (Digest::MD5->new, 0);
    my $response = HTTP::Tiny->new(timeout => 300, proxy => undef, http_proxy => undef)->post($node->url . '/api/v1/rpc/history', {
        headers       => { authorization => "Bearer $token" },
        content       => $body,
        data_callback => sub { $digest->add($_[0]); $length += length $_[0] },
    });
    is($response->{status}, 200, 'is answered');
    cmp_ok($length, '>', 256 * 1024 * 1024, 'though it is longer than 256 MiB');
    is($digest->hexdigest, $node->query(q{SELECT md5('[' || string_agg(to_jsonb(h)::text, ', ') || ']') FROM catalog_history($1) h}, $ref),
        'with the rows that SQL gives');
  SKIP: {
        skip 'AddressSanitizer keeps freed memory', 1 if $ENV{SANITIZE};
        my $peak_kb = max map { -e "/proc/$_" ? slurp_file("/proc/$_/status") =~ /^VmHWM:\s*(\d+)/m : () } @pids;
        cmp_ok($peak_kb, '<', 200 * 1024, 'and no process has it in memory');
        note "the peak was $peak_kb kB";
    }
    ok(CatalogTest::comes_true(sub { !(() = temporary_files()) }), 'its file is gone afterwards');
};

subtest 'a client that hangs up' => sub {
    my $socket = $node->begin_post($token, '/api/v1/rpc/history_page', { ref => $ref, max_rows => 20 });
    like(scalar readline $socket, qr{^HTTP/1.1 200}, 'has begun to read a long page');
    ok(CatalogTest::comes_true(sub { (() = temporary_files()) == 1 }), 'which only the worker has open');
    close $socket;
    ok(CatalogTest::comes_true(sub { !(() = temporary_files()) }), 'and leaves no file');
};

subtest 'a request that fails' => sub {
    $node->query(q{ALTER SYSTEM SET temp_file_limit = '1MB'; ALTER SYSTEM SET work_mem = '64MB'; SELECT pg_reload_conf()});
    my $page = sub { $node->request($token, POST => '/api/v1/rpc/history_page', { ref => $ref, max_rows => 6 }) };
    ok(CatalogTest::comes_true(sub { $page->()->{content} =~ /"53400"/ }), 'when its file passes temp_file_limit, says so');
    ok(CatalogTest::comes_true(sub { !(() = temporary_files()) }), 'and leaves no file');
};

subtest 'pages' => sub {
    my (@titles, $cursor);
    while (my @rows = @{ $node->rpc($token, 'history_page', ref => $ref, cursor => $cursor, max_rows => 70, only_differences => \1) }) {
        push @titles, map { $_->{title} } map { @{ $_->{value} } } @rows;
        $cursor = $rows[-1]{change_id};
    }
    is_deeply(\@titles, [ map { "Day $_" } reverse 1 .. 300 ], 'give each edit once, newest first');
    is(scalar @{ $node->rpc($token, 'history_page', ref => $ref, max_rows => 1)->[0]{value} }, 300, 'or the whole values');
};

$node->verify_and_stop;
done_testing();

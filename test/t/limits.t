# Tests the main limits of docs/limits.md, each at its value and one past it, in a server whose memory and statement
# time are capped.

use strict;
use warnings;

use CatalogServer;
use IO::Compress::Gzip qw(gzip);
use PostgreSQL::Test::Utils qw(system_or_bail);
use Test::More;

my $MIB  = 2**20;
my $node = CatalogServer->launch('limits',
    conf => "statement_timeout = 120s\nclient_min_messages = warning\nlog_min_error_statement = panic\ncatalog.worker = off");

# The HTTP processes have already started and do not inherit the postmaster's cap, so each is capped too.
# There is no cap under AddressSanitizer, which reserves terabytes of address space.
my $HTTP_PROCESSES = q{FROM pg_stat_activity WHERE backend_type LIKE 'catalog http%'};
$node->await("SELECT count(*) = 4 $HTTP_PROCESSES");
my $capped = $node->query("SELECT pid $HTTP_PROCESSES ORDER BY pid");
if (!$ENV{SANITIZE}) {
    system_or_bail('prlimit', "--pid=$_", '--data=' . 1024 * $MIB) for $node->postmaster, split /\n/, $capped;
}

$node->add('r', 'registered');
$node->query(<<~'SQL');
    CREATE FUNCTION noise(bytes int) RETURNS text
    RETURN left((SELECT string_agg(md5(n::text), '') FROM generate_series(0, bytes / 32) n), bytes);
    CREATE FUNCTION wide(name text, width int) RETURNS jsonb
    RETURN jsonb_build_object('path', ARRAY[name], 'columns',
        (SELECT jsonb_agg(jsonb_build_object('name', 'c' || n, 'type', 'bigint')) FROM generate_series(1, width) n));
    CREATE FUNCTION scanned(name text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        tested jsonb := catalog_test_connection(name);
    BEGIN
        IF tested ? 'sqlstate' THEN RAISE USING ERRCODE = tested ->> 'sqlstate', MESSAGE = tested ->> 'error'; END IF;
        RETURN (SELECT status || written FROM catalog_scan(name));
    END $$;
    SELECT count(catalog_register('r', wide('t' || n, 10000))) FROM generate_series(0, 9) n;
    SQL

my $SPEC = q('{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}, "x-pad": ');

# Returns SQL that adds a connection with this document and scans it.  It uses three statements, so that the
# test's own copies of the document are freed in between and do not count against the cap.
sub scan_of {
    my ($kind, $document) = @_;
    return <<~"SQL";
        CREATE TEMP TABLE given AS SELECT md5(random()::text) AS name, jsonb_build_object('document', $document) AS options;
        SELECT FROM given, catalog_add_connection(name, '$kind', options);
        SELECT scanned(name) FROM given
        SQL
}

# Each case is a name, the limit, a statement in which $1 is the size, and its expected result at the limit.
my @limits = (
    [ 'a reference', 2000, <<~'SQL', 2000 ],
        SELECT FROM catalog_register('r', jsonb_build_object('path', ARRAY[noise($1::int - 27)]));
        SELECT FROM catalog_apply(mcp_dataset('registered', 'r', ARRAY[noise($1::int - 27)]), '{"change_type": "add_tag", "detail": "long"}');
        SELECT octet_length(catalog_fetch(ref) ->> 'ref') FROM catalog_members('mcp:tag:long')
        SQL
    [ 'a schema document', 64 * $MIB, scan_of(api => qq{$SPEC || '"' || repeat('x', \$1::int - length($SPEC) - 3) || '"\}'}), 'ok1' ],
    [ 'nesting in a document', 200, scan_of(api => qq{$SPEC || repeat('[', \$1::int - 1) || repeat(']', \$1::int - 1) || '\}'}), 'ok1' ],
    [ 'nesting in GraphQL', 200, scan_of(graphql => q{'type Query { a: ' || repeat('[', $1::int - 1) || 'ID' || repeat(']', $1::int - 1) || ' }'}), 'ok1' ],
    [ 'nesting in SQL', 200, q{SELECT catalog_sql_lineage('SELECT ' || repeat('(', $1::int) || 'a' || repeat(')', $1::int) || ' FROM c.s.t') -> 'reads'},
        '[["c", "s", "t"]]' ],
    [ 'a statement', $MIB, q{SELECT catalog_sql_lineage(rpad('SELECT a', $1::int - 12, ' + a') || ' FROM c.s.t ') -> 'reads'}, '[["c", "s", "t"]]' ],
    [ 'an aspect', $MIB, <<~'SQL', $MIB ],
        SELECT octet_length(catalog_apply('mcp:dataset:(registered,r,t0)',
            jsonb_build_object('change_type', 'update_description', 'detail', noise($1::int))) #>> '{resulting_state,description,value}')
        SQL
    [ 'the changes of an apply', 100_000, <<~'SQL', 100_000 ],
        SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object('change_type', 'update_description', 'detail', 'About ' || n,
                   'ref', format('mcp:column:(registered,r,t%s,c%s)', n % 10, 1 + n / 10 % 10000)))) -> 'aspects_written'
        FROM generate_series(0, $1::int - 1) n
        SQL
    [ 'the columns of a dataset', 20_000, <<~'SQL', 20_000 ],
        SELECT FROM catalog_register('r', wide('widest', $1::int));
        SELECT jsonb_array_length(catalog_fetch('mcp:dataset:(registered,r,widest)') -> 'columns')
        SQL
);

for (@limits) {
    my ($name, $limit, $sql, $wanted) = @$_;
    like($node->error($sql, $limit + 1), qr/^54000: /, "$name: one past the limit is refused");
    is($node->query($sql, $limit) =~ s/^\s+//r, $wanted, "$name: the limit itself works");
}

is($node->query(q{SELECT catalog_resolve(rpad('r.t0', 2000))}), 'mcp:dataset:(registered,r,t0)', 'a dotted name may be padded');
like($node->error(q{SELECT catalog_resolve(repeat('a,', 8000000))}), qr/^54000: /, 'a very long one is refused before it is taken apart');

# In a scan, exceeding one of these two limits leaves only that dataset unread.  Each case's function generates a
# GraphQL field of the given size.
my $NAMED = 'mcp:dataset:(graphql,gN,query.)';
for ([ g1 => 'a reference', 2000, sub { 'f' x ($_[0] - length $NAMED) } ],
    [ g2 => 'the columns of a dataset', 20_000, sub { 'f(' . join(' ', map { "c$_: ID" } 1 .. $_[0]) . ')' } ])
{
    my ($connection, $name, $limit, $field) = @$_;
    my $scan = sub {
        my ($size) = @_;
        $node->query('SELECT catalog_alter_connection($1, $2)', $connection, { document => 'type Query { other: ID ' . $field->($size) . ': ID }' });
        my $row  = $node->scan($connection);
        my $read = $node->query('SELECT count(*) FROM catalog.datasets WHERE connection = $1 AND error IS NULL AND NOT removed', $connection);
        return "$row->{status}, $read read, " . @{ $row->{unread} } . ' unread';
    };
    $node->add($connection, 'graphql', { document => 'type Query { other: ID }' });
    is($scan->($limit + 1), 'partial, 1 read, 1 unread', "$name: one past the limit is unread in a scan");
    is($scan->($limit),     'ok, 2 read, 0 unread',      "$name: the limit itself is read");
}

my $token = $node->user('boss', capabilities => ['admin']);

# Returns an add_connection request body of exactly $bytes, and the size of the document that pads it.
sub body_of {
    my ($name, $bytes) = @_;
    my ($head, $tail)  = (qq({"name": "$name", "kind": "graphql", "options": {"document": "), '"}}');
    return ($head . 'x' x ($bytes - length "$head$tail") . $tail, $bytes - length "$head$tail");
}

sub in_chunks { my ($body) = @_; return sub { substr $body, 0, 65_000, '' } }
sub gzipped   { my ($body) = @_; gzip(\$body, \my $packed); return $packed }

my $GZIP = { 'content-encoding' => 'gzip' };
for ([ plain => sub { @_ } ], [ chunked => \&in_chunks ], [ gzipped => \&gzipped, $GZIP ], [ 'gzipped chunks' => sub { in_chunks(gzipped(@_)) }, $GZIP ]) {
    my ($form, $encode, $headers) = @$_;
    my $name = $form =~ tr/ /_/r;
    my $post = sub { $node->request($token, POST => '/api/v1/rpc/add_connection', $encode->(shift), $headers) };
    my ($past) = body_of($name, 16 * $MIB + 1);
    my ($whole, $document_bytes) = body_of($name, 16 * $MIB);
    is_deeply([ @{ $post->($past)->{json} }{qw(status sqlstate)} ], [ 413, '54000' ], "an HTTP body, $form: one past the limit is refused");
    is($post->($whole)->{status}, 200, "an HTTP body, $form: the limit itself works");
    is($node->query('SELECT document_bytes FROM catalog.connections WHERE name = $1', $name), $document_bytes, 'and all of it arrives');
}

# This body inflates to 1 GiB of zeros, which would exceed the memory cap if the server inflated all of it.
my $bomb = IO::Compress::Gzip->new(\my $packed, Level => 1);
$bomb->print("\0" x $MIB) for 1 .. 1024;
$bomb->close;
is($node->request($token, POST => '/api/v1/rpc/whoami', $packed, $GZIP)->{status}, 413, 'inflating stops at the limit');

my @nested = map { '{"job": {"namespace": "n", "name": "j"}, "x": ' . '[' x ($_ - 1) . ']' x ($_ - 1) . '}' } 201, 200;
is_deeply([ map { $node->request($token, POST => '/api/v1/lineage', $_)->{status} } @nested ], [ 413, 200 ], 'nesting in an HTTP body');
is($node->query("SELECT pid $HTTP_PROCESSES ORDER BY pid"), $capped, 'no HTTP process was lost');

$node->verify_and_stop;
done_testing();

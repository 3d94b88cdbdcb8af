# Each stated limit, at its value and one past it, in a server with capped memory and time.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(system_or_bail);
use Test::More;

my $MIB  = 2**20;
my $node = CatalogTest->launch('limits', conf => "statement_timeout = 120s\nclient_min_messages = warning\nlog_min_error_statement = panic");

# AddressSanitizer reserves terabytes.
system_or_bail('prlimit', '--pid=' . $node->postmaster, '--data=' . 1024 * $MIB) if !$ENV{SANITIZE};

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

# In three statements, so that the test's own copies of a document are freed between them.
sub scan_of {
    my ($kind, $document) = @_;
    return <<~"SQL";
        CREATE TEMP TABLE given AS SELECT md5(random()::text) AS name, jsonb_build_object('document', $document) AS options;
        SELECT FROM given, catalog_add_connection(name, '$kind', options);
        SELECT scanned(name) FROM given
        SQL
}

# Each has the limit, a statement with $1 for the size, and what that gives at the limit.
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

$node->verify_and_stop;
done_testing();

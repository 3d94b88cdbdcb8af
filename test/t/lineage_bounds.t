# Tests that lineage needs bounded memory and can be cancelled, when a short input repeats the same work many
# times.  The server runs with a limit on its memory.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(system_or_bail);
use Test::More;
use Time::HiRes qw(time);

my $node = CatalogTest->launch('lineage_bounds', conf => "statement_timeout = 120s\nlog_min_error_statement = panic");

# AddressSanitizer reserves terabytes of address space, so it cannot run under the limit.
system_or_bail('prlimit', '--pid=' . $node->postmaster, '--data=' . 256 * 2**20) if !$ENV{SANITIZE};

$node->add('r', 'registered');
$node->query(<<~'SQL');
    SELECT catalog_register('r', jsonb_build_object('path', '{c,s,t}'::text[], 'columns',
        (SELECT jsonb_agg(jsonb_build_object('name', 'c' || n, 'type', 'array(row(a int, b int))')) FROM generate_series(1, 3000) n)));
    CREATE FUNCTION run(sql text, queries int, exports int) RETURNS jsonb
    RETURN catalog_record_script_run(jsonb_build_object('script', 'nightly', 'status', 'succeeded',
        'queries', array_fill(jsonb_build_object('connection', 'r', 'sql', sql), ARRAY[queries]),
        'exports', ARRAY(SELECT 'mcp:asset:' || n FROM generate_series(1, exports) n)));
    SQL

is($node->query(q{SELECT run('SELECT c1 FROM c.s.t', 1000, 1) -> 'edges'}), 1, 'a script that reads a wide table again and again');
is($node->query(q{SELECT run('SELECT ' || repeat('c1, ', 5000) || 'c1 FROM c.s.t', 1, 80) -> 'edges'}), 80, 'a script that exports a column many times');

my $start = time;
like($node->error(q{SET statement_timeout = '1s'; SELECT run('SELECT 1 FROM c.s.t', 3000, 20000)}), qr/^57014: /, 'a long script run is cancelled');
cmp_ok(time - $start, '<', 15, 'the cancel takes effect promptly');

is($node->query(<<~'SQL'), '[["c", "s", "t"]]', 'a statement that asks for the type of each column, twice');
    SELECT catalog_sql_lineage('SELECT 1 FROM c.s.t' || string_agg(format(', UNNEST(c%s)', 1 + n % 3000), ''), 'r') -> 'reads'
    FROM generate_series(1, 6000) n
    SQL

$node->add('p', 'postgres');
is($node->query(q{SELECT catalog_sql_lineage('SELECT 1 FROM a' || repeat(', a', 100000), 'p', 'c', 's') -> 'reads'}),
    '[["c", "s", "a"]]', 'a statement that names a possibly temporary table many times');

$node->verify_and_stop;
done_testing();

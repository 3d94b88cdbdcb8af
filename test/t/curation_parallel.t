# Many sessions curate at once, while another follows the feed.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $SESSIONS = 20;
my $ROUNDS   = 25;

my $node = CatalogTest->launch('parallel', conf => 'max_connections = 40');
$node->query(<<~'SQL');
    SELECT catalog_add_connection('lake', 'registered');
    SELECT catalog_register('lake', jsonb_build_object('path', ARRAY['t' || n], 'columns', '[{"name": "c", "type": "int"}]'::jsonb))
    FROM generate_series(1, 8) n;
    CREATE TABLE followed (cursor bigint PRIMARY KEY, change_id bigint);
    SQL

my $column = 'mcp:column:(registered,lake,t1,c)';
is($node->together(map { qq{SELECT catalog_apply('$column', '{"change_type": "add_tag", "detail": "tag $_"}');} } 1 .. $SESSIONS), '',
    "$SESSIONS sessions each add another tag to one column");
my $tags = $node->fetch($column)->{aspects}{tags};
is_deeply([ sort @{ $tags->{value} } ], [ sort map { "tag $_" } 1 .. $SESSIONS ], 'no tag is lost');
is($tags->{version}, $SESSIONS, 'each apply wrote a version');

# Each apply names three tables and three new tags in a random order, and pauses before it commits.
sub writer {
    my ($session) = @_;
    return <<~"SQL";
        SELECT format(\$\$BEGIN; SELECT catalog_apply(NULL, %L); SELECT pg_sleep(random() / 200); COMMIT\$\$, (
            SELECT jsonb_agg(change || jsonb_build_object('ref', ref) ORDER BY random())
            FROM (SELECT ref FROM catalog.datasets WHERE round > 0 ORDER BY random() LIMIT 3) d,
                 LATERAL (VALUES (jsonb_build_object('change_type', 'add_owner', 'detail', '$session ' || round)),
                                 (jsonb_build_object('change_type', 'add_tag', 'detail', round || ' ' || (random() * 3)::int))) v (change)))
        FROM generate_series(1, $ROUNDS) AS round \\gexec
        SQL
}
my $follow = 'INSERT INTO followed SELECT cursor, change_id FROM catalog_changes_since((SELECT max(cursor) FROM followed), 50)';
is($node->together((map { writer($_) } 1 .. 8), "SELECT \$\$$follow; SELECT pg_sleep(0.004)\$\$ FROM generate_series(1, 300) \\gexec\n"), '',
    'applies that name entities and new tags in any order do not deadlock');
is($node->query(q{SELECT sum(jsonb_array_length(value)) FROM catalog.aspects WHERE aspect = 'owners'}), 8 * $ROUNDS * 3, 'and lose nothing');

1 while $node->query("WITH more AS ($follow RETURNING 1) SELECT count(*) FROM more") > 0;
is($node->query('SELECT count(*), count(DISTINCT change_id) FROM followed'), $node->query('SELECT count(*), count(*) FROM catalog.changes'),
    'a reader of the feed gets each change once');
is($node->query(<<~'SQL'), 0, 'and the versions of an aspect in order');
    SELECT count(*) FROM (SELECT version - row_number() OVER (PARTITION BY ref, aspect ORDER BY cursor) AS gap
                          FROM catalog_changes_since(0, 100000)) t WHERE gap <> 0
    SQL

is($node->error(qq{BEGIN; SELECT catalog_apply('$column', '{"change_type": "add_owner", "detail": "x"}');
                   DROP EXTENSION catalog; CREATE EXTENSION catalog; COMMIT}), '', 'a commit copes with the extension being gone');

$node->verify_and_stop;
done_testing();

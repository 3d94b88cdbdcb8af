# Several sessions make every kind of curation call at once, as a role that is no superuser. Then all of it is
# rolled back.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $SESSIONS = 6;
my $CALLS    = 400;

my $node = CatalogTest->launch('storm', conf => 'jit = off');
$node->query('\i test/lib/random_calls.sql');
my $rights = 'SELECT ref, grantee, level FROM catalog.grants';
my $before = $node->query($rights);

is($node->together(("SET ROLE curator; SELECT 'SELECT any_call()' FROM generate_series(1, $CALLS) \\gexec\n") x $SESSIONS), '',
    'no deadlock, and only the documented errors');
is($node->query(q{SELECT string_agg(DISTINCT action, ' ' ORDER BY action) FROM catalog.changesets}),
    'apply define delete move rollback write_page', 'each kind of write happened');
is($node->query('SELECT * FROM catalog_verify()'), '', 'and broke nothing');

# Times are read under the locks, so undoing changesets by descending time meets no conflict.
is($node->error(<<~'SQL'), '', 'each changeset can be rolled back, the latest first');
    SELECT format('SELECT catalog_rollback(%s)', id) FROM catalog.changesets ORDER BY written_at DESC \gexec
    SQL
is($node->query(q{SELECT ref, aspect FROM catalog.aspects WHERE (mcp_ref_entity(ref), aspect) <> ('tag', 'definition')}), '',
    'which leaves no curation but bare tags');
is($node->query($rights), $before, 'the grants are as they were at the start');

$node->verify_and_stop;
done_testing();

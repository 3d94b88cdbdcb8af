# Every kind of curation at once, by a role that is no superuser; then all of it is rolled back.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $SESSIONS = 6;
my $CALLS    = 400;

my $node = CatalogTest->launch('storm', conf => 'jit = off');
$node->query('\i test/lib/storm.sql');
my $rights = 'SELECT ref, grantee, level FROM catalog.grants';
my $before = $node->query($rights);

is($node->together(("SET ROLE curator; SELECT 'SELECT any_call()' FROM generate_series(1, $CALLS) \\gexec\n") x $SESSIONS), '',
    'no deadlock, and no error but the stated ones');
is($node->query(q{SELECT string_agg(DISTINCT action, ' ' ORDER BY action) FROM catalog.changesets}),
    'apply define delete move rollback write_page', 'each kind of write happened');
is($node->query('SELECT * FROM catalog_verify()'), '', 'and broke nothing');

# An aspect's versions are in the order of their times, and so are the effects of the changesets.
is($node->error(<<~'SQL'), '', 'each changeset can be rolled back, the latest first');
    SELECT format('SELECT catalog_rollback(%s)', id) FROM catalog.changesets ORDER BY written_at DESC \gexec
    SQL
is($node->query(q{SELECT ref, aspect FROM catalog.aspects WHERE (mcp_ref_entity(ref), aspect) <> ('tag', 'definition')}), '',
    'which leaves no curation but bare tags');
is($node->query($rights), $before, 'and the grants where they were');

$node->verify_and_stop;
done_testing();

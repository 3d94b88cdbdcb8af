# Tests watches beside other sessions, and in a dump.  test/pgtap/watching.sql tests the rest.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(system_or_bail);
use Test::More;

my $node = CatalogTest->launch('watching');
my ($old, $new) = map { "mcp:dataset:(registered,lake,s.$_)" } qw(old new);
my $watches = 'SELECT ref FROM catalog.watches';
$node->add('lake', 'registered', {});
$node->register('lake', { path => [ 's', $_ ] }) for qw(old new);
$node->query(q{CREATE ROLE ann; CREATE ROLE bob; SELECT catalog_set_persona('all', '{ann,bob}', '{*}')});
$node->query("SET ROLE $_; SELECT catalog_watch('$old')") for qw(ann bob);

subtest 'an open transaction of a watcher holds up nobody' => sub {
    my $release = $node->hold(qq{SET ROLE ann; SELECT catalog_watch('$old', '{"upstream": true}'), catalog_mark_read(1)});
    is($node->error("SET lock_timeout = '5s'; SELECT catalog_move('$old', '$new')"), '', 'a move');
    is($node->error("SET lock_timeout = '5s'; SET ROLE bob; SELECT catalog_watch('$new'), catalog_mark_read(1)"), '', 'another watcher');
    $release->();
    is($node->query("SET ROLE bob; $watches"), $new, 'the other watch has moved');
};

subtest 'a role cannot hold up the purge of what it no longer sees' => sub {
    my $hidden = 'mcp:dataset:(registered,vault,s.t)';
    $node->add('vault', 'registered', { governed => \1 });
    $node->register('vault', { path => [qw(s t)] });
    $node->query("SELECT catalog_grant('$hidden', 'bob', 'read'); SET ROLE bob; SELECT catalog_watch('$hidden')");
    $node->query("SELECT catalog_revoke('$hidden', 'bob'); SELECT catalog_drop_connection('vault')");
    my $release = $node->hold("SET ROLE bob; SELECT catalog_unwatch('$hidden')");
    is($node->error(q{SET lock_timeout = '5s'; SELECT catalog_purge('vault')}), '', 'by ending its watch in an open transaction');
    $release->();
};

subtest 'a restore' => sub {
    my $inbox = 'SET ROLE bob; SELECT detail ->> $$column$$, read FROM catalog.inbox ORDER BY cursor';
    my $add   = sub { $node->register('lake', { path => [qw(s new)], columns => [ map { { name => $_, type => 'int' } } @_ ] }) };
    $add->('a');
    $node->query('SET ROLE bob; SELECT catalog_mark_read(max(cursor)) FROM catalog.inbox');
    $add->('a', 'b');
    $node->query('DROP ROLE ann; CREATE ROLE ann');

    my $dump = $node->basedir . '/dump.sql';
    system_or_bail('pg_dump', '-f', $dump, $node->connstr('postgres'));
    $node->query('DROP EXTENSION catalog');
    system_or_bail(qw(psql -Xq -v ON_ERROR_STOP=1 -o /dev/null -f), $dump, '-d', $node->connstr('postgres'));
    $node->query('SELECT catalog_resume()');
    $add->('a', 'b', 'c');
    is($node->query($inbox), "a|t\nb|f\nc|f", 'keeps the inbox and its mark, and later events arrive');
    is($node->query('SELECT ref FROM catalog_store.watch'), $new, 'and leaves out the watch of a dropped role');
};

$node->verify_and_stop;
done_testing();

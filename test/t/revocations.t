# Tests revocations that race with open and prepared transactions, and the setting catalog.require_inherit.

use strict;
use warnings;

use CatalogServer;
use Test::More;

my $node = CatalogServer->launch('revocations', conf => "catalog.worker = off\nmax_prepared_transactions = 5");
my $table = 'mcp:dataset:(registered,lake,t)';

# Runs SQL, and fails if it waits for a lock.
sub at_once {
    my ($sql, @values) = @_;
    return $node->query("SET lock_timeout = '5s'; $sql", @values);
}

sub status_of {
    my ($token) = @_;
    return $node->request($token, POST => '/api/v1/rpc/whoami', {})->{status};
}

subtest 'a prepared transaction of a role without a persona' => sub {
    $node->query(q{CREATE ROLE nobody; BEGIN; SET ROLE nobody; SELECT catalog_create_token('nobody', 'held'); PREPARE TRANSACTION 'first'});
    is(at_once(q{SELECT catalog_add_connection('lake', 'registered', '{"governed": true}') ->> 'name'}),
        'lake', "holds up nobody, although it was the catalog's first write");
    $node->query(q{COMMIT PREPARED 'first'});

    my $token = $node->token('nobody', 'mine');
    $node->query(q{BEGIN; SET ROLE nobody; SELECT catalog_revoke_token('mine'); PREPARE TRANSACTION 'own'});
    is(status_of($token), 200, 'its revocation does not apply yet');
    at_once(q{SELECT catalog_revoke_token('mine')});
    is(status_of($token), 401, "but an administrator's does");
    $node->query(q{ROLLBACK PREPARED 'own'});
    is(status_of($token),                       401, 'even after the rollback');
    is(status_of($node->token('nobody', 'mine')), 200, 'and the name is free');
};

subtest "a token that is made while its parent's revocation is uncommitted" => sub {
    my $parent = $node->token('nobody', 'parent');
    $node->query(q{BEGIN; SELECT catalog_revoke_token('parent'); PREPARE TRANSACTION 'revoking'});
    my $child = $node->rpc($parent, 'create_token', role => 'nobody', name => 'child');
    is(status_of($child), 200, 'works at first');
    $node->query(q{COMMIT PREPARED 'revoking'});
    is(status_of($child),                                                      401,       'and is revoked with it');
    is($node->query(q{SELECT status FROM catalog.tokens WHERE name = 'child'}), 'revoked', 'as the view says');
};

subtest 'VALID UNTIL' => sub {
    my $token = $node->user('leaver');
    $node->query(q{ALTER ROLE leaver NOLOGIN VALID UNTIL '2020-01-01'});
    like($node->request($token, POST => '/api/v1/rpc/whoami', {})->{json}{detail}, qr/VALID UNTIL has passed/, 'ends a token');
};

$node->register('lake', { path => ['t'] });
my $manager = $node->user('manager', capabilities => ['ingest']);
my $reader  = $node->user('reader');
$node->query('SELECT catalog_grant($1, $2, $3)', $table, 'manager', 'manage');

subtest 'a change of grants' => sub {
    my $grant = "SELECT catalog_grant('$table', 'reader', 'read')";
    my $seen  = sub { scalar @{ $node->get($reader, '/api/v1/views/datasets')->{rows} } };
    like($node->error("BEGIN; SET ROLE manager; $grant; PREPARE TRANSACTION 'm'"), qr/^0A000: cannot PREPARE/, 'is not prepared by a manager');
    $node->query("BEGIN; $grant; PREPARE TRANSACTION 'a'");
    is($seen->(), 0, "an administrator's does not apply while it is prepared");
    $node->query(q{COMMIT PREPARED 'a'});
    is($seen->(), 1, 'and applies after its commit');
    $node->query("BEGIN; SET ROLE manager; SELECT catalog_revoke('$table', 'reader'); SET TRANSACTION READ ONLY; COMMIT");
    is($seen->(), 0, "a manager's is stored by the commit");
};

subtest "a manager's request that waits for an administrator" => sub {
    $node->query("SELECT catalog_grant('$table', 'reader', 'read')");
    $node->append_conf('postgresql.conf', "catalog.http_wait_timeout = '1s'");
    $node->reload;
    my $release  = $node->hold("SELECT catalog_grant('$table', 'reader', 'curate')");
    my $response = $node->request($manager, POST => '/api/v1/rpc/revoke', { ref => $table, role => 'reader' });
    $release->();
    is("$response->{status} $response->{json}{sqlstate}", '503 55P03', 'ends after catalog.http_wait_timeout');
    is($node->query(q{SELECT level FROM catalog.grants WHERE grantee = 'reader'}), 'read', 'and has changed nothing');
};

subtest 'a pooler role' => sub {
    $node->query('CREATE ROLE pooler LOGIN NOINHERIT IN ROLE manager; CREATE ROLE heir IN ROLE manager');
    my $count = 'SELECT count(*) FROM catalog.datasets';
    is($node->query("SET ROLE pooler; $count"), 1, 'has the rights of its roles by default');
    is($node->query("SET ROLE pooler; $count; RESET ROLE; SET catalog.require_inherit = on; SET ROLE pooler; $count; "
              . "SET ROLE manager; $count; SET ROLE heir; $count"),
        "1\n0\n1\n1", 'with catalog.require_inherit, only after SET ROLE');
    like($node->error('SET ROLE pooler; SET catalog.require_inherit = off'), qr/^42501/, 'and cannot change that setting');

    # Without preloading, PostgreSQL accepts any value until the library is loaded.
    my $plain = CatalogTest->launch('plain', conf => 'catalog.require_inherit = on');
    $plain->query(q{CREATE ROLE team; CREATE ROLE pooler LOGIN NOINHERIT IN ROLE team; SELECT catalog_set_persona('p', '{team}', '{*}')});
    for my $value ('off', '') {
        my (undef, $personas) = $plain->psql('postgres', q{SELECT catalog_whoami() -> 'personas'},
            connstr => $plain->connstr('postgres') . " user=pooler options='-c catalog.require_inherit=$value'");
        is($personas, '[]', "not even by the connection option '$value'");
    }
    $plain->verify_and_stop;
};

$node->verify_and_stop;
done_testing();

# A catalog with every feature used survives pg_upgrade.  CATALOG_NEWER names an installation of a newer major.

use strict;
use warnings;

use CatalogTest;
use Everything;
use PostgreSQL::Test::Utils qw(command_ok run_command slurp_file);
use Test::More;

my $newer = $ENV{CATALOG_NEWER} or plan skip_all => 'there is no newer major version';

my $old = CatalogTest->launch('old');
Everything::load($old);
$old->query('SELECT catalog_reindex()');
my $before = Everything::seen($old);
my $major  = $old->query(q{SELECT current_setting('server_version_num')::int / 10000});

# Recent minor releases give every new column this option, which a newer major of an earlier date refuses.
$old->query(q{UPDATE pg_attribute SET attoptions = NULL WHERE attoptions::text ~ '^\{pg_attver=\d+\}$'})
  if slurp_file("$newer/include/server/catalog/pg_attribute.h") !~ /attver/i;

# The library is preloaded on both sides, as it would be in production.
$old->stop;
$old->append_conf('postgresql.conf', q{shared_preload_libraries = 'catalog'});

# From 18 on checksums are the default, and both clusters must agree.
my $new = bless PostgreSQL::Test::Cluster->new('new', install_path => $newer), 'CatalogTest';
$new->init(extra => [qw(--encoding UTF8 --locale C.UTF-8 --username postgres --no-data-checksums)]);
$new->append_conf('postgresql.conf', q{shared_preload_libraries = 'catalog'});

my ($old_programs) = run_command([qw(pg_config --bindir)]);
command_ok(
    [   'env', '-C', $new->basedir, "$newer/bin/pg_upgrade", '--no-sync', '--socketdir', $new->host,
        '--old-bindir',  $old_programs, '--old-datadir', $old->data_dir, '--old-port', $old->port,
        '--new-datadir', $new->data_dir, '--new-port',   $new->port
    ],
    'pg_upgrade succeeds'
);

# The scan that is due would change what is compared.
$new->append_conf('postgresql.conf', 'catalog.worker = off');
$new->start;
cmp_ok($new->query(q{SELECT current_setting('server_version_num')::int / 10000}), '>', $major, 'the server is newer');
Everything::is_whole($new, $before);
Everything::check_writes_continue($new);

$new->query('CREATE TABLE shop.later (); GRANT SELECT ON shop.later TO scanner');
$new->append_conf('postgresql.conf', 'catalog.worker = on');
$new->reload;
ok($new->await(q{SELECT EXISTS (SELECT FROM catalog.datasets WHERE name = 'later')}), 'the worker goes on, with no catalog_resume()');

$new->verify_and_stop;
done_testing();

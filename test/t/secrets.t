# A call that fails leaves its secrets out of the server log.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $secret = 'hunter2hunter2';
my $good = qq{'{"password": "$secret"}'};
my $url = q{'{"url": "https://127.0.0.1:1"}'};

my %inside_the_call = (
    'an unknown kind' => "SELECT catalog_add_connection('a', 'trinoo', $url, $good)",
    'an unknown option' => "SELECT catalog_add_connection('a', 'trino', '{\"uri\": 1}', $good)",
    'an unknown secret' => qq{SELECT catalog_add_connection('a', 'trino', $url, '{"pasword": "$secret"}')},
    'secrets that are no object' => qq{SELECT catalog_add_connection('a', 'trino', $url, '"$secret"')},
    'a secret among the options' => "SELECT catalog_add_connection('a', 'trino', $good)",
    'a password in a URL' => qq{SELECT catalog_add_connection('a', 'trino', '{"url": "https://me:$secret\@127.0.0.1:1"}')},
    'a password in a conninfo' => qq{SELECT catalog_add_connection('a', 'postgres', '{"conninfo": "password=$secret"}')},
    'a password in a broken conninfo' => qq{SELECT catalog_add_connection('a', 'postgres', '{"conninfo": "postgres://me:$secret%zz\@h"}')},
    'a missing connection' => "SELECT catalog_alter_connection('missing', secrets => $good)",
    'a caller without the right' => "SET ROLE nobody; SELECT catalog_add_connection('a', 'trino', $url, $good)",
    'a read-only transaction' => "SET default_transaction_read_only = on; SELECT catalog_add_connection('a', 'trino', $url, $good)",
    'a call from PL/pgSQL' => "DO \$\$ BEGIN PERFORM catalog_alter_connection('missing', NULL, $good); END \$\$",
);

# These fail before the function is called, so only a library that is already loaded can hide them.
my %before_the_call = (
    'malformed JSON' => qq{SELECT catalog_add_connection('a', 'trino', $url, '{"password": $secret}')},
    'a syntax error' => "SELECT catalog_add_connection('a', 'trino', $url $good)",
    'too many arguments' => "SELECT catalog_add_connection('a', 'trino', $url, $good, 1)",
);

for my $preload ('', 'catalog') {
    my $node = CatalogTest->launch("with_$preload", preload => $preload);
    my %calls = (%inside_the_call, $preload ? %before_the_call : ());
    $node->query('CREATE ROLE nobody');

    for my $what (sort keys %calls) {
        my $offset = -s $node->logfile;
        $node->error($calls{$what});
        my $logged = slurp_file($node->logfile, $offset);
        like($logged, qr/ERROR:/, "preloading '$preload', $what: the error is logged");
        unlike($logged, qr/$secret/, 'without the secret');
    }

    $node->error('SELECT 1 / 0 AS "another statement"');
    like(slurp_file($node->logfile), qr/STATEMENT:.*another statement/, 'other statements are logged as usual');

    $node->query("SELECT catalog_add_connection('down', 'trino', $url, $good)");
    like($node->scan('down')->{error}, qr/connect/, 'a scan fails');
    unlike(slurp_file($node->logfile), qr/$secret/, 'and logs no secret');
    $node->verify_and_stop;
}

done_testing();

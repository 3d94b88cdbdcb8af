# Scans of another PostgreSQL database through libpq: what they read, whose identity they use, and how they fail.

use strict;
use warnings;
use utf8;

use CatalogTest;
use SilentServer;
use Test::More;
use Time::HiRes qw(time);

my $node = CatalogTest->launch('catalog');
my $source = CatalogTest->launch('source', conf => "listen_addresses = '127.0.0.1'");
my $address = "host=localhost port=${\ $source->port}";
my $password = q{it's a \ pass=word};

$source->query(<<~'SQL', $password);
    CREATE ROLE reader LOGIN PASSWORD $1;
    CREATE ROLE trusted LOGIN;
    CREATE SCHEMA sales; GRANT USAGE ON SCHEMA sales TO reader, trusted;
    CREATE TABLE sales.customers (id int PRIMARY KEY, "näme" text NOT NULL);
    CREATE TABLE sales.orders (id int, customer int REFERENCES sales.customers, day date) PARTITION BY RANGE (day);
    CREATE TABLE sales.orders_1 PARTITION OF sales.orders DEFAULT;
    CREATE VIEW sales.names AS SELECT "näme" FROM sales.customers;
    CREATE VIEW sales.days AS SELECT day FROM sales.orders;
    COMMENT ON COLUMN sales.customers."näme" IS 'as on the "bill"';
    INSERT INTO sales.customers VALUES (1, 'a'), (2, 'b'); ANALYZE;
    GRANT SELECT ON ALL TABLES IN SCHEMA sales TO reader, trusted;
    SQL
unlink $source->data_dir . '/pg_hba.conf';
$source->append_conf('pg_hba.conf', "local all all trust\nhost all trusted 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256");
$source->reload;

$node->query(q{CREATE ROLE steward; SELECT catalog_set_persona('admins', '{steward}', '{}', capabilities => '{admin}')});
my @all = map { "postgres.sales.$_" } qw(customers days names orders);

sub add_as_steward {
    my ($name, $options, $secrets) = @_;
    return $node->error(q{SET ROLE steward; SELECT catalog_add_connection($1, 'postgres', $2, $3)}, $name, $options, $secrets // {});
}

sub fetch_from {
    my ($name, $path) = @_;
    return $node->fetch("mcp:dataset:(postgres,$name,$path)");
}

subtest 'a remote scan gives the same datasets as a local one' => sub {
    is(add_as_steward('far', { conninfo => "$address dbname=postgres user=reader" }, { password => $password }), '', 'added');
    is($node->json(q{SELECT catalog_test_connection('far')})->{ok}, JSON::PP::true, 'the test reaches it');
    is($node->scan('far')->{status}, 'ok', 'scanned');
    is_deeply($node->datasets('far'), \@all, 'no partition, system schema or schema of the extension');

    $source->add('far', 'postgres', { role => 'reader' });
    $source->scan('far');
    for my $path (@all) {
        my ($remote, $local) = map { $_->fetch("mcp:dataset:(postgres,far,$path)") } $node, $source;
        is_deeply([ @$remote{qw(type comment structure columns)} ], [ @$local{qw(type comment structure columns)} ], $path);
    }
    my $customers = fetch_from('far', 'postgres.sales.customers');
    is_deeply([ $customers->{structure}{row_count}, @{ $customers->{columns}[1] }{qw(name comment)} ],
        [ 2, 'näme', 'as on the "bill"' ], 'with estimates and comments');

    $node->add('uri', 'postgres', { conninfo => "postgresql://reader\@127.0.0.1:1,127.0.0.1:${\ $source->port}/postgres" }, { password => $password });
    is($node->scan('uri')->{written}, 4, 'a URI whose first host is down');
};

subtest "only a superuser may use the server's identity or files" => sub {
    my %refused = (
        'no password' => [ { conninfo => "$address user=trusted" } ],
        'an empty password' => [ { conninfo => "$address user=trusted" }, { password => '' } ],
        'password_file' => [ { conninfo => $address, password_file => '/etc/hostname' } ],
        'ca_file' => [ { conninfo => $address, ca_file => '/etc/hostname' }, { password => 'x' } ],
        map { $_ => [ { conninfo => "$address $_=x" }, { password => 'x' } ] } qw(passfile service sslkey sslcert sslrootcert gssencmode),
    );
    like(add_as_steward('borrowed', @{ $refused{$_} }), qr/^(?:42501|22023): /, $_) for sort keys %refused;

    my $socket = "host=${\ $source->host} port=${\ $source->port} user=postgres";
    for my $conninfo ("$address dbname=postgres user=trusted", $socket) {
        add_as_steward('sham', { conninfo => $conninfo }, { password => 'unused' });
        like($node->scan('sham')->{error}, qr/did not ask for the password/, 'a password that is never asked for, even when a superuser scans');
        is_deeply($node->datasets('sham'), [], 'and nothing was read');
        $node->query(q{SELECT catalog_drop_connection('sham')});
    }

    $node->add('own', 'postgres', { conninfo => $socket });
    is($node->scan('own')->{written}, 4, 'a superuser needs no password');
    like($node->error(q{SET ROLE steward; SELECT catalog_alter_connection('own', $1)}, { conninfo => "$socket dbname=template1" }),
        qr/^42501: /, "nor can another administrator point a superuser's connection elsewhere");

    my $file = $node->basedir . '/password';
    PostgreSQL::Test::Utils::append_to_file($file, "$password\r\n");
    $node->add('filed', 'postgres', { conninfo => "$address dbname=postgres user=reader", password_file => $file });
    is($node->scan('filed')->{written}, 4, "a superuser's password_file");
};

subtest 'a failure changes no dataset' => sub {
    $source->query(q{ALTER ROLE reader PASSWORD 'changed'});
    like($node->scan('far')->{error}, qr/password authentication failed/, 'a wrong password');
    $source->query('ALTER ROLE reader PASSWORD $1', $password);

    $source->stop;
    my $scan = $node->scan('far');
    like($scan->{error}, qr/could not connect to PostgreSQL.*refused/, 'a server that is down');
    is($scan->{consecutive_failures}, 2, 'both are counted');
    is_deeply($node->datasets('far'), \@all, 'all are still there');
    $source->start;
    is_deeply([ @{ $node->scan('far') }{qw(status changed consecutive_failures)} ], [ 'ok', 0, 0 ], 'and it recovers');
};

subtest 'a table that a migration has locked' => sub {
    my $before = fetch_from('far', 'postgres.sales.names');
    my $release = $source->hold('LOCK sales.customers');
    my $scan = $node->scan('far');
    is_deeply([ $scan->{status}, map { $_->{path} } @{ $scan->{unread} } ], [ 'partial', 'postgres.sales.names' ],
        'costs only the view that reads it');
    is(fetch_from('far', 'postgres.sales.names')->{structure}{definition}, $before->{structure}{definition}, 'which keeps its definition');
    $release->();
    is($node->scan('far')->{status}, 'ok', 'until the next scan');
};

subtest 'a server that hangs' => sub {
    my $silent = SilentServer->new;
    $node->add('mute', 'postgres', { conninfo => 'host=127.0.0.1 port=' . $silent->port, connect_timeout => '1s' });
    like($node->scan('mute')->{error}, qr/timed out.*connect_timeout is 1s/, 'while connecting ends at connect_timeout');

    my $release = $source->hold('LOCK pg_catalog.pg_inherits, pg_catalog.pg_description');
    $node->query(q{SELECT catalog_alter_connection('far', '{"read_timeout": "1s"}')});
    like($node->scan('far')->{error}, qr/timed out|lock timeout/, 'while reading ends at read_timeout');

    $node->query(q{SELECT catalog_alter_connection(name, '{"read_timeout": "10m", "connect_timeout": "10m"}')
                   FROM unnest('{far,mute}'::text[]) name});
    for my $name (qw(mute far)) {
        my $start = time;
        like($node->error(q{SET statement_timeout = '500ms'; SELECT catalog_scan($1)}, $name), qr/^57014: /, "$name: a cancel ends it");
        cmp_ok(time - $start, '<', 60, 'long before its timeout');
    }
    ok($source->await(q{SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'catalog')}),
        'and no query is left waiting on the other server');
    $release->();
};

subtest 'other encodings' => sub {
    my %names = (LATIN1 => "caf\x{e9}", SQL_ASCII => "caf\x{fffd}");
    for my $encoding (sort keys %names) {
        my $database = lc $encoding;
        $source->query("CREATE DATABASE $database TEMPLATE template0 ENCODING '$encoding' LOCALE 'C'");
        $source->safe_psql($database, q{DO $$ BEGIN EXECUTE format('CREATE TABLE t (%I int)', E'caf\xe9'); END $$});
        $node->add($database, 'postgres', { conninfo => "$address dbname=$database user=reader" }, { password => $password });
        $source->safe_psql($database, 'GRANT SELECT ON t TO reader');
        $node->scan($database);
        is(fetch_from($database, "$database.public.t")->{columns}[0]{name}, $names{$encoding}, "$encoding is stored as valid UTF-8");

        my (undef, undef, $error) = $source->psql($database, 'CREATE EXTENSION catalog');
        like($error, qr/needs a UTF8 database, and this one is $encoding/, 'the extension itself refuses to live there');
    }
};

$_->verify_and_stop for $node, $source;
done_testing();

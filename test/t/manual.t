# Tests the manual: its links resolve, its SQL reference lists the whole interface, and its SQL examples run.

use strict;
use warnings;

use CatalogServer;
use DataHubMock qw(dataset_urn entity);
use DocumentServer;
use File::Basename          qw(dirname);
use IPC::Run                ();
use Manual                  qw(anchors blocks links pages prose);
use PostgreSQL::Test::Utils qw(append_to_file slurp_file);
use Receiver;
use Test::More;
use TrinoMock qw(table);

sub resolves {
    my ($page, $link)   = @_;
    my ($file, $anchor) = split /#/, $link, 2;
    my $target = $file eq '' ? $page : dirname($page) . "/$file";
    return -e $target && (!defined $anchor || grep { $_ eq $anchor } anchors($target));
}

subtest 'links' => sub {
    for my $page (pages()) {
        is(join(' ', grep { !resolves($page, $_) } links($page)), '', "those of $page resolve");
    }
    my %listed = map { $_ => 1 } prose('README.md') =~ /^[|] \[[^]]+\]\(([^)]+)\)/mg;
    is(join(' ', grep { !$listed{$_} } glob 'docs/*.md'), '', "every page is in the README's table");
};

subtest 'the SQL reference' => sub {
    my (%arguments, %columns, %results, @settings);
    for (split /\n/, slurp_file('test/interface.txt') =~ s/timestamp with time zone/timestamptz/gr) {
        $arguments{$1}[ $2 - 1 ] = $3 if /^function (\w+) argument (\d+): (.*?)(?:::\S+)?$/;
        $columns{$1}[ $2 - 1 ]   = $3 if /^(?:function|view) (\S+) column (\d+): (\w+)/;
        $results{$1}             = $2 if /^function (\w+) takes .* (\S+)$/;
        push @settings, $1 if /^setting (\S+)/;
    }
    my $reference = slurp_file('docs/sql-reference.md');
    my $list      = sub { join ', ', @{ $_[0] // [] } };

    for my $name (sort keys %results) {
        my $signature = "$name(${\ $list->($arguments{$name}) })";
        my $result    = $columns{$name} ? $list->($columns{$name}) : $results{$name};
        ok($reference =~ ($result eq 'void' ? qr/^[|] `CALL \Q$signature\E`/m : qr/^[|] `\Q$signature\E`[^|]*`\Q$result\E` [|]/m),
            "has $signature, giving $result");
    }
    for my $view (sort grep { /[.]/ } keys %columns) {
        my $names = $list->($columns{$view});
        ok($reference =~ /^[|] `\Q$view\E` .* `\Q$names\E` [|]$/m, "has $view: $names");
    }
    ok($reference =~ /`\Q$_\E`/, "has $_") for @settings;
    is(join(' ', grep { !$results{$_} } map { slurp_file($_) =~ /\b((?:catalog|mcp)_\w+)\(/g } pages()), '',
        'no page calls a function that does not exist');
};

my $node     = CatalogServer->launch('manual', conf => 'catalog.worker = off');
my $has_cron = $node->query(q{SELECT count(*) FROM pg_available_extensions WHERE name = 'pg_cron'});
$node->query('CREATE DATABASE tutorial; CREATE DATABASE billing; CREATE ROLE reader LOGIN; CREATE ROLE etl; CREATE ROLE sales_leads');
$node->append_conf('postgresql.conf', q{catalog.http_database = 'tutorial'});
$node->append_conf('postgresql.conf', "shared_preload_libraries = 'catalog, pg_cron'\ncron.host = '${\ $node->host}'") if $has_cron;
$node->restart;

my $documents = DocumentServer->files;
my $receiver  = Receiver->new;
my $datahub   = DataHubMock->new;
my $trino     = TrinoMock->new(
    catalogs => { hive => 'memory' },
    tables   => [
        table('hive.sales.orders', columns => [ [ 'dt', 'date' ], [ 'status', 'varchar' ], [ 'total', 'double' ] ]),
        table('hive.mart.daily',   columns => [ [ 'dt', 'date' ], [ 'revenue', 'double' ] ]) ],
    faults => [ { sql => 'FROM orders', body => '{"id": "q", "stats": {"state": "FINISHED"}, "data": [["paid", 2]]}' } ]);
$datahub->configure(entities => [ entity(dataset_urn('hive.sales.orders'), datasetProperties => { description => 'Orders' }) ]);
append_to_file($node->basedir . '/descriptions.csv', "schema,table,column,description\nsales,orders,id,The order's number\n");

# The addresses that the examples use, and the local servers that replace them.
my %STAND_IN = (
    'https://billing.example.com/openapi.yaml' => $documents->serve('openapi.yaml', slurp_file('examples/shipping.yaml')),
    'https://trino.example.com:8443'           => $trino->url,
    'https://datahub.example.com'              => $datahub->url,
    'https://hooks.example.com'                => $receiver->url,
    'https://catalog.example.com'              => $node->url,
    'http://127.0.0.1:8080'                    => $node->url,
    'host=db.example.com'                      => sprintf('host=%s port=%s', $node->host, $node->port),
    'https://bi.example.com'                   => $node->url,
);

# Replaces the addresses in an example.  It dies on any other address, so that no example reaches a real host.
sub with_stand_ins {
    my ($text) = @_;
    my $rest = $text;
    for my $address (keys %STAND_IN) {
        $text =~ s/\Q$address/$STAND_IN{$address}/g;
        $rest =~ s/\Q$address//g;
    }
    die "no stand-in for $1\n" if $rest =~ m{(\w+://\S+|\bhost(?:addr)? *=\S*)};
    return $text;
}

# The set-up SQL of the pages that start in an empty database.  All other pages start with the demo's shop and a
# Trino connection named "warehouse".
my %START = (
    'README.md'            => '\i examples/shop.sql',
    'docs/install.md'      => '',
    'docs/connections.md'  => 'CREATE EXTENSION catalog',
    'docs/registration.md' => 'CREATE EXTENSION catalog',
    'docs/trino.md'        => 'CREATE EXTENSION catalog',
);

# The examples that cannot run here: a pattern, and the reason.
my @CANNOT_RUN = $has_cron ? () : ([ qr/\bcron[.]/, 'pg_cron is not installed for this PostgreSQL' ]);

# Runs a page's examples in one session, and returns what they printed.  An example can be wrong without raising an
# error, so one also fails if it returns a lone NULL, no rows, or "ok": false.
sub run_examples {
    my ($page, $database) = @_;
    my @blocks;
    for my $block (blocks($page, 'sql')) {
        my ($skip) = grep { $block->{text} =~ $_->[0] } @CANNOT_RUN;
        $skip ? Test::More->builder->skip("$page:$block->{line}: $skip->[1]") : push @blocks, $block;
    }
    my $script = join '', "\\cd ${\ $node->basedir}\n\\set token secret\n",
      map { with_stand_ins($_->{text}) . "\\echo <end>\n" } @blocks;
    IPC::Run::run([ qw(psql -Xq -v ON_ERROR_STOP=1 -P null=~ -d), $node->connstr($database) ],
        \$script, \my $output, \my $errors, IPC::Run::timeout(180));

    my @printed = split /^<end>\n/m, $output, -1;
    for my $block (@blocks) {
        my $name = "$page:$block->{line}";
        ok(@printed > 1, "$name runs") or return diag($errors);
        unlike(shift @printed, qr/^ ~$|^\(0 rows\)|"ok": false/m, "$name gives something");
    }
    unlike($errors, qr/WARNING/, "$page gives no warning");
    is($node->safe_psql($database, q{SELECT connection, error, unread FROM catalog.scans WHERE status <> 'ok'; SELECT catalog_verify()}),
        '', "$page leaves no failed scan and no integrity problem");
    return $output;
}

$node->query('CREATE EXTENSION pg_cron') if $has_cron;
$node->query('CREATE DATABASE shop');
$node->safe_psql('shop', <<~"SQL");
    SET client_min_messages = warning;
    \\i examples/shop.sql
    \\i examples/catalog.sql
    SELECT catalog_scan();
    \\i examples/curation.sql
    SELECT catalog_add_connection('warehouse', 'trino', '{"url": "${\ $trino->url}"}');
    SELECT catalog_scan('warehouse');
    SQL
$node->query('ALTER DATABASE shop RENAME TO demo');

for my $page (grep { blocks($_, 'sql') } pages()) {
    $node->query('CREATE DATABASE shop STRATEGY file_copy TEMPLATE ' . (exists $START{$page} ? 'template1' : 'demo'));
    $node->safe_psql('shop', $START{$page}) if $START{$page};
    run_examples($page, 'shop');
    $node->query('DELETE FROM cron.job') if $has_cron;
    $node->query('DROP DATABASE shop WITH (FORCE)');
}

subtest 'the tutorial, in an empty database' => sub {
    my $page = 'docs/tutorial.md';
    $node->query('DROP ROLE IF EXISTS clerk');
    my $output = run_examples($page, 'tutorial');
    my $plain  = sub { $_[0] =~ tr/~/ /r =~ s/ +$//mgr };
    ok(index($plain->($output), $plain->($_->{text})) >= 0, "prints what line $_->{line} shows") or diag($output =~ s/^.{200,}\n//mgr)
      for blocks($page, 'text');

    my ($token) = $output =~ /\b(cat_\S+)/;
    my ($shell) = map { with_stand_ins($_->{text}) =~ s/cat_\S+/$token/r } blocks($page, 'sh');
    $node->await_status('/readyz', 200);
    IPC::Run::run([ qw(env no_proxy=* sh -ec), $shell ], \undef, \my $answers, \my $progress);
    like($answers, qr/late return.*"jsonrpc".*late return/s, 'REST and MCP describe the table');
    unlike($answers, qr/members/, 'and not the hidden one');
};

$node->verify_and_stop;
done_testing();

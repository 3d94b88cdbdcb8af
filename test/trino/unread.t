# Parts that a real Trino cannot read.  For many of them it returns no rows and no error.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoServer;

my $trino = TrinoServer->with_extras;
my $node  = CatalogTest->launch('trino_unread');

my $legacy = $trino->start_legacy;
$legacy->safe_psql('postgres', 'CREATE SCHEMA crm; CREATE TABLE crm.people (id int); CREATE TABLE crm.twin (id int); CREATE TABLE notes (id int)');

# Iceberg leaves a folder behind, which would block a Hive table of that name in the next run.
my $shared = "frail.t$$";

$trino->fresh_schemas(qw(memory.frail hive.frail iceberg.frail));
$trino->run(map { "CREATE TABLE $_ (id bigint) COMMENT 'known'" } qw(memory.frail.old memory.frail.t iceberg.frail.t), "hive.$shared");

sub add {
    my ($name, $exclusions) = @_;
    $node->add($name, 'trino', { url => $trino->url, detail_budget => '5min' });
    return $node->exclude($name, $exclusions);
}

# Returns a scan's status, count of removals and unread paths, followed by the first path's reason.
sub outcome {
    my ($name) = @_;
    my $scan   = $node->scan($name);
    my $line   = join ' ', @{$scan}{qw(status removed)}, sort map { $_->{path} } @{ $scan->{unread} };
    return wantarray ? ($line, $scan->{unread}[0]{error}) : $line;
}

sub known {
    my ($name, $path) = @_;
    my $dataset = $node->fetch("mcp:dataset:(trino,$name,$path)");
    return [ $dataset->{comment}, map { $_->{name} } @{ $dataset->{columns} } ];
}

# Returns the outcome of a scan while a folder of the warehouse is moved away.
sub outcome_without {
    my ($folder, $name) = @_;
    my $path = $trino->file("warehouse/$folder");
    rename $path, "$path.away" or BAIL_OUT("could not move $path: $!");
    my @outcome = eval { outcome($name) };
    rename "$path.away", $path or BAIL_OUT("could not put $path back: $!");
    return @outcome;
}

subtest 'a database that goes down' => sub {
    add('db', $trino->all_but(qw(legacy memory.frail)) . ', legacy.pg_catalog');
    is(scalar outcome('db'), 'ok 0', 'the first scan');
    $legacy->stop;
    $trino->run('DROP TABLE memory.frail.old');
    my ($outcome, $reason) = outcome('db');
    $legacy->start;
    is($outcome, 'partial 1 legacy', 'is unread, while another catalog loses a table');
    like($reason, qr/^JDBC_ERROR: /, 'the reason');
    is_deeply($node->datasets('db'), [qw(legacy.crm.people legacy.crm.twin legacy.public.notes memory.frail.t)], 'its datasets stay');
};

subtest 'names that Trino cannot tell apart' => sub {
    $legacy->safe_psql('postgres', 'ALTER TABLE crm.people RENAME TO "People"');
    my ($outcome, $reason) = outcome('db');
    is($outcome, 'partial 0 legacy.crm.people', 'a table with capitals is unread');
    like($reason, qr/without columns/, 'as it has no columns');
    is_deeply(known('db', 'legacy.crm.people'), [ undef, 'id' ], 'it keeps its old ones');

    $legacy->safe_psql('postgres', <<~'SQL');
        ALTER TABLE crm."People" RENAME TO people;
        ALTER TABLE crm.people ADD "Mail" text, ADD mail text;
        CREATE TABLE crm."Twin" (other int);
        DROP TABLE notes;
        CREATE TABLE memos (id int);
        SQL
    is(scalar outcome('db'), 'ok 1', 'two tables of one name fail their catalog, which is then read in parts');
    is_deeply($node->datasets('db'), [qw(legacy.crm.people legacy.crm.twin legacy.public.memos memory.frail.t)], 'and reconciled');
    is_deeply(known('db', 'legacy.crm.twin'), [ undef, 'id' ], 'the name stands for the table in lower case');
    is_deeply(known('db', 'legacy.crm.people'), [ undef, 'id', 'mail' ], 'two columns of one name become one');

    $legacy->safe_psql('postgres', 'ALTER SCHEMA public RENAME TO "Public"');
    is(scalar outcome('db'), 'partial 0 legacy.public', 'a schema with capitals, empty when asked for by name, is unread');
    $legacy->stop;
};

subtest 'a metastore that is down' => sub {
    add('down', $trino->all_but('down'));
    my ($outcome, $reason) = outcome('down');
    is($outcome, 'partial 0 down', 'is unread');
    like($reason, qr/^HIVE_METASTORE_ERROR: /, 'the reason');
};

subtest 'a metastore whose files are missing' => sub {
    add('lake', $trino->all_but(qw(hive.frail iceberg.frail)));
    is(scalar outcome('lake'), 'ok 0', 'the first scan');
    for my $catalog (qw(hive iceberg)) {
        my ($outcome, $reason) = outcome_without($catalog, 'lake');
        is($outcome, "partial 0 $catalog", "$catalog is unread");
        like($reason, qr/lists no schema/, 'the reason');
    }
};

subtest 'a table of the other format in a shared metastore' => sub {
    add('twin', $trino->all_but('twin.frail'));
    is(scalar outcome('twin'), "partial 0 twin.$shared", 'is unread');

    $trino->run("DROP TABLE hive.$shared", "CREATE TABLE twin.$shared (other date)");
    is(scalar outcome('twin'), 'ok 0', 'until it has this catalog\'s format');
    is(scalar outcome('lake'), "partial 0 hive.$shared", 'which hides it from the first');
    is_deeply(known('lake', "hive.$shared"), [ 'known', 'id' ], 'where it keeps its columns and comment');
    $trino->run("DROP TABLE twin.$shared");
};

subtest 'a user who is denied every catalog' => sub {
    $node->alter('lake', { user => 'outsider' });
    my ($outcome, $reason) = outcome('lake');
    like($outcome, qr/^partial 0 /, 'removes nothing');
    like($reason, qr/lists no catalog/, 'the reason');
    $node->exclude('lake', 'hive, iceberg');
    is(scalar outcome('lake'), 'ok 2', 'an exclusion retires the datasets');
};

$node->verify_and_stop;
done_testing;

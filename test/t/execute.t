# catalog_execute against a mock Trino: rights, row limits, failures and cancels.  Also the expiry of recorded calls.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoMock qw(failure table);

my $node = CatalogTest->launch('execute');
my $mock = TrinoMock->new(catalogs => { hive => 'memory' }, page_rows => 2, tables => [ map { table("hive.s.t$_") } 1 .. 9 ]);
$node->add('lake', 'trino', { url => $mock->url, catalog => 'Hive', schema => 's' }, { token => 'open-sesame-token' });
$node->add('here', 'postgres', { paused => \1 });
$node->scan('lake');
$node->query(<<~'SQL');
    CREATE ROLE reader; CREATE ROLE writer; CREATE ROLE looker;
    SELECT catalog_set_persona('readers', '{reader}', '{lake}', capabilities => '{query}'),
           catalog_set_persona('writers', '{writer}', '{lake}', capabilities => '{execute}'),
           catalog_set_persona('lookers', '{looker}', '{lake}');
    SQL

# The mock answers this query with a row for each of its nine tables.
my $NINE_ROWS = 'SELECT * FROM information_schema.tables';

sub execute {
    my ($role, $sql, $options) = @_;
    return $node->json("SET ROLE $role; SELECT catalog_execute('lake', \$1, \$2)", $sql, $options // {});
}

sub refusal {
    my ($role, $sql, $options) = @_;
    return $node->error("SET ROLE $role; SELECT catalog_execute('lake', \$1, \$2)", $sql, $options // {});
}

sub answers {
    my ($pattern, $members) = @_;
    return { sql => $pattern, body => qq/{"id": "q", "stats": {"state": "FINISHED"}, $members}/ };
}

subtest 'a query' => sub {
    $mock->faults(answers('t1', '"columns": [{"name": "n", "type": "bigint"}], "data": [[9223372036854775807, 0.1, "a\\u0000", [null, {"k": true}]]]'));
    is($node->query(q{SET ROLE reader; SELECT r -> 'columns', r -> 'rows', r -> 'truncated', r #> '{enrichment,tables,0,name}'
                      FROM catalog_execute('lake', 'SELECT * FROM t1; ') r}),
        qq/[{"name": "n", "type": "bigint"}]|[[9223372036854775807, 0.1, "a\xEF\xBF\xBD", [null, {"k": true}]]]|false|"t1"/,
        'gives its columns, its exact values and the context of its tables');
    my ($request) = $mock->heard;
    is_deeply([ $request->{sql}, @{ $request->{headers} }{qw(x-trino-catalog x-trino-schema x-trino-client-info)} ],
        [ 'SELECT * FROM t1', 'hive', 's', 'role reader' ], 'Trino gets the defaults and the role, and no semicolon');
    is($node->query('SELECT author, via, row_count FROM catalog.calls'), 'reader|execute|1', 'it is a call');

    $node->query(q{SET ROLE reader; SELECT catalog_execute('lake', E'\uFEFFTABLE t1;\r\n-- the end\r\n')});
    is(($mock->heard)[0]{sql}, 'TABLE t1', 'a saved file may have a byte order mark, and a comment after the semicolon');
};

subtest 'the row limit' => sub {
    $mock->faults;
    my $result = execute('reader', $NINE_ROWS, { max_rows => 3 });
    is_deeply([ scalar @{ $result->{rows} }, !!$result->{truncated}, $mock->cancels ], [ 3, 1, 1 ], 'cuts a query short');
    ok(!execute('reader', $NINE_ROWS, { max_rows => 9 })->{truncated}, 'as many rows as allowed are not truncated');
    $result = execute('writer', "INSERT INTO t2 $NINE_ROWS", { max_rows => 0 });
    is_deeply([ $result->{rows}, $mock->cancels ], [ [], 0 ], 'it never cancels a write');
};

subtest 'rights' => sub {
    like(refusal('reader', $_), qr/^42501/, "query does not allow $_")
      for 'DELETE FROM t1', 'DROP TABLE t1', 'EXPLAIN ANALYZE INSERT INTO t1 VALUES 1', q{EXECUTE IMMEDIATE 'DROP TABLE t1'},
      'EXPLAIN CREATE TABLE made AS SELECT 1 a', 'SELECT 1; DROP TABLE t1', 'CALL system.flush()',
      q{SELECT * FROM TABLE(system.query('DELETE FROM t1'))};
    like(refusal('reader', 'SELECT 1 +'), qr/^42501.*cannot tell whether this statement only reads: cannot parse SQL at character 11/,
        'a text that cannot be parsed says so');
    like(refusal('looker', 'SELECT 1'), qr/^42501/, 'a persona alone allows nothing');
    like($node->error(q{SET ROLE reader; SELECT catalog_execute('here', 'SELECT 1')}), qr/^42704/, 'a connection out of reach is missing');
    like($node->error(q{SELECT catalog_execute('here', 'SELECT 1')}), qr/^22023/, 'only Trino runs statements');
    like($node->error(q{BEGIN; SELECT catalog_alter_connection('lake', '{"governed": true}'); SET ROLE writer; SELECT catalog_execute('lake', 'SELECT 1')}),
        qr/^42501.*only administrators/s, 'a governed connection is for administrators');
    like($node->error(q{BEGIN READ ONLY; SELECT catalog_execute('lake', 'SELECT 1')}), qr/^25006/, 'nothing runs that could not be recorded');
    like(refusal('writer', 'DELETE FROM t1', { read_only => \1 }), qr/^42501.*read-only/s, 'read_only holds for one who may write');
    like(refusal('reader', 'SELECT 1', $_), qr/^22023/, 'a bad option: ' . join ' ', keys %{$_})
      for { max_rows => 1e9 }, { timeout => 'soon' }, { read_only => 'yes' }, { schema => "s\r\nX-Trino-User: root" }, { rows => 1 };
    is(scalar $mock->heard, 0, 'none of that reached Trino');
};

subtest 'a new table' => sub {
    $mock->configure(tables => [ table('hive.s.t1'), table('hive.s.made') ], faults => [ answers('^CREATE', '"updateCount": 7') ]);
    is(execute('writer', 'CREATE TABLE made AS SELECT id FROM t1')->{update_count}, 7, 'tells how many rows it wrote');
    my $made = $node->fetch('mcp:dataset:(trino,lake,hive.s.made)');
    is_deeply([ $made->{columns}[0]{name}, $made->{lineage}{upstream}[0]{from} ], [ 'id', 'mcp:dataset:(trino,lake,hive.s.t1)' ],
        'is fetchable at once, with its lineage');
    execute('writer', 'CREATE TABLE IF NOT EXISTS made AS SELECT id FROM t3');
    is(scalar @{ $node->fetch($made->{ref})->{lineage}{upstream} }, 1, 'one that was there already gets no edge');

    $mock->faults(answers('^CREATE', '"updateCount": 0'), { failure('NO', 'not now') });
    ok(execute('writer', 'CREATE TABLE unlisted AS SELECT id FROM t1')->{call}, 'the call stands even if the table cannot be read');
};

subtest 'failures' => sub {
    my $insert = "INSERT INTO t4 $NINE_ROWS, t5";
    $mock->faults({ page => 1, failure('SYNTAX_ERROR', 'line 1: no') });
    like(refusal('writer', $insert), qr/^38000.*SYNTAX_ERROR: line 1: no/, 'an error of Trino is raised');
    my $result = execute('writer', $insert, { raise => \0 });
    like($result->{error}, qr/SYNTAX_ERROR: line 1: no/, 'or returned');
    is($node->fetch($result->{call})->{error}, $result->{error}, 'and then the call is kept');
    is($node->query(q{SELECT count(*) FROM catalog_lineage('mcp:dataset:(trino,lake,hive.s.t4)')}), 0, 'without edges');

    $mock->faults({ page => 1, act => 'hang' });
    like(refusal('reader', $NINE_ROWS, { timeout => '300ms' }), qr/^08.*"timeout"/s, 'a timeout');
    is($mock->cancels, 1, 'cancels the query');
    like($node->error(q{SET statement_timeout = 300; SELECT catalog_execute('lake', $1)}, $NINE_ROWS), qr/^57014/, 'a cancel');
    is($mock->cancels, 1, 'does too');
};

subtest 'a statement whose outcome is unknown' => sub {
    my $call_of = sub {
        my ($table) = @_;
        $node->await('SELECT count(*) = 1 FROM catalog.calls WHERE sql ~ $1', $table);
        return $node->query('SELECT status, author, query_id IS NOT NULL, row_count FROM catalog.calls WHERE sql ~ $1', $table);
    };
    my $insert = sub { return "INSERT INTO $_[0] SELECT t1.id FROM information_schema.tables, t1" };

    $mock->faults({ page => 1, act => 'hang' });
    my $result = execute('writer', $insert->('returned'), { timeout => '1s', raise => \0 });
    is($result->{status},      'unknown',           'the result says so after a timeout');
    is($call_of->('returned'), 'unknown|writer|t|', 'and so does the call');
    like($node->error('SELECT catalog_promote_call($1, $2)', $result->{call}, 'x'), qr/^55000.*not known to have succeeded/, 'which cannot be promoted');

    is(execute('writer', 'SELECT * FROM information_schema.tables', { timeout => '300ms', raise => \0 })->{status}, 'failed', 'a query that times out has failed');

    my $sources_of = sub {
        return $node->query(q{SELECT string_agg(DISTINCT s[1], ' ' ORDER BY s[1])
                              FROM catalog_store.named_edge, regexp_match(from_ref::text, 'hive\.s\.(\w+)') s WHERE to_ref = $1}, "mcp:dataset:(trino,lake,hive.s.$_[0])");
    };
    is($sources_of->('returned'), 't1', 'it has its lineage');

    my $define = sub { $node->query(q{SELECT catalog_record_call('lake', $1, $2)}, "CREATE OR REPLACE VIEW doubtful AS SELECT id FROM $_[0]", qq({"status": "$_[1]"})) };
    $define->(t1 => 'succeeded');
    $define->(t2 => 'unknown');
    is($sources_of->('doubtful'), 't1 t2', "which is added to that of a view's earlier definition");
    $define->(t3 => 'succeeded');
    is($sources_of->('doubtful'), 't3', 'and replaced by a later one');

    like(refusal('writer', $insert->('raised'), { timeout => '1s' }), qr/^08.*may have run it/s, 'an error says so');
    is($call_of->('raised'), 'unknown|writer|t|', 'and the call outlasts its transaction');

    for ([ cancelled => 'pg_cancel_backend' ], [ terminated => 'pg_terminate_backend' ]) {
        my ($table, $function) = @$_;
        $mock->heard;
        my ($session) = $node->start_query(CatalogTest::bound(q{SET ROLE writer; SELECT catalog_execute('lake', $1)}, $insert->($table)));
        CatalogTest::comes_true(sub { grep { $_->{page} } $mock->heard($table) });
        $node->query("SELECT $function(pid) FROM pg_stat_activity WHERE query ~ '^SET ROLE writer'");
        $session->finish;
        is($call_of->($table), 'unknown|writer|t|', "so does one that is $table");
        is($sources_of->($table), 't1', 'with its lineage');
    }

    $node->error(q{SET catalog.audit_log_parameters = off; SET ROLE writer; SELECT catalog_execute('lake', $1, '{"timeout": "300ms"}')}, $insert->('secret'));
    ok($node->await(q{SELECT count(*) = 1 FROM catalog.calls WHERE status = 'unknown' AND sql IS NULL}), 'its SQL is left out if the session said so');

    $mock->faults({ page => 1, status => 500, body => 'gone' });
    is(execute('writer', $insert->('lost'), { raise => \0 })->{status}, 'unknown', 'a query that was accepted may go on without us');
    $mock->faults({ page => 0, status => 401, body => 'no' });
    is(execute('writer', $insert->('refused'), { raise => \0 })->{status}, 'failed', 'one that was refused has failed');

    my $recorded = $node->query(q{SELECT catalog_record_call('lake', 'SELECT 1', '{"status": "unknown"}')});
    is($node->fetch($recorded)->{status}, 'unknown', 'a call that ran elsewhere can have that status too');
};

subtest 'retention' => sub {
    $node->query(<<~'SQL');
        SELECT catalog_alter_connection('lake', '{"paused": true}');
        SELECT catalog_record_call('lake', 'INSERT INTO t7 SELECT * FROM t6', jsonb_build_object('called_at', now() - interval '31 days'));
        SQL
    my $calls = $node->query('SELECT count(*) FROM catalog.calls');
    $node->query('CALL catalog_run_due()');
    is($node->query('SELECT count(*) FROM catalog.calls'), $calls - 1, 'due work deletes a call that is too old');
    like($node->fetch('mcp:dataset:(trino,lake,hive.s.t7)')->{lineage}{upstream}[0]{recorded_by}, qr/^mcp:call:/, 'its edge stays');
};

$node->verify_and_stop;
done_testing;

#!/usr/bin/perl
# Tests the SQL parser on each construct of Trino's and PostgreSQL's dialects.  Most examples are in
# sql/*.txt; those below need other defaults or other parts of the answer.
use strict;
use warnings;

use SqlAnalyzer qw(analyze check_examples known_tables summary);
use Test::More;

check_examples('trino.txt', 'trino');
check_examples('postgres.txt', 'postgres');

sub answer {
    my ($sql, %session) = @_;
    return (analyze(known_tables(), { sql => $sql, %session }))[0];
}

is summary(answer('INSERT INTO a (n) SELECT x FROM b', catalog => 'hive')),
  'kind insert; gives n:; unresolved a, b, x', 'without a default schema, no table is guessed';
is_deeply answer('TABLE orders', catalog => 'HIVE', schema => 'Web')->{reads},
  [ [qw(hive web orders)] ], 'Trino lower-cases the default catalog and schema too';
is_deeply answer('SELECT 1 INTO TEMP t', dialect => 'postgres', catalog => 'd', schema => 's')
  ->{writes}, [qw(d pg_temp t)], 'a temporary table is in pg_temp, not in the default schema';
ok answer('CREATE TABLE IF NOT EXISTS a.b.c AS SELECT 1')->{if_not_exists}, 'IF NOT EXISTS is reported';
ok answer('CREATE OR REPLACE TABLE a.b.c AS SELECT 1')->{or_replace}, 'OR REPLACE is reported';
my $drop = answer('DROP TABLE IF EXISTS a.b.d, a.b.c CASCADE', dialect => 'postgres');
ok $drop->{drops}, 'DROP is reported';
is_deeply $drop->{named}, [ [qw(a b c)], [qw(a b d)] ], 'with all of its tables';
ok !answer('EXPLAIN DROP TABLE a.b.c')->{drops}, 'but not under EXPLAIN';
ok answer('INSERT INTO a.b.c SELECT * FROM TABLE(system.query(1))')->{calls_table_function},
  'a call of a table function is reported';
is answer("--x\rDELETE FROM a.b.c --\nSELECT 1")->{error},
  '22023 cannot parse SQL at character 26: expected the end of the statement',
  'a carriage return ends a comment';
is answer(' ')->{error}, '22023 cannot parse SQL at character 2: expected a statement',
  'blank text is no statement';

done_testing;

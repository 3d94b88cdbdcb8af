#!/usr/bin/perl
# Tests the SQL parser's limits.  Very long statements must be analyzed, and statements that nest too
# deeply or expand too far must be refused.
use strict;
use warnings;

use SqlAnalyzer qw(analyze summary);
use Test::More;

my @tables = (
    { path => [qw(c s t)], columns => [ map { { name => $_ } } qw(a b) ] },
    { path => [qw(c s wide)], columns => [ map { { name => "c$_" } } 1 .. 2000 ] });

sub outcome {
    my ($sql, $dialect) = @_;
    return summary(analyze(\@tables, { sql => $sql, catalog => 'c', schema => 's', dialect => $dialect }));
}

# Joins $count pieces of SQL.  $link makes each piece, with its number in $_.
sub chain {
    my ($count, $separator, $link) = @_;
    return join $separator, map { $link->() } 1 .. $count;
}

my $N = 10_000;
my $COPY = 'reads t; gives a=t.a';
my $FILTERED = "$COPY; indirect t.b";
my @long = (
    [ 'ORs', 'SELECT a FROM t WHERE ' . chain($N, ' OR ', sub { "b = $_" }), $FILTERED ],
    [ 'NOTs', 'SELECT a FROM t WHERE ' . 'NOT ' x $N . 'b', $FILTERED ],
    [ 'fields', 'SELECT a FROM t WHERE b' . '.f' x $N, $FILTERED ],
    [ 'signs', 'SELECT a FROM t WHERE b' . '+-' x (20 * $N) . '1', $FILTERED, 'postgres' ],
    [ 'UNIONs', chain($N, ' UNION ', sub { 'SELECT a FROM t' }), $COPY ],
    [ 'rows', 'INSERT INTO t VALUES ' . '(1, 2), ' x (10 * $N) . '(1, 2)', 'kind insert; writes t; gives a:, b:' ],
    [   'joins', 'SELECT t0.a FROM t t0 ' . chain($N, ' ', sub { "JOIN t t$_ ON t$_.b = t0.b" }), $FILTERED ],
    [   'USING joins', 'SELECT b AS a FROM t ' . chain($N, ' ', sub { "JOIN t t$_ USING (b)" }),
        'reads t; gives a=t.b; indirect t.b' ],
    [   'NATURAL joins', 'SELECT a FROM t ' . chain($N, ' ', sub { "NATURAL JOIN t t$_" }),
        "$COPY; indirect t.a t.b", 'postgres' ],
    [   'CTEs that use each column twice',
        'WITH c0 AS (TABLE t), '
          . chain($N, ', ', sub { "c$_ AS (SELECT a + b a, a - b b FROM c" . ($_ - 1) . ')' })
          . " SELECT a FROM c$N",
        'reads t; gives a:t.a t.b' ],
    [   'CTEs that read the last one twice',
        'WITH c0 AS (TABLE t), '
          . chain($N, ', ', sub { my $m = $_ - 1; "c$_ AS (TABLE c$m UNION ALL TABLE c$m)" })
          . " SELECT a FROM c$N",
        $COPY ],
    [   'unresolved names beside as many tables',
        'SELECT 1 a FROM ' . chain($N, ', ', sub { "t t$_" }) . ' WHERE ' . chain($N, '+', sub { 'x' }),
        'reads t; gives a:; unresolved x; uncertain t' ]);
is outcome(@$_[ 1, 3 ]), $_->[2], "very many $_->[0]" for @long;

my %nested = (
    parentheses => sub { 'SELECT ' . '(' x $_[0] . 'a' . ')' x $_[0] . ' FROM t' },
    calls => sub { 'SELECT ' . 'f(' x $_[0] . 'a' . ')' x $_[0] . ' FROM t' },
    subqueries => sub { 'SELECT a FROM (' x $_[0] . 'TABLE t' . ')' x $_[0] },
    'scalar subqueries' => sub { 'SELECT (' x $_[0] . 'SELECT 1' . ')' x $_[0] },
    CASE => sub { 'SELECT ' . 'CASE WHEN 1 THEN ' x $_[0] . '1' . ' END' x $_[0] },
    lambdas => sub { 'SELECT ' . 'x -> ' x $_[0] . 'x' },
    joins => sub { 'SELECT 1 FROM t' . ' JOIN t' x ($_[0] + 1) . ' ON true' x ($_[0] + 1) },
    types => sub { 'SELECT 1::' . 'ARRAY<' x $_[0] . 'int' . ' >' x $_[0] },
    EXPLAIN => sub { 'EXPLAIN ' x $_[0] . 'SELECT 1' },
    routines => sub { 'WITH FUNCTION f() RETURNS int ' . 'BEGIN ' x $_[0] . 'END; ' x ($_[0] - 1) . 'END SELECT 1' });
my $TOO_DEEP = '54000 SQL statement has more than 200 levels of nesting';
for my $name (sort keys %nested) {
    unlike outcome($nested{$name}->(200)), qr/^\d{5} /, "200 levels of $name are read";
    is_deeply [ map { outcome($nested{$name}->($_)) } 201, $N ], [ ($TOO_DEEP) x 2 ], "more levels of $name are refused";
}
is outcome('WITH RECURSIVE ' . chain($N, ', ', sub { "c$_ AS (TABLE c" . ($_ + 1) . ')' }) . ' TABLE c1', 'postgres'),
  $TOO_DEEP, 'CTEs that each read the next one count as nesting';

my $full = 'SELECT a FROM t' . ' ' x (1024 * 1024 - 15);
is outcome($full), $COPY, 'a statement of 1 MiB is read';
is outcome("$full "), '54000 SQL statement has more than 1048576 bytes', 'a longer statement is refused';

is outcome('WITH c0 AS (TABLE t), ' . chain(60, ', ', sub { "c$_ AS (SELECT *, * FROM c" . ($_ - 1) . ')' }) . ' TABLE c60'),
  '54000 SQL statement has more than 20000 columns in one result', 'stars that double the columns in each CTE are refused';
is outcome('SELECT 1 FROM ' . chain($N, ', ', sub { "wide w$_" })),
  '54000 SQL statement has more than 268435456 bytes in its analyzed form', '20 million columns in FROM are refused';
is outcome('SELECT ' . chain(1000, ', ', sub { 'w' }) . ' FROM wide w', 'postgres'),
  '54000 SQL statement has more than 1000000 sources of its columns', 'a result with 2 million sources is refused';
is outcome('SELECT ' . chain(10, ', ', sub { '*' }) . ' FROM wide' . ' UNION TABLE unknown' x $N),
  '54000 SQL statement has more than 50000000 steps to resolve its names', 'unions that pair 200 million columns are refused';

done_testing;

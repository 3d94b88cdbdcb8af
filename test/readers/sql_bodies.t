#!/usr/bin/perl
# Tests the SQL parser on the bodies of routines and rules, and on the calls of routines.  Most
# examples are in sql/bodies.txt.
use strict;
use warnings;

use SqlAnalyzer qw(analyze check_examples known_tables summary);
use Test::More;

check_examples('bodies.txt', 'postgres', language => 'plpgsql');

my @tables = (
    @{ known_tables() },
    { path => [qw(hive sales pairs())], columns => [ { name => 'k' }, { name => 'v' } ] },
    { path => [qw(hive sales tax())], columns => [ { name => 'tax' } ] });

sub answer {
    my ($sql, %more) = @_;
    return (analyze(\@tables, { sql => $sql, dialect => 'postgres', catalog => 'hive', schema => 'sales', %more }))[0];
}

is_deeply answer('SELECT count(*), S."F"(1, g(2, 3) ORDER BY 4, 5), g(1), g(6), CAST(1 AS int), mode() WITHIN GROUP (ORDER BY 1)')
  ->{calls}, [qw(count/0 g/1 g/2 mode/-1 s.F/2)], 'each call is listed once, with its number of arguments';
is_deeply answer('CALL sales.load(?, ?)')->{calls}, ['sales.load/2'], 'CALL may have placeholders';
is summary(answer('SELECT k FROM orders, pairs(total)')),
  'kind other; reads orders pairs(); gives k:orders.total pairs().k', 'a routine in FROM has its own columns';
is summary(answer('SELECT tax(total) a, t FROM orders, tax(1) t')),
  'kind other; reads orders tax(); gives a:orders.total tax().tax, t:tax().tax',
  'a value comes from the routine and its arguments';
is summary(answer('CALL tax((SELECT qty FROM order_items))')),
  'kind other; reads order_items tax(); indirect order_items.qty tax().tax', 'CALL reads its procedure and its arguments';

is_deeply answer(q{DO 'BEGIN NULL; '' END'})->{block}, [ 'plpgsql', q{BEGIN NULL; ' END} ], 'DO gives its block';
is_deeply answer('DO LANGUAGE PLPERL $x$ $$ $x$')->{block}, [ 'plperl', ' $$ ' ], 'and its language';

my $many = 'DECLARE v int; BEGIN ' . 'IF v > 0 THEN SELECT qty + v INTO v FROM order_items; END IF; ' x 1000 . 'END';
is scalar @{ answer($many, language => 'plpgsql')->{statements} }, 2000, 'a long body is analyzed';
is answer('BEGIN ' x 201 . 'END; ' x 201, language => 'plpgsql')->{error},
  '54000 SQL statement has more than 200 levels of nesting', 'blocks nest only so deep';

done_testing;

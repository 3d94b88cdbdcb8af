#!/usr/bin/perl
# Tests how a text is split into statements.
use strict;
use warnings;

use SqlAnalyzer qw(analyze);
use Test::More;

sub split_text {
    my ($text, $dialect) = @_;
    return (analyze([], { sql => $text, dialect => $dialect // 'postgres', split => 1 }))[0];
}

sub texts {
    my @arguments = @_;
    return [ map { $_->[2] } @{ split_text(@arguments)->{statements} } ];
}

# Each of these is one statement, so a second one after it must be found too.
my %whole = (
    postgres => [
        q{SELECT ';', ";", $$;$$, $a$ $$; $a$, E'\';', U&';' /* ; /* ; */ ; */ FROM t},
        qq{SELECT E'a'\n'\\';' -- ;\n FROM t},
        q{SELECT '\', a$b$, $1, 1e5$$;$$},
        'BEGIN',
        'SELECT begin atomic FROM t',
        'DROP FUNCTION begin',
        'CREATE RULE r AS ON INSERT TO t DO (DELETE FROM a; DELETE FROM b)',
        'CREATE FUNCTION begin() RETURNS int RETURN CASE WHEN true THEN 1 END',
        'CREATE PROCEDURE p() BEGIN ATOMIC END',
        'create or replace function f() returns int begin atomic select case when true then 1 end as end; select 2; end',
        'COPY t FROM STDIN',
        "SELECT 1x, {, \x{e9})",
    ],
    trino => [
        q{SELECT ';', $$;$$, '\' /* /* */ FROM t},
        'WITH FUNCTION f(a int) RETURNS int BEGIN IF a > 0 THEN BEGIN RETURN 1; END; END IF; RETURN 2; END SELECT f(1)',
    ]);
for my $dialect (sort keys %whole) {
    is_deeply texts("$_;\nTABLE next", $dialect), [ $_, 'TABLE next' ], s/\s+/ /gr for @{ $whole{$dialect} };
}

is_deeply texts("\x{feff} ;; -- nothing\n/* at all */"), [], 'a text may have no statement';
is_deeply texts("TABLE a; SELECT $_; TABLE b"), [ 'TABLE a', "SELECT $_; TABLE b" ],
  "an unclosed $_ takes the rest of the text"
  for q{'}, q{"}, '$a$', '/*', '(';

is_deeply split_text(<<'SQL')->{statements},
\restrict key
-- A comment's quote.
COPY t (a) FROM stdin; SET x = 1;
it's; data
\.

\set v '\\' \\ DROP TABLE u /* why */ ;
\echo it \i more.sql
SELECT 'DROP TABLE v'
\gexec
\copy t from stdin
(
\.
COMMIT
SQL
  [
    [ 1, command => '\restrict key' ], [ 3, sql => 'COPY t (a) FROM stdin' ], [ 3, sql => 'SET x = 1' ],
    [ 7, command => q{\set v '\\\\'} ], [ 7, sql => 'DROP TABLE u' ],
    [ 8, command => '\echo it' ], [ 8, command => '\i more.sql' ],
    [ 9, sql => q{SELECT 'DROP TABLE v'} ], [ 10, command => '\gexec' ],
    [ 11, command => '\copy t from stdin' ], [ 14, sql => 'COMMIT' ] ],
  'a script for psql has commands and the rows of COPY';
is_deeply texts("COPY t FROM STDIN;\r\n'\r\n\\.\r\nCOMMIT;\r\n"), [ 'COPY t FROM STDIN', 'COMMIT' ],
  'lines may end with a carriage return';

is scalar @{ texts("COPY t FROM STDIN;\n" x 20_000) }, 20_000, 'a text may have 20,000 statements';
is split_text('END;' x 20_001)->{error}, '54000 the SQL text has more than 20000 statements', 'but no more';

done_testing;

#!/usr/bin/perl
# Parses every view of pg_catalog and information_schema, and those in sql/views.sql, and compares
# the tables and columns found with those that PostgreSQL recorded in pg_depend.
use strict;
use warnings;

use CatalogTest;
use List::Util  qw(uniq);
use SqlAnalyzer qw(analyze read_lines);
use Test::More;

my $node = CatalogTest->launch('views');
$node->query(join '', read_lines('views.sql'));

# pg_depend omits dependencies on system tables, so each view is recreated on copies of those tables.
$node->query(<<'SQL');
SET allow_system_table_mods = on;
SET search_path = pg_catalog;
CREATE SCHEMA mirror;
CREATE TABLE mirror.views AS
    SELECT oid, relnamespace::regnamespace::text AS schema, relname, pg_get_viewdef(oid) AS sql FROM pg_class
    WHERE relkind = 'v' AND relnamespace::regnamespace::text IN ('pg_catalog', 'information_schema', 'public');
SELECT format('CREATE TABLE mirror.%I (LIKE %s)', relname, oid::regclass) FROM pg_class
    WHERE relkind = 'r' AND relnamespace = 'pg_catalog'::regnamespace \gexec
SELECT format('CREATE FUNCTION %s(mirror.pg_attribute, mirror.pg_type) RETURNS %s RETURN NULL::%2$s',
              oid::regproc, prorettype::regtype) FROM pg_proc WHERE proname LIKE '\_pg\_truetyp%' \gexec
SET search_path = mirror, pg_catalog;
-- Remove regclass constants, which create a dependency on a table without reading it.
SELECT format('CREATE VIEW v%s AS %s', oid, regexp_replace(sql, '''\w+''(?=::regclass)', '0', 'g')) FROM views \gexec
SQL

my $tables = $node->json(<<'SQL');
SELECT jsonb_agg(jsonb_build_object('path', ARRAY['postgres', relnamespace::regnamespace::text, relname], 'columns',
    (SELECT jsonb_agg(jsonb_build_object('name', attname) ORDER BY attnum) FROM pg_attribute
     WHERE attrelid = c.oid AND attnum > 0)))
FROM pg_class c WHERE relkind IN ('r', 'v') AND relnamespace <> 'mirror'::regnamespace
SQL
my $views = $node->json(<<'SQL');
SELECT jsonb_agg(jsonb_build_object('name', v.schema || '.' || v.relname, 'sql', sql, 'tables', tables, 'used', used,
    'dialect', 'postgres', 'catalog', 'postgres', 'schema', 'pg_catalog',
    'outputs', (SELECT jsonb_agg(attname ORDER BY attnum) FROM pg_attribute WHERE attrelid = v.oid)))
FROM mirror.views v, LATERAL (
    SELECT array_agg(DISTINCT c.relname) AS tables,
           array_agg(DISTINCT c.relname || '.' || attname) FILTER (WHERE attname IS NOT NULL) AS used
    FROM pg_rewrite r
    JOIN pg_depend d ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_class'::regclass
    JOIN pg_class c ON c.oid = refobjid AND c.oid <> ev_class AND relkind <> 'c'
    LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum = refobjsubid
    WHERE ev_class = ('mirror.v' || v.oid)::regclass) d
SQL
cmp_ok scalar @$views, '>', 140, 'there are views to compare';

my @answers = analyze($tables, @$views);
for my $view (@$views) {
    my $answer = shift @answers;
    my @outputs = @{ $answer->{outputs} // [] };
    my @used = uniq map { "$_->[2].$_->[3]" } @{ $answer->{indirect} // [] }, map { @{ $_->{sources} } } @outputs;
    my %recorded = map { $_ => 1 } @{ $view->{used} // [] };

    # For a whole-row reference, PostgreSQL records no column, while the parser records them all.
    @used = grep { $recorded{$_} || !/^pg_(?:attribute|type)[.]/ } @used if $view->{sql} =~ /\w[.][*]/;
    is_deeply(
        {   error      => $answer->{error},
            unresolved => $answer->{unresolved},
            outputs    => [ map { $_->{name} } @outputs ],
            tables     => [ sort map { $_->[2] } @{ $answer->{reads} // [] } ],
            used       => [ sort @used ],
        },
        {   error      => undef,
            unresolved => [],
            outputs    => $view->{outputs},
            tables     => [ sort @{ $view->{tables} // [] } ],
            used       => [ sort keys %recorded ],
        },
        $view->{name}
    ) or diag $view->{sql};
}

$node->verify_and_stop;
done_testing;

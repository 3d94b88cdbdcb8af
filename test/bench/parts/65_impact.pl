# Benchmarks a scan of PostgreSQL that has routines, and the check of a migration.
package Impact;

use strict;
use warnings;

use Bench  qw(@PSQL psql timed_psql wall_ms expect medians compare);
use Estate qw($SCAN $files estate_file new_catalog);

# Creates this many tables, and a routine for every fifth.
sub create_source {
    my ($tables) = @_;
    psql(estate_file('create', $tables), "\\set tables $tables", 'test/bench/lineage/routines.sql', 'VACUUM ANALYZE');
    return;
}

# Scans the source into an empty catalog, and returns the milliseconds of the whole psql process.
sub scan_source {
    my ($tables, $options) = @_;
    new_catalog('postgres', $options);
    my $ms = wall_ms(@PSQL, '-c', $SCAN);
    expect('SELECT status, written FROM catalog.scans', "ok|$tables");
    expect(q{SELECT count(*) FROM catalog.all_datasets WHERE class = 'routine'}, $tables / 5);
    expect(q{SELECT count(DISTINCT recorded_by) FROM catalog.lineage WHERE origin = 'routine'}, $tables / 5);
    return $ms;
}

sub routines {
    my $tables = 10_000;
    create_source($tables);
    my %ms = medians(
        sub {
            return (
                remote => scan_source($tables, "jsonb_build_object('conninfo', 'host=$ENV{PGHOST} dbname=bench user=postgres')"),
                local  => scan_source($tables, q{'{}'}),
                dump   => wall_ms(qw(pg_dump --schema-only --no-sync --file), "$files/dump"),
            );
        }
    );
    compare('Scan of 10,000 tables and 2,000 routines, this database / pg_dump', $ms{local},  $ms{dump}, 0.5);
    compare('Scan of 10,000 tables and 2,000 routines, through libpq / pg_dump', $ms{remote}, $ms{dump}, 0.5);
    return;
}

sub migration {
    create_source(1000);
    scan_source(1000, q{'{}'});
    psql(<<~'SQL', 'VACUUM ANALYZE');
        CREATE TABLE change AS
        SELECT format(CASE n % 20 WHEN 0 THEN 'DROP TABLE %s' ELSE 'ALTER TABLE %s DROP COLUMN id' END, name) AS statement,
               format(CASE n % 20 WHEN 0 THEN 'mcp:dataset:(%s)' ELSE 'mcp:column:(%s,id)' END, 'postgres,estate,bench.' || name)::mcp_ref AS ref
        FROM generate_series(0, 990, 10) AS n, format('area_%s.table_%s', n / 500, n) AS name
        SQL
    my $check   = q{catalog_check_migration('estate', (SELECT string_agg(statement, E';\n') FROM change))};
    my $impacts = q{SELECT count(*) FROM change WHERE catalog_impact(ref) -> 'dependents' <> '[]'};
    expect($impacts, 100);
    expect(qq{SELECT count(*) FROM jsonb_array_elements($check -> 'findings') f WHERE f -> 'dependents' <> '[]'}, 100);

    # Each is run once before it is timed, so that its session has loaded the library and planned its statements.
    my %statements = (check => "SELECT $check ->> 'verdict'", impacts => $impacts);
    my %ms = medians(sub { map { $_ => timed_psql($statements{$_}, '\timing on', $statements{$_}) } sort keys %statements });
    compare('Check of a migration of 100 statements / their 100 impacts', $ms{check}, $ms{impacts}, 2);
    return;
}

return (routines => \&routines, migration => \&migration);

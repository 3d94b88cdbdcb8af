# Benchmarks the time and memory of scans and registrations.
package Scans;

use strict;
use warnings;

use Bench  qw(@PSQL output_of psql timed_psql wall_ms expect with_trino peak_bytes medians compare limit);
use Estate qw($DATASETS $SCAN $files estate_file new_catalog new_trino_catalog expect_estate scan_estate);

my $POSTGRES_TABLES = 10_000;

# Runs a psql step that registers all datasets in an empty catalog, and returns its milliseconds.
sub register_estate {
    my ($step) = @_;
    new_catalog('registered', q{'{}'});
    my $ms = timed_psql('\timing on', $step);
    expect_estate($DATASETS);
    return $ms;
}

# Compares a first scan, and two ways to register the same datasets, with inserting them into plain tables.
sub reconcile {
    my ($url) = @_;
    my $calls = estate_file('register', $DATASETS);
    psql('CREATE TABLE staged_batch (first bigint, datasets jsonb)',
        'ALTER TABLE staged_batch ALTER datasets SET STORAGE EXTERNAL',
        estate_file('stage', $DATASETS), 'test/bench/staged.sql');

    my %ms = medians(
        sub {
            my $scan = scan_estate($url);
            my ($read, $write) = split /[|]/, psql('SELECT read_ms, write_ms FROM catalog.scans');
            psql('DROP EXTENSION catalog');
            return (
                scan   => $scan,
                read   => $read,
                write  => $write,
                plain  => timed_psql('test/bench/plain.sql'),
                staged => register_estate(q{SELECT catalog_register('estate', datasets) FROM staged_batch}),
                sent   => register_estate($calls),
            );
        }
    );
    compare('First scan, reconcile (write_ms) / INSERT ... SELECT',   $ms{write},  $ms{plain}, 1);
    compare('First scan, reading Trino (read_ms) / INSERT ... SELECT', $ms{read},   $ms{plain});
    compare('First scan, whole call / INSERT ... SELECT',             $ms{scan},   $ms{plain}, 1.2);
    compare('Register from a jsonb table / INSERT ... SELECT',        $ms{staged}, $ms{plain}, 1);
    compare('Register from a client, as text / whole first scan',     $ms{sent},   $ms{scan},  1);
    return;
}

# Scans an unchanged source again, which should rewrite no dataset and write little WAL.
sub measure_rescan {
    my ($source, $datasets) = @_;
    my ($rewritten, $wal_bytes) = split /[|]/, psql('test/bench/rescan.sql');
    expect('SELECT status, written FROM catalog.scans', "ok|$datasets");
    limit("Unchanged rescan of $source, datasets rewritten", $rewritten,        1,    'row');
    limit("Unchanged rescan of $source, WAL",                $wal_bytes / 1000, 1000, 'kB');
    return;
}

sub rescan {
    my ($url) = @_;
    scan_estate($url);
    measure_rescan('Trino', $DATASETS);
    return;
}

# Returns the milliseconds of a first scan of PostgreSQL.  It times the whole psql process, because the baseline,
# pg_dump, can only be timed as a whole process.
sub scan_postgres {
    my ($options) = @_;
    new_catalog('postgres', $options);
    my $ms = wall_ms(@PSQL, '-c', $SCAN);
    expect_estate($POSTGRES_TABLES);
    return $ms;
}

sub postgres {
    psql(estate_file('create', $POSTGRES_TABLES), 'VACUUM ANALYZE');
    my %ms = medians(
        sub {
            return (
                remote => scan_postgres("jsonb_build_object('conninfo', 'host=$ENV{PGHOST} dbname=bench user=postgres')"),
                local  => scan_postgres(q{'{}'}),
                dump   => wall_ms(qw(pg_dump --schema-only --no-sync --file), "$files/dump"),
            );
        }
    );
    compare('Scan of 10,000 tables, this database / pg_dump', $ms{local},  $ms{dump}, 0.5);
    compare('Scan of 10,000 tables, through libpq / pg_dump', $ms{remote}, $ms{dump}, 0.5);
    measure_rescan('PostgreSQL', $POSTGRES_TABLES);
    return;
}

# Renames the schema of each of 10,000 described tables.  Compares the next scan with the first, and following all the
# renames with a catalog_move of each schema.
sub renames {
    my $schemas = q{FROM pg_namespace WHERE oid IN (SELECT relnamespace FROM pg_class WHERE relkind = 'r') AND nspname !~ '^(pg_|catalog|information)'};
    my $space   = sub { my ($name) = @_; return "mcp_space('postgres', 'estate', ARRAY[current_database(), $name]::text[])" };
    psql(estate_file('create', $POSTGRES_TABLES), 'VACUUM ANALYZE');
    my %ms = medians(
        sub {
            my $first = scan_postgres(q{'{}'});
            psql(q{SELECT FROM catalog_apply(NULL, (SELECT jsonb_agg(jsonb_build_object(
                       'ref', ref::text, 'change_type', 'update_description', 'detail', name)) FROM catalog.datasets))});
            psql(psql("SELECT format('ALTER SCHEMA %I RENAME TO %I;', nspname, nspname || 'x') $schemas"));
            my $rescan = wall_ms(@PSQL, '-c', $SCAN);
            my $moves  = "SELECT count(catalog_move(${\ $space->('left(nspname, -1)')}, ${\ $space->('nspname')})) $schemas";
            my $move   = timed_psql('BEGIN', '\timing on', $moves, '\timing off', 'ROLLBACK', 'VACUUM');
            my $follow = timed_psql('\timing on', q{SELECT FROM catalog_follow_renames('estate')});
            expect('SELECT count(*) FROM catalog.renames WHERE followed',                       $POSTGRES_TABLES);
            expect('SELECT count(*) FROM catalog.datasets WHERE description = name AND NOT removed', $POSTGRES_TABLES);
            return (first => $first, rescan => $rescan, move => $move, follow => $follow);
        }
    );
    compare('Scan that finds 10,000 renames / first scan',           $ms{rescan}, $ms{first});
    compare('Following 10,000 renames / catalog_move of each schema', $ms{follow}, $ms{move}, 1.5);
    return;
}

sub memory {
    my ($url) = @_;
    new_trino_catalog($url);
    my $peak = peak_bytes($SCAN);
    expect_estate(10 * $DATASETS);
    limit('Peak private memory, first scan of 1,000,000 datasets', $peak / 1e6, 256, 'MB');
    return;
}

# Compares the scan of a generated schema document with the time that Node's libraries need to parse it.
sub measure_document {
    my ($measure, $kind, $bytes) = @_;
    my $file     = "$files/$kind";
    my $datasets = output_of('node', 'test/node/bench-documents.mjs', $kind, $bytes, $file);

    my %ms = medians(
        sub {
            new_catalog($kind, "jsonb_build_object('document', pg_read_file('$file'))");
            my $scan = timed_psql(q{LOAD 'catalog'}, '\timing on', $SCAN);
            expect('SELECT status, written FROM catalog.scans', "ok|$datasets");
            return (scan => $scan, load => output_of('node', 'test/node/bench-load.mjs', $kind, $file));
        }
    );
    compare($measure, $ms{scan}, $ms{load}, 1);
    return;
}

sub documents {
    measure_document('Scan of a 3.5 MB OpenAPI spec / yaml parse',    'api',     3_500_000);
    measure_document('Scan of a 1 MB GraphQL schema / buildSchema', 'graphql', 1_000_000);
    return;
}

return (
    reconcile => sub { with_trino($DATASETS, \&reconcile) },
    rescan    => sub { with_trino($DATASETS, \&rescan) },
    postgres  => \&postgres,
    renames   => \&renames,
    memory    => sub { with_trino(10 * $DATASETS, \&memory) },
    documents => \&documents,
);

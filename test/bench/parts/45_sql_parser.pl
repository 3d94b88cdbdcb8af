# Benchmarks reading column lineage from SQL, against sqlglot.  The statements are the parser's test cases whose
# answers were recorded from a real Trino.
package SqlParser;

use strict;
use warnings;

use JSON::PP;

use Bench  qw(output_of psql timed_psql expect medians compare);
use Estate qw(new_catalog);

my $CASES  = 'test/readers/sql/trino-answers.jsonl';
my $TABLES = 'test/readers/sql/trino-tables.json';
my $PREFIX = "$ENV{HOME}/sqlglot";

my ($OUR_PASSES, $THEIR_PASSES) = (200, 5);

# The baseline, a Python program that uses sqlglot in its fastest way: it builds the schema once, and parses,
# qualifies and scopes each statement once, without copying trees.  An untimed first pass warms it up and drops the
# statements that sqlglot fails on.  It prints its milliseconds and the ids of the remaining statements.
my $SQLGLOT = join '; ',
  'import concurrent.futures, json, logging, time, sqlglot',
  'logging.disable()',
  'from sqlglot.lineage import to_node',
  'from sqlglot.optimizer import build_scope',
  'from sqlglot.optimizer.qualify import qualify',
  'schema = sqlglot.MappingSchema(dialect="trino")',
  'table = lambda path: sqlglot.exp.table_(*reversed(path), quoted=True)',
  'columns = lambda t: {sqlglot.exp.to_identifier(c["name"], quoted=True): c["type"] for c in t["columns"]}',
  qq{[schema.add_table(table(t["path"]), columns(t)) for t in json.load(open("$TABLES"))]},
  'query = lambda c: sqlglot.parse_one(c["sql"], dialect="trino").expression.unnest()',
  'scope = lambda c: build_scope(qualify(query(c), dialect="trino", schema=schema, catalog=c["catalog"], '
  . 'db=c["schema"], validate_qualify_columns=False, quote_identifiers=False))',
  'nodes = lambda s: [to_node(i, s, "trino", trim_selects=False) for i in range(len(s.expression.selects))]',
  'trace = lambda c: nodes(scope(c))',
  'pool = concurrent.futures.ThreadPoolExecutor(1)',
  qq{cases = [c for c in map(json.loads, open("$CASES")) if c["columns"] and not pool.submit(trace, c).exception()]},
  'start = time.perf_counter()',
  "[len(trace(c)) for c in cases * $THEIR_PASSES]",
  'print(json.dumps({"ms": 1000 * (time.perf_counter() - start), "ids": [c["id"] for c in cases]}))';

sub sqlglot {
    return decode_json(output_of("$PREFIX/bin/python", '-c', $SQLGLOT));
}

# Installs sqlglot if it is missing.  Returns false if that is impossible because there is no micromamba.
sub ensure_sqlglot {
    return 1 if -x "$PREFIX/bin/python";
    return 0 if !grep { -x "$_/micromamba" } split /:/, $ENV{PATH};
    output_of(qw(micromamba create -y -q --override-channels -c conda-forge -p), $PREFIX, 'sqlglot=28.10.1');
    return 1;
}

sub column_lineage {
    if (!ensure_sqlglot()) {
        print {*STDERR} map { "$_\n" } '*' x 72, '*  SKIPPED: sqlglot is the baseline, and it takes micromamba to install.', '*' x 72;
        return;
    }
    my @ids = @{ sqlglot()->{ids} };
    die "sqlglot reads only these statements: @ids\n" if @ids < 80;

    new_catalog('registered', q{'{}'});
    psql("\\set tables `cat $TABLES`", "\\set cases `cat $CASES`", "\\set ids '@ids'", 'test/bench/sql_cases.sql');
    my $lineage = q{catalog_sql_lineage(sql, 'estate', default_catalog, default_schema)};
    expect("SELECT count(*) FROM cases WHERE $lineage -> 'columns' = columns", scalar @ids);

    my %ms = medians(
        sub {
            return (
                ours => timed_psql("SELECT count($lineage) FROM cases",
                    '\timing on', "SELECT count($lineage) FROM cases, generate_series(1, $OUR_PASSES)") / $OUR_PASSES,
                theirs => sqlglot()->{ms} / $THEIR_PASSES,
            );
        }
    );
    my $passes = 10_000 / @ids;
    compare('Column lineage of 10,000 statements / sqlglot', $passes * $ms{ours}, $passes * $ms{theirs}, 0.033);
    return;
}

return (sql => \&column_lineage);

# The manual's example: 3,000 columns described from a spreadsheet in one apply.

use strict;
use warnings;

use CatalogTest;
use Cwd qw(abs_path);
use PostgreSQL::Test::Utils qw(append_to_file slurp_file);
use Test::More;

my $example = slurp_file('examples/describe_columns.sql');
my ($shown) = slurp_file('docs/curation.md') =~ /```sql\n(CREATE TEMP TABLE sheet.*?)```/s;
ok(index($example, $shown // 'absent') >= 0, 'the manual shows the example as it is');

my $node = CatalogTest->launch('spreadsheet');
$node->query(<<~'SQL');
    SELECT format('CREATE TABLE %I (%s)', 'Table ' || t, (SELECT string_agg(format('c%s int', c), ', ') FROM generate_series(0, 100) c))
    FROM generate_series(1, 30) t \gexec
    SELECT catalog_add_connection('shop', 'postgres');
    SQL
$node->scan('shop');

# As a spreadsheet program saves it: a byte order mark, CRLF, quoted cells and empty ones.
my $csv = "\xEF\xBB\xBFschema,table,column,description\r\n";
for my $table (1 .. 30) {
    $csv .= "public,Table $table,c0,\r\n";
    $csv .= qq{public,Table $table,c$_,"Gr\xC3\xB6\xC3\x9Fe, ""$table.$_""\nit's two lines"\r\n} for 1 .. 100;
}
append_to_file($node->basedir . '/descriptions.csv', $csv);

my $result = $node->json('\cd ' . abs_path($node->basedir) . "\n$example");
is($result->{aspects_written}, 3000, 'one apply writes them all');
is($node->query(<<~'SQL'), 3000, 'each to its column, as it was written');
    SELECT count(*) FROM catalog.columns
    WHERE description = format(E'Gr\u00F6\u00DFe, "%s.%s"\nit''s two lines', substr(mcp_ref_name(dataset), 7), substr(name, 2))
    SQL
$node->query('SELECT catalog_rollback($1)', $result->{changeset_id});
is($node->query('SELECT count(description) FROM catalog.columns'), 0, 'and one rollback takes them all back');

$node->query(<<~'SQL');
    CREATE ROLE curator;
    SELECT catalog_set_persona('curators', '{curator}', '{*}', capabilities => '{curate}');
    SET ROLE curator;
    SELECT catalog_define('tag', '{"name": "reviewed"}');
    SQL
is($node->query(q{SELECT count(*) FROM catalog_changes_since(0, 10000) WHERE written_by = 'curator'}), 1,
    'a curator who is no superuser can commit');

$node->verify_and_stop;
done_testing();

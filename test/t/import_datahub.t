# Imports from a mock DataHub: what an import leaves alone, what a second import changes, how malformed
# entities are handled, and how URNs in the catalog's texts are replaced.

use strict;
use warnings;

use CatalogTest;
use DataHubMock qw(dataset_urn entity);
use Test::More;

my $node = CatalogTest->launch('datahub');
my $mock = DataHubMock->new;

# The reference of a table, and then builders of DataHub's entities and aspects.
sub d { my ($table, $connection) = @_; return sprintf 'mcp:dataset:(trino,%s,hive.s.%s)', $connection // 'a', $table }
sub table { my ($name, %aspects) = @_; return entity(dataset_urn("hive.s.$name"), %aspects) }
sub described { my ($text) = @_; return (datasetProperties => { description => $text }) }
sub tagged { my @ids = @_; return (globalTags => { tags => [ map { { tag => "urn:li:tag:$_" } } @ids ] }) }
sub termed { my @ids = @_; return (glossaryTerms => { terms => [ map { { urn => "urn:li:glossaryTerm:$_" } } @ids ] }) }
sub fed_by { my @names = @_; return (upstreamLineage => { upstreams => [ map { { dataset => dataset_urn("hive.s.$_") } } @names ] }) }
sub term { my ($id, %info) = @_; return entity("urn:li:glossaryTerm:$id", glossaryTermInfo => \%info) }
sub folder { my ($id, $parent) = @_; return entity("urn:li:glossaryNode:$id", glossaryNodeInfo => { $parent ? (parentNode => "urn:li:glossaryNode:$parent") : () }) }

sub register {
    my ($connection, @tables) = @_;
    return $node->query('SELECT catalog_register($1, $2)', $connection,
        [ map { { path => [ 'hive', 's', $_ ], columns => [ { name => 'id', type => 'bigint' } ] } } @tables ]);
}

sub new_catalog {
    $node->query('DROP EXTENSION catalog; CREATE EXTENSION catalog');
    $node->add('a', 'trino', { url => 'http://127.0.0.1:9', paused => \1 });
    register('a', qw(orders refunds));
    return;
}

# Imports these entities, and returns the report.
sub import_of {
    my ($entities, %options) = @_;
    $mock->configure(entities => $entities);
    return $node->json('SELECT catalog_import_datahub($1, $2, $3)', $mock->url, 'secret', \%options);
}

sub value { my ($ref, $aspect) = @_; return $node->fetch($ref)->{aspects}{$aspect}{value} }
sub apply { my ($ref, $type, $detail) = @_; return $node->json('SELECT catalog_apply($1, $2)', $ref, { change_type => $type, detail => $detail })->{changeset_id} }
sub edges { return $node->query(q{SELECT string_agg(from_ref::text || '>' || to_ref::text, ' ' ORDER BY from_ref, to_ref) FROM catalog.lineage}) }
sub names { return $node->query(q{SELECT string_agg(name, ' ' ORDER BY name) FROM catalog.definitions}) }
sub found { my ($words) = @_; return $node->query(q{SELECT ref FROM catalog_find($1) WHERE mcp_ref_entity(ref) IN ('dataset', 'knowledge_page')}, $words) }
sub reasons { my ($report) = @_; return join "\n", map { "$_->{part}: $_->{reason}" } @{ $report->{parts_not_imported} } }

# Runs a subtest on a new catalog, and verifies the catalog's integrity afterwards.
sub check {
    my ($name, $body) = @_;
    return subtest $name => sub {
        new_catalog();
        $body->();
        is($node->query('SELECT * FROM catalog_verify()'), '', 'no integrity problem');
    };
}

check 'edits by people are kept, and what DataHub has dropped is removed' => sub {
    my $mine   = apply(d('orders'), 'update_description', 'Mine');
    my $report = import_of([ table('orders', described('Theirs'), tagged(qw(daily gold))), table('refunds', described('Old'), fed_by('orders')) ]);
    is_deeply($report->{kept}, [ { ref => d('orders'), aspect => 'description', written_by => 'postgres', imported_from => undef } ], 'the report lists the kept description');

    my @later = (table('orders', described('Theirs'), tagged('gold')));
    $report = import_of(\@later);
    is_deeply([ map { value(@{$_}) } [ d('orders'), 'description' ], [ d('orders'), 'tags' ], [ d('refunds'), 'description' ] ], [ 'Mine', ['gold'], undef ], 'values');
    is_deeply([ @{$report}{qw(aspects_written aspects_removed aspects_kept edges_removed)}, edges() ], [ 2, 1, 1, 1, '' ], 'counts');
    is_deeply([ map { found($_) } qw(gold daily) ], [ d('orders'), '' ], 'search finds only the remaining tag');
    $node->query('SELECT catalog_rollback($1)', $report->{changesets}[0]);
    is(edges(), d('orders') . '>' . d('refunds'), 'a rollback of its changeset brings the edge back');

    $node->query('SELECT catalog_rollback($1)', $mine);
    apply(d('orders'), 'remove_tag', $_) for qw(daily gold);
    $report = import_of(\@later);
    is(value(d('orders'), 'description'), 'Theirs', 'the import writes an aspect again once the edit is rolled back');
    is(value(d('orders'), 'tags'),        undef,    'tags that a person removed stay removed');

    apply(d('orders'), 'update_description', 'Mine again');
    like($node->error('SELECT catalog_rollback_import($1)', $report->{import_id}), qr/^55000.*later changeset/, 'a later edit stops a rollback');
    is(scalar @{ $node->json('SELECT catalog_rollback_import($1, true)', $report->{import_id})->{conflicts} }, 1, 'skip_conflicts lists it as a conflict');
};

check 'definitions keep their references' => sub {
    my $own = $node->query(q{SELECT catalog_define('glossary_term', '{"name": "Churn", "description": "Mine"}')});
    my @tag = (entity('urn:li:tag:t', tagProperties => { name => 'Gold' }));
    import_of([ @tag, folder('n'), term('1', name => 'Revenue', parentNode => 'urn:li:glossaryNode:n'), term('2', name => 'churn', definition => 'Theirs'),
            term('3', name => 'Taken up'), term('4', name => 'Unwanted'), table('orders', termed(1, 2), tagged('t')) ]);
    my ($revenue, $churn) = @{ value(d('orders'), 'glossary_terms') };
    is_deeply([ $churn->{ref}, value($own, 'description') ], [ $own, 'Mine' ], 'a term that exists already is used as it is');

    apply(d('refunds'), 'add_glossary_term', 'Taken up');
    $node->query(q{SELECT catalog_delete_definition('mcp:glossary_term:unwanted')});
    $tag[0]{tagProperties}{value}{name} = 'Platinum';
    my @renamed = (@tag, term('1', name => 'Sales'), term('4', name => 'Unwanted'), table('orders', termed(1, 4), tagged('t')));
    my $dry     = import_of(\@renamed, dry_run => \1);
    my $report  = import_of(\@renamed);
    is_deeply(value(d('orders'), 'glossary_terms'), [ { ref => $revenue->{ref}, name => 'Sales' } ], 'a rename keeps the reference');
    is($node->fetch('mcp:tag:Gold')->{display_name}, 'Platinum', 'a renamed tag gets a display name');
    is(names(), 'Churn Gold Sales Taken up', 'obsolete definitions are deleted unless in use, and one that a person deleted stays deleted');
    is_deeply([ map { @{$_}{qw(definitions_removed aspects_written)} } $dry ], [ 1, $report->{aspects_written} ], 'the dry run predicted the counts');

    import_of([]);
    is(names(), 'Churn Taken up', 'an empty DataHub leaves only what people wrote or use');
    $node->query(q{SELECT catalog_define('glossary_term', '{"name": "Revenue"}')});
    import_of(\@renamed);
    is(value(d('orders'), 'glossary_terms')->[0]{ref}, $revenue->{ref}, 'a deleted term returns with its reference, although its slug was taken');
};

check 'a tag that was in use before' => sub {
    my $tag = sub { my ($name) = @_; return import_of([ entity('urn:li:tag:t', tagProperties => { name => $name, description => 'Personal' }) ]) };
    apply(d('orders'), 'add_tag', 'pii');
    my @reports = map { $tag->($_) } qw(PII Private);
    is_deeply([ @{ $node->fetch('mcp:tag:pii') }{qw(name display_name)} ], [qw(pii Private)], 'is described and renamed');
    $node->query('SELECT catalog_rollback_import($1)', $_->{import_id}) for reverse @reports;
    is(names(), 'pii', 'and outlasts the rollbacks');
};

# Such a tag has no stored record, so the import makes one up as the previous value. With several tags, a record that
# was left in per-row scratch memory is overwritten by the next one, even on a server that does not clear freed memory.
check 'the history of several tags that were in use before' => sub {
    my @names = qw(bronze gold silver);
    apply(d('orders'), 'add_tag', $_) for @names;
    import_of([ map { entity("urn:li:tag:$_", tagProperties => { name => $_ }) } @names ]);
    import_of([ map { entity("urn:li:tag:$_", tagProperties => { name => "Tier $_" }) } @names ]);
    is_deeply($node->json(q{SELECT jsonb_agg(previous ORDER BY ref) FROM catalog.changes WHERE aspect = 'definition'}),
        [ map { { name => $_ } } @names ], 'each rename records the previous name of its own tag');
};

check 'parents' => sub {
    like(reasons(import_of([ folder('x', 'y'), folder('y', 'x'), folder('z', 'missing'), folder('p'), folder('q') ])),
        qr/under itself.*\n.*not imported/, 'a cyclic or missing parent is reported');
    $node->query(q{SELECT catalog_define('glossary_node', '{"ref": "mcp:glossary_node:p", "parent": "q"}')});
    like(reasons(import_of([ folder('p'), folder('q', 'p') ])), qr/under itself/, 'so is a cycle through a parent that a person set');
    is(import_of([ map { folder("deep$_", 'deep' . ($_ + 1)) } 100 .. 350 ])->{definitions}, 251, 'all definitions of a chain that is too deep are imported');
};

check 'a dry run gives the real report, even where that depends on its own writes' => sub {
    my $compare_with_dry_run = sub {
        my ($what, @estate) = @_;
        my ($dry,  $report) = map { import_of(\@estate, dry_run => $_) } \1, \0;
        is_deeply({ %{$dry}, %{$report}{qw(import_id dry_run changesets)} }, $report, $what);
        return $report;
    };
    $compare_with_dry_run->('two new tags that differ only in case', map { entity("urn:li:tag:$_") } qw(Same same));

    my @terms = map { term($_, parentNode => 'urn:li:glossaryNode:q') } 1 .. 5;
    import_of([ folder('p', 'q'), folder('q'), (map { term($_) } 1 .. 5), (map { entity("urn:li:tag:$_") } qw(Old New Idle)), table('orders', tagged(qw(Old Idle))) ]);
    my $report = $compare_with_dry_run->('parents that swap, and tags that are used without their entities', folder('p'), folder('q', 'p'), @terms, table('orders', tagged(qw(Old New))));
    is_deeply([ $report->{definitions_removed}, reasons($report), scalar @{ $report->{changesets} } ], [ 1, '', 3 ], 'the changes of parent share one changeset');
    is($node->error('SELECT catalog_rollback_import($1)', $report->{import_id}), '', 'which can be rolled back');

    import_of([ term('1'), table('orders', editableSchemaMetadata => { editableSchemaFieldInfo => [ { fieldPath => 'id', termed(1) } ] }) ]);
    $node->query('SELECT catalog_register($1, $2)', 'a', { path => [qw(hive s orders)], columns => [ { name => 'other', type => 'bigint' } ] });
    is($compare_with_dry_run->('a term on a dropped column')->{definitions_removed}, 0, 'keeps the term in use');
};

check 'unsupported aspects are reported' => sub {
    my $report = import_of([
            entity('urn:li:dataProduct:p', tagged('gold'), glossaryTerms => { terms => [] }),
            entity('urn:li:glossaryTerm:1', glossaryRelatedTerms => { isRelatedTerms => ['urn:li:glossaryTerm:2'] }),
            table('orders', deprecation => { deprecated => \1 }), table('refunds', deprecation => { deprecated => \0 }) ]);
    is_deeply([ map { $_->{part} } @{ $report->{parts_not_imported} } ], [qw(glossaryRelatedTerms.isRelatedTerms globalTags.tags deprecation.deprecated)], 'only those that have a value');
};

check 'the type of an owner' => sub {
    my @owners = ([ 'a', 'DATAOWNER', '__system__data_steward' ], [ 'b', 'CUSTOM', 'architect' ], [ 'c', 'BUSINESS_OWNER' ]);
    import_of([ table('orders', ownership => { owners => [ map { { owner => "urn:li:corpuser:$_->[0]", type => $_->[1], typeUrn => $_->[2] && "urn:li:ownershipType:$_->[2]" } } @owners ] }) ]);
    is_deeply([ map { $_->{type} } @{ value(d('orders'), 'owners') } ], [qw(DATA_STEWARD architect BUSINESS_OWNER)], 'comes from its URN first');
};

check 'dbt beside DataHub' => sub {
    my @estate = (table('orders', described('DataHub'), tagged('gold')));
    my %model  = (resource_type => 'model', database => 'hive', schema => 's', alias => 'orders', description => 'dbt');
    my $dbt    = sub { my (%options) = @_; $node->json('SELECT catalog_import_dbt($1, $2, $3)', 'a', { nodes => { m => \%model } }, \%options) };
    import_of(\@estate);
    is($dbt->()->{kept}[0]{imported_from}, 'datahub', 'dbt keeps what came from DataHub');
    $dbt->(overwrite => ['datahub']);
    import_of(\@estate);
    is_deeply([ map { value(d('orders'), $_) } qw(description tags) ], [ 'dbt', ['gold'] ], 'with overwrite, dbt replaces the aspects that it has');
    delete $model{description};
    $dbt->();
    import_of(\@estate);
    is(value(d('orders'), 'description'), 'DataHub', 'DataHub writes an aspect again after dbt drops it');
};

check 'connections and platforms' => sub {
    $node->add('b', 'trino', { url => 'http://127.0.0.1:9', paused => \1 });
    $node->add('pg', 'registered');
    register('b',  qw(orders refunds far));
    register('pg', qw(Orders orders));
    my @estate = (
        table('orders', described('Trino'), fed_by(qw(refunds far))),
        entity(dataset_urn('hive.s.Orders', 'PROD', 'postgres'), described('PostgreSQL')),
        entity('urn:li:dataProduct:p', dataProductProperties => { assets => [ map { { destinationUrn => $_ } } dataset_urn('hive.s.far'), dataset_urn('hive.s.orders', 'PROD', 'postgres') ] }));
    import_of(\@estate);
    is(edges(), join(' ', d('refunds') . '>' . d('orders'), d('far', 'b') . '>' . d('orders'), d('far', 'b') . '>' . d('orders', 'b'), d('refunds', 'b') . '>' . d('orders', 'b')),
        'an edge crosses connections only if its own lacks the upstream table');

    import_of(\@estate, platform => 'postgres', connection => 'pg');
    is($node->query(q{SELECT string_agg(concat_ws(' ', connection, name, description), ', ' ORDER BY ref) FROM catalog.datasets WHERE description <> ''}),
        'pg Orders PostgreSQL, a orders Trino, b orders Trino', 'each platform is imported into its own connections, preferring the exact name');
    is($node->fetch('mcp:data_product:p')->{member_count}, 2, 'a product has the assets of both');
    is(import_of(\@estate)->{aspects_written}, 0, 'and neither import undoes the other');

    import_of([], connection => 'a');
    is_deeply([ map { value(d('orders', $_), 'description') } qw(a b) ], [ undef, 'Trino' ], 'an import onto one connection leaves the others alone');
    $node->query(q{SELECT catalog_drop_connection('b'); SELECT catalog_purge('b')});
    is($node->query(q{SELECT count(*) FROM catalog_store.changeset WHERE effects::text LIKE '%(trino,b,%'}), 0, 'a purge removes its edges from the changesets');
};

check 'platform instances and catalog_mapping' => sub {
    my $instance = { instance => 'urn:li:dataPlatformInstance:(urn:li:dataPlatform:trino,eu.prod)' };
    import_of([ entity(dataset_urn('eu.prod.hive.s.orders'), described('Learnt')), table('refunds', described('Bare')),
            entity(dataset_urn('eu.prod.z.z.z'), dataPlatformInstance => $instance) ], platform_instance => 'hive');
    is_deeply([ map { value(d($_), 'description') } qw(orders refunds) ], [qw(Learnt Bare)], 'a dotted instance that a later entity declares, and an instance named like the catalog');
    import_of([ entity(dataset_urn('other.s.orders'), described('Swapped')), table('orders', described('No')) ], catalog_mapping => { hive => 'other', other => 'hive' });
    is(value(d('orders'), 'description'), 'Swapped', 'a mapping is applied once');
};

check 'an invalid item is reported, and the rest is imported' => sub {
    my $report = import_of([
            entity('urn:li:dataset:broken'), entity('urn:li:tag:old', status => { removed => \1 }),
            (map { entity("urn:li:tag:$_", tagProperties => { name => $_ eq 'one' ? 'Same' : 'same' }) } qw(one two)),
            table('orders', described('x' x 1_100_000), tagged('old', 'y' x 200, "two\nlines", qw(one two)), termed('unknown'),
                institutionalMemory => { elements => [ { url => 'javascript:alert(1)' }, { url => 'https://wiki.example.com' } ] }),
            table('refunds', described("a\0b"), ownership => { owners => 7 }, globalTags => { tags => [ undef, 3, {} ] }, schemaMetadata => { fields => [ { fieldPath => '[version=2.0].[type=' } ] })]);
    is_deeply(value(d('orders'), 'tags'), [ 'two lines', 'Same' ], 'tags');
    is(scalar @{ value(d('orders'), 'documentation') }, 1, 'links');
    is(value(d('refunds'), 'description'), "a\x{FFFD}b", 'a NUL');
    like(reasons($report), $_, "reported: $_") for qr/description: it is larger/, qr/tags: y+: .*longer than 128/, qr/old: its definition is not imported/,
      qr/unknown: the source has no such/, qr/javascript.*no http/, qr/another tag has its name/;
    is(scalar @{ $report->{not_imported} }, 2, 'as are the malformed URN and the removed tag');
};

check 'a page that is too large is requested again with fewer entities' => sub {
    my @wide = map { table("wide$_", described('x' x 500_000)) } 1 .. 10;
    my $report = import_of([ @wide, table('orders', described('First')), entity(dataset_urn('z.hive.s.refunds'), described('Last')) ], platform_instance => 'z');
    is_deeply([ scalar @{ $report->{not_imported} }, map { value(d($_), 'description') } qw(orders refunds) ], [ 10, 'First', 'Last' ], 'each record is read once');
};

check 'queries, incidents and documents' => sub {
    my ($orders, $refunds) = map { dataset_urn("hive.s.$_") } qw(orders refunds);
    my @estate = (
        entity('urn:li:query:q', queryProperties => { source => 'MANUAL', statement => { value => "SELECT 1\nFROM t" } }, querySubjects => { subjects => [ map { { entity => $_ } } $orders, $refunds ] }),
        entity('urn:li:incident:i', incidentInfo => { type => 'VOLUME', entities => [$orders], status => { state => 'RESOLVED', message => 'Reloaded' } }),
        entity('urn:li:document:d', documentInfo => { title => 'Runbook', contents => { text => 'Steps' }, status => { state => 'PUBLISHED' }, relatedAssets => [ { asset => $orders } ] }));
    import_of(\@estate);
    is(value(d('orders'), 'curated_queries')->[0]{name}, 'SELECT 1 FROM t', 'a query without a name');
    is_deeply([ @{ value(d('orders'), 'incidents')->[0] }{qw(title status resolution)} ], [qw(VOLUME resolved Reloaded)], 'an incident');

    $node->query(q{CREATE ROLE reader; SELECT catalog_set_persona('p', '{reader}', '{a}'), catalog_alter_connection('a', '{"governed": true}'), catalog_grant($1, 'reader', 'read')}, d('orders'));
    is($node->query(q{SET ROLE reader; SELECT string_agg(aspect, ' ' ORDER BY aspect) FROM catalog.aspects}), 'context_documents incidents', 'a query is hidden if it also reads a hidden table');

    $mock->configure(faults => [ { type => 'document', status => 400, body => 'EntityRegistry' } ]);
    is(import_of(\@estate)->{aspects_written}, 0, 'documents that could not be read are not removed');
    $mock->configure(faults => []);
};

check 'URNs become references' => sub {
    my $orders = dataset_urn('hive.s.orders');
    my ($column, $user, $absent) = ("urn:li:schemaField:($orders,ID)", 'urn:li:corpuser:someone', dataset_urn('hive.s.absent'));
    my $text   = "See $orders, `$column`, urn:li:tag:t and $user.";
    my $wanted = sprintf 'See %s, `mcp:column:(trino,a,hive.s.orders,id)`, mcp:tag:"Gold Tier" and %s.', d('orders'), $user;
    my @records = map { $node->query('SELECT catalog_capture($1)', { entity => $_, text => $text, refs => [ $orders, d('orders'), $absent ],
                suggested_changes => [ { change_type => 'add_tag', ref => $column, detail => 'urn:li:tag:t' } ] }) } qw(insight memory);
    my $page = $node->query('SELECT catalog_write_page($1)', { title => 'Guide', summary => $text, body => $text, references => ['urn:li:glossaryTerm:1'] });
    my $note = $node->json('SELECT catalog_apply($1, $2, $3)', d('refunds'), { change_type => 'add_tag', detail => 'x' }, { note => $text })->{changeset_id};
    my $call = $node->query('SELECT catalog_record_call($1, $2)', 'a', "SELECT 1 -- $text");

    my @estate = (term('1', name => 'Revenue'), entity('urn:li:tag:t', tagProperties => { name => 'Gold Tier' }));
    my $dry    = import_of(\@estate, dry_run => \1);
    is($node->fetch($_)->{text}, $text, 'a dry run leaves the text alone') for @records;
    is(found('PROD'), $page, 'search finds the page by the words of its URNs');
    my $report = import_of(\@estate);
    is_deeply([ map { $_->{references_rewritten} } $dry, $report ], [ 16, 16 ], 'each URN counts once in a row');

    for my $record (map { $node->fetch($_) } @records) {
        is_deeply([ @{$record}{qw(text refs unresolved_refs)}, $record->{suggested_changes}[0]{detail} ],
            [ $wanted, [ d('orders'), 'mcp:column:(trino,a,hive.s.orders,id)' ], [$absent], 'mcp:tag:Gold Tier' ], $record->{entity});
    }
    my $fetched = $node->fetch($page);
    is_deeply([ @{$fetched}{qw(summary body unresolved_references)}, scalar @{ $fetched->{references} } ], [ $wanted, $wanted, [$user], 4 ], 'the page');
    is_deeply([ map { found($_) } qw(PROD tier) ], [ '', $page ], 'after the import, search finds it by the words of its references');
    is($node->error('SELECT catalog_write_page($1)', { ref => $page, title => 'Edited' }), '', 'which can still be edited');
    is($node->query('SELECT note FROM catalog.changesets WHERE id = $1', $note), $wanted, 'the changeset');
    is($node->fetch($call)->{sql}, "SELECT 1 -- $wanted", 'the call');
    is_deeply([ map { "$_->{table} $_->{row}" } grep { $_->{urn} eq $user } @{ $report->{unresolved_urns} } ],
        [ 'catalog.insights 1', 'catalog.memories 2', 'catalog.pages 1', "catalog.changesets $note", 'catalog.calls 1' ], 'unresolved URNs are listed with table and row');
    is_deeply([ @{ import_of(\@estate) }{qw(references_rewritten changesets)} ], [ 0, [] ], 'a second import has nothing to rewrite');

    $node->query('SELECT catalog_rollback_import($1, true)', $report->{import_id});
    is(scalar @{ $node->fetch($records[0])->{unresolved_refs} }, 3, 'a rollback brings the URNs among the refs back');
};

check 'a URN in a web address stays' => sub {
    my ($orders, $refunds) = map { dataset_urn("hive.s.$_") } qw(orders refunds);
    my $link  = "https://datahub.example/dataset/$orders/Schema";
    my @texts = map { s/LINK/$link/r } 'LINK NAME', '[here](LINK),NAME', '[LINK](NAME)', '<LINK>NAME', q{('LINK','NAME')},
      "NAME, http://[::1]:9002/search?a=$orders&b=$orders", "[here](/dataset/$orders) NAME";
    my @records = map { $node->query('SELECT catalog_capture($1)', { entity => 'memory', text => s/NAME/$refunds/r }) } @texts;
    my $insight = $node->query('SELECT catalog_capture($1)',
        { text => 'Link it', refs => [ d('orders') ], suggested_changes => [ { change_type => 'add_documentation', target => $link } ] });
    my $page = $node->query('SELECT catalog_write_page($1)', { title => 'Guide', body => "$link $refunds" });

    is_deeply(import_of([])->{unresolved_urns}, [], 'it is not reported as unresolved');
    is($node->fetch($records[$_])->{text}, $texts[$_] =~ s/NAME/d('refunds')/er, $texts[$_]) for keys @texts;
    is($node->fetch($insight)->{suggested_changes}[0]{target}, $link, 'a suggested link');

    my $cited = sub { my $got = $node->fetch($page); return [ @{$got}{qw(body unresolved_references)}, scalar @{ $got->{references} } ] };
    is_deeply($cited->(), [ "$link " . d('refunds'), [], 2 ], 'a page keeps its link, and cites the table');
    $node->query('SELECT catalog_write_page($1)', { ref => $page, title => 'Edited' });
    is_deeply($cited->(), [ "$link " . d('refunds'), [], 2 ], 'also after an edit');
    is_deeply([ @{ import_of([]) }{qw(references_rewritten changesets)} ], [ 0, [] ], 'a second import has nothing to rewrite');
};

$node->verify_and_stop;
done_testing();

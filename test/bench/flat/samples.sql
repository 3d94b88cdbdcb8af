-- The values that <name> stands for in reads.txt.  Each caller runs this, so that it gets a call and a request of its own.
SELECT jsonb_build_object(
    'dataset', table_ref(9900),
    'earlier_dataset', table_ref(2000),
    'next_dataset', table_ref(9901),
    'uncurated_dataset', table_ref(9998),
    'column', mcp_column(table_ref(9900), 'id'),
    'schema', mcp_space('trino', 'estate', '{mart,area_99}'),
    'profiled', catalog_resolve('public.orders'),
    'document', (SELECT ref FROM catalog.documents),
    'term', term, 'term_id', mcp_ref_name(term),
    'node', (SELECT ref FROM catalog.definitions WHERE entity = 'glossary_node'),
    'domain', (SELECT ref FROM catalog.definitions WHERE entity = 'domain' AND name = 'Domain 9'),
    'page', (SELECT ref FROM catalog.pages WHERE slug = 'guide-9900'),
    'insight', insight.ref, 'insight_id', insight.id,
    'call', call.ref, 'call_id', call.id,
    'changeset', (SELECT min(changeset_id) FROM catalog_history(table_ref(9900))),
    'access_request', (SELECT min(id) FROM catalog.access_requests),
    'job', (SELECT max(id) FROM catalog.jobs),
    'import', (SELECT min(id) FROM catalog.imports))
FROM (SELECT ref AS term FROM catalog.definitions WHERE entity = 'glossary_term' AND name = 'Term 990') term,
     (SELECT ref, id FROM catalog.insights WHERE table_ref(9900) = ANY (refs) ORDER BY id LIMIT 1) insight,
     (SELECT ref, id FROM catalog.calls ORDER BY id LIMIT 1) call;

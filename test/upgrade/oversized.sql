-- Values that 0.1.0 accepted, and that later releases refuse.  The variable "copies" is how many numbers of 131,001
-- digits each list has.  A dump works with 20 of them, and fails with 8,300.

SELECT ('[' || repeat('1e131000,', :copies - 1) || '1e131000]') AS numbers, 't' || :copies AS name \gset
SELECT catalog_register('lake', jsonb_build_object('path', ARRAY[:'name'])) ->> 'ref' AS ref \gset

SELECT FROM catalog_apply(:'ref', '{"change_type": "set_structured_property", "target": "kept", "detail": 1}');
SELECT FROM catalog_apply(:'ref', jsonb_build_object('change_type', 'set_structured_property', 'target', 'huge', 'detail', :'numbers'::jsonb));
SELECT FROM catalog_apply(:'ref', '{"change_type": "set_structured_property", "target": "later", "detail": 2}');

SELECT FROM unnest(ARRAY[:'numbers', repeat('[', 5000) || repeat(']', 5000)]::jsonb[]) AS detail,
            catalog_capture(jsonb_build_object('text', 'Look', 'suggested_changes', jsonb_build_object('change_type', 'add_tag', 'detail', detail)));
SELECT FROM catalog_review(catalog_capture('{"text": "Look"}'), 'reject', repeat('x', 2000000));

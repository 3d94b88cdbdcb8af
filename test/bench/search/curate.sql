-- Gives every fifth dataset one of 50 tags, so that searches have a tag facet to count.
SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object('ref', ref, 'change_type', 'add_tag', 'detail', 'label' || id / 5 % 50))) -> 'changes_applied'
FROM catalog_store.dataset WHERE id % 5 = 0;

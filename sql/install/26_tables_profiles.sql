-- Tables: profiles and quality.

CREATE TABLE catalog_store.dataset_quality (
    dataset_id bigint PRIMARY KEY,
    score double precision NOT NULL CHECK (score BETWEEN 0 AND 1)
);
COMMENT ON TABLE catalog_store.dataset_quality IS 'the quality score of each dataset that was profiled or checked';

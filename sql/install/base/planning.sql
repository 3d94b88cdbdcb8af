-- Functions that a view puts in its WHERE clause so that a query of it can use an index.  They are always true.
--
-- The public views are security barriers.  PostgreSQL pushes leakproof filters into those, but not ORDER BY or LIMIT,
-- and it cannot look up a computed column in an index.  src/planner/ supplies both.

CREATE FUNCTION catalog_store.plan_takes_order(internal) RETURNS internal
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_plan_takes_order';
COMMENT ON FUNCTION catalog_store.plan_takes_order IS 'planner support for catalog.takes_order';

-- It has an effect if the query reads only this view, sorts by its columns, and has a constant LIMIT.  The view must
-- not group, sort or be a UNION itself.  If it were IMMUTABLE, the planner would call it in place of its support.
CREATE FUNCTION catalog.takes_order() RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE SUPPORT catalog_store.plan_takes_order AS 'MODULE_PATHNAME', 'catalog_takes_order';
COMMENT ON FUNCTION catalog.takes_order IS 'for the views: plans the view with the ORDER BY and LIMIT of the query that reads it';

-- The id must be indexed.  It is for a view of which a caller sees few rows, and finds them through that index.
CREATE FUNCTION catalog.takes_order_or(id bigint) RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE SUPPORT catalog_store.plan_takes_order AS 'MODULE_PATHNAME', 'catalog_takes_order';
COMMENT ON FUNCTION catalog.takes_order_or IS 'for the views: takes_order, which sorts by this id if the query has a LIMIT but no order or filter';

CREATE FUNCTION catalog_store.plan_takes_unique_order(internal) RETURNS internal
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_plan_takes_unique_order';
COMMENT ON FUNCTION catalog_store.plan_takes_unique_order IS 'planner support for catalog.takes_unique_order';

-- The view does not take the sort keys that follow its first column.  So it computes costly columns only for the rows of
-- the page, even if the query sorts by all columns, as /api/v1/views does.
CREATE FUNCTION catalog.takes_unique_order() RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE SUPPORT catalog_store.plan_takes_unique_order AS 'MODULE_PATHNAME', 'catalog_takes_order';
COMMENT ON FUNCTION catalog.takes_unique_order IS 'for the views: takes_order, for a view whose first column is unique';

CREATE FUNCTION catalog_store.plan_implied(internal) RETURNS internal
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_plan_implied';
COMMENT ON FUNCTION catalog_store.plan_implied IS 'planner support for catalog.implied';

-- "shown" is the expression of one of the view's columns.  "condition" must be true of every row of the view, have no
-- subquery, and raise no error whatever value stands in place of "shown".
CREATE FUNCTION catalog.implied(shown anyelement, condition boolean) RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE SUPPORT catalog_store.plan_implied AS 'MODULE_PATHNAME', 'catalog_implied';
COMMENT ON FUNCTION catalog.implied IS
    'for the views: if a query compares a column with a value, adds the condition with that value in place of the column';

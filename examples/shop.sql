-- A small web shop, for "make demo".  Every row is generated, and the same on each run.

SELECT setseed(0.42) \g /dev/null

CREATE SCHEMA sales;
CREATE SCHEMA inventory;
CREATE SCHEMA reporting;

CREATE TABLE inventory.categories (
    id smallint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);
COMMENT ON TABLE inventory.categories IS 'The departments of the shop';

CREATE TABLE inventory.products (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sku varchar(12) NOT NULL UNIQUE,
    category_id smallint NOT NULL REFERENCES inventory.categories,
    name text NOT NULL,
    price numeric(8, 2) NOT NULL CHECK (price > 0),
    discontinued boolean NOT NULL DEFAULT false
);
COMMENT ON TABLE inventory.products IS 'Everything that is or was for sale';
COMMENT ON COLUMN inventory.products.price IS 'Today''s list price in euros, with VAT';

CREATE TABLE inventory.stock (
    product_id integer REFERENCES inventory.products,
    warehouse text,
    on_hand integer NOT NULL CHECK (on_hand >= 0),
    PRIMARY KEY (product_id, warehouse)
);
COMMENT ON TABLE inventory.stock IS 'Units on the shelves, counted every night';

CREATE TABLE sales.customers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email text NOT NULL UNIQUE,
    phone text,
    country char(2) NOT NULL,
    signed_up_on date NOT NULL
);
COMMENT ON TABLE sales.customers IS 'One row for each account';
COMMENT ON COLUMN sales.customers.country IS 'ISO 3166 code of the billing address';

CREATE TABLE sales.orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES sales.customers,
    placed_at timestamptz NOT NULL,
    status text NOT NULL CHECK (status IN ('paid', 'shipped', 'returned'))
);
COMMENT ON TABLE sales.orders IS 'One row for each checkout';
COMMENT ON COLUMN sales.orders.status IS 'paid, shipped or returned';

CREATE TABLE sales.order_lines (
    order_id bigint REFERENCES sales.orders,
    line smallint,
    product_id integer NOT NULL REFERENCES inventory.products,
    quantity smallint NOT NULL,
    unit_price numeric(8, 2) NOT NULL,
    PRIMARY KEY (order_id, line)
);
COMMENT ON TABLE sales.order_lines IS 'What each order holds';
COMMENT ON COLUMN sales.order_lines.unit_price IS 'The price in euros when the order was placed';

CREATE TABLE sales.page_views (
    viewed_at timestamptz NOT NULL,
    customer_id bigint,
    product_id integer NOT NULL
) PARTITION BY RANGE (viewed_at);
CREATE TABLE sales.page_views_h1 PARTITION OF sales.page_views FOR VALUES FROM (MINVALUE) TO ('2026-07-01');
CREATE TABLE sales.page_views_h2 PARTITION OF sales.page_views FOR VALUES FROM ('2026-07-01') TO (MAXVALUE);
COMMENT ON TABLE sales.page_views IS 'Visits to product pages';
COMMENT ON COLUMN sales.page_views.customer_id IS 'Null for a visitor who is not signed in';

CREATE TABLE sales.carts (customer_id bigint, product_id integer, quantity smallint);
COMMENT ON TABLE sales.carts IS 'Open carts, until the storefront kept them itself';

INSERT INTO inventory.categories (name) VALUES ('Kitchen'), ('Garden'), ('Office');

INSERT INTO inventory.products (sku, category_id, name, price)
SELECT upper(left(item, 3) || '-' || left(colour, 3)), category, colour || ' ' || item, price
FROM (VALUES (1, 'kettle', 39.90), (1, 'teapot', 24.50), (1, 'apron', 14.00), (2, 'watering can', 18.90),
             (2, 'planter', 27.00), (2, 'hammock', 79.00), (3, 'desk lamp', 45.00), (3, 'notebook', 6.50))
         AS items (category, item, price),
     unnest(ARRAY['Red', 'Green', 'Blue', 'White', 'Yellow']) AS colour;

INSERT INTO inventory.stock
SELECT id, warehouse, floor(random() * 120) FROM inventory.products, unnest(ARRAY['Lyon', 'Leipzig']) AS warehouse;

INSERT INTO sales.customers (email, phone, country, signed_up_on)
SELECT format('customer%s@example.com', n),
       CASE WHEN random() < 0.6 THEN '+44 7700 900' || to_char(n, 'FM000') END,
       (ARRAY['DE', 'DE', 'FR', 'GB', 'NL', 'ES'])[1 + floor(random() * 6)],
       date '2025-01-01' + floor(random() * 365)::integer
FROM generate_series(1, 500) AS n;

INSERT INTO sales.orders (customer_id, placed_at, status)
SELECT 1 + floor(500 * random() ^ 2), timestamptz '2026-01-01Z' + (n + random()) * interval '150 minutes',
       CASE WHEN n > 2950 THEN 'paid' WHEN random() < 0.05 THEN 'returned' ELSE 'shipped' END
FROM generate_series(1, 3000) AS n;

INSERT INTO sales.order_lines
SELECT o.id, line, p.id, 1 + floor(3 * random() ^ 3), p.price
FROM sales.orders o
CROSS JOIN generate_series(1, 1 + o.id % 3) AS line
JOIN inventory.products p ON p.id = 1 + abs(hashint8(o.id * 4 + line) % 40);

INSERT INTO sales.page_views
SELECT timestamptz '2026-01-01Z' + random() * interval '312 days',
       CASE WHEN random() < 0.4 THEN 1 + floor(random() * 500) END, 1 + floor(random() * 40)
FROM generate_series(1, 20000);

CREATE VIEW reporting.order_totals AS
SELECT o.id AS order_id, o.customer_id, o.placed_at, sum(l.quantity * l.unit_price) AS total
FROM sales.orders o JOIN sales.order_lines l ON l.order_id = o.id
WHERE o.status <> 'returned'
GROUP BY o.id;
COMMENT ON VIEW reporting.order_totals IS 'The value of each order that was not returned';

CREATE MATERIALIZED VIEW reporting.daily_revenue AS
SELECT t.placed_at::date AS day, c.country, count(*) AS orders, sum(t.total) AS revenue
FROM reporting.order_totals t JOIN sales.customers c ON c.id = t.customer_id
GROUP BY 1, 2;
COMMENT ON MATERIALIZED VIEW reporting.daily_revenue IS 'Revenue in euros by day and country';

CREATE VIEW reporting.customer_value AS
SELECT c.id AS customer_id, c.email, c.country, count(*) AS orders, sum(t.total) AS lifetime_value
FROM sales.customers c JOIN reporting.order_totals t ON t.customer_id = c.id
GROUP BY c.id;
COMMENT ON VIEW reporting.customer_value IS 'What each customer has spent so far';

CREATE VIEW reporting.monthly_revenue AS
SELECT date_trunc('month', day)::date AS month, sum(orders) AS orders, sum(revenue) AS revenue
FROM reporting.daily_revenue
GROUP BY 1;
COMMENT ON VIEW reporting.monthly_revenue IS 'Revenue in euros by month';

ANALYZE;

CREATE DATABASE sales;
CREATE DATABASE web;

CREATE TABLE sales.products (
  sku STRING PRIMARY KEY, name STRING NOT NULL, category STRING, list_price DECIMAL(10, 2) COMMENT 'In euros, before tax'
) COMMENT 'What the shop sells';
-- Add the catalogue
INSERT INTO sales.products VALUES
  ('P-1', 'Touring kayak', 'Boats', 899.00), ('P-2', 'Open canoe', 'Boats', 1249.00), ('P-3', 'Carbon paddle', 'Paddles', 189.90),
  ('P-4', 'Ash paddle', 'Paddles', 74.50), ('P-5', 'Buoyancy vest', 'Safety', 99.90), ('P-6', 'Throw line', 'Safety', 35.00),
  ('P-7', 'Dry bag, 20 l', 'Luggage', 24.90), ('P-8', 'River atlas', 'Books', 29.00);

CREATE TABLE sales.orders (
  order_id BIGINT PRIMARY KEY, ordered_on DATE NOT NULL, region STRING, sku STRING, quantity INT,
  amount DECIMAL(10, 2) COMMENT 'In euros, before tax', status STRING, note STRING
) COMMENT 'One row for each order';
-- Load April's orders
INSERT INTO sales.orders
SELECT 1000 + value, CAST(DATE '2026-04-01' + (value - 1) / 40 AS DATE), ['EU', 'US', 'EU', 'APAC', 'UK'][1 + value * 7 / 3 % 5], sku,
  1 + value * 11 / 7 % 4, list_price * (1 + value * 11 / 7 % 4), IF(value % 23 = 0, 'returned', 'shipped'),
  CASE WHEN value % 17 = 0 THEN 'Gift wrap' WHEN value % 97 = 0 THEN 'Test order' END
FROM generate_series(1, 1200) JOIN sales.products ON sku = 'P-' || (1 + value * value / 3 % 8);
-- Record late returns
UPDATE sales.orders SET status = 'returned' WHERE order_id % 41 = 0;
ALTER TABLE sales.orders CREATE TAG close-of-april;
-- Load May's orders
INSERT INTO sales.orders
SELECT order_id + 1200, CAST(ordered_on + 30 AS DATE), region, sku, quantity, amount, IF(order_id > 2100, 'open', 'shipped'), note FROM sales.orders;

ALTER TABLE sales.orders CREATE BRANCH fix-eu-prices;
-- Apply the EU discount on safety gear
UPDATE sales.orders@branch(fix-eu-prices) SET amount = amount * 0.9 WHERE region = 'EU' AND sku IN ('P-5', 'P-6');
-- Remove test orders
DELETE FROM sales.orders@branch(fix-eu-prices) WHERE note = 'Test order';

CREATE TABLE web.page_views (viewed_at TIMESTAMP(3), page STRING, seconds INT, day DATE) COMMENT 'A table with no key' PARTITIONED BY (day);
-- Load three days of page views
INSERT INTO web.page_views
SELECT to_timestamp_seconds(1777593600 + value * 13), ['/', '/boats', '/paddles', '/safety', '/basket'][1 + value * value / 7 % 5],
  3 + value * 37 % 240, CAST(to_timestamp_seconds(1777593600 + value * 13) AS DATE)
FROM generate_series(1, 19900);

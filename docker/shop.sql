-- The stack's sample data, and a user who may only read it and follow its changes.
CREATE TABLE customers (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL,
  email text
);

CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  customer_id bigint NOT NULL REFERENCES customers,
  status text NOT NULL,
  total numeric(10, 2) NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO customers (name, email)
SELECT 'Customer ' || n, 'customer' || n || '@example.com' FROM generate_series(1, 1000) n;

INSERT INTO orders (customer_id, status, total, created_at)
SELECT 1 + n % 1000, (ARRAY['placed', 'paid', 'shipped'])[1 + n % 3], 5 + n % 9973 / 100.0, now() - n * interval '1 minute'
FROM generate_series(1, 20000) n;

CREATE USER ferry REPLICATION PASSWORD 'ferry';
GRANT SELECT ON ALL TABLES IN SCHEMA public TO ferry;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO ferry;
CREATE PUBLICATION lakeferry_shop FOR TABLES IN SCHEMA public WITH (publish_via_partition_root = true);

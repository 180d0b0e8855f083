-- SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
-- Spreads pgbench's accounts over 100 partitions. A generic plan locks them all, whichever it reads.
ALTER TABLE pgbench_accounts RENAME TO unpartitioned;
ALTER TABLE unpartitioned DROP CONSTRAINT pgbench_accounts_pkey;
CREATE TABLE pgbench_accounts (LIKE unpartitioned, PRIMARY KEY (aid)) PARTITION BY HASH (aid);
SELECT format('CREATE TABLE accounts_%s PARTITION OF pgbench_accounts FOR VALUES WITH (MODULUS 100, REMAINDER %s)', n, n)
FROM generate_series(0, 99) AS n \gexec
INSERT INTO pgbench_accounts SELECT * FROM unpartitioned;
DROP TABLE unpartitioned;

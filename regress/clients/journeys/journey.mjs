import assert from "node:assert/strict";
import pg from "pg";

const pool = new pg.Pool();
await pool.query("create table t (id serial primary key, s text, at timestamptz, d date, j jsonb, a int[], b bytea, ok bool)");
const row = { s: "it's é", at: new Date("2020-02-29T01:02:03.004Z"), j: { k: [1] }, a: [1, null], b: Buffer.from([0, 255]), ok: true };
const insert = { name: "insert", text: "insert into t (s, at, j, a, b, ok, d) values ($1, $2, $3, $4, $5, $6, $7) returning id" };
await Promise.all([1, 2, 3, 4].map(() => pool.query({ ...insert, values: [...Object.values(row), row.at] })));
const { rows } = await pool.query("select s, at, j, a, b, ok from t where id = any($1) limit $2", [[1, 2, 3], 2]);
assert.deepEqual(rows, [row, row]);

const client = await pool.connect();
await client.query("begin");
await client.query("delete from t");
await assert.rejects(client.query("select nothing from t"), { code: "42703", position: "8" });
await client.query("rollback");
assert.equal((await client.query("select count(*) from t")).rows[0].count, "4");
client.release();
await pool.end();

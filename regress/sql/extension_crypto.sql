-- pgcrypto and uuid-ossp.
create extension pgcrypto;
create extension "uuid-ossp";
select a, digest('abc', a), left(hmac('abc'::bytea, 'key', a)::text, 20) from unnest('{md5,sha1,sha224,SHA256,sha384}'::text[]) a;
select md5(digest('', 'sha512'));
select digest('abc', 'sha0');
select s, crypt('sécret', s), crypt('', s) from unnest(array['$1$abc', '$1$abcdefghijk$x', '$2a$04$abcdefghijklmnopqrstuu']) s;
select crypt(repeat('x', 72), s) = crypt(repeat('x', 80), s) from gen_salt('bf') s;
select m, length(h), crypt('secret', h) = h as accepted, crypt('Secret', h) = h as refused from unnest('{bf,md5}'::text[]) m, crypt('secret', gen_salt(m)) h;
select crypt('a', '');
select gen_salt('bf', 3);
select gen_salt('rot13');
select gen_random_bytes(0);
select count(distinct gen_random_bytes(8)), count(distinct gen_salt('bf')), count(distinct uuid_generate_v1()), count(distinct uuid_generate_v1mc()), count(distinct uuid_generate_v4())
from generate_series(1, 3000);
select uuid_nil(), uuid_ns_dns(), uuid_ns_url(), uuid_ns_oid(), uuid_ns_x500();
select uuid_generate_v3(uuid_ns_url(), 'é'), uuid_generate_v5(uuid_ns_oid(), '');

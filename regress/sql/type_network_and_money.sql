-- Network addresses and money.
\set VERBOSITY sqlstate
CREATE TABLE hosts (address inet PRIMARY KEY, net cidr, mac macaddr) DISTRIBUTED BY (address);
INSERT INTO hosts VALUES ('10.1.2.3/8', '10', '08-00-2b-01-02-03'), ('10.1.2.3', '10.1.2', '0800.2b01.0204'),
  ('9.255.0.1/16', '192.168', '08002b:010205'), ('::ffff:1.2.3.4', '2001:db8::/32', '8:0:2b:1:2:6'), ('::4.3.2.1/24', '0x0a01', NULL);
INSERT INTO hosts VALUES ('10.1.2.3/32');
SELECT address, address::text, host(address), netmask(address), hostmask(address), broadcast(address), net, abbrev(net), mac, mac::macaddr8
FROM hosts ORDER BY address;
SELECT h.address, n.net FROM hosts h JOIN hosts n ON h.address <<= n.net ORDER BY 1, 2;
SELECT min(address), max(net), count(DISTINCT net) FROM hosts;
SELECT address FROM hosts WHERE address > '10.0.0.0/8' AND address < '11.0.0.0/8' ORDER BY 1;
SELECT abbrev(c) FROM unnest('{::/0,10:23::f1,10:23::8000/113,2001:db8::/32,2001:db8::/48,2001:db8:0:1::/64,2000::/8,0.0.0.0/0}'::cidr[]) c;
SELECT '10.1'::inet;
SELECT '10.1.2.3/8'::cidr;
SELECT '10.1.2.3/33'::inet;
SELECT inet '255.255.255.255' + 1;
SELECT inet '::1' & '1.2.3.4';
SELECT '08:00:2b:01:02'::macaddr;
SELECT '08:00:2b:01:02:03:04:05'::macaddr8::macaddr;
SELECT '08002b-0102030405'::macaddr8, trunc('08:00:2b:01:02:03:04:05'::macaddr8), inet_send('10.1.2.3/8'), cidr_send('::/0');
SELECT to_json(h) FROM hosts h WHERE address = '10.1.2.3';
DROP TABLE hosts;

CREATE TABLE prices (item int, price money DEFAULT 0);
INSERT INTO prices VALUES (1, '$1,234.565'), (1, 2), (2, 2.345), (2, '(0.5)'), (3, NULL);
SELECT item, sum(price), min(price), max(price)::numeric, sum(price) / 3, sum(price) * 1.5, to_json(max(price)) FROM prices GROUP BY 1 ORDER BY 1;
SELECT price, sum(price) OVER (ORDER BY price ROWS 1 PRECEDING) FROM prices ORDER BY price;
SELECT cash_words(x) FROM unnest('{0,1,-1000000.1,113.2,1234567.89,120}'::money[]) x;
SELECT '92233720368547758.07'::money + '0.01';
SELECT '92233720368547758.07'::money * 2;
SELECT '1'::money / 0;
SELECT '1x'::money;
SELECT price + 1 FROM prices;
DROP TABLE prices;

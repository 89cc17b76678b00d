-- What tools look up: pseudo-types, settings, operators, casts, and the functions behind them.
select t::regtype, t::regtype::oid from unnest('{trigger,event_trigger,void,record,internal,cstring,anyarray,language_handler,fdw_handler,index_am_handler,tsm_handler,pg_ddl_command}'::text[]) t;
select name, category, vartype, unit, context, boot_val, min_val, max_val from pg_settings
where name in ('shared_buffers', 'work_mem', 'max_wal_size', 'checkpoint_timeout', 'random_page_cost', 'statement_timeout', 'wal_segment_size') order by 1;
show checkpoint_timeout;
show wal_segment_size;
set shared_buffers = '1GB';
set checkpoint_timeout = '1h';
set block_size = 1;
set random_page_cost = -1;
set vacuum_cost_page_hit = 3;
set wal_sender_timeout = '120s';
show wal_sender_timeout;
set client_encoding = 'klingon';
select oid, oid::regoperator, oprresult::regtype, oprcode, oprcom::regoperator, oprnegate::regoperator, oprcanhash from pg_operator
where oprleft = 'int4'::regtype and oprright = 'int8'::regtype order by 1;
select '=(text,text)'::regoperator::oid, '-(none,int4)'::regoperator::oid, 96::regoperator;
select casttarget::regtype, castfunc::regprocedure, castcontext, castmethod from pg_cast where castsource = 'numeric'::regtype order by 1;
select int48pl(1, 2), int4eq(1, 1), texticlike('A', 'a'), date_mi_interval('2020-01-02', '1 day'), text_larger('a', 'b'), array_eq('{1}'::int[], '{1}'), int4um(1);
select textlarger('a', 'b');
select convert_to('Я€', 'WIN1251'), convert_from('\xa4', 'latin9'), convert('\xe1', 'KOI8R', 'WIN866');
select convert_to('Я', 'LATIN1');
select convert_from('\x81', 'WIN1252');

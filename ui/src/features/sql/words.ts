// The words of our SQL, for colouring, completing and quoting.

export const KEYWORDS =
  `add after all alter analyze and anti any as asc between branch branches by call cascade case cast
  catalogs column comment create cross current current_date current_time current_timestamp database databases default
  delete desc describe distinct drop else end enforced except exclude exists explain false fetch filter first following
  for from full group having if ilike in inner insert intersect interval into is join key last lateral left like limit
  matched merge modify natural not null nulls of offset on only or order outer over overwrite partition partitioned
  preceding primary qualify range recursive rename replace reset retain right rows select semi set show switch table
  tables tag tags tblproperties then to top true truncate unbounded union unnest update use user using values version
  when where window with`.split(/\s+/);

export const TYPES = `array bigint binary blob boolean bytes char date datetime decimal double float int integer map
  multiset row smallint string struct time timestamp timestamp_ltz tinyint varbinary varchar variant vector`.split(
  /\s+/,
);

export const FUNCTIONS =
  `abs approx_distinct array_agg avg ceil coalesce concat count date_part date_trunc dense_rank diff
  first_value floor generate_series greatest lag last_value lead least length lower max median min month now nullif
  parse_json rank regexp_like regexp_replace round row_history row_number split_part starts_with stddev string_agg substr
  sum to_char to_date to_timestamp trim try_cast upper variant_get year`.split(/\s+/);

//! A Paimon table as the metastore records it. Numbers are field ids from `hive_metastore.thrift`.

use std::collections::BTreeMap;

use paimon::spec::{DataField, DataType};
use thrift::protocol::TType;

use super::thrift::{Fields, Value};
use crate::partition::Partition;
use crate::{Schema, user_name};

const NAME: i16 = 1;
const DATABASE: i16 = 2;
const DESCRIPTOR: i16 = 7;
const PARTITION_KEYS: i16 = 8;
const PROPERTIES: i16 = 9;
const KIND: i16 = 12;
// Within the storage descriptor.
const COLUMNS: i16 = 1;
const LOCATION: i16 = 2;
const INPUT_FORMAT: i16 = 3;

const PAIMON_INPUT: &str = "org.apache.paimon.hive.mapred.PaimonInputFormat";
/// Where Java keeps the location, for a store that the metastore itself cannot reach.
pub(super) const LOCATION_PROPERTY: &str = "paimon_location";
const MAX_COMMENT_CHARACTERS: usize = 255;

#[derive(Clone)]
pub(super) struct Record(pub Fields);

impl Record {
    pub fn new(database: &str, name: &str, schema: &Schema, location: &str, is_in_properties: bool) -> Self {
        let empty = || Value::from(BTreeMap::new());
        let serialisation = Fields::of([(2, "org.apache.paimon.hive.PaimonSerDe".into()), (3, empty())]);
        let mut descriptor = Fields::of([
            (INPUT_FORMAT, PAIMON_INPUT.into()),
            (4, "org.apache.paimon.hive.mapred.PaimonOutputFormat".into()),
            (7, serialisation.into()),
            (10, empty()),
        ]);
        let mut properties =
            vec![("table_type", "PAIMON"), ("storage_handler", "org.apache.paimon.hive.PaimonStorageHandler")];
        if is_in_properties {
            properties.push((LOCATION_PROPERTY, location));
        } else {
            descriptor.0.insert(LOCATION, location.into());
        }
        let properties: BTreeMap<_, _> =
            properties.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        let fields = Fields::of([
            (NAME, name.into()),
            (DATABASE, database.into()),
            (3, user_name().as_str().into()),
            (6, Value::Int(i32::MAX)),
            (DESCRIPTOR, descriptor.into()),
            (PARTITION_KEYS, columns(listed_partitions(schema).iter())),
            (PROPERTIES, properties.into()),
            (KIND, "MANAGED_TABLE".into()),
        ]);
        Self(fields).describing(schema, None)
    }

    /// With this schema's columns and options in place of the `earlier` one's.
    pub fn describing(mut self, schema: &Schema, earlier: Option<&Schema>) -> Self {
        let (mut descriptor, mut properties) = (self.0.fields(DESCRIPTOR), self.0.properties(PROPERTIES));
        let partitions = listed_partitions(schema);
        descriptor.0.insert(COLUMNS, columns(schema.fields().iter().filter(|field| !partitions.contains(field))));
        properties.retain(|key, _| earlier.is_none_or(|earlier| earlier.option(key).is_none()));
        properties.extend(schema.options().clone());
        let bucket_keys = if schema.is_keyed() { schema.bucket_keys() } else { Vec::new() };
        let lists = [
            ("primary-key", schema.primary_keys()),
            ("partition", schema.partition_keys()),
            ("bucket-key", bucket_keys.as_slice()),
        ];
        properties.extend(
            lists.iter().filter(|(_, list)| !list.is_empty()).map(|(key, list)| (key.to_string(), list.join(","))),
        );
        properties.extend(schema.comment().map(|comment| ("comment".to_owned(), comment.to_owned())));
        self.0.0.extend([(DESCRIPTOR, descriptor.into()), (PROPERTIES, properties.into())]);
        self
    }

    pub fn renamed(mut self, database: &str, name: &str) -> Self {
        self.0.0.extend([(NAME, name.into()), (DATABASE, database.into())]);
        self
    }

    pub fn name(&self) -> String {
        self.0.text(NAME)
    }

    pub fn is_paimon(&self) -> bool {
        self.0.fields(DESCRIPTOR).text(INPUT_FORMAT) == PAIMON_INPUT
    }

    /// Its files are not the catalog's to move or delete.
    pub fn is_external(&self) -> bool {
        self.0.text(KIND) == "EXTERNAL_TABLE"
    }

    pub fn lists_partitions(&self) -> bool {
        !self.0.list(PARTITION_KEYS).is_empty()
    }

    pub fn location(&self) -> String {
        let location = self.0.properties(PROPERTIES).remove(LOCATION_PROPERTY);
        location.unwrap_or_else(|| self.0.fields(DESCRIPTOR).text(LOCATION)).trim_end_matches('/').to_owned()
    }

    pub fn partition(&self, partition: &Partition) -> Fields {
        let mut descriptor = self.0.fields(DESCRIPTOR);
        descriptor.0.insert(LOCATION, format!("{}/{}", descriptor.text(LOCATION), partition.name).as_str().into());
        Fields::of([
            (1, Value::list(TType::String, partition.spec.iter().map(|(_, value)| value.as_str()))),
            (2, self.0.text(DATABASE).as_str().into()),
            (3, self.name().as_str().into()),
            (6, descriptor.into()),
            (7, BTreeMap::new().into()),
        ])
    }
}

/// Unless the table says otherwise, the metastore sees partition columns as ordinary ones.
fn listed_partitions(schema: &Schema) -> Vec<DataField> {
    let columns = schema.partition_columns().into_iter().filter(|_| schema.flag("metastore.partitioned-table"));
    columns.map(|column| schema.fields()[column].clone()).collect()
}

fn columns<'a>(fields: impl Iterator<Item = &'a DataField>) -> Value {
    let column = |field: &DataField| {
        let mut column = Fields::of([(1, field.name().into()), (2, hive_type(field.data_type()).as_str().into())]);
        let comment = field.description().map(|text| text.chars().take(MAX_COMMENT_CHARACTERS).collect::<String>());
        column.0.extend(comment.map(|comment| (3, comment.replace('\n', " ").as_str().into())));
        column
    };
    Value::list(TType::Struct, fields.map(column))
}

fn hive_type(data_type: &DataType) -> String {
    use DataType::*;
    match data_type {
        Boolean(_) | TinyInt(_) | SmallInt(_) | Int(_) | BigInt(_) | Float(_) | Double(_) | Date(_) => {
            crate::sql_type(data_type).to_lowercase()
        }
        Decimal(of) => format!("decimal({},{})", of.precision(), of.scale()),
        Char(of) if of.length() <= 255 => format!("char({})", of.length()),
        VarChar(of) if of.length() <= 65_535 => format!("varchar({})", of.length()),
        Char(_) | VarChar(_) | Time(_) => "string".to_owned(),
        Timestamp(_) | LocalZonedTimestamp(_) => "timestamp".to_owned(),
        Array(of) => format!("array<{}>", hive_type(of.element_type())),
        Vector(of) => format!("array<{}>", hive_type(of.element_type())),
        Multiset(of) => format!("map<{},int>", hive_type(of.element_type())),
        Map(of) => format!("map<{},{}>", hive_type(of.key_type()), hive_type(of.value_type())),
        Row(of) => {
            let members = of.fields().iter().map(|field| format!("{}:{}", field.name(), hive_type(field.data_type())));
            format!("struct<{}>", members.collect::<Vec<_>>().join(","))
        }
        Variant(_) => "struct<value:binary,metadata:binary>".to_owned(),
        _ => "binary".to_owned(),
    }
}

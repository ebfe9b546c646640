//! Lets the crate, which reads only Avro manifests, open a table whose manifests are ORC.

use anabranch_model::Result;
use arrow::array::{Array, AsArray, StructArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int64Type, TimeUnit};
use async_trait::async_trait;
use bytes::Bytes;
use opendal::Operator;
use paimon::io::{FileIO, FileIOProvider};
use paimon::spec::{IndexManifest, Manifest, ManifestList};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::overlay::{InMemory, file_io};
use crate::storage::Storage;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Serves each manifest from an Avro copy in memory, and every other file as it is.
#[derive(Debug)]
pub(crate) struct OrcManifests {
    storage: Storage,
    copies: FileIO,
    memory: InMemory,
}

impl OrcManifests {
    pub fn file_io(storage: &Storage) -> Result<FileIO> {
        let memory = InMemory::new()?;
        file_io(Self { storage: storage.clone(), copies: file_io(memory.clone())?, memory })
    }

    async fn copy(&self, path: &str, name: &str) -> Result<(), Failure> {
        let content = self.storage.read_existing(path).await?;
        if name.starts_with("manifest-list-") {
            ManifestList::write(&self.copies, path, &records(content)?).await?;
        } else if name.starts_with("index-manifest-") {
            IndexManifest::write(&self.copies, path, &records(content)?).await?;
        } else {
            Manifest::write(&self.copies, path, &records(content)?).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl FileIOProvider for OrcManifests {
    async fn create(&self, path: &str) -> paimon::Result<(Operator, String)> {
        let Some((_, name)) =
            path.rsplit_once("/manifest/").filter(|(_, name)| !name.is_empty() && !name.contains('/'))
        else {
            return FileIOProvider::create(&self.storage, path).await;
        };
        let copied = self.copy(path, name).await;
        copied.map_err(|cause| paimon::Error::DataInvalid { message: cause.to_string(), source: None })?;
        self.memory.create(path).await
    }
}

fn records<T: DeserializeOwned>(content: Bytes) -> Result<Vec<T>, Failure> {
    let mut records = Vec::new();
    for batch in orc_rust::ArrowReaderBuilder::try_new(content)?.build() {
        let rows = StructArray::from(batch?);
        for row in 0..rows.len() {
            // Through text, because numbers in a flattened struct do not survive `from_value`.
            records.push(serde_json::from_str(&json(&rows, row)?.to_string())?);
        }
    }
    Ok(records)
}

fn json(array: &dyn Array, row: usize) -> Result<Value, Failure> {
    let number = |as_type| Ok::<_, Failure>(cast(&cast(&array.slice(row, 1), &as_type)?, &DataType::Int64)?);
    Ok(match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::Binary => array.as_binary::<i32>().value(row).into(),
        DataType::List(_) => {
            let items = array.as_list::<i32>().value(row);
            (0..items.len()).map(|item| json(&items, item)).collect::<Result<_, _>>()?
        }
        DataType::Struct(fields) => {
            let values = fields.iter().zip(array.as_struct().columns());
            Value::Object(
                values.map(|(field, of)| Ok((field.name().clone(), json(of, row)?))).collect::<Result<_, Failure>>()?,
            )
        }
        DataType::Timestamp(..) => {
            number(DataType::Timestamp(TimeUnit::Millisecond, None))?.as_primitive::<Int64Type>().value(0).into()
        }
        _ => number(DataType::Int64)?.as_primitive::<Int64Type>().value(0).into(),
    })
}

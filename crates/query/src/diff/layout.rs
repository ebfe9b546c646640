//! The columns that versions are compared in, and rows of them as bytes that begin with the key.

use std::sync::Arc;

use anabranch_lake::{RowCodec, Schema, arrow_type, batch_of, is_widening};
use anabranch_model::{Error, OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, StringArray, new_null_array};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Field, Fields, SchemaRef};
use arrow::row::Rows;

#[derive(Clone)]
pub(crate) struct Layout(Arc<Columns>);

struct Columns {
    fields: Fields,
    /// None, where the whole row is all that identifies it.
    key: Vec<usize>,
    /// The key's columns, then the others.
    order: Vec<usize>,
    row_codec: RowCodec,
    key_codec: RowCodec,
}

/// How one version's columns become the layout's.
#[derive(Clone)]
pub(crate) struct Side {
    layout: Layout,
    sources: Vec<Option<usize>>,
}

impl Layout {
    pub fn of(schema: &Schema, key: Vec<usize>) -> Result<Self> {
        Self::new(schema, schema.arrow().fields().iter().map(|field| field.data_type().clone()).collect(), key)
    }

    /// `after`'s columns, each in a type that holds both versions' values.
    pub fn for_comparing(before: &Schema, after: &Schema, sources: &[Option<usize>]) -> Result<Self> {
        let common = |(field, source): (&paimon::spec::DataField, &Option<usize>)| {
            let (new, old) = (field.data_type(), source.map(|source| before.fields()[source].data_type()));
            match old {
                Some(old) if is_widening(new, old) => arrow_type(old),
                Some(old) if !is_widening(old, new) && arrow_type(old)? != arrow_type(new)? => Ok(DataType::Utf8),
                _ => arrow_type(new),
            }
        };
        Self::new(
            after,
            after.fields().iter().zip(sources).map(common).collect::<Result<_>>()?,
            after.identity_columns(),
        )
    }

    fn new(schema: &Schema, types: Vec<DataType>, key: Vec<usize>) -> Result<Self> {
        let order: Vec<_> =
            key.iter().copied().chain((0..types.len()).filter(|column| !key.contains(column))).collect();
        let codec = |columns: &[usize]| RowCodec::new(columns.iter().map(|column| types[*column].clone()));
        let (row_codec, key_codec) = (codec(&order)?, codec(&key)?);
        let fields = schema.fields().iter().zip(types).map(|(field, of)| Field::new(field.name(), of, true)).collect();
        Ok(Self(Arc::new(Columns { fields, key, order, row_codec, key_codec })))
    }

    pub fn side(&self, sources: Vec<Option<usize>>) -> Side {
        Side { layout: self.clone(), sources }
    }

    pub fn width(&self) -> usize {
        self.0.fields.len()
    }

    pub fn fields(&self) -> &Fields {
        &self.0.fields
    }

    pub fn key(&self) -> &[usize] {
        &self.0.key
    }

    pub fn encode(&self, columns: &[ArrayRef]) -> Result<Rows> {
        self.0.row_codec.encode(self.0.order.iter().map(|column| &columns[*column]))
    }

    /// Each is the start of its row's bytes.
    pub fn encode_keys(&self, columns: &[ArrayRef]) -> Result<Option<Rows>> {
        (!self.0.key.is_empty())
            .then(|| self.0.key_codec.encode(self.0.key.iter().map(|column| &columns[*column])))
            .transpose()
    }

    pub fn decode<'a>(&self, rows: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<ArrayRef>> {
        let mut columns: Vec<_> = self.0.order.iter().zip(self.0.row_codec.decode(rows)?).collect();
        columns.sort_by_key(|(column, _)| **column);
        Ok(columns.into_iter().map(|(_, values)| values).collect())
    }

    pub fn labelled_schema(&self) -> SchemaRef {
        let fields =
            [Arc::new(Field::new("_change", DataType::Utf8, false))].into_iter().chain(self.0.fields.iter().cloned());
        Arc::new(arrow::datatypes::Schema::new(fields.collect::<Fields>()))
    }

    pub fn labelled<'a>(
        &self,
        mut columns: Vec<ArrayRef>,
        labels: impl Iterator<Item = &'a str>,
    ) -> Result<RecordBatch> {
        let rows = columns[0].len();
        columns.insert(0, Arc::new(StringArray::from(labels.take(rows).collect::<Vec<_>>())));
        batch_of(&self.labelled_schema(), columns, rows)
    }
}

impl Side {
    pub fn align(&self, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        let column = |(source, field): (&Option<usize>, &Arc<Field>)| match source {
            Some(source) => cast_with_options(batch.column(*source), field.data_type(), &strict).map_err(|cause| {
                Error::refused(format!("Column '{}' has types that cannot be compared: {cause}", field.name()))
            }),
            None => Ok(new_null_array(field.data_type(), batch.num_rows())),
        };
        self.sources.iter().zip(&self.layout.0.fields).map(column).collect()
    }

    /// Each row's bytes, and its key's.
    pub async fn encode(&self, batch: RecordBatch) -> Result<(Rows, Option<Rows>)> {
        let side = self.clone();
        let encode = move || {
            let columns = side.align(&batch)?;
            Ok((side.layout.encode(&columns)?, side.layout.encode_keys(&columns)?))
        };
        tokio::task::spawn_blocking(encode).await.or_bug()?
    }
}

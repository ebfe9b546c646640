//! Parquet files, whose types are known and need only be made ones that Paimon has.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use anabranch_model::{Error, FileLayout, Job, OrBug, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, FieldRef, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int96Type;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use rayon::prelude::*;

use crate::batch::{Batch, Plan};
use crate::convert::cast_exactly;
use crate::input::{InputFile, unreadable};
use crate::parallel::{map_ahead, pool};
use crate::survey::{BatchStream, Contents, FoundColumn, Reader, Request, Survey, despite_panic};
use crate::{limits, row_texts};

const BATCH_ROWS: i64 = 16_384;
const BATCH_BYTES: i64 = 8 << 20;
/// Each holds the file open.
const MOST_READERS: usize = 16;

struct ParquetFile {
    path: PathBuf,
    metadata: ArrowReaderMetadata,
}

pub(crate) fn survey(input: &InputFile, request: &Request) -> Result<Survey> {
    let file = Arc::new(File::open(&input.path).map_err(unreadable)?);
    let metadata = load_metadata(&file, request.job)?;
    let fields = metadata.schema().fields();
    if fields.is_empty() {
        return Err(Error::invalid("It has no columns."));
    }
    let written: Vec<_> = fields.iter().map(|field| field.name().clone()).collect();
    let columns = request.table.name_columns(&written, false).into_iter().zip(fields).enumerate();
    let columns = columns.map(|(position, (name, field))| FoundColumn {
        name,
        position,
        contents: Contents::Typed(field.data_type().clone()),
    });
    Ok(Survey {
        layout: FileLayout::Parquet,
        columns: columns.collect(),
        row_count: metadata.metadata().file_metadata().num_rows().try_into().map_err(damaged)?,
        implies_decimal_point: true,
        notes: Vec::new(),
        reader: Arc::new(ParquetFile { path: input.path.clone(), metadata }),
    })
}

fn load_metadata(file: &Arc<File>, job: &Job) -> Result<ArrowReaderMetadata> {
    let reader = parquet::file::metadata::ParquetMetaDataReader::new();
    let metadata = Arc::new(with_true_row_count(reader.parse_and_finish(&**file).map_err(damaged)?));
    let schema = metadata.file_metadata().schema_descr();
    limits::check_columns(schema.root_schema().get_fields().len())?;
    // Parquet spends two levels on each list or map.
    if schema.columns().iter().any(|leaf| leaf.path().parts().len() > 2 * limits::NESTING + 1) {
        let limit = limits::NESTING;
        return Err(Error::invalid(format!("Its columns nest more than {limit} deep, which is the limit.")));
    }
    let load = |options| ArrowReaderMetadata::try_new(metadata.clone(), options).map_err(damaged);
    let plain = load(ArrowReaderOptions::new())?;
    if schema.columns().iter().all(|leaf| leaf.physical_type() != Type::INT96) {
        return Ok(plain);
    }
    let units = (0..schema.num_columns()).map(|leaf| int96_unit(file, &metadata, leaf, job));
    let mut units = units.collect::<Result<Vec<_>>>()?.into_iter();
    let fields = plain.schema().fields().iter().map(|field| with_units(field, &mut units));
    load(ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields.collect::<Vec<_>>()))))
}

/// Some writers leave the file's count at 0, and the reader then finds no rows.
fn with_true_row_count(metadata: ParquetMetaData) -> ParquetMetaData {
    let file = metadata.file_metadata();
    let file = FileMetaData::new(
        file.version(),
        metadata.row_groups().iter().fold(0, |sum, group| group.num_rows().saturating_add(sum)),
        file.created_by().map(str::to_owned),
        file.key_value_metadata().cloned(),
        file.schema_descr_ptr(),
        file.column_orders().cloned(),
    );
    ParquetMetaData::new(file, metadata.into_builder().take_row_groups())
}

/// The unit that holds all of an INT96 column: nanoseconds wrap around after 2262, and
/// microseconds drop digits. `None` for any other column.
fn int96_unit(file: &Arc<File>, metadata: &ParquetMetaData, leaf: usize, job: &Job) -> Result<Option<TimeUnit>> {
    let column = metadata.file_metadata().schema_descr().column(leaf);
    if column.physical_type() != Type::INT96 {
        return Ok(None);
    }
    let (mut needs_nanos, mut exceeds_nanos) = (false, false);
    for group in metadata.row_groups() {
        let rows = group.num_rows().try_into().map_err(damaged)?;
        let pages = SerializedPageReader::new(file.clone(), group.column(leaf), rows, None);
        let mut reader = ColumnReaderImpl::<Int96Type>::new(column.clone(), Box::new(pages.map_err(damaged)?));
        loop {
            job.check()?;
            let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
            let (defined, repeated) = (Some(&mut defined), Some(&mut repeated));
            let read = reader.read_records(BATCH_ROWS as usize, defined, repeated, &mut values);
            if read.map_err(damaged)? == (0, 0, 0) {
                break;
            }
            for value in values {
                let micros = value.to_micros();
                needs_nanos |= value.to_nanos() != micros.wrapping_mul(1000);
                exceeds_nanos |= micros.unsigned_abs() >= i64::MAX as u64 / 1000;
            }
        }
    }
    match (needs_nanos, exceeds_nanos) {
        (false, _) => Ok(Some(TimeUnit::Microsecond)),
        (true, false) => Ok(Some(TimeUnit::Nanosecond)),
        (true, true) => Err(Error::unsupported(format!(
            "Column {} has both nanoseconds and years outside 1678 to 2261. No type holds both.",
            column.path()
        ))),
    }
}

/// The field with each INT96 leaf in its unit. `units` has an item for every leaf, in order.
fn with_units(field: &FieldRef, units: &mut impl Iterator<Item = Option<TimeUnit>>) -> FieldRef {
    use DataType::*;
    let data_type = match field.data_type() {
        List(item) => List(with_units(item, units)),
        LargeList(item) => LargeList(with_units(item, units)),
        FixedSizeList(item, size) => FixedSizeList(with_units(item, units), *size),
        Map(entry, is_sorted) => Map(with_units(entry, units), *is_sorted),
        Struct(members) => Struct(members.iter().map(|it| with_units(it, units)).collect()),
        leaf => match (units.next().flatten(), leaf) {
            (Some(unit), Timestamp(_, zone)) => Timestamp(unit, zone.clone()),
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

impl Reader for ParquetFile {
    fn batches(self: Arc<Self>, plan: Plan) -> Result<BatchStream> {
        let groups = self.metadata.metadata().row_groups().iter();
        let row_bytes = groups.map(|it| it.total_byte_size() / it.num_rows().max(1)).max();
        let batch_rows = (BATCH_BYTES / row_bytes.unwrap_or(1).max(1)).clamp(1, BATCH_ROWS);
        // By columns, since one row group can be the whole file.
        let width = self.metadata.schema().fields().len();
        let open = |columns: &[usize]| {
            let file = File::open(&self.path).map_err(unreadable)?;
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.metadata.clone())
                .with_projection(ProjectionMask::roots(self.metadata.parquet_schema(), columns.iter().copied()));
            despite_panic(|| builder.with_batch_size(batch_rows as usize).build().map_err(damaged))
        };
        let readers =
            Vec::from_iter(0..width).chunks(width.div_ceil(MOST_READERS)).map(open).collect::<Result<Vec<_>>>()?;
        let (mut readers, mut rows_read) = (Some(readers), 0);
        let decoded = std::iter::from_fn(move || {
            // A reader that has failed is not asked again.
            let mut current = readers.take()?;
            let batch = despite_panic(|| self.next_batch(&mut current)).transpose()?;
            Some(batch.map(|batch| {
                readers = Some(current);
                let first_row = rows_read + 1;
                rows_read += batch.num_rows() as u64;
                (batch, first_row)
            }))
        });
        Ok(Box::new(map_ahead(decoded, move |(batch, first_row)| convert(&batch, first_row, &plan))))
    }
}

impl ParquetFile {
    fn next_batch(&self, readers: &mut [ParquetRecordBatchReader]) -> Result<Option<RecordBatch>> {
        let decode =
            || readers.par_iter_mut().with_max_len(1).filter_map(Iterator::next).collect::<Result<Vec<_>, _>>();
        let parts = pool()?.install(decode).map_err(damaged)?;
        let columns = parts.iter().flat_map(|part| part.columns().iter().cloned()).collect();
        (!parts.is_empty())
            .then(|| RecordBatch::try_new(self.metadata.schema().clone(), columns).map_err(damaged))
            .transpose()
    }
}

fn convert(batch: &RecordBatch, first_row: u64, plan: &Plan) -> Result<Batch> {
    let columns = plan.columns().map(|(at, to, spelling)| cast_exactly(batch.column(at), to, spelling));
    let rows = (first_row..).take(batch.num_rows()).collect();
    let written = batch.project(&plan.positions).or_bug()?;
    plan.assemble(columns, rows, |row| Ok(row_texts(&written.slice(row, 1))?.concat()))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("It is not a readable Parquet file: {cause}"))
}

//! Makes whole rows of a table from the columns that a statement or a file supplies.

use anabranch_lake::{Engine, Schema, batch_of};
use anabranch_model::{Error, Result};
use arrow::array::{ArrayRef, RecordBatch, new_empty_array};
use arrow::datatypes::Fields;

use crate::assign::{default_value, repeated};
use crate::{Origin, assign};

pub struct Filling {
    schema: Schema,
    sources: Vec<Source>,
}

enum Source {
    Supplied(usize, Origin),
    Constant(ArrayRef),
}

impl Filling {
    /// `supplied` are table columns, in the order of the arrays that `rows` will get. Each of
    /// `constants` is one value. Any other column takes its default, where that is safe.
    pub fn new(schema: &Schema, supplied: &[(usize, Origin)], constants: &[(usize, ArrayRef)]) -> Result<Self> {
        let source = |(column, field): (usize, &paimon::spec::DataField)| {
            let from_rows = supplied
                .iter()
                .enumerate()
                .filter(|(_, given)| given.0 == column)
                .map(|(at, given)| Source::Supplied(at, given.1));
            let mut given = from_rows.chain(
                constants.iter().filter(|given| given.0 == column).map(|given| Source::Constant(given.1.clone())),
            );
            let name = field.name();
            match (given.next(), given.next()) {
                (Some(_), Some(_)) => Err(Error::invalid(format!("Column '{name}' is given twice."))),
                (Some(source), _) => Ok(source),
                _ if schema.key_columns().contains(&column) && field.default_value().is_none() => {
                    Err(Error::invalid(format!("Column '{name}' needs a value: it is part of the primary key.")))
                }
                _ if !schema.is_keyed() || schema.key_columns().contains(&column) => default_value(field).map(Source::Constant),
                // Here NULL means "leave as it is", and a default would overwrite.
                _ if schema.engine() == Engine::PartialUpdate => default_value(&field.clone().with_default_value(None)).map(Source::Constant),
                _ => Err(Error::refused(format!("Column '{name}' is left out, which in a table with a primary key would erase it from existing rows."))
                    .hint("Give every column, or use UPDATE or MERGE. With 'merge-engine' = 'partial-update', columns may be left out.")),
            }
        };
        Ok(Self {
            sources: schema.fields().iter().enumerate().map(source).collect::<Result<_>>()?,
            schema: schema.clone(),
        })
    }

    /// Refuses a wrong type at once, even if no row should come.
    pub fn check(&self, supplied: &Fields) -> Result<()> {
        self.rows(&supplied.iter().map(|field| new_empty_array(field.data_type())).collect::<Vec<_>>(), 0).map(drop)
    }

    pub fn rows(&self, supplied: &[ArrayRef], count: usize) -> Result<RecordBatch> {
        let column = |(source, field)| match source {
            &Source::Supplied(at, origin) => assign(&supplied[at], field, origin),
            Source::Constant(value) => repeated(value, count),
        };
        batch_of(
            self.schema.arrow(),
            self.sources.iter().zip(self.schema.fields()).map(column).collect::<Result<_>>()?,
            count,
        )
    }
}

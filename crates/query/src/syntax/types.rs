//! Type names from Flink, Spark and Doris, as Paimon's types.

use anabranch_lake::Explain;
use anabranch_model::{Error, Result};
use paimon::spec::*;
use sqlparser::tokenizer::Token;

use super::Reader;

const MAX_TYPE_NESTING: usize = 64;

impl Reader {
    pub fn data_type(&mut self) -> Result<DataType> {
        self.nested_type(0)
    }

    fn nested_type(&mut self, depth: usize) -> Result<DataType> {
        let place = self.here(Error::invalid(""));
        let data_type = self
            .nullable_type(depth)
            .map_err(|error| Error { position: error.position.or(place.position), ..error })?;
        if !self.has_closed_outer_type && self.takes("NOT NULL") {
            data_type.copy_with_nullable(false).explain()
        } else {
            Ok(data_type)
        }
    }

    fn nullable_type(&mut self, depth: usize) -> Result<DataType> {
        if depth > MAX_TYPE_NESTING {
            return Err(Error::invalid(format!("A type may be nested at most {MAX_TYPE_NESTING} deep.")));
        }
        let name = self.name()?.to_uppercase();
        if matches!(name.as_str(), "ARRAY" | "MULTISET" | "MAP" | "ROW" | "STRUCT" | "VECTOR") {
            return self.composite_type(&name, depth + 1);
        }
        self.one_of(&["PRECISION", "VARYING"]);
        let sizes = if self.is_at(&Token::LParen) { self.list(Self::number)? } else { Vec::new() };
        let size = sizes.first().copied();
        let is_zoned = self
            .one_of(&["WITH LOCAL TIME ZONE", "WITH TIME ZONE", "WITHOUT TIME ZONE"])
            .is_some_and(|zone| !zone.starts_with("WITHOUT"));
        Ok(match name.as_str() {
            "BOOLEAN" | "BOOL" => DataType::Boolean(BooleanType::new()),
            "TINYINT" | "BYTE" => DataType::TinyInt(TinyIntType::new()),
            "SMALLINT" | "SHORT" => DataType::SmallInt(SmallIntType::new()),
            "INT" | "INTEGER" => DataType::Int(IntType::new()),
            "BIGINT" | "LONG" => DataType::BigInt(BigIntType::new()),
            "FLOAT" | "REAL" => DataType::Float(FloatType::new()),
            "DOUBLE" => DataType::Double(DoubleType::new()),
            "DECIMAL" | "DEC" | "NUMERIC" | "DECIMALV3" => {
                DataType::Decimal(DecimalType::new(size.unwrap_or(10), sizes.get(1).copied().unwrap_or(0)).explain()?)
            }
            "CHAR" => DataType::Char(CharType::new(size.unwrap_or(1) as usize).explain()?),
            "STRING" | "TEXT" | "VARCHAR" => {
                DataType::VarChar(VarCharType::new(size.unwrap_or(VarCharType::MAX_LENGTH)).explain()?)
            }
            "BINARY" if size.is_some() => DataType::Binary(BinaryType::new(size.unwrap_or(1) as usize).explain()?),
            "BYTES" | "BINARY" | "VARBINARY" => {
                DataType::VarBinary(VarBinaryType::new(size.unwrap_or(VarBinaryType::MAX_LENGTH)).explain()?)
            }
            "DATE" | "DATEV2" => DataType::Date(DateType::new()),
            "TIME" if !is_zoned => DataType::Time(TimeType::new(size.unwrap_or(0)).explain()?),
            "TIMESTAMP" | "TIMESTAMP_NTZ" | "DATETIME" | "DATETIMEV2" if !is_zoned => {
                DataType::Timestamp(TimestampType::new(size.unwrap_or(6)).explain()?)
            }
            "TIMESTAMP" | "TIMESTAMP_LTZ" | "TIMESTAMPTZ" => {
                DataType::LocalZonedTimestamp(LocalZonedTimestampType::new(size.unwrap_or(6)).explain()?)
            }
            "VARIANT" => DataType::Variant(VariantType::new()),
            "BLOB" => DataType::Blob(BlobType::new()),
            _ => {
                let known = [
                    "BOOLEAN",
                    "INT",
                    "BIGINT",
                    "DOUBLE",
                    "DECIMAL",
                    "STRING",
                    "VARCHAR",
                    "BYTES",
                    "DATE",
                    "TIMESTAMP",
                    "VARIANT",
                ];
                return Err(Error::invalid(format!("Paimon has no type {name}.")).suggest(&name, known));
            }
        })
    }

    fn composite_type(&mut self, name: &str, depth: usize) -> Result<DataType> {
        let in_parentheses = self.parser.consume_token(&Token::LParen);
        if !in_parentheses {
            self.expect_token(&Token::Lt)?;
        }
        let data_type = match name {
            "ARRAY" => DataType::Array(ArrayType::new(self.nested_type(depth)?)),
            "MULTISET" => DataType::Multiset(MultisetType::new(self.nested_type(depth)?)),
            "MAP" | "VECTOR" => {
                let first = self.nested_type(depth)?;
                self.expect_token(&Token::Comma)?;
                match name {
                    "MAP" => DataType::Map(MapType::new(first, self.nested_type(depth)?)),
                    _ => DataType::Vector(VectorType::new(self.number()?, first).explain()?),
                }
            }
            _ => {
                let mut fields = Vec::new();
                while fields.is_empty() || !self.has_closed_outer_type && self.parser.consume_token(&Token::Comma) {
                    let name = self.name()?;
                    _ = self.parser.consume_token(&Token::Colon);
                    let field = DataField::new(fields.len() as i32, name, self.nested_type(depth)?);
                    fields.push(field.with_description(if self.has_closed_outer_type {
                        None
                    } else {
                        self.after("COMMENT", Self::text)?
                    }));
                }
                DataType::Row(RowType::new(fields))
            }
        };
        if in_parentheses {
            self.expect_token(&Token::RParen)?;
        } else if !std::mem::take(&mut self.has_closed_outer_type) && !self.parser.consume_token(&Token::Gt) {
            self.has_closed_outer_type = depth > 1 && self.parser.consume_token(&Token::ShiftRight);
            if !self.has_closed_outer_type {
                return self.expected(">");
            }
        }
        Ok(data_type)
    }
}

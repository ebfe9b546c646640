//! CREATE, DROP and ALTER, of databases, tables, branches and tags.

use anabranch_lake::{Alteration, Explain, Place, TableDefinition, parse_duration};
use anabranch_model::{Error, Result};
use paimon::spec::DataField;
use sqlparser::tokenizer::Token;

use super::{Alter, CreateTable, Existing, Reader, RefKind, Selector, Statement};
use crate::assign::default_value;
use crate::error::InOurWords;

/// A column's definition, and what else was said with it.
struct Column {
    field: DataField,
    is_key: bool,
    /// Whether NULL or NOT NULL was spelled out.
    states_nullability: bool,
    place: Option<Place>,
}

impl Reader {
    pub fn create(&mut self) -> Result<Statement> {
        if self.one_of(&["DATABASE", "SCHEMA"]).is_some() {
            return Ok(Statement::CreateDatabase { if_absent: self.takes("IF NOT EXISTS"), name: self.dotted_name()? });
        }
        if self.sees("OR REPLACE") {
            return Err(self
                .here(Error::unsupported("CREATE OR REPLACE would lose the table's history."))
                .hint("Use INSERT OVERWRITE, or drop the table first."));
        }
        if !self.takes("TABLE") {
            return self.expected("DATABASE or TABLE");
        }
        let if_absent = self.takes("IF NOT EXISTS");
        let mut create = CreateTable {
            table: self.table_name()?,
            if_absent,
            definition: TableDefinition::default(),
            like: None,
            source: None,
        };
        if self.is_at(&Token::LParen) {
            self.list(|reader| reader.table_element(&mut create.definition))?;
        }
        while create.source.is_none() && !self.is_at(&Token::EOF) {
            self.table_clause(&mut create)?;
        }
        Ok(Statement::CreateTable(create))
    }

    fn table_element(&mut self, definition: &mut TableDefinition) -> Result<()> {
        if self.after("CONSTRAINT", Self::name)?.is_some() || self.sees("PRIMARY KEY") {
            self.expect("PRIMARY KEY")?;
            let columns = self.list(Self::name)?;
            self.takes("NOT ENFORCED");
            return self.set_key(definition, columns);
        }
        self.define_column(definition).map(drop)
    }

    /// Returns its name.
    fn define_column(&mut self, definition: &mut TableDefinition) -> Result<String> {
        let column = self.column()?;
        if column.place.is_some() {
            return Err(self
                .here(Error::invalid("FIRST and AFTER are for ALTER TABLE."))
                .hint("List the columns in order."));
        }
        let name = column.field.name().to_owned();
        if column.is_key {
            self.set_key(definition, vec![name.clone()])?;
        }
        definition.columns.push(column.field);
        Ok(name)
    }

    fn set_key(&self, definition: &mut TableDefinition, columns: Vec<String>) -> Result<()> {
        if !std::mem::replace(&mut definition.primary_key, columns).is_empty() {
            return Err(self
                .here(Error::invalid("A table has one primary key."))
                .hint("For several columns, write PRIMARY KEY (a, b)."));
        }
        Ok(())
    }

    fn table_clause(&mut self, create: &mut CreateTable) -> Result<()> {
        let definition = &mut create.definition;
        if self.sees("PRIMARY KEY") {
            return self.table_element(definition);
        }
        match self.one_of(&[
            "ENGINE",
            "USING",
            "COMMENT",
            "PARTITIONED BY",
            "PARTITION BY",
            "PROPERTIES",
            "TBLPROPERTIES",
            "WITH",
            "OPTIONS",
            "LIKE",
            "AS",
        ]) {
            Some("ENGINE" | "USING") => {
                _ = self.parser.consume_token(&Token::Eq);
                self.expect("paimon")?;
            }
            Some("COMMENT") => definition.comment = Some(self.text()?),
            Some("PARTITIONED BY" | "PARTITION BY") => {
                self.takes("LIST");
                definition.partition_keys = self.list(|reader| {
                    // Spark lets a partition column be defined here.
                    if matches!(reader.parser.peek_nth_token_ref(1).token, Token::Word(_)) {
                        return reader.define_column(definition);
                    }
                    reader.name()
                })?;
                if self.parser.consume_token(&Token::LParen) {
                    self.expect_token(&Token::RParen)?;
                }
            }
            Some("LIKE") => create.like = Some(self.table_name()?),
            Some("AS") => create.source = Some(self.query()?),
            Some(_) => {
                for (key, value) in self.list(Self::option)? {
                    if definition.options.insert(key.clone(), value).is_some() {
                        return Err(Error::invalid(format!("Option '{key}' is given twice.")));
                    }
                }
            }
            None => return self.expected("PARTITIONED BY, WITH, TBLPROPERTIES, PROPERTIES, COMMENT or AS"),
        }
        Ok(())
    }

    fn option(&mut self) -> Result<(String, String)> {
        let key = self.name()?;
        self.expect_token(&Token::Eq)?;
        let value = self.literal()?.ok_or_else(|| Error::invalid(format!("Option '{key}' cannot be NULL.")))?;
        Ok((key, value))
    }

    fn column(&mut self) -> Result<Column> {
        let (name, mut data_type) = (self.name()?, self.data_type()?);
        let (mut is_key, mut states_nullability) = (false, !data_type.is_nullable());
        let (mut comment, mut default, mut place) = (None, None, None);
        while let Some(words) =
            self.one_of(&["NOT NULL", "NULL", "DEFAULT", "COMMENT", "PRIMARY KEY", "NOT ENFORCED", "FIRST", "AFTER"])
        {
            match words {
                "NOT NULL" | "NULL" => {
                    (data_type, states_nullability) = (data_type.copy_with_nullable(words == "NULL").explain()?, true)
                }
                "DEFAULT" => default = self.default()?,
                "COMMENT" => comment = Some(self.text()?),
                "PRIMARY KEY" => is_key = true,
                "FIRST" => place = Some(Place::First),
                "AFTER" => place = Some(Place::After(self.name()?)),
                _ => {}
            }
        }
        let field = DataField::new(0, name, data_type).with_description(comment).with_default_value(default);
        if field.default_value().is_some() {
            default_value(&field)?;
        }
        Ok(Column { field, is_key, states_nullability, place })
    }

    /// As Java stores it: text in single quotes, with nothing escaped.
    fn default(&mut self) -> Result<Option<String>> {
        let is_quoted = !matches!(self.parser.peek_token_ref().token, Token::Number(..) | Token::Minus)
            && !self.sees("TRUE")
            && !self.sees("FALSE");
        let error = self.here(Error::invalid("A default must be a literal value: other engines do not evaluate it."));
        // A whole expression would take a following NOT NULL for part of itself.
        let value = self.parser.parse_prefix().ours()?;
        Ok(super::literal_text(&value).ok_or(error)?.map(|text| if is_quoted { format!("'{text}'") } else { text }))
    }

    pub fn drop(&mut self) -> Result<Statement> {
        let kind = self.one_of(&["DATABASE", "SCHEMA", "TABLE"]);
        let if_present = self.takes("IF EXISTS");
        match kind {
            Some("TABLE") => {
                let table = self.table_name()?;
                self.one_of(&["PURGE", "FORCE"]);
                Ok(Statement::DropTable { table, if_present })
            }
            Some(_) => {
                let name = self.dotted_name()?;
                let cascade = self.one_of(&["CASCADE", "FORCE", "RESTRICT"]).is_some_and(|word| word != "RESTRICT");
                Ok(Statement::DropDatabase { name, if_present, cascade })
            }
            None => self.expected("DATABASE or TABLE"),
        }
    }

    pub fn alter(&mut self) -> Result<Statement> {
        self.expect("TABLE")?;
        let table = self.table_name()?;
        let action = match self.alter_ref()? {
            Some(action) => action,
            None if self.takes("RENAME TO") => Alter::Rename(self.table_name()?),
            None if self.sees("RENAME") && self.parser.peek_nth_token_ref(2).token == Token::EOF => {
                self.parser.advance_token();
                Alter::Rename(self.table_name()?)
            }
            None => Alter::Schema(self.separated(Self::alterations)?.concat()),
        };
        Ok(Statement::Alter { table, action })
    }

    fn alter_ref(&mut self) -> Result<Option<Alter>> {
        let verbs = ["CREATE OR REPLACE", "CREATE", "REPLACE", "DROP", "DELETE", "RENAME"];
        let phrases =
            verbs.into_iter().flat_map(|verb| [(verb, "BRANCH", RefKind::Branch), (verb, "TAG", RefKind::Tag)]);
        // With nothing after it, `DROP tag` drops a column of that name.
        let has_name = self.parser.peek_nth_token_ref(2).token != Token::EOF;
        let Some((verb, _, kind)) =
            phrases.into_iter().find(|(verb, noun, _)| has_name && self.takes(&format!("{verb} {noun}")))
        else {
            return Ok(None);
        };
        Ok(Some(match verb {
            "DROP" | "DELETE" => Alter::Drop { kind, if_present: self.takes("IF EXISTS"), name: self.ref_name()? },
            "RENAME" => {
                let name = self.ref_name()?;
                self.expect("TO")?;
                Alter::RenameRef { kind, name, to: self.ref_name()? }
            }
            _ => {
                let existing = match verb {
                    "CREATE" if self.takes("IF NOT EXISTS") => Existing::Keep,
                    "CREATE" => Existing::Refuse,
                    "REPLACE" => Existing::Require,
                    _ => Existing::Replace,
                };
                let (name, at) = (self.ref_name()?, self.after("AS OF", Self::point)?);
                let retained = if kind == RefKind::Tag {
                    self.after("RETAIN", |reader| parse_duration(&format!("{} {}", reader.number()?, reader.name()?)))?
                } else {
                    None
                };
                Alter::Create { kind, name, existing, at, retained }
            }
        }))
    }

    /// Unquoted, a name such as fix-prices or v1.2 arrives in pieces.
    fn ref_name(&mut self) -> Result<String> {
        let mut name = if matches!(self.parser.peek_token_ref().token, Token::Number(..)) {
            self.parser.next_token().to_string()
        } else {
            self.name()?
        };
        while !self.is_at(&Token::EOF)
            && self.parser.get_current_token().span.end == self.parser.peek_token_ref().span.start
        {
            name += &self.parser.next_token().to_string();
        }
        Ok(name)
    }

    fn point(&mut self) -> Result<Selector> {
        let is_time = self.one_of(&["TIMESTAMP", "TIME"]).is_some();
        if !is_time {
            self.expect("VERSION")?;
        }
        let is_number = matches!(self.parser.peek_token_ref().token, Token::Number(..) | Token::Minus);
        let text = self.literal()?.unwrap_or_default();
        Ok(if is_time {
            Selector::Time(text)
        } else if is_number {
            Selector::Snapshot(text)
        } else {
            Selector::Named(text)
        })
    }

    fn alterations(&mut self) -> Result<Vec<Alteration>> {
        let verb = self.one_of(&[
            "ADD", "DROP", "RENAME", "MODIFY", "CHANGE", "ALTER", "ORDER BY", "SET", "UNSET", "RESET", "COMMENT",
        ]);
        let is_column = self.one_of(&["COLUMNS", "COLUMN"]).is_some();
        if !is_column && ["PARTITION", "PRIMARY KEY", "CONSTRAINT"].iter().any(|words| self.sees(words)) {
            return Err(self
                .here(Error::unsupported("ALTER TABLE cannot change a table's key or partitions."))
                .hint("To empty a partition, use TRUNCATE TABLE t PARTITION (c = v)."));
        }
        let has_properties = |reader: &mut Self| reader.one_of(&["TBLPROPERTIES", "PROPERTIES"]);
        Ok(match verb {
            Some("ADD") => self.one_or_list(|reader| {
                let column = reader.non_key_column()?;
                Ok(Alteration::Add { column: column.field, place: column.place })
            })?,
            Some("DROP") => self.one_or_list(|reader| Ok(Alteration::Drop { column: reader.name()? }))?,
            Some("RENAME") => {
                let column = self.name()?;
                self.takes("TO");
                vec![Alteration::Rename { column, to: self.name()? }]
            }
            Some("MODIFY") if !is_column && self.takes("COMMENT") => vec![Alteration::SetComment(self.text()?)],
            Some("MODIFY") => self.one_or_list(|reader| reader.non_key_column().map(redefinition))?.concat(),
            Some("CHANGE" | "ALTER") => self.alter_column()?,
            Some("ORDER BY") => {
                let columns = self.list(Self::name)?;
                let places = [Place::First].into_iter().chain(columns.iter().cloned().map(Place::After));
                columns.iter().cloned().zip(places).map(|(column, place)| Alteration::Move { column, place }).collect()
            }
            Some("SET") => {
                has_properties(self);
                let set = |(key, value)| {
                    if key == "comment" { Alteration::SetComment(value) } else { Alteration::SetOption { key, value } }
                };
                self.list(Self::option)?.into_iter().map(set).collect()
            }
            Some("UNSET" | "RESET") => {
                has_properties(self);
                self.takes("IF EXISTS");
                let unset = |key| {
                    if key == "comment" {
                        Alteration::SetComment(String::new())
                    } else {
                        Alteration::UnsetOption { key }
                    }
                };
                self.list(Self::name)?.into_iter().map(unset).collect()
            }
            Some(_) => vec![Alteration::SetComment(self.text()?)],
            None => return self.expected("ADD, DROP, RENAME, MODIFY, ALTER, SET, RESET or CREATE"),
        })
    }

    /// Spark's spellings.
    fn alter_column(&mut self) -> Result<Vec<Alteration>> {
        let (column, mut changes) = (self.name()?, Vec::new());
        let phrases = [
            "TYPE",
            "SET DATA TYPE",
            "COMMENT",
            "FIRST",
            "AFTER",
            "SET NOT NULL",
            "DROP NOT NULL",
            "SET DEFAULT",
            "DROP DEFAULT",
        ];
        while let Some(words) = self.one_of(&phrases) {
            let column = column.clone();
            changes.push(match words {
                "TYPE" | "SET DATA TYPE" => Alteration::Retype { column, to: self.data_type()? },
                "COMMENT" => Alteration::Describe { column, comment: self.text()? },
                "FIRST" => Alteration::Move { column, place: Place::First },
                "AFTER" => Alteration::Move { column, place: Place::After(self.name()?) },
                "SET DEFAULT" => Alteration::SetDefault { column, default: self.default()? },
                "DROP DEFAULT" => Alteration::SetDefault { column, default: None },
                _ => Alteration::SetNullable { column, nullable: words == "DROP NOT NULL" },
            });
        }
        if changes.is_empty() { self.expected(&phrases.join(", ")) } else { Ok(changes) }
    }

    fn non_key_column(&mut self) -> Result<Column> {
        let refusal = self.here(Error::unsupported("ALTER TABLE cannot change a table's primary key."));
        Some(self.column()?).filter(|column| !column.is_key).ok_or(refusal)
    }

    fn one_or_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.is_at(&Token::LParen) { self.list(item) } else { Ok(vec![item(self)?]) }
    }
}

/// MODIFY changes what it mentions, and keeps the rest.
fn redefinition(Column { field, states_nullability, place, .. }: Column) -> Vec<Alteration> {
    let column = || field.name().to_owned();
    let changes = [
        Some(Alteration::Retype { column: column(), to: field.data_type().clone() }),
        states_nullability
            .then(|| Alteration::SetNullable { column: column(), nullable: field.data_type().is_nullable() }),
        field.description().map(|comment| Alteration::Describe { column: column(), comment: comment.to_owned() }),
        field
            .default_value()
            .map(|default| Alteration::SetDefault { column: column(), default: Some(default.to_owned()) }),
        place.map(|place| Alteration::Move { column: column(), place }),
    ];
    changes.into_iter().flatten().collect()
}

//! Names for a file's columns: tidy, distinct, and spelled as the target table spells them.

use std::collections::{HashMap, HashSet};

use arrow::datatypes::{Field, Schema};

/// The columns of the table that is imported into, if it exists yet.
pub(crate) struct TableColumns<'a> {
    schema: Option<&'a Schema>,
    by_name: HashMap<&'a str, &'a Field>,
    by_key: HashMap<String, &'a str>,
}

impl<'a> TableColumns<'a> {
    pub fn new(schema: Option<&'a Schema>) -> Self {
        let fields = schema.into_iter().flat_map(|schema| schema.fields().iter());
        Self {
            schema,
            by_name: fields.clone().map(|field| (field.name().as_str(), &**field)).collect(),
            by_key: fields.map(|field| (key(field.name()), field.name().as_str())).collect(),
        }
    }

    pub fn exists(&self) -> bool {
        self.schema.is_some()
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a Field> {
        self.schema.into_iter().flat_map(|schema| schema.fields().iter().map(|field| &**field))
    }

    /// By its exact name, as `name_columns` gives it.
    pub fn field(&self, name: &str) -> Option<&'a Field> {
        self.by_name.get(name).copied()
    }

    pub fn has(&self, written: &str) -> bool {
        self.by_key.contains_key(&key(written))
    }

    pub fn is_exactly(&self, written: &[String]) -> bool {
        self.fields().map(Field::name).eq(written)
    }

    /// Columns match `by_position` only when the user says that the file has no names.
    pub fn name_columns(&self, written: &[String], by_position: bool) -> Vec<String> {
        if by_position && written.len() == self.by_name.len() {
            return self.fields().map(|field| field.name().clone()).collect();
        }
        let written_keys: HashSet<_> = written.iter().map(|name| key(name)).collect();
        // Exact matches go first, since a table may have both `id` and `ID`.
        let mut exact: HashSet<_> = written.iter().filter(|it| self.field(it).is_some()).collect();
        let mut taken: HashSet<_> = exact.iter().map(|name| key(name)).collect();
        let mut copies = HashMap::new();
        let name_column = |(position, written): (usize, &String)| {
            if exact.remove(written) {
                return written.clone();
            }
            let tidy = tidy(written);
            let base = if tidy.is_empty() { format!("column_{}", position + 1) } else { tidy };
            let mut name = base.clone();
            let belongs_to_another = |it: &str| key(it) != key(written) && written_keys.contains(&key(it));
            while belongs_to_another(&name) || !taken.insert(key(&name)) {
                let copy = copies.entry(key(&base)).and_modify(|copy| *copy += 1).or_insert(2);
                name = format!("{base}_{copy}");
            }
            self.by_key.get(&key(&name)).map_or(name, |&known| known.to_owned())
        };
        written.iter().enumerate().map(name_column).collect()
    }
}

/// What two spellings of one name have in common.
pub fn key(name: &str) -> String {
    tidy(name).to_lowercase()
}

fn tidy(name: &str) -> String {
    name.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A table name that needs no quotes: `Sales 2024 (final).csv.gz` gives `sales_2024_final`.
pub(crate) fn table_name(file_name: &str) -> String {
    let name = file_name.to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join("_") {
        name if name.starts_with(char::is_alphabetic) => name,
        name if name.is_empty() => "imported".into(),
        name => format!("t_{name}"),
    }
}

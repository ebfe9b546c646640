//! A statement as Spark must read it. The syntax tree says which names are tables; only those, and
//! strings that Spark would unescape, are rewritten, so the rest reaches Spark as it was typed.

use std::collections::HashMap;
use std::ops::ControlFlow;

use anabranch_model::{Error, MAIN, Result};
use sqlparser::ast::{self, Query, TableFactor, Visit, Visitor};
use sqlparser::tokenizer::Token;

use crate::names::{Names, at, locate};
use crate::syntax::{Statement, TableName, identifier, offsets, tokenize};
use crate::write::expressions;

#[derive(Default)]
struct Mentions {
    /// Each with whether it needs its own name as an alias.
    tables: Vec<(TableName, bool)>,
    /// For each query that the visit is within: the names of its WITH clause, and how many are defined by now.
    scopes: Vec<(Vec<String>, usize)>,
    hides_a_write: bool,
}

/// `catalog` is what Spark calls the scope's catalog.
pub(super) async fn translate(names: &Names, text: &str, statement: &Statement, catalog: &str) -> Result<String> {
    let (mut mentions, mut target) = (Mentions::default(), None);
    mentions.collect(statement, &mut target);
    if mentions.hides_a_write {
        return Err(Error::unsupported("A write must start with INSERT, UPDATE, DELETE or MERGE."));
    }
    // A catalog that only Spark knows can be read as it is.
    let is_foreign =
        |name: &TableName| name.parts.len() == 3 && name.parts[0] != names.scope.catalog && name.selectors.is_empty();
    let read = mentions.tables.iter().filter(|(name, _)| !is_foreign(name)).cloned();
    let mut spellings = HashMap::new();
    for (name, needs_alias) in read.chain(target).collect::<Vec<_>>() {
        let start = name.position.ok_or_else(|| Error::invalid("A table's name must not be a string."))?;
        spellings
            .insert((start.line, start.column), spell(names, &name, needs_alias, catalog).await.map_err(at(&name))?);
    }

    let (tokens, mut offset) = (tokenize(text)?, offsets(text));
    let (mut translated, mut copied, mut next) = (String::new(), 0, 0);
    while let Some(first) = tokens.get(next) {
        next += 1;
        let replacement = match (spellings.remove(&(first.span.start.line, first.span.start.column)), &first.token) {
            (Some(name), _) => {
                while tokens.get(next).is_some_and(|token| token.token == Token::Period) {
                    next += 2;
                }
                name
            }
            (_, Token::SingleQuotedString(value)) if value.contains(['\\', '\'']) => string(value),
            _ => continue,
        };
        translated.extend([&text[copied..offset(first.span.start)], &replacement]);
        copied = offset(tokens[next.min(tokens.len()) - 1].span.end);
    }
    Ok(translated + &text[copied..])
}

async fn spell(names: &Names, name: &TableName, needs_alias: bool, catalog: &str) -> Result<String> {
    let reference = names.reference(name)?;
    if reference.id.catalog != names.scope.catalog {
        return Err(Error::refused(format!("This Spark belongs to catalog '{}'.", names.scope.catalog))
            .hint("SWITCH to the table's catalog first."));
    }
    let named = names.branch(&reference).await?;
    let (state, tag) = locate(&named, reference.past.as_ref()).await?;
    let is_past = reference.past.is_some() && state.branch().name() == named.name();
    let branch = state.branch();
    let version = match (tag, state.snapshot().filter(|_| is_past)) {
        (Some(tag), _) if branch.is_main() => format!(" VERSION AS OF {}", string(&tag.name)),
        // Through 2.0, Java looks every tag up on main, and takes a number for a tag if there is one.
        (_, Some(snapshot)) => {
            let (id, main) = (snapshot.id(), branch.table().branch(MAIN).await?);
            for holder in [branch, &main] {
                if holder.find_tag(&id.to_string()).await?.is_some_and(|namesake| namesake.snapshot != *snapshot) {
                    return Err(Error::unsupported(format!("Spark would take snapshot {id} for the tag '{id}'."))
                        .hint("Rename that tag."));
                }
            }
            format!(" VERSION AS OF {id}")
        }
        _ => String::new(),
    };
    let system = reference.system_table.map(|system| format!("${system}")).unwrap_or_default();
    let table = format!("{}{system}", state.branch().qualified_name());
    let own = name.parts.last().filter(|own| needs_alias && (**own != table || !version.is_empty()));
    let alias = own.map(|own| format!(" AS {}", identifier(own))).unwrap_or_default();
    let path = [catalog, &reference.id.database, &table].map(identifier).join(".");
    // The source of Spark's MERGE cannot have a version, but it can be a query.
    Ok(if version.is_empty() { format!("{path}{alias}") } else { format!("(SELECT * FROM {path}{version}){alias}") })
}

fn string(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

impl Mentions {
    fn collect(&mut self, statement: &Statement, target: &mut Option<(TableName, bool)>) {
        match statement {
            Statement::Query(query) => _ = query.visit(self),
            Statement::Explain { statement, .. } => self.collect(statement, target),
            Statement::Truncate { table, .. } => *target = Some((table.clone(), false)),
            Statement::Insert(insert) => {
                *target = Some((insert.table.clone(), false));
                _ = insert.source.visit(self);
            }
            Statement::ChangeRows(change) => {
                *target = Some((change.table.clone(), change.alias.is_none()));
                _ = change.sources.visit(self);
                expressions(&mut change.clone()).for_each(|expression| _ = Visit::visit(&*expression, self));
            }
            _ => {}
        }
    }
}

impl Visitor for Mentions {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        let tables = query.with.iter().flat_map(|with| &with.cte_tables);
        let names: Vec<_> = tables.map(|table| table.alias.name.value.to_lowercase()).collect();
        let defined = if query.with.as_ref().is_some_and(|with| with.recursive) { names.len() } else { 0 };
        self.scopes.push((names, defined));
        ControlFlow::Continue(())
    }

    /// A WITH clause is visited first, so the first queries to end within another are its definitions.
    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.scopes.pop();
        self.scopes.last_mut().into_iter().for_each(|(_, defined)| *defined += 1);
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, alias, args: None, .. } = factor {
            let name = TableName::from(name);
            let mut defined = self.scopes.iter().flat_map(|(names, defined)| names.iter().take(*defined));
            let is_with_query = name.selectors.is_empty()
                && matches!(name.parts.as_slice(), [only] if defined.any(|known| *known == only.to_lowercase()));
            if !is_with_query {
                self.tables.push((name, alias.is_none()));
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_statement(&mut self, _: &ast::Statement) -> ControlFlow<()> {
        self.hides_a_write = true;
        ControlFlow::Continue(())
    }
}

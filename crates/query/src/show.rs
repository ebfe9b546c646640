//! SHOW and DESCRIBE.

use anabranch_lake::{State, sql_type};
use anabranch_model::{OrBug, Result};
use arrow::array::StringArray;
use arrow::compute::kernels::comparison::like;

use crate::RowStream;
use crate::names::Names;
use crate::syntax::Show;

pub(crate) async fn show(names: &Names, what: &Show) -> Result<RowStream> {
    let session = &names.session;
    match what {
        Show::Catalogs => {
            list("catalog", session.catalogs.iter().map(|catalog| catalog.name().to_owned()).collect(), None)
        }
        Show::Databases { catalog, like } => list(
            "database",
            session.catalog(catalog.as_ref().unwrap_or(&names.scope.catalog))?.databases().await?,
            like.as_ref(),
        ),
        Show::Tables { database, like } => {
            let (catalog, database) = names.database(database)?;
            let tables = session.catalog(&catalog)?.tables(&database).await?.into_iter();
            list("table", tables.filter(|table| table.is_paimon).map(|table| table.name).collect(), like.as_ref())
        }
        Show::Columns(table) => {
            let info = names.state(table).await?.describe();
            let row = |column: anabranch_model::Column| {
                let roles = [(&info.primary_key, "primary"), (&info.partition_keys, "partition")];
                let key = roles
                    .iter()
                    .filter(|(keys, _)| keys.contains(&column.name))
                    .map(|(_, role)| *role)
                    .collect::<Vec<_>>()
                    .join(", ");
                [
                    Some(column.name),
                    Some(column.sql_type),
                    Some(column.nullable.to_string()),
                    Some(key).filter(|key| !key.is_empty()),
                    column.default,
                    column.comment,
                ]
            };
            RowStream::of_text(
                ["column", "type", "nullable", "key", "default", "comment"],
                info.columns.iter().cloned().map(row),
            )
        }
        Show::CreateTable(table) => {
            RowStream::of_text(["statement"], [[Some(create_statement(&names.state(table).await?))]])
        }
        Show::Options(table) => RowStream::of_text(
            ["key", "value"],
            names.state(table).await?.describe().options.into_iter().map(|(key, value)| [Some(key), Some(value)]),
        ),
        Show::Branches(table) => {
            let history = names.state(table).await?.branch().table().history(1).await?;
            let row = |branch: &anabranch_model::BranchInfo| {
                let head = history.commits.iter().find(|commit| Some(&commit.key) == branch.head.as_ref());
                [
                    Some(branch.name.clone()),
                    head.map(|head| head.snapshot_id.to_string()),
                    Some(branch.ahead.to_string()),
                    Some(branch.behind.to_string()),
                ]
            };
            RowStream::of_text(["branch", "snapshot_id", "ahead", "behind"], history.branches.iter().map(row))
        }
        Show::Tags(table) => {
            let time = |millis: i64| {
                Some(
                    chrono::DateTime::from_timestamp_millis(millis)?
                        .with_timezone(&chrono::Local)
                        .format("%F %T%:z")
                        .to_string(),
                )
            };
            let row = |tag: anabranch_lake::Tag| {
                [
                    Some(tag.name.clone()),
                    Some(tag.snapshot.id().to_string()),
                    time(tag.snapshot.millis()),
                    tag.expires_millis().and_then(time),
                ]
            };
            RowStream::of_text(
                ["tag", "snapshot_id", "commit_time", "expires"],
                names.state(table).await?.branch().tags().await?.into_iter().map(row),
            )
        }
    }
}

fn list(title: &str, names: Vec<String>, pattern: Option<&String>) -> Result<RowStream> {
    let matches =
        like(&StringArray::from(names.clone()), &StringArray::new_scalar(pattern.map_or("%", String::as_str)))
            .or_bug()?;
    RowStream::of_text(
        [title],
        names.into_iter().zip(matches.values()).filter(|(_, matches)| *matches).map(|(name, _)| [Some(name)]),
    )
}

fn create_statement(state: &State) -> String {
    let (schema, id) = (state.schema(), state.branch().table().id());
    let name = crate::syntax::identifier;
    let names = |names: &[String]| names.iter().map(|each| name(each)).collect::<Vec<_>>().join(", ");
    let text = |text: &str| format!("'{}'", text.replace('\'', "''"));
    let column = |field: &paimon::spec::DataField| {
        let unquoted = |default: &str| {
            default.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).map_or(default.to_owned(), text)
        };
        let clauses = [
            Some(format!("{} {}", name(field.name()), sql_type(field.data_type()))),
            (!field.data_type().is_nullable()).then(|| "NOT NULL".to_owned()),
            field.default_value().map(|default| format!("DEFAULT {}", unquoted(default))),
            field.description().map(|comment| format!("COMMENT {}", text(comment))),
        ];
        clauses.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let key = schema.is_keyed().then(|| format!("PRIMARY KEY ({}) NOT ENFORCED", names(schema.primary_keys())));
    let elements: Vec<_> = schema.fields().iter().map(column).chain(key).collect();
    let options: Vec<_> =
        state.describe().options.iter().map(|(key, value)| format!("{} = {}", text(key), text(value))).collect();
    let clauses = [
        Some(format!("CREATE TABLE {}.{} (\n  {}\n)", name(&id.database), name(&id.table), elements.join(",\n  "))),
        schema.comment().filter(|comment| !comment.is_empty()).map(|comment| format!("COMMENT {}", text(comment))),
        (!schema.partition_keys().is_empty()).then(|| format!("PARTITIONED BY ({})", names(schema.partition_keys()))),
        (!options.is_empty()).then(|| format!("WITH (\n  {}\n)", options.join(",\n  "))),
    ];
    clauses.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

//! Random writes, schema changes, branches, merges, restores and reverts, against a model that is
//! only maps in memory. With `MODEL_OUTPUT` set, each final warehouse is left there for another reader.

use std::collections::{BTreeMap, BTreeSet};

use anabranch_model::*;

use crate::harness::{Lake, files_under, run};

/// A row's values by column; NULL is absent. With no primary key, ids still never repeat.
type Row = BTreeMap<String, i64>;
type Rows = BTreeMap<i64, Row>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Deduplicate,
    Partial,
    Sum,
    FirstRow,
}

#[derive(Clone, Default)]
struct Version {
    rows: Rows,
    columns: BTreeSet<String>,
}

struct Node {
    version: Version,
    snapshot: i64,
    parent: Option<usize>,
    took: BTreeSet<usize>,
    cancels: Vec<usize>,
}

struct World {
    lake: Lake,
    kind: Kind,
    random: fastrand::Rng,
    nodes: Vec<Node>,
    /// Each branch's commits, oldest first, and its present columns.
    branches: BTreeMap<String, (Vec<usize>, BTreeSet<String>)>,
    next_id: i64,
    script: Vec<String>,
}

impl World {
    async fn step(&mut self) {
        let names: Vec<_> = self.branches.keys().cloned().collect();
        let (branch, other) =
            (self.random.choice(&names).unwrap().clone(), self.random.choice(&names).unwrap().clone());
        let (table, mut now) = (format!("t@branch({branch})"), self.head(&branch));
        let divisor = self.random.i64(2..5);
        match self.random.u8(..14) {
            0..=2 => self.insert(&branch).await,
            3 | 4 if matches!(self.kind, Kind::Plain | Kind::Deduplicate) => {
                let (column, value) =
                    (self.random.choice(&now.columns).unwrap().clone(), self.random.i64(..1000).rem_euclid(1000));
                now.rows
                    .iter_mut()
                    .filter(|(id, _)| *id % divisor == 1)
                    .for_each(|(_, row)| _ = row.insert(column.clone(), value));
                self.commit(
                    &branch,
                    format!("UPDATE {table} SET {column} = {value} WHERE id % {divisor} = 1"),
                    now,
                    None,
                    vec![],
                )
                .await;
            }
            5 if matches!(self.kind, Kind::Plain | Kind::Deduplicate) => {
                now.rows.retain(|id, _| id % (divisor + 2) != 0);
                self.commit(&branch, format!("DELETE FROM {table} WHERE id % {} = 0", divisor + 2), now, None, vec![])
                    .await;
            }
            6 if self.kind != Kind::Sum && now.columns.len() < 4 => {
                let column = format!("c{}", self.script.len());
                self.run(format!("ALTER TABLE {table} ADD COLUMN {column} BIGINT")).await.unwrap();
                self.branches.get_mut(&branch).unwrap().1.insert(column);
            }
            7 if names.len() < 4 => {
                let name = format!("b{}", names.len());
                self.run(format!("ALTER TABLE {table} CREATE BRANCH {name}")).await.unwrap();
                self.branches.insert(name, self.branches[&branch].clone());
            }
            8..=10 if other != branch => self.merge(&other, &branch).await,
            11 | 12 => self.go_back(&branch).await,
            13 => _ = self.run(format!("CALL sys.compact('db.t$branch_{branch}')")).await.unwrap(),
            _ => {}
        }
        let expected = self.head(&branch);
        assert_eq!(self.read(&branch, &expected).await, lines(&expected), "\n{}", self.script.join(";\n"));
    }

    async fn insert(&mut self, branch: &str) {
        let (mut now, mut tuples) = (self.head(branch), Vec::new());
        for _ in 0..self.random.u8(1..5) {
            self.next_id += 1;
            let id = if self.kind == Kind::Plain { self.next_id } else { self.random.i64(1..14) };
            let row: Row = now
                .columns
                .iter()
                .filter_map(|column| {
                    Some((column.clone(), self.random.i64(0..1000))).filter(|(_, value)| value % 5 != 0)
                })
                .collect();
            tuples.push(format!("({id}, {}, {})", id % 2, cells(&row, &now.columns).join(", ")));
            match (self.kind, now.rows.get_mut(&id)) {
                (Kind::Partial, Some(old)) => old.extend(row),
                (Kind::Sum, Some(old)) => {
                    row.into_iter().for_each(|(column, value)| *old.entry(column).or_default() += value)
                }
                (Kind::FirstRow, Some(_)) => {}
                _ => _ = now.rows.insert(id, row),
            }
        }
        let columns = Vec::from_iter(now.columns.clone()).join(", ");
        self.commit(
            branch,
            format!("INSERT INTO t@branch({branch}) (id, part, {columns}) VALUES {}", tuples.join(", ")),
            now,
            None,
            vec![],
        )
        .await;
    }

    async fn merge(&mut self, source: &str, target: &str) {
        let side = *self.random.choice(&["source", "target"]).unwrap();
        let statement = format!("CALL sys.merge_branch('db.t', '{source}', '{target}', '{side}', 'id')");
        let [theirs, ours] = [source, target].map(|branch| self.ancestors(self.branches[branch].0.last().copied()));
        let common: Vec<_> = theirs.intersection(&ours).copied().collect();
        let is_nearest =
            |node: &&usize| common.iter().all(|other| other == *node || !self.ancestors(Some(*other)).contains(node));
        let head = self.branches[source].0.last().unwrap();
        let nearest: Vec<_> = if ours.contains(head) { vec![head] } else { common.iter().filter(is_nearest).collect() };
        let [base] = nearest[..] else {
            assert!(self.run(statement).await.unwrap_err().message.contains("no single common commit"));
            return;
        };
        let (from, onto) = (self.head(source), self.head(target));
        let (rows, _) = three_way(&self.nodes[*base].version.rows, &from.rows, &onto.rows, side == "source");
        let own_line = &self.branches[target].0;
        let brought = self.in_force(Some(*head)).into_iter().filter(|node| !ours.contains(node));
        let cancels =
            brought.flat_map(|node| self.nodes[node].cancels.clone()).filter(|node| own_line.contains(node)).collect();
        let took = theirs.difference(&ours).copied().chain([*head]).collect();
        self.commit(target, statement, Version { rows, columns: &from.columns | &onto.columns }, Some(took), cancels)
            .await;
    }

    /// To a commit since the branch's last change of columns, which the model does not take back.
    async fn go_back(&mut self, branch: &str) {
        let (line, now) = (self.branches[branch].0.clone(), self.head(branch));
        let at = self.random.usize(..line.len());
        let (node, table) = (&self.nodes[line[at]], format!("'db.t$branch_{branch}'"));
        let shapes_lineage = |node: &usize| !self.nodes[*node].took.is_empty() || !self.nodes[*node].cancels.is_empty();
        if node.version.columns != now.columns
            || self
                .run_quietly(&format!("SELECT 1 FROM t@branch({branch}) VERSION AS OF {}", node.snapshot - 1))
                .await
                .is_err()
        {
            return;
        }
        if self.random.bool() {
            let cancels = line[at + 1..].iter().copied().filter(shapes_lineage).collect();
            return self
                .commit(
                    branch,
                    format!("CALL sys.rollback_to({table}, snapshot_id => {})", node.snapshot),
                    node.version.clone(),
                    None,
                    cancels,
                )
                .await;
        }
        let (before, statement) =
            (&self.nodes[node.parent.unwrap()].version.rows, format!("CALL sys.revert({table}, {})", node.snapshot));
        match three_way(&node.version.rows, before, &now.rows, true) {
            // With no key, only a revert of rows that nothing has touched since is certain.
            _ if self.kind == Kind::Plain
                && before.keys().chain(node.version.rows.keys()).any(|id| {
                    before.get(id) != node.version.rows.get(id) && node.version.rows.get(id) != now.rows.get(id)
                }) => {}
            (_, true) => assert!(
                matches!(self.run(statement).await.unwrap(), Outcome::Conflicts { .. }),
                "\n{}",
                self.script.join(";\n")
            ),
            (rows, false) => {
                self.commit(
                    branch,
                    statement,
                    Version { rows, ..now },
                    None,
                    Vec::from_iter(Some(line[at]).filter(shapes_lineage)),
                )
                .await
            }
        }
    }

    async fn commit(
        &mut self,
        branch: &str,
        statement: String,
        version: Version,
        took: Option<BTreeSet<usize>>,
        cancels: Vec<usize>,
    ) {
        let is_three_way = statement.contains("sys.merge_branch") || statement.contains("sys.revert");
        let outcome = self.run(statement).await;
        let Ok(Outcome::Written { write }) = outcome else { panic!("{outcome:?}\n{}", self.script.join(";\n")) };
        if is_three_way && self.kind != Kind::Plain {
            let (before, after) = (self.head(branch).rows, &version.rows);
            let lacking = |some: &Rows, others: &Rows| some.keys().filter(|id| !others.contains_key(id)).count() as u64;
            let updated = after.iter().filter(|(id, row)| before.get(id).is_some_and(|old| old != *row)).count() as u64;
            let counts = RowCounts { inserted: lacking(after, &before), updated, deleted: lacking(&before, after) };
            assert_eq!(write.counts, counts, "\n{}", self.script.join(";\n"));
        }
        let (line, columns) = self.branches.get_mut(branch).unwrap();
        *columns = version.columns.clone();
        match write.snapshot_id {
            Some(snapshot) => {
                self.nodes.push(Node {
                    version,
                    snapshot,
                    parent: line.last().copied(),
                    took: took.unwrap_or_default(),
                    cancels,
                });
                line.push(self.nodes.len() - 1);
            }
            None => assert_eq!(version.rows, self.head(branch).rows, "\n{}", self.script.join(";\n")),
        }
    }

    fn in_force(&self, head: Option<usize>) -> Vec<usize> {
        let mut cancelled = BTreeSet::new();
        let mut line: Vec<_> = std::iter::successors(head, |node| self.nodes[*node].parent).collect();
        line.retain(|node| {
            let counts = !cancelled.contains(node);
            cancelled.extend(self.nodes[*node].cancels.iter().filter(|_| counts).copied());
            counts
        });
        line
    }

    fn ancestors(&self, head: Option<usize>) -> BTreeSet<usize> {
        let taken = self.in_force(head).into_iter().flat_map(|node| self.nodes[node].took.clone());
        std::iter::successors(head, |node| self.nodes[*node].parent).chain(taken).collect()
    }

    fn head(&self, branch: &str) -> Version {
        let (line, columns) = &self.branches[branch];
        Version {
            rows: line.last().map(|node| self.nodes[*node].version.rows.clone()).unwrap_or_default(),
            columns: columns.clone(),
        }
    }

    async fn read(&self, branch: &str, like: &Version) -> Vec<String> {
        self.lake
            .rows(&format!("SELECT id, {} FROM t@branch({branch})", Vec::from_iter(like.columns.clone()).join(", ")))
            .await
    }

    async fn run(&mut self, statement: String) -> Result<Outcome> {
        self.script.push(statement.clone());
        self.run_quietly(&statement).await
    }

    async fn run_quietly(&self, statement: &str) -> Result<Outcome> {
        self.lake.attempt(statement).await
    }
}

/// Also says whether there was a conflict.
fn three_way(base: &Rows, source: &Rows, target: &Rows, source_wins: bool) -> (Rows, bool) {
    fn pick<T: PartialEq>(base: T, source: T, target: T) -> Result<T, (T, T)> {
        if source == base || source == target {
            Ok(target)
        } else if target == base {
            Ok(source)
        } else {
            Err((source, target))
        }
    }
    let (mut merged, mut conflicted) = (Rows::new(), false);
    for id in source.keys().chain(target.keys()) {
        let row = match (pick(base.get(id), source.get(id), target.get(id)), base.get(id)) {
            (Ok(row), _) => row.cloned(),
            (Err((Some(theirs), Some(ours))), Some(old)) => {
                let cell = |column: &String| {
                    let value =
                        pick(old.get(column), theirs.get(column), ours.get(column)).inspect_err(|_| conflicted = true);
                    Some((
                        column.clone(),
                        *value.unwrap_or_else(|(theirs, ours)| if source_wins { theirs } else { ours })?,
                    ))
                };
                Some(old.keys().chain(theirs.keys()).chain(ours.keys()).filter_map(cell).collect())
            }
            (Err((theirs, ours)), _) => {
                conflicted = true;
                if source_wins { theirs } else { ours }.cloned()
            }
        };
        merged.extend(row.map(|row| (*id, row)));
    }
    (merged, conflicted)
}

fn cells(row: &Row, columns: &BTreeSet<String>) -> Vec<String> {
    columns.iter().map(|column| row.get(column).map_or("NULL".to_owned(), i64::to_string)).collect()
}

fn lines(version: &Version) -> Vec<String> {
    let lines = version.rows.iter().map(|(id, row)| format!("{id} {}", cells(row, &version.columns).join(" ")));
    Vec::from_iter(lines.collect::<BTreeSet<_>>())
}

fn check(name: &'static str, kind: Kind, options: &'static str) {
    run(async move {
        for seed in 0..std::env::var("MODEL_SEEDS").map_or(2, |seeds| seeds.parse().unwrap()) {
            let branches = [(MAIN.to_owned(), (Vec::new(), ["a", "b"].map(String::from).into()))].into();
            let random = fastrand::Rng::with_seed(name.bytes().fold(seed, |seed, byte| seed * 3 + u64::from(byte)));
            let mut world = World {
                lake: Lake::new().await,
                kind,
                random,
                nodes: Vec::new(),
                branches,
                next_id: 0,
                script: Vec::new(),
            };
            world
                .run(format!(
                    "CREATE TABLE t (id BIGINT, part INT, a BIGINT, b BIGINT) PARTITIONED BY (part) WITH ({options})"
                ))
                .await
                .unwrap();
            world.insert(MAIN).await;
            world.run("ALTER TABLE t CREATE BRANCH b1".to_owned()).await.unwrap();
            world.branches.insert("b1".to_owned(), world.branches[MAIN].clone());
            for _ in 0..60 {
                world.step().await;
            }
            if let Some(output) = std::env::var_os("MODEL_OUTPUT") {
                keep(&world, &std::path::Path::new(&output).join(format!("{name}-{seed}")));
            }
        }
    });
}

/// The warehouse, and beside it the model's rows for each branch.
fn keep(world: &World, folder: &std::path::Path) {
    for (path, content) in files_under(&world.lake.warehouse()) {
        std::fs::create_dir_all(folder.join(&path).parent().unwrap())
            .and_then(|()| std::fs::write(folder.join(path), content))
            .unwrap();
    }
    let expected: BTreeMap<_, _> = world.branches.keys().map(|branch| (branch, world.head(branch).rows)).collect();
    std::fs::write(folder.join("expected.json"), serde_json::to_string(&expected).unwrap()).unwrap();
}

macro_rules! tables {
    ($($name:ident: $kind:ident, $options:expr;)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), Kind::$kind, $options);
        }
    )*};
}

tables! {
    no_key: Plain, "";
    fixed_buckets: Deduplicate, "'primary-key' = 'id,part', 'bucket' = '2'";
    dynamic_buckets: Deduplicate, "'primary-key' = 'id,part', 'bucket' = '-1', 'dynamic-bucket.target-row-num' = '3'";
    cross_partition: Deduplicate, "'primary-key' = 'id', 'dynamic-bucket.target-row-num' = '3'";
    deletion_vectors: Deduplicate, "'primary-key' = 'id,part', 'deletion-vectors.enabled' = 'true'";
    partial_update: Partial, "'primary-key' = 'id,part', 'merge-engine' = 'partial-update'";
    aggregation: Sum, "'primary-key' = 'id,part', 'merge-engine' = 'aggregation', 'fields.default-aggregate-function' = 'sum'";
    first_row: FirstRow, "'primary-key' = 'id,part', 'merge-engine' = 'first-row'";
}

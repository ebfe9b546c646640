//! Every command, listed once. The dispatch in `app` and the TypeScript types derive from this.

/// Hands the list, as `name(Request) -> Reply;` lines, to the macro `$expand`.
#[macro_export]
macro_rules! commands {
    ($expand:ident) => {
        $expand! {
            list_catalogs(()) -> Vec<CatalogInfo>;
            open_warehouse(OpenWarehouse) -> CatalogInfo;
            close_catalog(CatalogId) -> ();
            list_databases(CatalogId) -> Vec<String>;
            list_tables(DatabaseId) -> Vec<String>;
            describe_table(TableVersion) -> TableInfo;

            open_rows(TableVersion) -> RowSet;
            read_rows(ReadRows) -> Page;
            close_rows(RowSetId) -> ();
            diff_versions(DiffVersions) -> Diff;

            split_sql(SplitSql) -> Vec<SqlStatement>;
            run_sql(RunSql) -> SqlResult;

            inspect_files(InspectFiles) -> FileInspection;
            import(Import) -> Outcome;
            export_rows(ExportRows) -> Exported;

            commit_review(CommitReview) -> Outcome;
            discard_review(ReviewId) -> ();

            read_history(ReadHistory) -> History;
            create_branch(CreateRef) -> ();
            drop_branch(BranchId) -> ();
            create_tag(CreateRef) -> ();
            delete_tag(TagId) -> ();
            promote(Promote) -> Outcome;
            restore(Restore) -> Outcome;
            revert(Revert) -> Outcome;

            list_activity(ListActivity) -> Vec<Activity>;
            undo(UndoActivity) -> Outcome;
        }
    };
}
